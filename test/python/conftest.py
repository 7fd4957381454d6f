"""What all of the Python tests share."""

import importlib.util
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import kybos as kb

IS_FULL = os.environ.get("KYBOS_FULL_TESTS") == "1"

# The runtime reads these when it first needs them, and child processes too.
os.environ["KYBOS_CPU_DEVICES"] = "2"
os.environ["KYBOS_NUM_THREADS"] = "4"
for name in ("KYBOS_DEVICE", "KYBOS_VISIBLE_DEVICES"):
    os.environ.pop(name, None)

# PyTorch imports Triton on demand, which crashes once PoCL has made its LLVM global.
if importlib.util.find_spec("triton"):
    importlib.import_module("triton")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: runs only under ./dev test --full")


def pytest_runtest_setup(item):
    if item.get_closest_marker("full") and not IS_FULL:
        pytest.skip("slow: run ./dev test --full")


@pytest.fixture(scope="session", autouse=True)
def cache_of_its_own(tmp_path_factory):
    # The processes of a parallel run share one, so that each kernel is compiled once.
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    os.environ["KYBOS_CACHE_DIR"] = str(shared / "cache")


@pytest.fixture(autouse=True)
def no_scope_or_hook_is_left():
    yield
    kb.nested_context_factories.clear()
    assert not kb.is_in_device_context()


@pytest.fixture
def extension():
    """The path of Extension.cpp's library, in the package's build folder."""
    return str(Path(kb.__file__).parents[2] / "lib/libKybosTestExtension.so")


@pytest.fixture
def need():
    """Imports a library of requirements-full.txt, which CI and --full insist on."""

    def need(name):
        if os.environ.get("KYBOS_TEST_FRAMEWORKS") == "1":
            return importlib.import_module(name)
        return pytest.importorskip(name, reason=f"./dev test --full installs {name}")

    return need


@pytest.fixture(params=["vulkan", "opencl"])
def other_device(request):
    """A device whose memory is not the host's."""
    found = kb.devices(request.param)
    if not found and request.param not in os.environ.get("KYBOS_TEST_BACKENDS", ""):
        pytest.skip(f"no {request.param} device")
    return found[0]


@pytest.fixture
def run_python(tmp_path):
    """Runs a script in a new process, and by default requires that it succeeds."""

    def run(source, *, check=True, **environment):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(source))
        result = subprocess.run(
            [sys.executable, "-B", script],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    return run
