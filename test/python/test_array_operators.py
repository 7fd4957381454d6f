"""An Array's operators and reductions, against NumPy and exact arithmetic."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest

import kybos as kb

ARITHMETIC = [
    getattr(operator, name)
    for name in "add sub mul truediv floordiv mod lt le gt ge".split()  # noqa: SIM905
]
BITWISE = [operator.and_, operator.or_, operator.xor, operator.lshift, operator.rshift]


def on_device(x, device="native"):
    return kb.asarray(x, device=device).copy() if isinstance(x, np.ndarray) else x


def check(function, *operands):
    with np.errstate(all="ignore"):
        expected = function(*operands)
    found = function(*map(on_device, operands))
    assert isinstance(found, kb.Array)
    np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("function", ARITHMETIC)
def test_floats_broadcast(function):
    check(function, np.float32([[7.1], [-2.5], [np.nan]]), np.float32([3, -0.7, 0]))


@pytest.mark.parametrize("function", [*BITWISE, operator.floordiv, operator.pow])
def test_integers(function):
    check(function, np.int8([-128, -7, 100]), np.int8([1, 3, 9]))


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (np.float32([0.1, 3]), np.float64([0.1, 2])),
        (np.int32([2**24 + 1, 3]), np.float32([1, 2])),
        (np.uint8([200, 3]), np.int8([100, -5])),
        (np.uint64([2**63, 3]), np.int64([1, -5])),
        (np.float32([0.1, 3]), 0.1),
        (np.float16([0.1, 3]), 0.1),
        (np.int8([127, 3]), 1),
        (np.int8([127, 3]), 0.5),
        (2**63, np.uint64([2**63, 3])),
        (np.array([True, True, False]), np.array([True, False, False])),
        (np.array([True, False]), 2),
        (np.float32([0.5]), True),
        (np.array(1.5), 2),
        (np.zeros((0, 3)), np.ones(3)),
    ],
)
def test_types_are_numpys(x, y):
    check(operator.add, x, y)


def test_reflected_operators_keep_their_order():
    check(operator.sub, 1, np.float32([0.25, 3]))
    check(operator.lt, 1, np.float32([0.25, 3]))
    check(operator.pow, 2, np.int64([0, 5]))


def test_integers_compare_by_value():
    check(operator.lt, np.uint64([2**63, 3, 0]), np.int64([-1, 4, 0]))
    check(operator.ge, np.int64([2**63 - 1, -1]), np.uint64([2**63, 2**64 - 1]))
    check(operator.lt, np.uint8([0, 255]), 256)
    check(operator.lt, np.uint8([0, 255]), -1)


def test_unary_operators():
    for function in (operator.neg, operator.pos, abs, operator.invert):
        check(function, np.int16([-(2**15), -3, 4]))
    check(operator.invert, np.array([True, False]))


@pytest.mark.parametrize("power", [2, 0.5, -1])
def test_common_powers_are_rounded_correctly(power):
    check(operator.pow, np.random.default_rng(1).random(500), power)


def test_refusals():
    x = kb.zeros(3, kb.i8)
    with pytest.raises(OverflowError, match="300"):
        x + 300
    with pytest.raises(ValueError, match="broadcast"):
        x + kb.zeros(2, kb.i8)
    with pytest.raises(TypeError, match="bitwise_and"):
        kb.zeros(3) & 1
    with pytest.raises(TypeError, match="unsupported operand"):
        x + "1"
    with pytest.raises(ZeroDivisionError):
        (x // 0).wait()
    with pytest.raises(TypeError, match=r"np\.sum\(x"):
        x.sum(axis=0)


def test_updates_are_in_place():
    whole = on_device(np.arange(4, dtype=np.float32))
    tail = whole[1:]
    tail += whole[:-1]
    tail *= on_device(np.float64([0.1]))
    expected = np.float32([0, 0.1, 3 * 0.1, 0.5])
    np.testing.assert_array_equal(whole, expected, strict=True)
    with pytest.raises(ValueError, match="cannot update"):
        tail += kb.zeros((2, 3), kb.f32)
    counts = kb.zeros(2, kb.i32)
    with pytest.raises(TypeError, match="cast"):
        counts /= 2


def test_numpy_still_reads_an_array():
    values = np.float32([[1e8, 1], [-1e8, 3]])
    x = on_device(values)
    for function in (
        lambda x: x + values,
        lambda x: values - x,
        lambda x: x * np.float64(2),
        lambda x: np.float32(2) / x,
        lambda x: x < values,
        lambda x: x == x,
        lambda x: x != 1,
        lambda x: x @ values,
        lambda x: operator.iadd(x.copy(), values),
        np.sum,
        np.mean,
        np.min,
        lambda x: np.sum(x, 0, np.float64, keepdims=True),
        lambda x: np.mean(x, axis=1),
        lambda x: np.max(x, axis=1, initial=2),
    ):
        found, expected = function(x), function(values)
        assert type(found) is type(expected)
        np.testing.assert_array_equal(found, expected, strict=True)
    with pytest.raises(TypeError, match="unhashable"):
        hash(x)


def test_a_product_of_two_arrays_is_matmul():
    check(operator.matmul, np.float32([[1, 2], [3, 4]]), np.float32([5, 6]))


def test_sums_and_means_are_exact():
    values = np.array([[1e300, 0.1, 3], [0.7, -1e300, 1e-9]])
    for x in (on_device(values), on_device(values).T):
        assert x.sum() == math.fsum(values.flat)
        assert x.mean() == float(sum(map(Fraction, values.flat)) / 6)
    assert on_device(np.uint64([2**64 - 1] * 3)).sum() == 3 * (2**64 - 1)
    assert (on_device(values) > 0.5).sum() == 3
    assert kb.zeros(0).sum() == 0


def test_extremes():
    x = on_device(np.float32([[3, -0.1], [7, 2]]))
    assert (x.min(), x.T[:, 1].max()) == (np.float32(-0.1), 7)
    assert isinstance(x - x.min(), kb.Array)
    assert math.isnan(on_device(np.array([1, np.nan, 2])).min())
    assert on_device(np.uint64([1, 2**64 - 1])).max() == 2**64 - 1
    with pytest.raises(ValueError, match="no elements"):
        kb.zeros((2, 0)).max()


def test_work_stays_on_the_arrays_device(other_device):
    values = np.random.default_rng(2).random(1000, np.float32)
    result = on_device(values, other_device) * 3 - 1
    assert result.device == other_device
    np.testing.assert_array_equal(result, values * 3 - 1, strict=True)
    assert result.sum() == math.fsum(values * 3 - 1)
    assert result.max() == np.max(values * 3 - 1)
