"""The text grows linearly, and what is too large is refused before it is built."""

import gc
import itertools
import sys

import pytest

import kybos as kb
from kybos._frontend import translate_kernel
from language.oracle import agrees_with_python


def kernel(*lines):
    return "\n    ".join(["def k(i: kb.Index):", "x = i", *lines, "return x\n"])


def doubling_helpers(n, first="x", second="x"):
    helpers = ["@kb.func\ndef f0(x): return x + 1\n"] + [
        f"@kb.func\ndef f{j + 1}(x): return f{j}({first}) + f{j}({second})\n"
        for j in range(n)
    ]
    return "".join(helpers)


SHAPES = {
    "returns": lambda n: kernel(*(f"if x * 3 == {j}: return {j}" for j in range(n))),
    "jumps": lambda n: kernel(
        "for _ in range(3):",
        *(
            f"    y{j} = x = x + 1\n        if y{j} == 2 * i: {jump}"
            for j, jump in enumerate(["break", "continue"] * (n // 2))
        ),
    ),
    "branches": lambda n: kernel(
        *(f"y{j} = {j}\n    if x % 3: x = y{j} = x + y{j}" for j in range(n))
    ),
    "conjunction": lambda n: kernel(
        "x = " + " and ".join(f"x != {3 * j}" for j in range(n))
    ),
    "sum": lambda n: kernel("x = " + " + ".join(["x"] * n)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_text_grows_linearly(load, shape):
    small, large = (translate_kernel(load(SHAPES[shape](n)).k) for n in (60, 600))
    assert len(large.text) < 12 * len(small.text)
    agrees_with_python(load(SHAPES[shape](20)).k, 70)


def zeros(n):
    return [f"y{j} = 0" for j in range(n + 1)]


def passing_down(n, indent=""):
    return [f"{indent}y{j} = y{j + 1}" for j in range(n)]


def nested_sums(n):
    lines = []
    for j in range(n):
        lines += [f"{' ' * j}y{j} = kb.i32(0)", f"{' ' * j}for _ in range(1):"]
    lines.append(f"{' ' * n}y{n} = x")
    lines += [f"{' ' * (j + 1)}y{j} += y{j + 1}" for j in reversed(range(n))]
    return kernel(*lines, "x = y0")


LOOP = "for _ in range(i % 30):"
DEPENDENCIES = {
    "chain": lambda n: kernel(*zeros(n), *passing_down(n), f"y{n} = x", "x = y0"),
    "chain in a loop": lambda n: kernel(
        *zeros(n), LOOP, *passing_down(n, " "), f" y{n} = x", "x = y0"
    ),
    "ring": lambda n: kernel(
        *zeros(n), LOOP, *passing_down(n, " "), f" y{n} = y0 + x", "x = y0"
    ),
    "ring without a type": lambda n: kernel(
        *zeros(n), LOOP, *passing_down(n, " "), f" y{n} = y0 + 1", "x = y0"
    ),
    "widening ring": lambda n: kernel(
        *(f"y{j} = False" for j in range(n + 1)),
        *(LOOP, *passing_down(n, " "), f" y{n} = y0 + x", "x = y0"),
    ),
    "passed over": lambda n: kernel("y = 0", *["y += 1"] * n, "y += x", "x = y"),
    "branches": lambda n: kernel(
        *zeros(n),
        *(f"if i > {j}: y{j} += x" for j in range(n)),
        *(f"x += y{j}" for j in range(n)),
    ),
    "nested loops": lambda n: nested_sums(n // 20),
}


def calls_to_translate(function):
    """Counts work, where a clock would be unsteady."""
    calls = itertools.count()
    before = sys.getprofile()
    sys.setprofile(lambda *_: next(calls))
    try:
        translate_kernel(function)
    finally:
        sys.setprofile(before)
    return next(calls)


@pytest.mark.parametrize("shape", DEPENDENCIES)
def test_solving_types_takes_linear_work(load, shape):
    small, large = (load(DEPENDENCIES[shape](n)).k for n in (40, 360))
    agrees_with_python(small, 70)
    assert calls_to_translate(large) < 13 * calls_to_translate(
        load(DEPENDENCIES[shape](40)).k
    )


def test_a_helper_is_written_once(load):
    text = translate_kernel(load(doubling_helpers(12) + kernel("x = f12(x)")).k).text
    assert text.count("func.func") == 13


def chain(n):
    helpers = [f"@kb.func\ndef f{j + 1}(x): return f{j}(x)\n" for j in range(n)]
    return doubling_helpers(0) + "".join(helpers) + kernel(f"x = f{n}(x)")


def elifs(n):
    return kernel("if i < 0: pass", *(f"elif i == {j}: x = -{j}" for j in range(n)))


@pytest.mark.parametrize("text", [chain(31), elifs(95)], ids=["calls", "elifs"])
def test_deep_nesting_within_the_limits_works(load, text):
    agrees_with_python(load(text).k, 100)


EXCESSES = {
    "`f` is recursive; write it as a loop": "@kb.func\n"
    "def f(x): return 1 if x < 2 else f(x - 1) + f(x - 2)\n" + kernel("x = f(x)"),
    "`g` is recursive": "@kb.func\ndef f(x): return g(x)\n"
    "@kb.func\ndef g(x): return f(x)\n" + kernel("x = g(x)"),
    "more than 32 deep": chain(200),
    "nest more than 100 deep": elifs(150),
    "nests too deeply": kernel("x = " + "-" * 700 + "x"),
    "more than 100,000 operations": doubling_helpers(30) + kernel("x = f30(x)"),
    "2,000 different constants": doubling_helpers(30, "2 * x", "2 * x + 1")
    + kernel("x = f30(1)"),
    "at most 4,096 values": kernel(*["x = x, x"] * 60),
    "more than 4096 bits": kernel("x = 9 ** 9 ** 9"),
    "cast an operand": kernel("x = 1 << 10**15"),
}


@pytest.fixture
def usual_recursion_limit():
    """Some libraries that other tests use raise it for the whole process."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(1000)
    yield
    sys.setrecursionlimit(limit)


@pytest.mark.usefixtures("usual_recursion_limit")
@pytest.mark.parametrize("message", EXCESSES)
def test_excess_is_refused(load, message):
    with pytest.raises(kb.CompileError, match=rf"user0.py:\d+:\d+: .*{message}"):
        translate_kernel(load(EXCESSES[message]).k)


@pytest.mark.parametrize(
    "value", [" + ".join(["x"] * 101), "abs(" * 100 + "x" + ")" * 100], ids=["+", "abs"]
)
def test_a_huge_function_is_refused_before_it_is_parsed(load, monkeypatch, value):
    user = load(kernel(*[f"x = {value}"] * 1001))
    monkeypatch.delattr("kybos._frontend.source.find")
    with pytest.raises(kb.CompileError, match=r"user0.py:\d+: .*100,000 operations"):
        translate_kernel(user.k)


@pytest.mark.parametrize("collects", [True, False])
def test_a_refusal_leaves_the_garbage_collector_as_it_was(load, collects):
    user = load(kernel("x = 9 ** 9 ** 9"))
    (gc.enable if collects else gc.disable)()
    try:
        with pytest.raises(kb.CompileError):
            kb.kernel(user.k).sum(1)
        assert gc.isenabled() == collects
    finally:
        gc.enable()


def test_a_list_that_holds_itself_is_refused(load):
    user = load("LOOP = [1]\nLOOP.append(LOOP)\n" + kernel("x = LOOP[0]"))
    with pytest.raises(kb.CompileError, match="at most 4,096 elements"):
        translate_kernel(user.k)
