import math

import numpy as np
import pytest

import kybos as kb
from language.oracle import assert_same_bits, run

INTEGERS = [kb.i8, kb.i16, kb.i32, kb.i64, kb.u8, kb.u16, kb.u32, kb.u64]
FLOATS = [kb.f32, kb.f64]


def pairs(dtype):
    if dtype in FLOATS:
        edges = [0.0, -0.0, 1, -1, 0.1, -2.5, 3, 7.3, -1e20, 1e-20, np.inf, -np.inf]
        edges.append(np.nan)
    else:
        info = np.iinfo(dtype)
        edges = [info.min, info.min + 1, info.max, 0, 1, 2, 7, 8, 31, 32, 64, 100]
        edges += [-1, -2, -7] * (info.min < 0)
    return [grid.ravel() for grid in np.meshgrid(*[np.array(edges, dtype)] * 2)]


def agrees_with_numpy(function, *arrays):
    with np.errstate(all="ignore"):
        expected = function(*arrays)
    for ours, theirs in zip(kb.vectorize(function)(*arrays), expected, strict=True):
        assert_same_bits(ours, theirs)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integer_operators_agree_with_numpy(dtype):
    def operators(x, y):
        d = y + (y == 0)
        return (
            x + y, x - y, x * y, x / y, x // d, x % d, x // 8, x % 8, x // 7, x % 7,
            x & y, x | y, x ^ y, ~x, -x, +x, abs(x), x << y, x >> y, x << 70, x >> 70,
            x**0, x**5, x ** (y & 127), np.minimum(x, y), np.maximum(x, y),
            x < y, x <= y, x > y, x >= y, x == y, x != y,
            x < 2**70, x == -200, x > -200,
        )  # fmt: skip

    agrees_with_numpy(operators, *pairs(dtype))


@pytest.mark.parametrize("dtype", FLOATS)
def test_float_operators_agree_with_numpy(dtype):
    def operators(x, y):
        return (
            x + y, x - y, x * y, x / y, x // y, x % y, -x, abs(x), x**2, x**-1, x**0,
            x < y, x <= y, x > y, x >= y, x == y, x != y, x * 0.3 + 1, np.sqrt(x),
            np.floor(x), np.ceil(x), np.trunc(x), np.rint(x), np.copysign(x, y),
            np.isnan(x), np.isinf(x), np.isfinite(x),
        )  # fmt: skip

    agrees_with_numpy(operators, *pairs(dtype))


@pytest.mark.parametrize("source", [bool, *INTEGERS, *FLOATS])
def test_casts_agree_with_numpy(source):
    def casts(x):
        return (
            kb.i8(x), kb.i32(x), kb.i64(x), kb.u8(x), kb.u32(x), kb.u64(x),
            kb.f32(x), kb.f64(x), np.bool(x),
        )  # fmt: skip

    plain = np.array([0, 0.5, 1, 2.9, 127.5]).astype(source)
    agrees_with_numpy(casts, pairs(source)[0] if source in INTEGERS else plain)


def test_min_and_max_propagate_nan_and_order_zeros():
    extremes = kb.vectorize(lambda x, y: (min(x, y), max((x, y, -9))))
    x, y = np.array([np.nan, 1, 0.0, -0.0, 2]), np.array([1, np.nan, -0.0, 0.0, 3])
    low, high = extremes(x, y)
    assert_same_bits(low, [np.nan, np.nan, -0.0, -0.0, 2])
    assert_same_bits(high, [np.nan, np.nan, 0.0, 0.0, 3])


@pytest.mark.parametrize("dtype", FLOATS)
def test_math_functions_are_close_to_pythons(dtype):
    def functions(x):
        y = x * 8 + 1
        return (
            math.sqrt(x), math.cbrt(x), math.exp(x), math.exp2(x), math.expm1(x),
            math.log(x), math.log2(x), math.log10(x), math.log1p(x), math.log(x, 3),
            math.sin(x), math.cos(x), math.tan(x), math.asin(x), math.acos(x),
            math.atan(x), math.atan2(x, -y), math.sinh(x), math.cosh(x), math.tanh(x),
            math.asinh(-x), math.asinh(y * 1e30), math.acosh(y), math.acosh(y * 1e30),
            math.atanh(-x), math.erf(x), math.erfc(x), math.pow(y, x), y**x, y**3,
            pow(y, 4), math.hypot(x * 1e30, y * 1e30), math.hypot(x - x, 0),
            math.fabs(-x), math.fmod(-y, 2), math.degrees(x), math.radians(x), y**-4,
        )  # fmt: skip

    x = (np.arange(1, 64) / 64).astype(dtype)
    actual = [np.asarray(result) for result in kb.vectorize(functions)(x)]
    assert {result.dtype for result in actual} == {x.dtype}
    expected = np.transpose([functions(float(element)) for element in x])
    np.testing.assert_allclose(actual, expected, rtol=4 * np.finfo(dtype).eps)


def test_float_domain_errors_give_ieee_results():
    @kb.kernel
    def errors(zero: float):
        return (
            math.sqrt(zero - 1), math.log(zero), 1 / zero, -1 / 0, math.exp(1000),
            (zero - 8) ** 0.5, (-8) ** 0.5, math.acosh(zero), math.atanh(zero - 1),
            math.hypot(math.nan, zero - math.inf),
        )  # fmt: skip

    nan, inf = np.nan, np.inf
    expected = [nan, -inf, inf, -inf, inf, nan, nan, nan, -inf, inf]
    assert_same_bits(np.ravel(run(errors, 1, 0.0)), expected)


def test_rounding_gives_integers_as_in_python():
    def rounding(x):
        return math.floor(x), math.ceil(x), math.trunc(x), round(x), int(x)

    x = np.arange(-12, 12) / 4
    expected = np.transpose([rounding(element) for element in x.tolist()])
    assert_same_bits([np.asarray(y) for y in kb.vectorize(rounding)(x)], expected)


def test_arithmetic_on_literals_is_pythons():
    def constants():
        return (
            (2**100 + 5) % 2**32, -7 // 2, -7.5 % 2, 10**-3, 2.0**-1074, 7 / 2, ~5,
            True + True, divmod(-7, 2)[1], 1 << 70 >> 68, max(1, 2.5), round(2.5),
        )  # fmt: skip

    assert tuple(x.item() for x in run(kb.kernel(constants), 1)) == constants()


@pytest.mark.parametrize(
    ("expression", "error", "message"),
    [
        ("7 // (i - 3)", ZeroDivisionError, "division by zero"),
        ("7 % (i - 3)", ZeroDivisionError, "division by zero"),
        ("1 // 0 if i == 3 else 0", ZeroDivisionError, "division by zero"),
        ("int(0 / (i - 3))", ValueError, "NaN or an out-of-range float"),
        ("kb.u8(i * 100.0)", ValueError, "out-of-range float to u8"),
        ("math.floor(1 / (i - 3))", ValueError, "out-of-range float"),
        ("i ** (2 - i)", ValueError, "power -1"),
        ("(1, 2, 3)[i]", IndexError, "index 3 is out of range"),
    ],
)
def test_a_failure_has_its_line_and_lowest_item(load, expression, error, message):
    user = load(f"@kb.kernel\ndef k(i: kb.Index):\n    return {expression}")
    with pytest.raises(error, match=f"user0.py:4:12: .*{message}.*in item 3"):
        run(user.k, 100)
