"""`./dev wheel` and `./dev test --full` check real installations."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(
    sys.version_info >= (3, 12),
    reason="the stubs are made with Python 3.11, whose classes have no __buffer__",
)
def test_the_stubs_are_up_to_date(tmp_path):
    fresh = tmp_path / "_native.pyi"
    subprocess.run([sys.executable, ROOT / "utils/make_stubs.py", fresh], check=True)
    stored = ROOT / "python/kybos/_native.pyi"
    assert fresh.read_text() == stored.read_text(), "run ./dev stubs"


def test_a_source_build_without_mlir_says_what_to_install(tmp_path):
    command = [
        "cmake",
        "-GNinja",
        "-S",
        ROOT,
        "-B",
        tmp_path,
        "-DKYBOS_BUILD_PYTHON=ON",
    ]
    result = subprocess.run(
        [*command, "-DCMAKE_DISABLE_FIND_PACKAGE_MLIR=ON"],
        capture_output=True,
        text=True,
    )
    assert result.returncode != 0 and "libmlir-22-dev" in result.stderr
