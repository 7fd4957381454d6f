"""An item in CPython. `debug` warns if it differs, and a warning fails these tests."""

import dataclasses
import inspect
import math
import sys
import traceback
from typing import NamedTuple

import numpy as np
import pytest

import kybos as kb
from kybos._distributions import DRAWS

pytestmark = pytest.mark.filterwarnings("error")
STATE = kb.Generator(8).get_state()
TABLE = np.array([0.25, 0.5, 4.0], np.float32)


def check(kernel, *args, generator=STATE, items=(0, 5, 2**33)):
    sample = kernel.sample(2**34, *args, generator=generator)
    for item in items:
        np.testing.assert_equal(sample.debug(item), sample[item])


@kb.func
def step(rng, x, shock=0.3):
    if x > 1.2:
        return 1.1
    return x * math.exp(shock * rng.normal() - math.sqrt(2) / 100)


@kb.kernel
def path(i: kb.Index, rng: kb.Rng, spot: kb.f32, steps: kb.i32):
    total = 0.1
    total = total * total
    for j in range(steps):
        spot = step(rng, spot) * (0.9 if j % 2 else 1.1)
        total += np.log1p(spot) ** 3 * TABLE[j % 3] + steps * spot
    return total, i * 0x5851F42D4C957F2D >> 7, math.erf(kb.f64(total) / 99)


def test_f32_arithmetic_helpers_and_math():
    check(path, 1.0, 9)


@pytest.mark.parametrize(
    "make",
    [
        lambda: kb.Generator(1),
        lambda: kb.Generator(1, engine="sfc64"),
        lambda: kb.Sobol(1),
    ],
    ids=["philox", "sfc64", "sobol"],
)
def test_every_engine(make):
    @kb.kernel
    def draws(rng: kb.Rng, scale: float):
        first = scale * rng.normal()
        child = rng.fold_in(7)
        twin = rng.clone()
        return first, rng.gamma(0.5), child.random(), twin.random(), rng.integers(9)

    check(draws, 2.0, generator=make())


@pytest.mark.full
@pytest.mark.parametrize("name", DRAWS)
def test_every_distribution(name, tmp_path):
    valid = {
        "triangular": "0, 1, 2",
        "uniform": "0, 1",
        "truncated_normal": "0, 1",
        "integers": "9",
        "zipf": "2",
        "hypergeometric": "5, 6, 4",
    }
    required = [x for x in DRAWS[name].parameters if x.default is None]
    given = ", ".join("0.5" if x.name == "p" else "3" for x in required)
    call = f"rng.{name}({valid.get(name, given)})"
    file = tmp_path / "draw.py"
    file.write_text(f"def twice(rng: kb.Rng):\n    return {call}, {call}\n")
    names = {"kb": kb}
    exec(compile(file.read_text(), file, "exec"), names)
    check(kb.kernel(names["twice"]))


@kb.func
def midpoints(f, n):
    total = 0.0
    for j in range(n):
        total += f(kb.f32(j + 0.5) / n)
    return total / n


def test_a_function_that_is_passed_on_keeps_its_types():
    @kb.kernel
    def area(rng: kb.Rng):
        rate = rng.random()

        def height(x):
            y = 0.1
            # This is 0.93 in f32, and next to nothing in f64.
            y = (y * y - 0.01) * 1e9
            y += x * rate
            return y * (0.9 if x > rate else 1.1)

        return midpoints(height, 4), midpoints(lambda x: math.exp(height(x)), 3)

    check(area)


def test_integers_and_everyday_python():
    @kb.kernel(default_float=kb.f64)
    def mixed(rng: kb.Rng, weights: kb.Array[kb.f32], *, small: kb.i8 = 100):
        def noisy(w):
            return w * rng.exponential(dtype=kb.f32)

        counts = kb.local(4, kb.u8)
        for j, w in enumerate(weights):
            counts[j % 4] += kb.u8(200)
            if 0.1 < (score := noisy(w)) <= 0.7:
                small += kb.i8(100 * score)
        limit: kb.f32 = 0.3
        total = sum(noisy(w) for w in weights if w > limit)
        whole, rest = divmod(-7, small | 1)
        largest = max(rng.random() for _ in range(3))
        return (
            counts,
            total / len(weights),
            whole + rest,
            int(largest * 1e9),
            1 / (largest - largest),
        )

    check(mixed, np.linspace(0.1, 1, 7, dtype=np.float32))


class Vector(NamedTuple):
    x: kb.f32
    y: kb.f32

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __rmul__(self, scale):
        return Vector(scale * self.x, scale * self.y)

    @property
    def length(self):
        return math.hypot(self.x, self.y)


@dataclasses.dataclass(frozen=True)
class Ray:
    origin: Vector
    direction: Vector

    def at(self, t):
        return self.origin + math.exp(t) * self.direction


