"""Records, tuples and methods at a launch, and versions for the arguments' extents."""

import dataclasses
import pickle
import pydoc
from typing import NamedTuple

import numpy as np
import pytest

import kybos as kb
from kybos import _native


class Point(NamedTuple):
    x: kb.f32
    y: float


class Site(NamedTuple):
    alive: bool
    place: Point
    hits: kb.i32


@dataclasses.dataclass(frozen=True)
class Line:
    slope: float
    ends: tuple[int, int]
    weights: kb.Array[float]

    def __post_init__(self):
        assert isinstance(self.slope, float)

    @kb.kernel
    def height(self, i: kb.Index, shift: float = 0.0):
        """Of the line."""
        return self.slope * (i + self.ends[1]) * self.weights[0] + shift


SITE = [("alive", "?"), ("place", [("x", "f4"), ("y", "f8")]), ("hits", "i4")]
LINE = Line(2.0, (5, 7), np.array([10.0]))


def compilations():
    return sum(_native.jit_statistics().values())


@kb.kernel
def walk(i: kb.Index, start: Site, step: tuple[kb.f32, float] = (1, 0.5)):
    x, y = start.place
    return Site(i % 2 == 0, Point(x + step[0] * i, y + step[1] * i), start.hits + 1)


START = Site(True, Point(1, 2), 3)


def test_map_sum_and_mean_give_the_record():
    sites = walk.map(3, START)
    assert (type(sites), type(sites.place)) == (Site, Point)
    assert (sites.place.x.tolist(), sites.hits.dtype) == ([1, 2, 3], kb.i32)
    assert walk.sum(3, step=[2, 1], start=START) == Site(2, Point(9, 9), 12)
    assert walk.mean(3, START, progress=False).place.y.value == 2.5


def test_a_sample_takes_and_gives_records():
    assert walk.sample(3, START).result("place").max() == Point(3, 3)
    assert LINE.height.sample(2, shift=1).min() == 141
    assert weigh.sample(2, table()).max() == 1.4


def test_a_result_is_built_without_the_classs_own_checks():
    @dataclasses.dataclass(frozen=True)
    class Checked:
        value: float

    @kb.kernel
    def make(i: kb.Index):
        return Checked(i / 2), (i, i)

    make.sum(1)
    Checked.__init__ = None
    result, (_, items) = make.map(2)
    assert (result.value.tolist(), items.tolist()) == ([0, 0.5], [0, 1])


def test_quoted_fields_can_name_what_is_local():
    def make(real):
        class Inner(NamedTuple):
            value: "real"

        class Outer(NamedTuple):
            inner: "Inner"

        @kb.kernel
        def read(outer: Outer):
            return outer.inner.value

        return read, Outer(Inner(0.1))

    for real in (kb.f32, kb.f64):
        read, outer = make(real)
        assert read.map(1, outer)[0] == real(0.1)


def test_a_new_value_compiles_nothing():
    walk.sum(1, START)
    before = compilations()
    assert walk.sum(1, Site(False, Point(-4, 0.25), 9)).place == (-4, 0.25)
    assert compilations() == before


class Moved(Point):
    pass


@pytest.mark.parametrize(
    ("args", "error", "message"),
    [
        ([tuple(START)], TypeError, r"`start` must be of the class Site, not a tuple"),
        ([START._replace(place=Moved(1, 2))], TypeError, "`start.place`.*subclass"),
        ([START._replace(hits=0.5)], TypeError, "`start.hits` of kernel `walk`"),
        ([START._replace(hits=2**31)], OverflowError, "`start.hits`"),
        (
            [START, (1, 2, 3)],
            TypeError,
            "`step` must be a tuple of 2, not a tuple of 3",
        ),
        ([START, (1, "2")], TypeError, r"`step\[1\]`"),
        ([], TypeError, r"launched with \(items, start, step\).*'start'"),
    ],
)
def test_a_wrong_argument_is_named(args, error, message):
    with pytest.raises(error, match=message):
        walk.map(1, *args)


def test_a_wrong_call_advances_no_generator():
    @kb.kernel(default_float=kb.f64)
    def noisy(rng: kb.Rng, centre: Point):
        return centre.y + rng.random()

    generator = kb.Generator(1)
    with pytest.raises(TypeError, match="`centre`"):
        noisy.sum(1, None, generator=generator)
    with pytest.raises(TypeError, match="generater"):
        noisy.sum(1, Point(0, 0), generater=generator)
    assert generator.get_state().position == 0
    noisy.sum(1, Point(0, 0), generator=generator)
    assert generator.get_state().position == 1


@kb.kernel
def advance(i: kb.Index, source: kb.Array[Site], target: kb.Array[Site]):
    site = source[i]
    target[i] = Site(
        site.hits > 1, Point(site.place.x, 2 * site.place.y), site.hits + 1
    )


@kb.kernel
def weigh(i: kb.Index, sites: kb.Array[Site]):
    return sites[i].place.y * sites[i].hits


def table(dtype=SITE):
    return np.array([(False, (1, 0.1), 1), (False, (2, 0.7), 2)], dtype)


ADVANCED = [(False, (1, 0.2), 2), (True, (2, 1.4), 3)]


@pytest.mark.parametrize("align", [False, True])
def test_structured_arrays_are_read_and_written(align):
    sites = table(np.dtype(SITE, align=align))
    target = np.zeros(4, sites.dtype)
    advance.launch(2, sites, target[::-2])
    assert target.tolist() == [(0, (0, 0), 0), ADVANCED[1], (0, (0, 0), 0), ADVANCED[0]]
    advance.launch(2, sites, sites)
    assert sites.tolist() == ADVANCED


