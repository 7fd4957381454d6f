"""The steps that are too small for a script of their own."""

import contextlib
import importlib.metadata
import io
import os
import platform
import runpy
import shutil
import subprocess
import sys

from gpu_kit.steps import SKIPPED
from gpu_kit.unpack import KIT

LIBRARIES = "numpy", "torch", "jax", "cupy", "numba", "kybos"
CARD = "name,driver_version,compute_cap,memory.total,compute_mode"


def machine() -> None:
    print(f"Kit {(KIT / 'COMMIT').read_text().strip()}")
    print(f"{platform.platform()}, {len(os.sched_getaffinity(0))} cores")
    print(f"Python {platform.python_version()}")
    for package in importlib.metadata.distributions():
        if (package.name or "").startswith(LIBRARIES):
            print(package.name, package.version)
    for command in (
        ["nvidia-smi", f"--query-gpu={CARD}", "--format=csv"],
        ["nvcc", "--version"],
    ):
        if shutil.which(command[0]):
            subprocess.run(command)
        else:
            print(f"{command[0]} is not installed")


def device(selector: str) -> None:
    import kybos as kb

    try:
        found = kb.Device(selector)
    except kb.DeviceError as error:
        print(error)
        sys.exit(SKIPPED)
    print(found.filter_string, found.name, dict(found.properties))


def example(name: str, size: str, selector: str) -> None:
    """It checks its own answer, and must print the same here and on the CPU."""
    import kybos as kb

    main = runpy.run_path(str(KIT / f"examples/{name}.py"))["main"]
    printed = []
    for where in "native", selector:
        with kb.device_context(where), contextlib.redirect_stdout(io.StringIO()) as out:
            main(int(size))
        printed.append(out.getvalue())
    if printed[0] != printed[1] or not printed[0]:
        sys.exit("On the CPU:\n{}\nOn the device:\n{}".format(*printed))


def tests(path: str) -> None:
    """pytest also succeeds if it skips every test, which must not count as a pass."""
    import pytest

    passes = []

    class Watcher:
        def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
            passes.append(report.when == "call" and report.passed)

    flags = ["--quiet", "--tb=short", "-p", "no:cacheprovider"]
    status = pytest.main([*flags, path], plugins=[Watcher()])
    sys.exit(status or (0 if any(passes) else SKIPPED))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
