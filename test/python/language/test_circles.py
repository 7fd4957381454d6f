"""Types that depend on each other. The expected ones are from docs/language.md."""

import itertools

import numpy as np
import pytest

import kybos as kb
from kybos._frontend import translate_kernel
from language.oracle import run
from language.test_typing import kernel_of

HELPERS = """
@kb.func
def kept(x):
    y = x * 2
    return y
@kb.func
def mixed(h, x):
    h = h * 31 + x
    return h
@kb.func
def noisy(rng, x):
    y = x * 0.5
    return y + rng.normal()
"""
LOOP = "for _ in range(w):"

# The first line assigns `x`. Each entry has its type there, and at the end.
CASES = {
    # A type comes from the final types of what it depends on.
    "x = 1\ny = 1\nx = y * w\ny = i": "i64 i64",
    "x = 1\ny = 1\nx = y * 2\nx = w\ny += 1\ny = i": "i64 i32",
    "x = 0\ny = 0\nx = y\nx = s": "i64 f32",
    "x = 0\ny = 0\nx += y\ny += 0.5": "f64 f64",
    f"x = 0.0\ny = 0\n{LOOP}\n x += (y + i) * 0.5\n y += s": "f32 f32",
    f"x = 0.0\ny = 0.0\n{LOOP} y += d\nx += rng.exponential(1 / y)": "f64 f64",
    f"x = 0.0\ny = w\n{LOOP} y = s\nx = y": "f32 f32",
    f"x = w\ny = False\n{LOOP}\n x = x * 65599 + y * 31\n y = w": "i32 i32",
    f"x = u\ny = False\n{LOOP}\n x = x + y * 31\n y = u": "u32 u32",
    f"x = s\ny = w\n{LOOP}\n x = y / 2\n y = y + s": "f32 f32",
    f"x = s\ny = w\n{LOOP}\n x = scaled(y, 0.5)\n y = s": "f32 f32",
    # A value that only repeats the variable's type is passed over.
    "x = 0\nx += 1\nx += s": "f32 f32",
    "x = 0.0\nx += 1\nx += w\nx += s": "f32 f32",
    "x = 0\nx += c\nx += b": "i8 i8",
    "x = 0\nx = x / w\nx += s": "f32 f32",
    "x = 0\ny = x + 1\nx = y\nx = s": "f32 f32",
    "x = 0\nx /= 2\nx = w": "i32 i32",
    "x = 3\nfor _ in range(x): pass\nx *= 1.5\nx = int(x)": "i64 i64",
    "x = 0\nx = (x + w) / 2\nx = s": "f64 f32",
    f"x = 0\n{LOOP}\n x += w\n x += s": "f32 f32",
    f"x = 0.0\ny = 0.0\n{LOOP}\n x = y * 2\n y = x + 1\n y += s": "f32 f32",
    "x = 0\ny = 0\nx, y = y * w, x + i": "i64 i64",
    "x = 0\ny = 0.5\nx, y = y, x": "f64 f64",
    f"x = 0\ny = 1\n{LOOP} x, y = y, x + y": "i64 i64",
    f"x = 0.0\ny = s\n{LOOP}\n y = 2 * x\n x = y": "f32 f32",
    # The narrowest types that will do.
    f"x = c\n{LOOP} x = x * 31 + w": "bool i32",
    f"x = w\n{LOOP} x = x / 2 + s": "i32 f32",
    f"x = w\n{LOOP} x = kept(x) + s": "i32 f32",
    f"x = s\ny = w\n{LOOP} x, y = y / 2, x + y": "f32 f32",
    f"x = b\n{LOOP}\n y = c\n {LOOP} y += x\n x = y * 2": "i8 i8",
    "x = 0.0\ny = 0.0\nx, y = rng.exponential(1 + y), x * d": "f64 f64",
    f"x = 0.0\n{LOOP} x = noisy(rng, x)": "f32 f32",
    f"x = 0\n{LOOP} x = kept(x) + s": "f32 f32",
    # Nothing in the circle says which.
    f"x = w\n{LOOP} x = x / 2": "i32 f64",
    f"x = c\n{LOOP} x = x + 1": "bool i64",
    f"x = w\n{LOOP} x = rng.normal(x)": "i32 f32",
    f"x = 0.0\n{LOOP} x = rng.normal(kept(x))": "f64 f64",
    f"x = 0\n{LOOP} x = mixed(x, w)": "i32 i32",
    f"x = 0\n{LOOP} x = kept(x) + w": "i64 i64",
}


