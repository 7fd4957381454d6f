import numpy as np
import pytest

import kybos as kb
from kybos._frontend import translate_kernel
from language.oracle import assert_same_bits, run

SIGNATURE = (
    "i: kb.Index, rng: kb.Rng, s: kb.f32 = 1, d: float = 1, b: kb.i8 = 1, "
    "w: kb.i32 = 1, u: kb.u32 = 1, q: kb.u64 = 1, c: bool = True"
)
PRELUDE = """
HALF, TYPED_HALF, TWO = 0.5, np.float64(0.5), 2
@kb.func
def scaled(x, by=2.0):
    return x * by
@kb.func
def sign(x):
    if x < 0:
        return -1.0
    return 1.0
@kb.func
def relu(x):
    if x < 0:
        return 0
    return x
"""


def kernel_of(load, body, helpers=""):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    return load(f"{PRELUDE}{helpers}@kb.kernel\ndef k({SIGNATURE}):\n{lines}").k


EXPRESSIONS = {
    "f32": "s * 0.5, 2 * s, s * HALF, s + i, u * s, s / w, s * c, max(s, 0), s ** i, "
    "s * math.sqrt(2), s * math.hypot(3, 4), s * (1 if c else 0.5), s * sign(d), "
    "scaled(s), scaled(2, s), relu(s), max(i, 0.5, s), s if c else 0, rng.random(), "
    "rng.normal(0.0, 2.0), rng.uniform(0, w), rng.exponential(s), s * (0.5, 2)[i]",
    "f64": "0.5, d * i, w / w, w / 2, w * 0.5, c * 0.5, math.sqrt(w), float(s), "
    "TYPED_HALF * i, sign(s), rng.normal(d), rng.uniform(dtype=kb.f64), "
    "rng.normal(scale=2, dtype=float)",
    "i64": "1, i, w + i, b * i, c + c, c + 1, -c, int(s), math.floor(s), 1 << i, "
    "rng.integers(6), rng.integers(b, w + 1), TWO",
    "i32": "w + 1, w * TWO, b + w, w + c, w // b, w ** 2, min(w, 7), relu(w), "
    "rng.integers(1, 7, dtype=kb.i32)",
    "u32": "u + 1, u * 0x9E3779B9, u + kb.u8(1), u >> 3, rng.bits()",
    "u64": "q + u, q ^ 0xFFFFFFFFFFFFFFFF, rng.bits(dtype=kb.u64)",
    "bool": "c & c, c ^ True, s < i, not s, c and w > 0, bool(d), math.isnan(s)",
}


@pytest.mark.parametrize("type_name", EXPRESSIONS)
def test_the_type_of_an_expression(load, type_name):
    results = run(kernel_of(load, f"return {EXPRESSIONS[type_name]}"), 1)
    expected = np.dtype(getattr(kb, type_name, bool))
    assert [result.dtype for result in results] == [expected] * len(results)


@pytest.mark.parametrize(
    ("body", "dtype"),
    [
        ("x = 0", kb.i64),
        ("x = 0\nx += 0.5", kb.f64),
        ("x = 0\nfor _ in range(w): x += s", kb.f32),
        ("x = 0\nfor _ in range(w): x += u", kb.u32),
        ("x = 0\nfor _ in range(w): x += c", kb.i64),
        ("x = 0.5\nif c: x = w", kb.f64),
        ("x = s\nx = 0.5", kb.f32),
        ("x = s\nx = kb.f64(x)", kb.f64),
        ("x = w\nfor j in range(w): x += j", kb.i64),
        ("x: kb.f32 = 0.5\nx = 1", kb.f32),
        ("x = y = 0.0\nfor j in range(w):\n x += y * j\n y += s", kb.f32),
        ("x = y = z = 0\nfor _ in range(w): x, y, z = y, z, b", kb.i8),
        ("x = 0.0\nsd = 2.0\nfor _ in range(w): x += rng.normal(0, sd)", kb.f64),
        ("x = 0.0\nfor _ in range(w): x = rng.normal(x)", kb.f32),
        ("t = 0.0, 0\nfor _ in range(w): t = t[0] + s, t[1] + 1\nx = t[0]", kb.f32),
        ("x = 0xFFFFFFFFFFFFFFFF\nx ^= q", kb.u64),
        ("x = 0\nx = x * 0x9E3779B97F4A7C15 + q", kb.u64),
        ("n = 2\nt = kb.local(2 * n, kb.i32)\nx = 0\nx += t[i]", kb.i32),
        ("t = s\nfor _ in range(w): t = d\nt = x = u", kb.u32),
    ],
)
def test_the_type_of_a_variable(load, body, dtype):
    assert run(kernel_of(load, f"{body}\nreturn x"), 1).dtype == dtype


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return s + d", r"f32 and f64 do not mix; cast .* `kb.f64\(...\)`"),
        ("return s < TYPED_HALF", "f32 and f64 do not mix"),
        ("return s + w * 0.5", "f32 and f64 do not mix"),
        ("return u + i", "i64 and u32 do not mix"),
        ("return w / u", "i32 and u32 do not mix"),
        ("return s if c else d", "no single type: f32 and f64"),
        ("if c: return s\nreturn d", "no single type: f32 and f64"),
        ("x = s\nif c: x = d\nreturn x", "`x` cannot be read here: f32 and f64"),
        ("x = s\nfor _ in range(w): x = kb.f64(x)", "the loop changes it"),
        ("dt = 0.1\nreturn s * dt", "`dt` is f64 because only Python numbers"),
        ("x: kb.i32 = 0\nx = i", r"`x` is i32, but this is an i64; cast"),
        ("return b + 128", "128 does not fit in i8"),
        ("return u + -1", "-1 does not fit in u32"),
        ("return s * 1e39", "does not fit in f32"),
        ("return 2**63", "does not fit in i64"),
        ("return s & 1", "need integers"),
        ("return ~c", "write `not`"),
        ("return w ** -1", "make the base a float"),
        ("return rng.normal(s, d)", "f32 and f64 do not mix"),
        ("return rng.normal(s, dtype=kb.f64)", "`dtype` is f64"),
        ("return np.longdouble(s)", "no type float128"),
        # The mistake is reported, and not the type that it kept `x` from having.
        ("x = 0.0\ny = x * s\nx = y + missing", "`missing` is not defined"),
    ],
)
def test_types_that_do_not_meet_are_refused(load, body, message):
    with pytest.raises(kb.CompileError, match=message):
        translate_kernel(kernel_of(load, body).__wrapped__)


