"""A captured object keeps what it is, and a launch sees what it has become."""

import builtins
import dataclasses
import enum
import types
from typing import NamedTuple

import numpy as np
import pytest

import kybos as kb
from language.oracle import agrees_with_python, run


class Point(NamedTuple):
    x: int
    y: int

    @property
    def area(self):
        return self.x * self.y


class Flipped(NamedTuple):
    y: int
    x: int


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2

    @property
    def gain(self):
        return 10 * self


class Rank(enum.IntEnum):
    FIRST = 1


class Access(enum.IntFlag):
    READ = 1
    WRITE = 2


class Word(enum.StrEnum):
    UP = "up"


class Metres(float):
    feet = 3.25


class Clock(int):
    def __add__(self, other):
        return (int(self) + other) % 12


class FromOne(list):
    def __getitem__(self, index):
        return super().__getitem__(index - 1)


class Squares(dict):
    def __missing__(self, key):
        return key * key


A, B, FLIPPED = Point(1, 2), Point(3, 4), Flipped(5, 6)
LEVEL, LENGTH, NINE = Level.HIGH, Metres(2.5), Clock(9)
ONE_BASED, SQUARES, GRID = FromOne([7, 8]), Squares(), {(0, 1): 5, Level.LOW: 6}


@kb.func
def is_low(level):
    return level is Level.LOW


@kb.func
def is_member(word):
    return word is Word.UP


@kb.func
def second(pair: tuple[int, int]):
    return pair.y


def named_tuples(i: kb.Index):
    chosen = A if i % 2 else B
    carried = A
    for _ in range(i):
        if carried.x == 1:
            carried = B
    return A.area, chosen.y, carried.x, second(A), second(FLIPPED)


def positions_of_mixed_tuples(i: kb.Index):
    p, total = A, 0
    for _ in range(i):
        total += p[0]
        p = p[1], p[0]
    return total, (A if i % 2 else FLIPPED)[0]


def enum_members(i: kb.Index):
    return (
        LEVEL * i, LEVEL.value, LEVEL.gain, LEVEL is Level.HIGH, LEVEL.name == "HIGH",
        is_low(Level.LOW), is_low(Rank.FIRST), is_low(1), Level.LOW == Rank.FIRST,
        is_member(Word.UP), is_member("up"), Word.UP == "up",
        ~Access.READ, i & Access.WRITE, (Access.READ | Access.WRITE).value,
    )  # fmt: skip


def subclasses(i: kb.Index):
    return LENGTH * i, LENGTH.feet, NINE + 5, i + NINE, ONE_BASED[1]


def dictionaries(i: kb.Index):
    return SQUARES[3], GRID[0, 1], GRID[Level.LOW]


@pytest.mark.parametrize(
    "function",
    [named_tuples, positions_of_mixed_tuples, enum_members, subclasses, dictionaries],
)
def test_a_kernel_sees_the_object_that_python_sees(function):
    agrees_with_python(function, 5)


def field_of_two_classes(i: kb.Index):
    return (A if i else FLIPPED).x


def field_that_a_loop_moves(i: kb.Index):
    p, total = A, 0
    for _ in range(i):
        total += p.x
        p = FLIPPED
    return total


def redefined_operator(i: kb.Index):
    return NINE + i


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (field_of_two_classes, "has no attribute `x`"),
        (field_that_a_loop_moves, "something other than a Point"),
        (redefined_operator, "Clock has its own `__add__`"),
    ],
)
def test_what_would_lose_its_meaning_is_refused(function, message):
    with pytest.raises(kb.CompileError, match=message):
        run(kb.kernel(function), 1)


@dataclasses.dataclass
class Settings:
    mode: str = "call"


def test_a_comparison_of_objects_is_made_again():
    settings, default = Settings(), Settings()
    kernel = kb.kernel(lambda: (settings == default, settings != default))
    assert np.ravel(run(kernel, 1)).tolist() == [True, False]
    settings.mode = "put"
    assert np.ravel(run(kernel, 1)).tolist() == [False, True]


def test_an_equal_object_with_other_attributes_is_another():
    level, length = Level.LOW, Metres(1)
    kernel = kb.kernel(lambda: (level is Level.LOW, length.feet))
    assert np.ravel(run(kernel, 1)).tolist() == [1, 3.25]
    length = Metres(1)
    length.feet = 3.0
    assert np.ravel(run(kernel, 1)).tolist() == [1, 3.0]
    level = Rank.FIRST
    assert np.ravel(run(kernel, 1)).tolist() == [0, 3.0]


@pytest.mark.parametrize("new", [-0.0, 0, False, np.float32(0)], ids=repr)
def test_an_equal_element_of_another_type_is_a_change(new):
    rows = [[1.0, 0.0]]
    kernel = kb.kernel(lambda: rows[0][1])
    run(kernel, 1)
    rows[0][1] = new
    assert run(kernel, 1).tobytes() == np.array(new).tobytes()


def test_the_dtype_of_an_object_is_read_again():
    like = types.SimpleNamespace(dtype=np.dtype("f4"))
    kernel = kb.kernel(lambda: kb.local(1, like))
    assert run(kernel, 1).dtype == kb.f32
    like.dtype = np.dtype("i1")
    assert run(kernel, 1).dtype == kb.i8


def test_a_builtin_is_read_again(monkeypatch):
    kernel = kb.kernel(lambda: RATE)  # noqa: F821
    for rate in (1, 2):
        monkeypatch.setattr(builtins, "RATE", rate, raising=False)
        assert run(kernel, 1).item() == rate


@pytest.mark.parametrize("decorate", [kb.kernel, kb.vectorize])
def test_defaults_are_read_again(decorate):
    def function(x: int = 1, *, y: int = 10):
        return x + y

    decorated = decorate(function)

    def result():
        return (decorated.map(1) if decorate is kb.kernel else decorated()).item()

    assert result() == 11
    function.__defaults__ = (2,)
    assert result() == 12
    function.__kwdefaults__["y"] = 20
    assert result() == 22


def test_what_has_not_changed_is_not_compiled_again():
    class Source:
        point = property(lambda self: Point(1, 2))
        row = property(lambda self: [1.5, 2.5])

    source, settings, table = Source(), Settings(), list(range(100))

    @kb.kernel
    def kernel(i: kb.Index):
        pair: tuple[kb.f32, int] = source.row[0], source.point.area
        return pair[0] + table[i] + (settings == settings) + ~Access.READ

    run(kernel, 1)
    table[99] = int("99")
    assert not kernel._is_stale()
