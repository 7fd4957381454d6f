"""Numba, attached through a hook, gives Kybos's bits or says why it cannot."""

import itertools
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import kybos as kb

EXAMPLE = Path(__file__).parents[2] / "examples/numba_offloader"
INTEGERS = [0, 1, -1, 7, -7, 2**53 + 1, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 0.1, -2.5, 3.0, 1e308, 5e-324, math.inf, -math.inf, math.nan]
SCALE = 3


@pytest.fixture
def offers(monkeypatch):
    """Attaches Numba to every scope, and lists what it answers."""
    monkeypatch.syspath_prepend(EXAMPLE)
    from kybos_numba import NumbaProvider

    offers = []

    class Watched(NumbaProvider):
        def offer(self, request):
            offers.append(super().offer(request))
            return offers[-1]

    provider = Watched()
    kb.nested_context_factories.append(lambda _: provider)
    return offers


def bits(results):
    arrays = map(np.asarray, results if isinstance(results, tuple) else [results])
    return [np.where(array != array, 12345, array).tobytes() for array in arrays]


def compare(offers, kernel, *arguments):
    expected = kernel.map(*arguments)
    with kb.device_context("native"):
        assert bits(kernel.map(*arguments)) == bits(expected)
    assert callable(offers.pop()) and not offers


def test_the_example():
    output = subprocess.check_output([sys.executable, "-B", EXAMPLE / "compare.py"])
    assert output.decode().splitlines() == [
        "Numba runs escape",
        "Numba declines decay: it does not translate `math.exp`",
        "the results are Kybos's own",
    ]


@kb.func
def arithmetic(a, b):
    return a + b, a - b, a * b, a / b, a // b, a % b, -a, abs(a), a + 1 > a, a < b


def test_integers_wrap(offers):
    @kb.kernel
    def apply(i: kb.Index, pairs: kb.Array[kb.i64, 2]):
        return arithmetic(pairs[i, 0], pairs[i, -1])

    pairs = np.array([(a, b) for a in INTEGERS for b in INTEGERS if b])
    compare(offers, apply, len(pairs), pairs)


def test_floats_never_fail(offers):
    @kb.kernel
    def apply(x: kb.Array[kb.f64], i: kb.Index, *, y: kb.Array[kb.f64]):
        return arithmetic(x[i], y[i])

    x, y = np.array(list(itertools.product(FLOATS, FLOATS))).T
    y.flags.writeable = False
    expected = apply.map(len(x), x, y=y)
    with kb.device_context("native"):
        assert bits(apply.map(len(x), x, y=y)) == bits(expected)
    assert callable(offers.pop())


@kb.func
def weighted(x, weight=0.5, *, shift=1):
    return SCALE * x * weight + shift


def test_helpers_follow_what_they_captured(offers, monkeypatch):
    offset = 4

    @kb.kernel
    def nested(i: kb.Index, is_on: bool):
        return weighted(weighted(i, shift=offset), 0.25) if is_on and i & 1 else -1.0

    compare(offers, nested, range(5, 70_000), True)
    monkeypatch.setitem(globals(), "SCALE", 5)
    compare(offers, nested, 9, True)


def test_it_writes_arrays_and_fails(offers):
    @kb.kernel
    def divide(i: kb.Index, out: kb.Array[kb.i64], by: int):
        assert by < 9, "too large"
        out[i] //= by

    out = np.array([7, -7, 9])
    with kb.device_context("native"):
        divide.launch(3, out, 2).wait()
        assert out.tolist() == [3, -4, 4]
        for items, by, kind in [
            (4, 1, IndexError),
            (1, 0, ZeroDivisionError),
            (1, 9, AssertionError),
        ]:
            with pytest.raises(kind):
                divide.launch(items, out, by).wait()
    assert all(map(callable, offers)) and len(offers) == 4


def draws(rng: kb.Rng):
    return rng.random()


def narrow(i: kb.Index, x: kb.f32 = 0.1):
    return x * i


def casts(i: kb.Index):
    return kb.i32(i)


def shifts(i: kb.Index):
    return i << 70


def has_a_local_array(i: kb.Index):
    return kb.local(2, kb.i64)


def retypes(i: kb.Index):
    x = 1
    y = x // i
    x = 0.5
    return x + y


@kb.func
def as_float(x: float):
    return x


def converts(i: kb.Index):
    return as_float(i)


@kb.func
def squared(x):
    return x * x


def is_exact(i: kb.Index):
    return i + 0.5 * squared(10_000_000_000)


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (draws, "does not have Kybos's streams"),
        (narrow, "not float32"),
        (casts, "does not translate `kb.i32`"),
        (shifts, "does not translate Python's LShift"),
        (has_a_local_array, "does not translate `kb.local`"),
        (retypes, "`x` in `retypes` changes its type"),
        (converts, "`x` in `as_float` changes its type"),
        (is_exact, "the constant 100000000000000000000 does not fit"),
    ],
)
def test_it_declines(offers, function, reason):
    with kb.device_context("native"):
        kb.kernel(function).map(2)
    assert reason in offers.pop().reason
