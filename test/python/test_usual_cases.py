"""Operations that have a quick way for their usual operands agree with NumPy at the
edges of it, on every device."""

import statistics
from fractions import Fraction

import numpy as np
import pytest

import kybos as kb

TARGETS = kb.Device("native").default_queue.targets
NARROW = [f"{TARGETS[0]}-w1"] * (len(TARGETS) > 1)
OTHERS = [x.filter_string for x in kb.devices() if x.backend != "native"]
FLOATS = [np.float32, np.float64]


@pytest.fixture(params=TARGETS + NARROW + OTHERS)
def queue(request):
    if request.param in OTHERS:
        return kb.Queue(request.param)
    return kb.Queue("native", target=request.param)


def around(numbers, dtype):
    x = np.array(numbers, dtype)
    x = np.concatenate([x, np.nextafter(x, -np.inf), np.nextafter(x, np.inf)])
    return np.concatenate([x, -x])


@pytest.mark.parametrize("dtype", FLOATS)
def test_constant_bounds(queue, dtype):
    @kb.kernel
    def bounded(i: kb.Index, xs: kb.Array[dtype]):
        x = xs[i]
        return max(x, 0.0), min(0.0, x), min(x, 2.5), max(-2.5, x), max(x, -0.0)

    xs = around([0, 1, 2.5, np.inf, np.nan], dtype)
    bounds = [(max, 0.0), (min, 0.0), (min, 2.5), (max, -2.5), (max, -0.0)]
    results = bounded.map(len(xs), xs, device=queue)
    for found, (pick, bound) in zip(map(np.asarray, results), bounds, strict=True):
        numbers = ~np.isnan(xs)
        expected = [
            pick(x, bound, key=lambda y: (y, not np.signbit(y))) for x in xs[numbers]
        ]
        assert found[numbers].tobytes() == np.array(expected, dtype).tobytes()
        assert np.isnan(found[~numbers]).all()


@pytest.mark.parametrize("dtype", FLOATS)
def test_integers_of_small_and_large_floats(queue, dtype):
    @kb.kernel
    def whole(i: kb.Index, xs: kb.Array[dtype]):
        return int(xs[i])

    xs = np.tile(around([0.5, 1, 7.5, 2**31, 2**32, 2**62], dtype), 3)
    assert np.asarray(whole.map(len(xs), xs, device=queue)).tolist() == list(
        map(int, xs)
    )
    for bad in (np.nan, 2.0**63):
        xs[40] = bad
        with pytest.raises(ValueError, match=r"item 40\b"):
            whole.sum(len(xs), xs, device=queue)


def accepting(i: kb.Index, steps: kb.Array[kb.f64]):
    x, small, height = 0.0, kb.f32(0), -1.0
    for step in steps:
        if step * i % 1 < 0.5:
            x, small, height = x + step, kb.f32(step), x
    return x, small, height


def test_one_comparison_that_chooses_several_floats(queue):
    steps = np.random.default_rng(0).random(50)
    found = kb.kernel(accepting).map(40, steps, device=queue)
    expected = zip(*(accepting(i, steps) for i in range(40)), strict=True)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@kb.kernel
def reread(i: kb.Index, x: kb.Array[kb.i64], y: kb.Array[kb.i64]):
    before = x[i] + x[i]
    y[i] = before + 1
    return x[i]


def test_an_element_is_read_again_after_a_store_to_its_alias():
    x = np.arange(100)
    np.testing.assert_array_equal(reread.map(100, x, x), 2 * np.arange(100) + 1)


@kb.kernel
def element(i: kb.Index, xs: kb.Array[kb.f64]):
    return xs[i]


@pytest.mark.parametrize("bits", [2, 25, 26, 27, 28, 52])
@pytest.mark.parametrize("scale", [1.0, -(2.0**-1060), 2.0**400])
def test_exact_sums_of_floats_that_end_in_zeros(bits, scale):
    """The values lie so close that the variance needs each bit of their squares."""
    xs = (2**bits - np.random.default_rng(bits).integers(0, 4, 5000)) * scale
    found = element.mean(len(xs), xs, device="native")
    assert found.value == float(statistics.mean(map(Fraction, xs)))
    assert found.std == statistics.stdev(xs)