def test_records():
    @kb.kernel
    def trace(rng: kb.Rng, ray: Ray, targets: kb.Array[Vector]):
        place = ray.at(rng.normal()) + targets[rng.integers(len(targets))]
        return place._replace(x=0.1), place.length

    targets = np.array([(1, 2), (3, 4)], [("x", "f4"), ("y", "f4")])
    check(trace, Ray(Vector(0.1, 0.2), Vector(0.6, 0.8)), targets)


def test_small_arrays():
    @kb.kernel
    def correlated(rng: kb.Rng, factor: kb.Array[kb.f32, 2]):
        z = factor @ rng.normal(size=len(factor))
        tail = z[1:]
        tail *= 0.1
        prices = np.exp(z) + np.array([1, 2, 3])
        prices.sort()
        return prices, prices.sum(), np.linalg.norm(factor.T[0] - z)

    check(correlated, np.tri(3, dtype=np.float32) / np.float32(3))


def test_a_nan_leads_to_its_item_and_its_line(capsys, monkeypatch):
    @kb.func
    def root(x):
        if x < 0:
            print("negative:", x < -1)
            breakpoint()
        return math.sqrt(x)

    @kb.kernel(default_float=kb.f64)
    def model(rng: kb.Rng):
        return root(4 + rng.normal())

    def stop():
        frame = sys._getframe(1)
        stops.append((inspect.getframeinfo(frame).code_context, frame.f_locals["x"]))

    stops = []
    monkeypatch.setattr(sys, "breakpointhook", stop)
    sample = model.sample(10**6, generator=STATE)
    item = sample.find_nonfinite()
    assert not stops
    capsys.readouterr()
    assert math.isnan(sample.debug(item))
    assert stops == [([" " * 12 + "breakpoint()\n"], 4 + sample.rng(item).normal())]
    assert capsys.readouterr().out == "negative: False\n"


@pytest.mark.parametrize(
    ("item", "error", "line"),
    [
        (0, ValueError, "rng.poisson(i - 1.0)"),
        (1, ZeroDivisionError, "6 // (i - 1)"),
        (2, AssertionError, "assert i != 2"),
        (3, IndexError, "TABLE[i]"),
    ],
)
def test_a_failure_has_the_users_line(item, error, line):
    @kb.kernel
    def failing(i: kb.Index, rng: kb.Rng):
        count = rng.poisson(i - 1.0)
        count += 6 // (i - 1)
        assert i != 2
        return count * TABLE[i]

    with pytest.raises(error) as caught:
        failing.sample(4, generator=STATE).debug(item)
    frames = [x for x in traceback.extract_tb(caught.tb) if x.name == "failing"]
    assert line in frames[0].line
    assert "<kybos" not in str(caught.value)


def test_it_says_so_when_the_result_differs():
    offset = 1.0

    @kb.kernel
    def shifted(i: kb.Index):
        assert offset
        return i, i + offset

    sample = shifted.sample(range(10, 20)).result(1)
    assert sample.debug(2) == 13
    offset = 2.0
    with pytest.warns(
        RuntimeWarning, match=r"item 12 .*14\.0.* in CPython, but .*13\.0"
    ):
        assert sample.debug(2) == 14
    offset = 0.0
    with pytest.warns(RuntimeWarning), pytest.raises(AssertionError):
        sample.debug(2)
    with pytest.raises(TypeError, match=r"no kb\.Rng"):
        sample.rng(0)


def test_draws_of_arrays_and_special_functions():
    @kb.kernel(default_float=kb.f64)
    def library(rng: kb.Rng, times: kb.Array[float]):
        order = np.arange(5)
        rng.shuffle(order)
        path = rng.brownian(times)
        halves = [kb.f32(kb.bf16(x)) for x in path]
        first = kb.special.ndtr(path[0]) + math.lgamma(2 + rng.choice(times))
        return order, path, first, max(halves), rng.dirichlet((1.0, 2.0))

    check(library, np.array([0.5, 1, 2]), items=[3])


def test_a_method_with_a_local_array_of_records():
    class Model:
        scale = kb.f32(0.3)

        @kb.kernel
        def farthest(self, rng: kb.Rng):
            points = np.zeros(3, Vector)
            for j in range(3):
                points[j] = self.scale * Vector(rng.normal(), 0.1)
            return points[np.argmax(points.x)].length

    check(Model().farthest, items=[3])


def test_halves_empty_slices_and_large_constants():
    @kb.kernel
    def corners(rng: kb.Rng, stored: kb.Array[kb.f16]):
        short = kb.f16(rng.normal())
        nothing = np.arange(4)[2 : 2 + rng.integers(1)]
        child = rng.fold_in(2**64 - 1)
        count = sum(nothing * 2) + sum(range(4)) + isinstance(short, (int, float))
        return kb.bitcast(short, kb.u16), stored[0] / stored[1], count, child.bits()

    check(corners, np.array([1, 3], np.float16), items=[3])