@pytest.mark.parametrize("align", [False, True])
def test_structured_arrays_reach_another_device(align, other_device):
    sites = table(np.dtype(SITE, align=align))
    advance.launch(2, sites, sites, device=other_device)
    assert sites.tolist() == ADVANCED


def test_fields_are_found_by_name():
    dtype = [("hits", "i4"), ("note", "U3"), *SITE[:2]]
    sites = np.array([(3, "one", True, (0, 0.5))], dtype)
    sites.flags.writeable = False
    assert weigh.sum(1, sites) == 1.5


def test_a_field_of_several_numbers_is_a_tuple():
    class Box(NamedTuple):
        sides: tuple[float, float]

    @kb.kernel
    def area(i: kb.Index, boxes: kb.Array[Box]):
        return boxes[i].sides[0] * boxes[i].sides[1]

    boxes = np.array([([2, 3],), ([4, 5],)], [("sides", "f8", 2)])
    assert area.map(2, boxes).tolist() == [6, 20]


def test_what_map_gives_is_an_array_of_records():
    sites = walk.map(3, START)
    assert weigh.sum(3, sites) == 4 * (2 + 2.5 + 3)
    with pytest.raises(ValueError, match="`sites` must hold arrays of one shape"):
        weigh.sum(1, sites._replace(hits=sites.hits[:1]))


def test_a_wrong_structured_array_is_refused():
    with pytest.raises(TypeError, match="`sites` has no field `hits`"):
        weigh.sum(1, np.zeros(1, SITE[:2]))
    with pytest.raises(TypeError, match="`sites.hits`.* i32, got one of i64"):
        weigh.sum(1, np.zeros(1, [*SITE[:2], ("hits", "i8")]))
    with pytest.raises(TypeError, match="rank 1, not 2"):
        weigh.sum(1, table()[None])
    sites = table()
    with pytest.raises(ValueError, match="overlaps"):
        advance.launch(1, sites, sites[1:])
    sites.flags.writeable = False
    with pytest.raises(ValueError, match="`target.alive`.*read-only"):
        advance.launch(1, table(), sites)
    assert sites.tolist() == table().tolist()


def test_the_advice_for_a_list_of_records_works():
    records = [START, START]
    with pytest.raises(TypeError, match="structured array") as caught:
        weigh.sum(2, records)
    assert weigh.sum(2, eval(str(caught.value).split("`")[-2])) == 12


def test_a_record_is_passed_as_self():
    assert LINE.height.map(2, shift=1).tolist() == [141, 161]
    before = compilations()
    assert Line(0.5, (0, 1), np.ones(1)).height.map(1).tolist() == [0.5]
    assert Line.height.map(1, LINE).tolist() == [140]
    assert compilations() == before
    assert "self.slope" not in LINE.height.ir("asm")
    assert "Of the line." in pydoc.render_doc(LINE.height.mean)


class Model:
    def __init__(self, name, scale):
        self.name, self.scale = name, scale

    @kb.kernel
    def scaled(self, i: kb.Index):
        return i * self.scale if self.name == "linear" else self.scale

    @kb.kernel
    def without_self(i: kb.Index):
        return i


def test_any_other_self_is_captured():
    first, second = Model("linear", 2), Model("flat", 5)
    assert (first.scaled.sum(4), second.scaled.sum(4)) == (12, 20)
    first.scale = 3
    assert first.scaled.sum(4) == 18
    assert first.scaled is first.scaled
    assert "scaled(items, /, *, generator" in pydoc.plain(
        pydoc.render_doc(first.scaled)
    )
    assert first.without_self is Model.without_self and first.without_self.sum(4) == 6


def test_a_method_pickles_with_its_object():
    assert pickle.loads(pickle.dumps(Model("linear", 2).scaled)).sum(4) == 12
    assert pickle.loads(pickle.dumps(Model("linear", 2).scaled.sum))(4) == 12
    assert pickle.loads(pickle.dumps(LINE.height.sum))(1) == 140


OFFSET = 0


@kb.kernel
def doubled(i: kb.Index, rows: kb.Array[float, 2], other: kb.Array[float]):
    return 2 * rows[i] + len(other) + OFFSET


def test_a_version_is_chosen_by_the_extents_that_it_needs(monkeypatch):
    with pytest.raises(ValueError, match="launch it first"):
        doubled.ir()
    assert doubled.map(1, np.ones((1, 2)), np.ones(0)).tolist() == [[2, 2]]
    assert doubled.map(1, np.ones((1, 3)), np.ones(1)).tolist() == [[3, 3, 3]]
    before = compilations()
    assert doubled.map(2, kb.zeros((5, 2)), np.ones(7)).tolist() == [[7, 7]] * 2
    assert compilations() == before and "memref<2xf64>" in doubled.ir()
    with pytest.raises(TypeError, match="`rows` must be an array of rank 2"):
        doubled.map(1, np.ones(2), np.ones(0))
    monkeypatch.setitem(globals(), "OFFSET", 10)
    assert doubled.map(1, np.ones((1, 3)), np.ones(0)).tolist() == [[12, 12, 12]]
    assert doubled.map(1, np.ones((1, 2)), np.ones(0)).tolist() == [[12, 12]]


def test_records_go_across_ranks(run_python):
    run_python("""
        from __future__ import annotations
        from typing import NamedTuple
        import kybos as kb

        class Span(NamedTuple):
            first: int
            step: kb.f64

        @kb.kernel
        def walk(i: kb.Index, span: Span):
            return Span(1, span.first + i * span.step)

        def work(rank):
            try:
                walk.sum(4, Span(0, 1) if rank else None, across=kb.world())
            except Exception as error:
                assert "`span` must be of the class Span" in str(error)
                return walk.sum(100, Span(2, 0.5), across=kb.world())

        assert kb.spawn(work, nprocs=2) == [Span(100, 2675)] * 2
    """)
