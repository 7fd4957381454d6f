"""A caller's rounding mode or flushing of subnormals changes no result."""

import contextlib
import ctypes
import platform
from pathlib import Path

import numpy as np
import pytest

import kybos as kb

LIBM = ctypes.CDLL("libm.so.6")
# The word of glibc's fenv_t that controls arithmetic, and each mode's bits in it.
WORD, MODES = {
    "x86_64": (7, {"upward": 0x4000, "downward": 0x2000, "flushing": 0x8040}),
    "aarch64": (0, {"upward": 1 << 22, "downward": 1 << 23, "flushing": 1 << 24}),
}[platform.machine()]

THIRDS = np.arange(1, 41) / 3
TINY = THIRDS * 1e-310
TINY32 = (THIRDS * 1e-41).astype(np.float32)
CHANCES = np.append(THIRDS / THIRDS.sum(), 1e-320)
COVARIANCE = np.array([[2, 0.3, 0.1], [0.3, 1.1, 0.7], [0.1, 0.7, 3]])


def control_word():
    state = (ctypes.c_uint32 * 8)()
    LIBM.fegetenv(state)
    return state


@contextlib.contextmanager
def float_mode(name):
    saved, changed = control_word(), control_word()
    changed[WORD] |= MODES[name]
    if platform.machine() == "x86_64":
        # As fesetround does, tell the x87 too.
        changed[0] |= MODES[name] >> 3 & 0xC00
    LIBM.fesetenv(changed)
    try:
        yield
        assert control_word()[WORD] & MODES[name] == MODES[name], "the mode was lost"
    finally:
        LIBM.fesetenv(saved)


@kb.kernel
def scaled(i: kb.Index, values: kb.Array[kb.f64], factor: kb.f32):
    return values[i] * kb.f64(factor), kb.f32(values[i])


def constants():
    # A new kernel is translated anew.
    @kb.kernel
    def folded(i: kb.Index):
        return 0.1, 0.3, 1 / 3, 2 / 3 + 0.1, kb.f32(0.1), 1e-310 / 3, TINY32[i]

    return folded.map(2)


def reductions():
    means = [*scaled.mean(40, THIRDS, 0.1), *scaled.mean(40, TINY, 0.7)]
    return *scaled.sum(40, TINY, 0.1), [(x.value, x.stderr) for x in means]


def assignments():
    array = kb.zeros(3, kb.f32)
    array[0], array[1], array[2] = 0.1, 1e-41, 2**24 + 1
    return array, array.tolist(), array[1], kb.Generator(1).choice(array[1:2])


def draws():
    g = kb.Generator(1)
    return (
        g.uniform(0.1, 0.7, 9),
        g.uniform(0.1, 0.7),
        g.normal(THIRDS, 0.3, dtype=kb.f32),
        g.normal(0, 1e-320, 9, dtype=kb.f64),
        g.exponential([0.1, 0.7], dtype=kb.f32),
        g.gamma(0.3, 0.7),
        g.poisson(THIRDS),
    )


CASES = {
    "arguments": lambda: (*scaled.map(40, THIRDS, 0.1), *scaled.map(9, THIRDS, 1e-41)),
    "NumPy scalars": lambda: scaled.map(9, THIRDS, TINY32[0]),
    "constants": constants,
    "vectorize": lambda: [kb.vectorize(lambda x, y: x * y + 0.1)(TINY32, 1e38)],
    "reductions": reductions,
    "assignments": assignments,
    "casts": lambda: [kb.asarray(x, kb.f32) for x in (THIRDS, [0.1, 0.7, 1e-41])],
    "draws": draws,
    "choice": lambda: [
        kb.Generator(1).choice(41, 41, replace, CHANCES) for replace in (True, False)
    ],
    "matmul": lambda: [kb.matmul(x.reshape(5, 8), THIRDS[:8]) for x in (THIRDS, TINY)],
    "multivariate_normal": lambda: [
        kb.Generator(1).multivariate_normal(THIRDS[:3], COVARIANCE, 9, dtype=dtype)
        for dtype in (kb.f32, kb.f64)
    ],
    "all_reduce": lambda: [kb.world().all_reduce(x) for x in (TINY, TINY32, TINY32[0])],
}


def bits(results):
    return [np.asarray(result).tobytes().hex() for result in results]


@pytest.mark.parametrize("mode", MODES)
def test_the_modes_do_change_numpy(mode):
    def compute():
        return THIRDS / 7, TINY / 7

    with float_mode(mode):
        changed = compute()
    assert bits(changed) != bits(compute())


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("case", CASES)
def test_no_bit_changes(case, mode):
    with float_mode(mode):
        found = CASES[case]()
    assert bits(found) == bits(CASES[case]())


def test_a_driver_that_starts_in_another_mode(other_device, run_python):
    script = f"""
        import kybos as kb
        from test_float_modes import THIRDS, bits, float_mode, scaled

        with float_mode("upward"), float_mode("flushing"):
            found = scaled.map(40, THIRDS, 0.1, device={other_device.filter_string!r})
        assert bits(found) == bits(scaled.map(40, THIRDS, 0.1))
    """
    folders = Path(__file__).parent, Path(kb.__file__).parents[1]
    run_python(script, PYTHONPATH=":".join(map(str, folders)))
