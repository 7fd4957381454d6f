"""Installs the kit's wheels into a scratch folder. The machine may have no pip."""

import importlib.metadata
import os
import re
import sys
import zipfile
from pathlib import Path

KIT = Path(__file__).resolve().parent.parent
# Where the machine has these or later, its own stay, since its PyTorch and JAX were
# tested with them.
OLDEST = {"numpy": (2, 1), "ml_dtypes": (0, 5), "mpmath": (1, 3), "packaging": (22,)}


def is_on_machine(name: str) -> bool:
    try:
        version = re.findall(r"\d+", importlib.metadata.version(name))
    except importlib.metadata.PackageNotFoundError:
        return False
    return name in OLDEST and tuple(map(int, version)) >= OLDEST[name]


def unpack(site: Path) -> None:
    for wheel in sorted(KIT.glob("wheels/*.whl")):
        if not is_on_machine(wheel.name.partition("-")[0]):
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(site)
    for program in site.glob("kybos/bin/*"):
        program.chmod(0o755)


def environment_for(folder: Path) -> dict[str, str]:
    site = folder / "site"
    ours = {
        "PYTHONPATH": [site, KIT / "benchmarks", KIT / "test/python"],
        "PATH": [site / "kybos/bin", Path(sys.executable).parent],
    }
    environment = os.environ | {
        name: ":".join([*map(str, paths), *filter(None, [os.environ.get(name)])])
        for name, paths in ours.items()
    }
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    environment["PATH"] += f":{toolkit}/bin"
    environment.setdefault("KYBOS_VULKAN_LIBRARY", str(KIT / "lib/libvulkan.so.1"))
    insistent = "KYBOS_TEST_BACKENDS", "KYBOS_TEST_FRAMEWORKS"
    for name in "KYBOS_DEVICE", "PYTHONDONTWRITEBYTECODE", *insistent:
        environment.pop(name, None)
    return environment | {
        "KYBOS_CACHE_DIR": str(folder / "cache"),
        "PYTHONFAULTHANDLER": "1",
        "PYTHONUNBUFFERED": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        # JAX would take three quarters of the card's memory.
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    }
