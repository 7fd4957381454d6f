"""Runs the operators' tests in on_cuda/ on the double, which no other test may see."""

import os
import subprocess
import sys
from pathlib import Path

import kybos as kb


def test_operators_follow_the_frameworks_stream(need):
    need("jax")
    double = Path(kb.__file__).parents[2] / "test/cuda/libcuda-double.so"
    settings = {
        "KYBOS_TEST_CUDA": "double",
        "KYBOS_CUDA_LIBRARY": str(double),
        # The first is too old, so CUDA's numbers differ from those of selectors.
        "FAKE_CUDA_DEVICES": "5.2,8.6,9.0",
    }
    tests = Path(__file__).parents[1] / "on_cuda/test_operators.py"
    options = ["-q", "-p", "no:cacheprovider", "-k", "stand_in"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", *options, tests],
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "2 passed" in result.stdout
