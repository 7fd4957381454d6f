import re

import pytest

import kybos as kb
from kybos._frontend import translate_kernel
from language.oracle import run

PRELUDE = """
def plain(x): return x
@kb.func
def both(first, second): pass
@kb.func
def wants_f32(x: kb.f32): pass
class Thing:
    broken = property(lambda self: 1 / 0)
    def method(self): pass
THING = Thing()
TABLE, HUGE = np.ones(3), np.ones(5000)
def k(i: kb.Index, rng: kb.Rng, a: kb.Array[kb.f32], m: kb.Array[kb.f32, 2]):
"""


# The caret belongs where the $ is.
@pytest.mark.parametrize(
    ("body", "remedy"),
    [
        ("x = ${}", "np.zeros"),
        ("f = 1, $lambda: i", "make that a parameter"),
        ("$both(lambda: rng.random(), 1)", "make the stream its parameter"),
        ("def f(): return i\ng = $f", "make that a parameter"),
        ("$def f(x=i): pass", "pass `x` at each call"),
        ("$raise KeyError", "raise ValueError"),
        ("$raise ValueError(1, 2)", "raise ValueError"),
        ("$import os", "outside"),
        ("$with a: pass", "outside"),
        ("$global y", "return the value"),
        ("$del i", "remove"),
        ("x = ($y := rng.fold_in(1))", "statement of its own"),
        ("x = $1 < 2j", "`.real`, `.imag` or `abs`"),
        ("x = $i in 2", "=="),
        ("x = $i is 1.0 * i", "=="),
        ("x = $a[i, 0]", "a[i]"),
        ("x = $a[i / 2]", "`//`"),
        ("if $a: pass", "index it"),
        ("x = $a.nothing()", "reshape"),
        ("x = $(1, 2)[2]", "out of range"),
        ("$x, y = 1, 2, 3", "a tuple of 2"),
        ("$a[i] = float(i)", "kb.f32(...)"),
        ("$TABLE[0] = 1", "kb.Array"),
        ("x = $HUGE[0]", "kb.Array"),
        ("$math.pi = 3", "assign to a variable"),
        ("for x in $i: pass", "use a `range`"),
        ("for x in $(a, m): pass", "call a helper"),
        ("for x in $reversed(zip(a, a)): pass", "of a range, an array or a tuple"),
        ("for x in $zip(a, a, strict=True): pass", "zip(first, second, ...)"),
        ("x = $zip(a, a)", "for ... in zip(...)"),
        ("x = $(y for y in a)", "`for` loop"),
        ("x = $sum((z := y) for y in a)", "`for` loop"),
        ("x = $min((y for y in a), default=0)", "min(items)"),
        ("x = $max(i, 2, default=0)", "max(first, ...)"),
        ("x = $min(i)", "min(x, y)"),
        ("for x in $range(0, 5, 0): pass", "cannot be 0"),
        ("for x in $range(2.5): pass", "int(...)"),
        ("x = $nowhere", "define it"),
        ("x = $x + 1", "give it a value"),
        ("x = $f'{i}'", "`print`"),
        ("x = $plain(1)", "decorate it with `@kb.func`"),
        ("x = $THING.method()", "decorate the method"),
        ("x = $THING.broken", "ZeroDivisionError"),
        ("$x = math.floor(10**400)", "does not fit in i64"),
        ("x = $math.isqrt(i)", "write it as a function"),
        ("x = $np.random.normal()", "kb.Rng"),
        ("x = $math.exp(1, 2)", "math.exp(x)"),
        ("$both(1, third=2)", "both(first, second)"),
        ("$both(*i)", "name each"),
        ("$wants_f32(float(i))", "kb.f32(...)"),
        ("x = $rng.gauss()", "normal"),
        ("x = $rng.normal(mean=3)", "rng.normal(loc, scale, "),
        ("$other = rng", "fold_in"),
        ("$both(rng, rng)", "fold_in"),
        ("x = $kb.local(i, kb.f32)", "constant"),
        ("x = $kb.local(300_000, kb.f32)", "1,048,576 bytes"),
        ("$kb.atomic_add(a, 0, 1)", "scaled integers"),
        ("$kb.atomic_add(kb.local(1, kb.i16), 0, 1)", "wider array"),
        ("x = $a if i else m", "cannot choose between arrays"),
        ("b = a\nfor _ in range(i): b = m\nx = $b[0]", "cannot choose between"),
        ("return $math", "a number, an array"),
        ("$if i: return 1", "add a `return`"),
        ("$assert i, f'{i} {i} {i}'", "up to 2 numbers"),
    ],
)
def test_an_error_shows_its_place_and_a_remedy(load, body, remedy):
    text = PRELUDE.lstrip() + "".join(f"    {line}\n" for line in body.split("\n"))
    user = load(text.replace("$", ""))
    number, line = next(x for x in enumerate(text.split("\n"), 2) if "$" in x[1])
    with pytest.raises(kb.CompileError) as caught:
        translate_kernel(user.k)
    first, shown, caret = str(caught.value).split("\n")
    assert first.startswith(f"{user.__file__}:{number}:{line.index('$') + 1}: ")
    assert remedy in first
    assert (shown, caret) == (line.replace("$", ""), " " * line.index("$") + "^")


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("def k(x)", "`x` needs a kernel type"),
        ("def k(x: kb.Array)", r"kb.Array\[kb.f32\]"),
        ("def k(x: kb.Array[np.longdouble])", "no type float128"),
        ("def k(x: kb.Array[kb.f32, 9])", "0 to 8 axes"),
        ("def k(x: 'Missing')", "`Missing` cannot be evaluated"),
        ("def k(i: kb.Index, j: kb.Index)", "one kb.Index at most"),
        ("def k(*args: int)", "name each parameter"),
        ("def k(options: int)", "rename"),
        ("async def k()", "plain `def`"),
        ("def k() -> kb.f32", "without returning a value"),
    ],
)
def test_a_bad_signature_is_refused(load, header, message):
    with pytest.raises(kb.CompileError, match=f"user0.py:2:.*{message}"):
        translate_kernel(load(f"{header}: pass").k)


