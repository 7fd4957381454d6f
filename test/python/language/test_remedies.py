"""What is refused of arrays and records shows its line, and a remedy that works."""

import numpy as np
import pytest

import kybos as kb
from kybos._frontend import translate_kernel

PRELUDE = """
import dataclasses, typing
class Pair(typing.NamedTuple):
    x: float
    y: float
class Summable(Pair):
    def __add__(self, other): return Summable(self.x + other.x, self.y + other.y)
class Plain:
    def method(self): return 1
    @kb.func
    def marked(self): return 1
@dataclasses.dataclass(frozen=True)
class Custom:
    x: float
    def __init__(self): pass
@kb.func
def poke(v): v[0] = 1.0
PLAIN, TABLE = Plain(), np.ones(3)
def k(i: kb.Index, rng: kb.Rng, n: int, a: kb.Array[float], m: kb.Array[float, 2]):
"""
SHAPES = {"a": (3,), "m": (3, 3)}
LOOP = "for _ in range(i):"

# The refused line has a $, and each is followed by what its message advises.
CASES = [
    ("$x = np.zeros(n)", "np.zeros(100)[:n]", "x = np.zeros(100)[:n]"),
    ("x = [0]\n$x[0] += 0.5", "make that a float", "x = [0.0]\nx[0] += 0.5"),
    ("$x = float('big')", "does not spell", "assert float('inf') > n"),
    ("$x = np.zeros(-1)", "0 or more", "x = np.zeros(0)"),
    ("$x = np.arange(1, n)", "start + step *", "x = 1 + 1 * np.arange(4)"),
    ("$x = a + np.zeros(2)", "add an axis with `None`", "x = a + np.zeros(2)[:, None]"),
    ("$x = a.reshape(2, 2)", "give one of 3", "x = a.reshape(3, 1)"),
    ("$x = m.transpose(0, 0)", "each of the 2 axes once", "x = m.transpose(1, 0)"),
    ("$x = np.array([[1], [2, 3]])", "pad", "x = np.array([[1, 0], [2, 3]])"),
    ("$x = a[::0]", "cannot be 0", "x = a[::1]"),
    ("$x = m[:, 0, 0]", "drop some", "x = m[:, 0]"),
    ("$x, y = a * 1", "array of 3 cannot be unpacked", "x, y, z = a"),
    ("$if a > 0: pass", "`sum` or `any`", "if any(a > 0): pass"),
    ("$return a[:n]", "b[:n] = a[:n]", "b = np.zeros(3)\nb[:n] = a[:n]\nreturn b"),
    ("$a += 1", "kb.Index", "a[i] += 1"),
    ("row = m[n]\n$row[0] += 1", "kb.Tally", "row = m[i]\nrow[0] += 1"),
    ("$a[i : i + 2] += 1", "kb.Index", "a[2 * i : 2 * i + 2] += 1"),
    ("m[i] += a\n$m.T[i] += a", "same axis", "m[i] += a\nm.T[:, i] += a"),
    ("$TABLE[:] = 0", ".copy()", "x = TABLE.copy()\nx[:] = 0"),
    (
        "x = np.arange(3)\n$x /= 2",
        "kb.i64(...)",
        "x = np.arange(3)\nx[:] = kb.i64(x / 2)",
    ),
    ("x = np.arange(3)\n$x[x] = 0", ".copy()", "x = np.arange(3)\nx[x.copy()] = 0"),
    (
        f"b = n > 0\n{LOOP} b = not b\n$x = a[np.full(3, b)]",
        ".astype(bool)",
        f"b = n > 0\n{LOOP} b = not b\nx = a[np.full(3, b).astype(bool)]",
    ),
    ("$x = sum(m)", "np.zeros", "x = sum(m, np.zeros(3))"),
    (
        "$for x in (a, m[0]): pass",
        "rows of an array",
        "for x in np.array((a, m[0])): pass",
    ),
    ("$x = np.array(range(3))", "list(...)", "x = np.array(list(range(3)))"),
    ("$x = []", "[0.0] * 100", "x = [0.0] * 100"),
    ("x = [1]\n$x.append(2)", "[0.0] * 100", "x = [0.0] * 100"),
    ("$x = [1] + [2]", "np.array", "x = np.array([1]) + [2]"),
    ("x = [1]\n$x += [2]", "np.array", "x = np.array([1])\nx += [2]"),
    ("$x = [[0] * 2] * 2", "np.zeros((n, m))", "x = np.zeros((2, 2))"),
    ("$x = [y for y in a if y]", "`for` loop", "x = [y for y in a]"),
    ("$x = (1, 2)[:n]", "np.array", "x = np.array((1, 2))[:n]"),
    (
        f"x = 0\n{LOOP}\n$    x = x + a",
        "np.zeros",
        f"x = np.zeros(3)\n{LOOP} x = x + a",
    ),
    ("$x = a * 1 if i else np.zeros(2)", "one shape", "x = a if i else np.zeros(3)"),
    ("$x = a if i else m", "their elements", "x = a[0] if i else m[0, 0]"),
    (
        "x = a if i else a * 2\n$x[0] = 1.0",
        ".copy()",
        "x = a.copy() if i else a * 2\nx[0] = 1.0",
    ),
    (
        f"y = x = np.zeros(3)\n{LOOP} x = x + 1\n$y[0] = 1.0\nreturn x",
        "`[:] =`",
        f"y = x = np.zeros(3)\n{LOOP} x[:] = x + 1\ny[0] = 1.0\nreturn x",
    ),
    (
        f"x, y = a * 1, a * 2\n{LOOP}\n    if n: y = x\n$    poke(x)\nreturn y",
        ".copy()",
        f"x, y = a * 1, a * 2\n{LOOP}\n    if n: y = x.copy()\n    poke(x)\nreturn y",
    ),
    ("$x = Pair(1, 2) + Pair(1, 2)", "`__add__`", "x = Summable(1, 2) + Pair(1, 2)"),
    ("$x = Pair(1, 2).z", "it has x, y", "x = Pair(1, 2).y"),
    ("$x = Pair(1, 2)._replace(z=1)", "it has x, y", "x = Pair(1, 2)._replace(y=1)"),
    ("p = Pair(1, 2)\n$p.x = 3", "`_replace`", "p = Pair(1, 2)\np = p._replace(x=3)"),
    ("$x = Pair(kb.f32(1), 2)", "kb.f64(...)", "x = Pair(kb.f64(kb.f32(1)), 2)"),
    ("$x = Pair(1)", "Pair(x, y)", "x = Pair(1, 2)"),
    ("$x = Pair(rng, 1)", "on its own", "x = Pair(rng.random(dtype=float), 1)"),
    ("$x = Plain()", "NamedTuple", "x = Pair(1, 2)"),
    ("$x = Custom()", "in a helper", "x = Pair(1, 2)"),
    ("$x = PLAIN.method()", "@kb.func", "x = PLAIN.marked()"),
    ("$x = isinstance(n, int)", "(int, float)", "x = isinstance(n, (int, float))"),
    (
        "s = np.zeros(2, Pair)\n$s[0] = 1",
        "build a Pair",
        "np.zeros(2, Pair)[0] = Pair(1, 1)",
    ),
    (
        "$x = kb.bitcast(n, kb.f32)",
        "of that width",
        "x = kb.bitcast(kb.i32(n), kb.f32)",
    ),
    (
        "$x = kb.bitcast(a[0], kb.u16)",
        "kb.f16(x)",
        "x = kb.bitcast(kb.f16(a[0]), kb.u16)",
    ),
    ("$x = kb.f16(1e5)", "math.inf", "x = kb.f16(math.inf)"),
    ("$x = rng.round(1.5, kb.f32)", "kb.f16", "x = rng.round(1.5, kb.f16)"),
]