@pytest.mark.parametrize("body", CASES)
def test_the_types_of_a_variable(load, body):
    first, rest = body.split("\n", 1)
    kernel = kernel_of(load, f"{first}\nfirst = x\n{rest}\nreturn first, x", HELPERS)
    expected = [np.dtype(getattr(kb, name, bool)) for name in CASES[body].split()]
    assert [result.dtype for result in run(kernel, 1)] == expected


def test_the_order_of_independent_statements_does_not_matter(load):
    statements = "x = y / 2", "y = y + z", "z = t * 2", "t = s"
    for order in itertools.permutations(statements):
        body = "x = s\ny = w\nz = 0\nt = c\n" + LOOP + "; ".join(order)
        text = translate_kernel(
            kernel_of(load, f"{body}\nreturn x, y, z, t").__wrapped__
        ).text
        assert "-> (f32, f32, f32, f32) {" in text
        assert "f64" not in text.partition("-> (f32, f32, f32, f32) {")[2]


def test_no_number_wraps_in_a_type_that_was_only_tried():
    def doubled(k: kb.i32, w: kb.i64):
        scale = size = 1
        for _ in range(40):
            size *= 2
        result = size
        size = scale * k
        scale = w
        return result

    assert run(kb.kernel(doubled), 1, 1, 1).item() == 2**40


def test_a_hash_wraps_as_it_does_in_numpy():
    def hashed(a: kb.Array[kb.i32]):
        previous, h = False, kb.i32(0)
        for j in range(len(a)):
            h = h * 65599 + previous * 31
            previous = a[j]
        return h

    a = np.full(4, 200, np.int32)
    with np.errstate(over="ignore"):
        assert run(kb.kernel(hashed), 1, a).item() == hashed(a)


def test_floats_round_as_they_do_in_numpy():
    def halves(x: kb.f32):
        a, b, count, total = 1, x, 0, 0.0
        for j in range(4):
            b = a / 3
            a = a + x
            total += (count + j) * 0.1
            count += x
        return b + total

    assert run(kb.kernel(halves), 1, 0.7).item() == halves(np.float32(0.7))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (f"x = 0.0\n{LOOP}\n y = x * s\n x = x + s + d", ":\\d+:10: f32 and f64"),
        (f"x = w\n{LOOP} x = u\nreturn x", "the loop changes it, and i32 and u32"),
        (f"x = s\n{LOOP}\n y = x\n if c: x = d", "`x` cannot be read here: f32 and"),
        (f"x = 1, 2\n{LOOP}\n y = x[0]\n x = 3", "the loop changes it, and it is a t"),
        (f"f = abs\n{LOOP}\n {LOOP} y = f(1)\n f = round", "`f` cannot be read here"),
        (f"x = 0\n{LOOP}\n x += b\n x = 300", "300 does not fit in i8"),
        ("n = 200\nn += n\nn += kb.u8(0)\nx = kb.local(n, int)", "wrapped round in u8"),
    ],
)
def test_a_circle_without_an_answer_is_refused_at_its_cause(load, body, message):
    with pytest.raises(kb.CompileError, match=message):
        translate_kernel(kernel_of(load, body).__wrapped__)


def test_a_variable_that_is_not_read_may_change_its_form_in_a_loop(load):
    body = f"x = 1, s\nt = 0\n{LOOP}\n x = rng.fold_in(1)\n x = d\n t += x\nreturn t"
    assert run(kernel_of(load, body), 1, w=3).item() == 3
