"""Loops, reductions and nested functions mean what they do in CPython."""

import math

import numpy as np
import pytest

import kybos as kb
from language.oracle import Replay, assert_same_bits, run

ITEMS = 12
A, B = np.array([3, -1, 4, 1, -5, 9, 2]), np.array([0.5, 0.25, -2.0, 8.0])
PRELUDE = """
import collections
Pair = collections.namedtuple("Pair", "x y")
PAIRS, STEPS, NOTHING = [Pair(1, 2.5), Pair(3, -4.0)], [2, 3, 5], ()
@kb.func
def digits(a, b, c=9): return 100 * a + 10 * b + c
@kb.func
def twice(f, x): return f(f(x))
@kb.func
def both(x): return x, x + 1
@kb.func
def total(f, n, weight=None):
    t = 0
    for j in range(n):
        t += f(j) * (1 if weight is None else weight(j))
    return t
@kb.func
def of_squares(f, n):
    g, i = f, 100
    return total(lambda j: g(j * j) + i, n)
@kb.func
def draws(f, rng): return f(rng) - 2 * f(rng)
@kb.func
def triangle(n): return total(abs, n)
@kb.func
def itself(f): return 1, (f,)
@kb.func
def forever(f): return forever(lambda: f())
def k(i: kb.Index, rng: kb.Rng, a: kb.Array[int], b: kb.Array[float]):
    t = 0
"""

PROGRAMS = {
    "array": "for x in a: t = 3 * t + x * i",
    "array that changes": """
        c = kb.local(4, int)
        for j, x in enumerate(c):
            c[(j + 1) % 4] = x + i
            t += x""",
    "tuple": "for x in (i, 2, a[1]): t = 7 * t + x",
    "tuple that is rebound": """
        u = i, 1
        for x in u:
            u = 5, 6
            t = 10 * t + x""",
    "helper's tuple": "for x in both(i): t = 7 * t + x",
    "list": "for x in STEPS:\n    if x > i: break\n    t += x",
    "records": "for p in PAIRS: t += p.x * p.y * i",
    "empty": "for x, y in zip(NOTHING, a): t = x\nelse: t = i",
    "enumerate": "for j, x in enumerate(a, start=i): t += j * x",
    "zip": "for x, (j, y), z in zip(a, enumerate(b), range(i)): t += x * y + j * z",
    "zip of a tuple's parts": "for x, y in zip(*PAIRS): t = 2 * t + x * y + i",
    "reversed": "for x, y in zip(reversed(a), reversed(STEPS)): t = i * t + x * y",
    "reversed range": "for x in reversed(range(7, i - 3, -2)): t = 9 * t + x",
    "else": """
        for x in a:
            if x == i:
                y = 1
                break
        else:
            y = rng.bits() % 7 > 2
        t = y + int(rng.bits())""",
    "else without break": "for x in range(i): t += x\nelse: t += 100",
    "else that returns": """
        while t < 6:
            t += 1
            if t % 2: continue
            if t == i: break
        else:
            return -1""",
    "else of an endless loop": """
        while True:
            t += 1
            if t > i: break
        else:
            t = -1""",
    "else that jumps": """
        for x in range(5):
            for y in range(x):
                t += 1
                if x * y == i: break
            else:
                if x == i - 5: break
                continue
            t += 100
        else:
            t = -t""",
    "sum": "t = sum(x * y for x in range(i) if x % 3 if x > 1 for y in a if y < x)",
    "sum of floats": "t = sum((x * i for x in b), 0.5) + sum(b) + sum((1, 2), start=i)",
    "count": "t = sum(x > i - 4 for x in a)",
    "own scope": "x = i\nt = sum(x for x in range(x)) * 100 + x",
    "nested sums": "t = sum(sum(x * y + i for y in range(x)) for x in a)",
    "prod": "t = math.prod(x + i for x in a) + math.prod(STEPS, start=2)",
    "extremes": "return min(x * i for x in b), max(-abs(x) - i for x in a)",
    "any and all": "return any(x == i for x in a), all(x < i for x in a), all(a)",
    "draws stop": """
        for _ in range(3):
            t += any(rng.bits() % 4 == 0 for _ in range(i))
        return t, int(rng.bits())""",
    "draws' order": "t = sum((j * int(rng.bits()) for j in range(rng.bits() % 4)), "
    "-int(rng.bits()))",
    "star": "t = digits(*both(i)) + digits(1, *(i,), 2) + sum(range(*both(i)))",
    "walrus": """
        while (x := int(rng.bits() % 8)) > 1:
            t = 3 * t + x
        if (y := i * 2) > 5 and y < 15:
            t += y
        t += (t := x) + t""",
    "walrus in an index": "u = i, 7\nt = u[(u := (1, 0))[1]] + u[0]",
    "late binding": """
        def f(x, by=2, *, more=1): return x * scale * by + more
        for scale in range(i):
            t += f(scale) + f(1, more=scale)""",
    "siblings": """
        x = i
        def draw(): return int(rng.bits() % 100) + x
        def several(n: int) -> int:
            x = 1000
            for _ in range(n):
                x += draw()
            return x + sum(draw() for _ in range(2))
        for _ in range(2):
            x += 1
            t += several(i)""",
    "two levels": """
        c = kb.local(1, int)
        def outer(x):
            def inner(y): c[0] += x * y + i
            inner(2)
            inner(3)
        outer(5)
        t = c[0]""",
    "passed on": "def square(x): return x * x\nt = twice(square, i)",
    "lambda": "t = twice(lambda x: x * x + 1, i) + (lambda x, y=3: x * y + i)(2)",
    "lambda binds late": """
        f = lambda x: x * scale
        for scale in range(i):
            t += f(2) + twice(f, 3)
        scale = 7
        t += f(1)""",
    "closure passed on": """
        c, p = kb.local(2, int), Pair(i, 2.5)
        def shift(x): return x + a[i % 7] + p.x * p.y
        def count(j):
            c[j % 2] += j
            return shift(j)
        t = total(count, i, weight=lambda j: c[0]) + 1000 * c[1]""",
    "closure passed twice": "t = of_squares(lambda x: x * i + a[x % 7], 4)",
    "closure for a nested function": """
        def apply(f, i): return f(i) + t
        for x in a:
            t = apply(lambda y: x * y + i - t, 3) + x""",
    "closure is read after all arguments": "t = twice(lambda x: x * t, (t := i))",
    "double sum": "t = total(lambda x: total(lambda y: x * y + i, x), 5)",
    "double sum of helpers": "t = total(triangle, i)",
    "closure round a closure": """
        t = of_squares(lambda x: of_squares(lambda y: x * y + i, 3), 4)""",
    "closure in a sum": "t = sum(twice(lambda y: x * y + i, 2) for x in a)",
    "closure with a stream": "t = draws(lambda own: int(own.bits() % 100) * i, rng)",
    "raise that is not reached": """
        for x in range(20):
            if x > i: break
        else:
            raise ValueError("none")
        t = x""",
}


