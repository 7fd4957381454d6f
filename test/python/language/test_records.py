"""Records, against Python running the same function."""

import dataclasses
import math
from typing import NamedTuple

import numpy as np
import pytest

import kybos as kb
from language.oracle import agrees_with_numpy, agrees_with_python, run


@dataclasses.dataclass(frozen=True)
class Vec:
    x: float
    y: float = 0.5

    SCALE = 3

    def __add__(self, other: "Vec") -> "Vec":
        return Vec(self.x + other.x, self.y + other.y)

    def __mul__(self, other):
        if isinstance(other, Vec):
            return Vec(self.x * other.x, self.y * other.y)
        if isinstance(other, (int, float)):
            return Vec(self.x * other, self.y * other)
        return NotImplemented

    __rmul__ = __mul__

    def __neg__(self):
        return self * -1

    def __matmul__(self, other):
        return self.x * other.x + self.y * other.y

    def __abs__(self):
        return math.sqrt(self @ self)

    def __lt__(self, other):
        return self.x < other.x

    def __getitem__(self, axis):
        return self.y if axis else self.x

    @property
    def unit(self):
        return self * (self.SCALE / abs(self))

    @classmethod
    def both(cls, value):
        return cls(value, value)

    @staticmethod
    def halved(value):
        return value / 2


class Ray(NamedTuple):
    origin: Vec
    direction: Vec
    bounces: int = 0

    def __call__(self, t):
        return self.origin + t * self.direction

    def __rmul__(self, vector):
        return self._replace(direction=vector * self.direction)


class Cloud(NamedTuple):
    points: kb.Array[float]
    corner: tuple[float, int]


@dataclasses.dataclass(frozen=True)
class Checked:
    rate: float
    counts: object = dataclasses.field(default_factory=lambda: np.zeros(2))

    def __post_init__(self):
        assert self.rate >= 0, "the rate is negative"


class Site(NamedTuple):
    position: Vec
    weight: kb.f32
    kind: kb.u8


UP = Vec(0.0, 1.0)
SCENE = (Ray(UP, Vec(1.0)), Ray(Vec(2.0, 3.0), UP, 4))
SITE = np.dtype(
    [("position", [("x", "f8"), ("y", "f8")]), ("weight", "f4"), ("kind", "u1")]
)


def operators(i: kb.Index):
    v = Vec(i + 1.0)
    w = 2 * v + -UP * v + Vec.both(Vec.halved(i * 1.0))
    return w.unit, v @ w, w[i % 2], v < w, v > w, v == Vec(2.0), v != UP


def nesting(i: kb.Index):
    ray = Ray(direction=Vec(1.0, -2.0), origin=UP)
    for j in range(i):
        ray = Vec(0.5, 2.0) * ray._replace(origin=ray(j), bounces=ray.bounces + 1)
        if j % 2:
            ray = ray._replace(origin=dataclasses.replace(ray.origin, y=j * 1.0))
    _, direction, bounces = ray
    return ray, (direction, (bounces,))


def captured_records_join(i: kb.Index):
    v = UP
    for ray in SCENE:
        if i > ray.bounces:
            v += ray(2.0)
    return (v if i % 2 else UP), SCENE[i % 2].origin


def fields_that_are_arrays(i: kb.Index):
    points = np.zeros(2)
    cloud = Cloud(points, (0.5, i))
    points[0] = 1.0
    for _ in range(i):
        cloud = Cloud(cloud.points * 2 + cloud.corner[0], cloud.corner)
    return cloud


@pytest.mark.parametrize(
    "function", [operators, nesting, captured_records_join, fields_that_are_arrays]
)
def test_a_kernel_does_what_python_does(function):
    agrees_with_numpy(function, 7)


def test_records_and_tuples_are_run_time_parameters():
    def k(i: kb.Index, ray: Ray, cloud: Cloud, pair: tuple[int, Vec]):
        return ray(i).y + cloud.points[i] * cloud.corner[1] + pair[1].x * pair[0]

    cloud = Cloud(np.arange(3.0), (0.5, 2))
    agrees_with_python(k, 3, SCENE[1], cloud, (3, Vec(0.25)))


def test_a_class_checks_its_fields_and_makes_its_defaults():
    @kb.kernel
    def k(i: kb.Index):
        return Checked(2.0 - i).counts + i

    np.testing.assert_array_equal(run(k, 2), [[0, 0], [1, 1]])
    with pytest.raises(AssertionError, match="the rate is negative"):
        run(k, 4)


def test_a_local_class_may_name_itself():
    class Pair(NamedTuple):
        low: int
        high: int

        def widened(self, other: "Pair") -> "Pair":
            return Pair(min(self.low, other.low), max(self.high, other.high))

    def k(i: kb.Index):
        return Pair(i, i).widened(Pair(1, 2))

    agrees_with_numpy(k, 4)


def test_a_marked_method_of_any_object_is_a_helper_that_sees_changes():
    class Model:
        rate = 2

        @kb.func
        def scaled(self, x):
            return self.rate * x

    model = Model()

    @kb.kernel
    def k(i: kb.Index):
        return model.scaled(i)

    assert run(k, 3).tolist() == [0, 2, 4]
    assert not k._is_stale()
    model.rate = 5
    assert run(k, 3).tolist() == [0, 5, 10]


def test_an_array_of_records_is_read_and_written():
    @kb.kernel
    def k(i: kb.Index, given: kb.Array[Site], out: kb.Array[Site]):
        stack = np.zeros(2, Site)
        stack[i % 2] = given[i]
        total = 0.0
        for site in given[i:]:
            total += site.position.y
        site = stack[i % 2]
        out[i] = site._replace(position=site.position + Vec(total, len(given)))
        out["weight"][i] += given.weight[-1]

    given = np.array([((j, 2 * j), j / 4, 200 + j) for j in range(3)], SITE)
    out, expected = np.zeros(3, SITE), given.copy()
    k.launch(3, given, out)
    expected["position"]["x"] += np.cumsum(given["position"]["y"][::-1])[::-1]
    expected["position"]["y"] += 3
    expected["weight"] += given["weight"][-1]
    np.testing.assert_array_equal(out, expected)