def source_with(body):
    return PRELUDE.lstrip() + "".join(f"    {line}\n" for line in body.split("\n"))


@pytest.mark.parametrize(("refused", "advice", "remedy"), CASES)
def test_a_refusal_has_a_remedy_that_compiles(load, refused, advice, remedy):
    text = source_with(refused)
    line = next(n for n, x in enumerate(text.split("\n"), 2) if "$" in x)
    user = load(text.replace("$", ""))
    with pytest.raises(kb.CompileError) as caught:
        translate_kernel(user.k, shapes=SHAPES)
    assert f"{user.__file__}:{line}:" in str(caught.value)
    assert advice in str(caught.value).split("\n")[0]
    kernel = kb.kernel(load(source_with(remedy)).k)
    launch = kernel.map if "return" in remedy else kernel.launch
    launch(2, 2, np.ones(3), np.ones((3, 3)))


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        ("row = m[n]", IndexError, r"index 3 .* axis 0 of `m` \(size 3\)"),
        ("x = a[1:][n - 1]", IndexError, r"index 2 .* a view of `a` \(size 2\)"),
        ("x = a[np.array([0, n])]", IndexError, "index 3"),
        ("a[1:] = m[0, :n]", ValueError, "axes of 3 and 2 elements"),
        ("x, y = a[:n]", ValueError, "an array of 3 cannot be unpacked"),
        ("x = a[:: n - 3][0]", ValueError, "the step of a slice cannot be 0"),
        ("x = np.ones(len(a[n:]) - 1)", ValueError, "cannot have -1 elements"),
        ("x = min(a[n:])", ValueError, "no items"),
    ],
)
def test_a_failure_names_the_users_line(load, body, error, message):
    text = source_with(body)
    user, line = load(text), text.count("\n") + 1
    with pytest.raises(error, match=message) as caught:
        kb.kernel(user.k).launch(1, 3, np.zeros(3), np.zeros((3, 3)))
    assert f"{user.__file__}:{line}:" in str(caught.value)