def function_of(load, body):
    lines = [x.removeprefix(" " * 8) for x in body.strip("\n").split("\n")]
    return load(PRELUDE + "".join(f"    {x}\n" for x in [*lines, "return t"])).k


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_kernel_does_what_python_does(load, monkeypatch, name):
    function, state = function_of(load, PROGRAMS[name]), kb.Generator(1).get_state()
    streams = list(Replay.each(ITEMS, state))
    actual = run(kb.kernel(function), ITEMS, A, B, generator=state)
    monkeypatch.setattr(kb, "local", np.zeros)
    expected = [
        function(i, rng, A.tolist(), B.tolist()) for i, rng in enumerate(streams)
    ]
    np.testing.assert_array_equal(np.transpose(actual), expected)


@pytest.mark.parametrize(
    "name", ["zip", "else", "else that jumps", "siblings", "closure passed on"]
)
def test_on_other_devices(load, monkeypatch, other_device, name):
    with kb.device_context(other_device):
        test_a_kernel_does_what_python_does(load, monkeypatch, name)


def test_a_reduction_has_the_type_of_its_items():
    @kb.kernel
    def k(x: kb.Array[kb.f32], n: kb.Array[kb.u8]):
        return sum(x), max(y for y in x), math.prod(n), min(y > 0 for y in n)

    x, n = np.float32([0.1, 0.7, 1e-8]), np.uint8([3, 5])
    expected = sum(x), max(x), math.prod(n), min(n > 0)
    for actual, one in zip(run(k, 1, x, n), expected, strict=True):
        assert_same_bits(actual[0], one)


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        ("if i > 4: raise ValueError(f'{i} is {{big}}')", ValueError, "5 is {big}"),
        ("if i > 4: raise IndexError('far')", IndexError, "far"),
        ("if i > 4: raise ZeroDivisionError", ZeroDivisionError, "raised"),
        ("if i > 4: raise AssertionError()", AssertionError, "raised"),
        (
            "for x in range(5):\n  if x == i: break\nelse: raise ValueError",
            ValueError,
            "",
        ),
        ("t = max(x for x in range(i, 5))", ValueError, "no items to take the max"),
    ],
)
def test_a_failure_is_pythons(load, body, kind, message):
    function = function_of(load, body)
    function(4, None, A, B)
    with pytest.raises(kind):
        function(5, None, A, B)
    with pytest.raises(kind, match=f"user0.py:.*{message}") as caught:
        run(kb.kernel(function), ITEMS, A, B)
    assert caught.value.item == 5


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def f(x): return f(x)\nt = f(1)", "`f` is recursive"),
        ("f = lambda x: f(x)\nt = f(1)", "`lambda` is recursive"),
        ("t = forever(lambda: i)", "`forever` is recursive"),
        ("t = itself(lambda: i)[0]", "`lambda` reads `i` from the function round it"),
        ("t = Pair(lambda: i, 1)", "`lambda` reads `i` from the function round it"),
        ("t = digits(lambda: i, 1)", "not the function of line"),
        ("t = twice(lambda *x: i, 1)", "name each parameter"),
        ("t = twice(lambda x: x + y, 1)\ny = 1", "`y` may be read before"),
        ("def f(): return y\nt = f()\ny = 1", "`y` may be read before"),
        ("def f():\n  t += 1\nf()", "`t` may be read before"),
        ("def f():\n  nonlocal t\nf()", "no `nonlocal`"),
        ("def f(): pass\nt = f + 1", "not the function of line"),
        ("t = sum(*((1, 2),))", "unpacking here; name each"),
        ("@kb.func\ndef f(): pass", "drop its decorator"),
        ("if i and (y := 2): pass\nt = y", "`y` may be read before"),
    ],
)
def test_what_has_no_meaning_is_refused(load, body, message):
    with pytest.raises(kb.CompileError, match=message):
        kb.kernel(function_of(load, body)).ir()