CAPTURED = 0.3


@kb.func
def same(x=0.3):
    return x


def test_a_literal_does_not_reach_an_f64_through_f32():
    @kb.kernel
    def routes(i: kb.Index, one: float, out: kb.Array[float]):
        variable = 0.3
        later = 0.3
        if i > 0:
            later = one
        out[i] = 0.3
        return (
            one * 0.3, one * CAPTURED, variable, later, one * same(), same(0.3) * one,
            one * (0.3 if i == 0 else 1), kb.f64(0.3), out[i], (i + 1) * 0.3,
            one * (0.3, 0.7)[i], max(0.3, one - 1),
        )  # fmt: skip

    assert np.ravel(run(routes, 1, 1.0, np.zeros(1))).tolist() == [0.3] * 12


def test_a_large_integer_is_rounded_to_f32_once():
    # Through f64 this is a tie, which would round down to 2**60.
    kernel = kb.kernel(lambda: kb.f32(2**60 + 2**36 + 1))
    assert run(kernel, 1).item() == 2**60 + 2**37


def test_an_f32_literal_costs_no_f64_arithmetic(load):
    kernel = kernel_of(load, "return relu(s) * (1.0 if s > 2 else -1.0) * 0.1")
    assert "truncf" not in kernel.ir("portable")


def test_a_python_number_given_to_vectorize_takes_the_arrays_type():
    apply = kb.vectorize(lambda x, y: (x * y, x < y))
    x = np.array([1, 2, 3], np.uint8)
    assert_same_bits(apply(x, 100)[0], x * 100)
    assert_same_bits(apply(x.astype("f4"), 0.3)[0], x.astype("f4") * 0.3)
    with pytest.raises(ValueError, match="300 does not fit in u8"):
        np.asarray(apply(x, 300)[0])
    assert_same_bits(kb.vectorize(lambda x, y: x < y)(x, 257), [True] * 3)


@pytest.mark.parametrize(
    ("dtype", "number"),
    [
        (np.uint64, 2**63),
        (np.uint64, 2**64 - 1),
        (np.float64, 10**20),
        (np.float64, -(2**63) - 1),
        (np.float32, 2.0**100),
        (np.float32, 2**100),
        (np.float32, 3.4028235e38),
        (np.float32, -np.inf),
        (np.float32, np.nan),
        (np.float64, 1e39),
    ],
)
def test_vectorize_takes_any_python_number_that_fits(dtype, number):
    multiply = kb.vectorize(lambda x, y: x * y)
    assert_same_bits(multiply(np.ones(2, dtype), number), np.full(2, number, dtype))


@pytest.mark.parametrize(
    ("dtype", "number"),
    [
        (np.float32, 1e39),
        (np.float32, -3.4028236e38),
        (np.float32, 2**128),
        (np.float64, 2**1024),
        (np.uint64, 2**64),
        (np.uint64, -1),
        (np.int64, 2**63),
    ],
    ids=lambda x: str(x)[:24],
)
def test_vectorize_refuses_a_python_number_that_does_not_fit(dtype, number):
    multiply = kb.vectorize(lambda x, y: x * y)
    with pytest.raises((ValueError, kb.CompileError), match="does not fit in"):
        multiply(np.ones(2, dtype), number).tolist()


def test_vectorize_tells_large_integers_apart_and_rounds_them_once():
    multiply = kb.vectorize(lambda x, y: x * y)
    tie, one = 2**80 + 2**56, np.ones(1, np.float32)
    assert multiply(one, tie).tolist() == [2**80]
    assert multiply(one, tie + 1).tolist() == [2**80 + 2**57]


@pytest.mark.parametrize("dtype", [np.uint64, np.int8])
def test_a_loop_sees_the_type_that_another_loop_has_widened(dtype):
    # While `count` is taken for a bool, its product is an i64.
    @kb.kernel
    def scaled(i: kb.Index, steps: kb.Array[dtype]):
        outer = later = steps[0]
        count = i > 0
        for _ in range(i):
            count += steps[0]
        for _ in range(1):
            later = count * 100
        while outer < 2:
            inner = i > 0
            for _ in range(i):
                inner += steps[0]
            outer = inner * 100 + 2
            if outer < 0:
                break
        return later, outer

    later, outer = run(scaled, 3, np.ones(1, dtype))
    assert_same_bits(later, np.array([0, 200, 300]).astype(dtype))
    assert_same_bits(outer, np.array([2, 202, 302]).astype(dtype))
