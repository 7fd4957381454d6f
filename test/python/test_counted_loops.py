"""Loops whose checks are dropped, or which are vectorised, against plain Python."""

import math
import re
import time

import numpy as np
import pytest

import kybos as kb

TARGETS = kb.Device("native").default_queue.targets
VECTOR_TARGETS = [x for x in TARGETS if not x.endswith("scalar")]
LONGER_THAN_A_STRETCH = 40_001


@pytest.fixture(params=[*(f"{x}-w1" for x in VECTOR_TARGETS), TARGETS[0]])
def queue(request):
    return kb.Queue("native", target=request.param)


def values(*shape):
    """Their sum depends on its order."""
    random = np.random.default_rng(1)
    return random.normal(size=shape) * 10.0 ** random.integers(-8, 8, shape)


def outcome(run):
    try:
        return run()
    except IndexError as error:
        return re.search(r"index (-?\d+)", str(error)).group()


def shifted_sum(
    x: kb.Array[float], m: kb.Array[float, 2], first: int, end: int, by: int
):
    total = 0.0
    for j in range(first, end):
        total += x[j + by] * m[j, 1] - x[abs(by) - j]
    return total


def test_each_index_wraps_or_fails_as_in_python(queue):
    kernel, x, m = kb.kernel(shifted_sum), values(100), values(60, 2)
    seen = set()
    for first in (-61, -60, -1, 0, 1, 58):
        for end in (-(2**63), 0, 5, 40, 41, 42, 60, 61, 2**63 - 1):
            for by in (-101, -50, -39, -1, 0, 39, 40, 58, 59, 99, 100):
                arguments = x, m, first, end, by
                expected = outcome(lambda a=arguments: shifted_sum(*a))
                found = outcome(lambda a=arguments: kernel.map(1, *a, device=queue)[0])
                assert found == expected, arguments[2:]
                seen.add(type(expected))
    assert seen == {str, float, np.float64}
    with pytest.raises(IndexError, match="index 1 .* axis 1"):
        kernel.map(1, x, m[:, :1], 0, 40, 50, device=queue).wait()


@pytest.mark.parametrize("count", [3, 4, 31, 32, 33, LONGER_THAN_A_STRETCH])
def test_floats_are_added_in_order_whatever_the_strides(queue, count):
    kernel, x, m = kb.kernel(shifted_sum), values(6 * count), values(count, 2)
    for arrays in ((x, m), (x[::-3], np.asfortranarray(m)), (x[::2], m[::-1])):
        arguments = *arrays, 0, count, count
        assert kernel.map(1, *arguments, device=queue)[0] == shifted_sum(*arguments)


def smooth(source: kb.Array[float], target: kb.Array[float], by: int):
    for j in range(len(source) - by):
        if source[j] > -1:
            target[j + by] = 0.5 * source[j] + 1


@pytest.mark.parametrize("by", [0, 1, 7, 64])
def test_a_trip_sees_what_earlier_ones_stored(queue, by):
    own, expected = values(200), values(200)
    kb.kernel(smooth).launch(1, own, own, by, device=queue)
    smooth(expected, expected, by)
    np.testing.assert_array_equal(own, expected)


def test_a_failed_item_stores_nothing_more(queue):
    @kb.kernel
    def late(out: kb.Array[float], at: int):
        first = out[at]
        for j in range(len(out)):
            out[j] = first + 1

    out = np.zeros(100)
    with pytest.raises(IndexError, match="index 100"):
        late.launch(1, out, 100, device=queue)
    assert not out.any()


@pytest.mark.parametrize(("end", "by"), [(100, 0), (101, 0), (101, -1), (100, -101)])
def test_only_a_check_that_cannot_fail_is_dropped(queue, end, by):
    def walk(i: kb.Index):
        a = np.arange(100.0) + i
        total = 0.0
        for j in range(end):
            total += a[j + by] * a[j & 63]
        return total

    found = outcome(lambda: kb.kernel(walk).map(40, device=queue).tolist())
    assert found == outcome(lambda: [walk(i) for i in range(40)])


def test_lanes_that_have_left_a_loop_read_nothing_far_away(queue):
    def ragged(i: kb.Index, x: kb.Array[float]):
        total = 0.0
        for j in range((i & 1) * 2**40, len(x)):
            total += x[j]
        return total

    x = values(50)
    found = kb.kernel(ragged).map(200, x, device=queue)
    assert found.tolist() == [ragged(i, x) for i in range(200)]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_math_functions_keep_their_bits(queue, dtype):
    @kb.kernel
    def curves(x: kb.Array[dtype]):
        y = np.exp(x) + np.log(abs(x)) * np.tanh(x) - abs(x) ** 1.5 + np.sin(x)
        return y, np.cumsum(np.arctan(x[4:])), np.max(x[4:]), np.floor(x) % 3

    x = np.concatenate([[math.inf, math.nan, 0, 1e-310], values(999)]).astype(dtype)
    scalar = kb.Queue("native", target=TARGETS[-1])
    pairs = zip(*(curves.map(1, x, device=on) for on in (queue, scalar)), strict=True)
    for own, expected in pairs:
        np.testing.assert_array_equal(own, expected)


@pytest.mark.parametrize("target", VECTOR_TARGETS[:1])
def test_one_item_gets_vectors(target):
    @kb.kernel
    def likelihood(x: kb.Array[float, 2], slope: float):
        return sum(math.exp(x[j, 0] * slope - x[j, 1]) for j in range(len(x)))

    text = likelihood.ir("llvm", device=kb.Queue("native", target=f"{target}-w1"))
    assert re.search(r"fmul <\d+ x double>", text)
    assert not re.search(r"\b(reassoc|fast)\b [^\n]*double", text)


@pytest.mark.parametrize("inner", [10**5, 10**18])
def test_a_long_count_can_be_cancelled(queue, inner):
    @kb.kernel
    def churn(out: kb.Array[float]):
        x = 1.0
        for _ in range(10**5):
            for j in range(inner):
                x = math.sqrt(x + j)
        out[0] = x

    out = kb.zeros(1, device=queue)
    event = churn.launch(1, out, device=queue)
    time.sleep(0.3)
    event.cancel()
    with pytest.raises(kb.CancelledError):
        event.wait()
