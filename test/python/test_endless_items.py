"""Ctrl-C and the interpreter's exit leave an item that a device cannot stop."""

import pytest

import kybos as kb

ENDLESS = """
import signal, time
import kybos as kb

signal.signal(signal.SIGALRM, signal.default_int_handler)

@kb.kernel
def k(i: kb.Index, x: kb.i64):
    s = i
    while x > 0:
        s = s * 3 + 1
    return s

earlier = k.map(1, 0, device="opencl:cpu")
k.sum(1, 0, device="opencl:cpu")
endless = k.map(1, 1, device="opencl:cpu")
time.sleep(0.5)
"""

INTERRUPTED = """
try:
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    endless.wait()
except KeyboardInterrupt:
    try:
        k.sum(1, 0, device="opencl:cpu")
    except kb.DeviceError as error:
        print(error)
    print(k.sum(4, 0, device="native"))
"""

BESIDE = """
import numpy as np

for call in (
    lambda: kb.empty(10**6, device="opencl:cpu"),
    lambda: kb.zeros(3, device="opencl:cpu"),
    lambda: np.asarray(earlier),
    lambda: earlier.__setitem__(0, 1),
):
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try:
        call()
    except KeyboardInterrupt:
        print("left", end=" ")
"""


@pytest.fixture(autouse=True)
def device_that_never_stops():
    if not kb.devices("opencl:cpu"):
        pytest.skip("no OpenCL CPU device: lavapipe ends loops, and a GPU may reset")


def test_ctrl_c_abandons_the_device_and_the_program_goes_on(run_python):
    result = run_python(ENDLESS + INTERRUPTED)
    assert "was abandoned" in result.stderr
    assert result.stdout.endswith("until that item ends\n6\n")


def test_other_calls_can_be_left_and_an_exit_abandons_the_device(run_python):
    result = run_python(ENDLESS + BESIDE + "raise SystemExit(3)", check=False)
    assert "was abandoned" in result.stderr
    assert (result.stdout, result.returncode) == ("left " * 4, 3)