@pytest.mark.parametrize(
    "body",
    [
        "if i: x = 1",
        "if i: pass\n    else: x = 1",
        "for _ in range(i): x = 1",
        "for x in range(i): pass",
        "while i: x = i = i - 1",
        "while True:\n        if i: break\n        x = i = 1",
    ],
)
def test_a_name_set_on_one_path_has_no_value(load, body):
    user = load(f"x = 5\n@kb.kernel\ndef k(i: kb.Index):\n    {body}\n    return x")
    with pytest.raises(kb.CompileError, match="`x` .* give it a value"):
        run(user.k, 2)


def test_an_error_in_a_helper_names_the_helpers_file(load):
    library = load("""
        @kb.func
        def broken(x):
            return x + {1}
        @kb.func
        def inverse(x):
            return 1 // x
    """)
    user = load("""
        @kb.kernel
        def compiles(i: kb.Index):
            return library.inverse(i)
        @kb.kernel
        def does_not(i: kb.Index):
            return library.broken(i)
    """)
    user.library = library
    with pytest.raises(kb.CompileError) as caught:
        run(user.does_not, 1)
    places = re.findall(r"user\d.py:\d+:\d+", str(caught.value))
    assert places == ["user0.py:4:16", "user1.py:7:12"]
    with pytest.raises(ZeroDivisionError, match="user0.py:7:12"):
        run(user.compiles, 1)


def test_one_failed_compile_does_not_break_the_next(load):
    user = load("""
        @kb.func
        def helper(x):
            for _ in range(2):
                if x:
                    x += LATER
            return x
        @kb.kernel
        def first(i: kb.Index):
            return helper(i)
        @kb.kernel
        def second(i: kb.Index):
            return i + 1
    """)
    for _ in range(2):
        with pytest.raises(kb.CompileError, match="`LATER` is not defined"):
            run(user.first, 2)
    assert run(user.second, 2).tolist() == [1, 2]
    user.LATER = 10
    assert run(user.first, 2).tolist() == [0, 21]