def test_a_jitted_function_is_a_helper(load, need):
    need("numba")
    user = load("""
        import numba
        @numba.njit
        def square(x): return x * x
        @numba.njit(fastmath=True)
        def norm(a, floor=1.0):
            total = floor
            for x in a: total += square(x)
            return math.sqrt(total)
        @kb.kernel
        def k(i: kb.Index, b: kb.Array[float]): return norm(b) + square(i)
    """)
    expected = [math.sqrt(1 + sum(B * B)) + i * i for i in range(3)]
    assert run(user.k, 3, B).tolist() == expected


@kb.vectorize
def split(x):
    return math.frexp(x)


@kb.vectorize
def scale(x, n):
    return math.ldexp(x, n)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_frexp_and_ldexp(dtype):
    info, rng = np.finfo(dtype), np.random.default_rng(1)
    edges = [0, -0.0, np.inf, -np.inf, np.nan, 1, info.max, info.tiny, -info.tiny / 3]
    anywhere = np.frombuffer(rng.bytes(8 * 2000), dtype)
    x = np.concatenate([dtype(edges * 50), [info.smallest_subnormal] * 50, anywhere])
    fractions, exponents = zip(*map(math.frexp, x.tolist()), strict=True)
    fraction, exponent = split(x)
    assert_same_bits(fraction, dtype(fractions))
    assert_same_bits(exponent, np.int64(exponents))

    # Half of the results are near the subnormals, where rounding twice would show.
    n = rng.integers(-3 * info.maxexp, 3 * info.maxexp, len(x))
    near = info.minexp - np.int64(exponents) - rng.integers(0, info.nmant + 3, len(x))
    n[::2], n[-1], n[-2] = near[::2], 2**63 - 1, -(2**63)
    with np.errstate(all="ignore"):
        expected = np.ldexp(x, n.clip(-9999, 9999).astype(np.int32))
    assert_same_bits(scale(x, n), expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_frexp_and_ldexp_on_other_devices(other_device, dtype):
    x = dtype([0, -0.0, np.inf, 1, -0.3, 1e30, np.finfo(dtype).tiny])
    with kb.device_context(other_device):
        fraction, exponent = split(x)
        assert_same_bits(fraction, np.frexp(x)[0])
        assert_same_bits(scale(fraction, exponent), x)
