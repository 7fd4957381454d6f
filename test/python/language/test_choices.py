"""`match`, `key=`, `index` and `count`, against CPython."""

import dataclasses
import enum
from typing import NamedTuple

import numpy as np
import pytest

import kybos as kb
from language.oracle import agrees_with_python


class Event(enum.IntEnum):
    BIRTH = 0
    DEATH = 1
    MOVE = 2


class Point(NamedTuple):
    x: int
    y: int


@dataclasses.dataclass(frozen=True)
class Disc:
    centre: Point
    radius: int


STYLE = "put"
COSTS = (5, 3, 9, 3, 9)


def values(i: kb.Index):
    total = 0
    for k in range(i):
        match k % 7:
            case Event.BIRTH:
                step = 1
            case Event.DEATH | Event.MOVE:
                continue
            case 3 if k > 20:
                break
            case n if n % 2:
                step = n * 10
            case _:
                step = -2
        total += step
    else:
        total += 1000
    return total


def tuples(i: kb.Index):
    kept = -1
    match i % 3, (i % 2 == 0, i):
        case 0, (True, n):
            return n, kept
        case (1 | 2) as kept, (False, _) if i > 8:
            return 100, kept
        case 2, 3, 4:
            return 200, kept
        case 2, [True, 2]:
            kept = 7
    match [i % 2, 1]:
        case [1, one]:
            kept += one
    return 300, kept


@kb.func
def size(shape):
    match shape:
        case None:
            return -1
        case Disc(Point(0, y), radius=r):
            return y * r
        case Disc(radius=r):
            return r
        case Point(x, y):
            return x + y


def classes(i: kb.Index):
    return size(Disc(Point(i % 2, i), 3)), size(Point(i, 1)), size(None)


def constants(i: kb.Index):
    match STYLE:
        case "call":
            return {"is not compiled"}
        case "put":
            return -i


def jump_from_an_else(i: kb.Index):
    for j in range(5):
        for k in range(j):
            if k * j == i:
                break
        else:
            match j + i:
                case 4:
                    break
    return i


@kb.func
def distance(x):
    return abs(x - 4)


def keys(i: kb.Index):
    times = [(i * k) % 5 * 0.5 for k in range(6)]
    return (
        min(range(6), key=lambda j: times[j] - j % 2),
        max(COSTS, key=lambda cost: (cost + i) % 4),
        min(i, 7, 1, key=distance),
        max((t - 1 for t in times if t != 1), key=abs),
    )


def places(i: kb.Index):
    times = [(i * k + 3) % 5 for k in range(6)]
    return times.index(min(times)), times.count(3), COSTS.index(9), COSTS.count(i)


FUNCTIONS = values, tuples, classes, constants, jump_from_an_else, keys, places


@pytest.mark.parametrize("function", FUNCTIONS)
def test_as_in_python(function):
    agrees_with_python(function, 40)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_debug(function):
    sample = kb.kernel(function).sample(40)
    for item in (0, 2, 11, 30):
        assert sample.debug(item) == function(item)


def test_a_key_is_called_once_for_each_item():
    @kb.kernel(default_float=kb.f64)
    def luckiest(rng: kb.Rng):
        draws = rng.clone().random(5)
        return max(range(4), key=lambda _: rng.random()), rng.random(), draws

    best, following, draws = map(np.asarray, luckiest.map(50))
    assert (best == draws[:, :4].argmax(axis=1)).all()
    assert (following == draws[:, 4]).all()


def test_a_field_hides_a_tuples_method():
    class Rule(NamedTuple):
        index: object

    rule = Rule(distance)

    def call(i: kb.Index):
        return rule.index(i)

    agrees_with_python(call, 6)


def test_an_array_must_be_made_a_list():
    @kb.kernel
    def plain(a: kb.Array[int]):
        return a.index(2)

    @kb.kernel
    def listed(a: kb.Array[int]):
        return list(a).index(2)

    with pytest.raises(kb.CompileError, match=r"call it on `list\(...\)`"):
        plain.map(1, np.arange(4))
    assert listed.map(1, np.arange(4)).tolist() == [2]


def test_a_missing_value_fails():
    @kb.kernel
    def find(i: kb.Index):
        return COSTS.index(i + 3)

    with pytest.raises(ValueError, match="not among the items, in item 1"):
        find.map(2).wait()


@pytest.mark.parametrize(
    ("subject", "pattern", "message"),
    [
        ("i, i", "first, *rest", "write several cases"),
        ("i, i", "(0, x) | (x, 0)", "write several cases"),
        ("i", "int()", "must be a record's"),
        ("i", "True", "`case True` is bool"),
        ("np.zeros(2)", "0, 0", r"match `tuple\(...\)` of it"),
    ],
)
def test_refused_patterns(load, subject, pattern, message):
    module = load(f"""
        @kb.kernel
        def k(i: kb.Index):
            match {subject}:
                case {pattern}:
                    pass
    """)
    with pytest.raises(kb.CompileError, match=f":5:14: .*{message}"):
        module.k.launch(1)
