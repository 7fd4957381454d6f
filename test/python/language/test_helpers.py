import collections
import dataclasses
import enum

import numpy as np
import pytest

import kybos as kb
from language.oracle import Replay, agrees_with_python, run

Point = collections.namedtuple("Point", "x y")


class Mode(enum.Enum):
    UP = "up"
    DOWN = "down"


@dataclasses.dataclass
class Settings:
    gain: float = 1.5
    mode: Mode = Mode.DOWN


SETTINGS, ORIGIN, RATES, WEIGHTS = Settings(), Point(3, 4.5), {"birth": 2}, [1, 10, 100]


@kb.func
def affine(x, /, scale=2, *, shift=None):
    if shift is None:
        return x * scale
    return x * scale + shift


@kb.func
def twice(f, x):
    return f(f(x))


@kb.func
def split(x: int) -> tuple[int, float]:
    return x // 2, x % 2


@kb.func
def height(point):
    return point.y


def test_keyword_and_default_arguments():
    def call(i: kb.Index):
        half, odd = split(x=i)
        return affine(i), affine(i, shift=half, scale=odd), twice(affine, i)

    agrees_with_python(call, 20)


def test_a_kernels_own_keyword_and_default_arguments():
    @kb.kernel
    def line(slope: float, i: kb.Index, *, offset: float = 0.25):
        return slope * i + offset

    assert run(line, 2, 2.0).tolist() == [0.25, 2.25]
    assert run(line, 2, offset=1, slope=3).tolist() == [1, 4]


def test_captured_constants():
    enclosed = 7

    def read(i: kb.Index):
        gain = SETTINGS.gain if SETTINGS.mode is Mode.UP else -SETTINGS.gain
        return gain * i, height(ORIGIN), RATES["birth"], WEIGHTS[i % 3], enclosed

    agrees_with_python(read, 6)


@kb.func
def skip_then_draw(rng: kb.Rng, n):
    for _ in range(n):
        if rng.bits() % 4 == 0:
            return rng.bits()
    return rng.bits() >> 1


def test_draws_happen_left_to_right_and_helpers_advance_their_caller():
    def draw(i: kb.Index, rng: kb.Rng):
        rng.bits()
        first = affine(rng.bits() % 9, shift=rng.bits() % 9, scale=rng.bits() % 9)
        second = skip_then_draw(rng, rng.bits() % 5)
        third = i % 2 and rng.bits() % 2 == 0
        return first, second, third, rng.bits()

    state = kb.Generator(1).get_state()
    actual = np.transpose(run(kb.kernel(draw), 50, generator=state)).tolist()
    assert actual == [list(draw(i, x)) for i, x in enumerate(Replay.each(50, state))]


def test_fold_in_draws_nothing_and_gives_a_stream_of_its_own():
    @kb.kernel
    def fold(rng: kb.Rng):
        child = rng.fold_in(5)
        first, early = rng.bits(), child.bits()
        late, other = rng.fold_in(kb.u8(5)).bits(), rng.fold_in(2**64 - 1).bits()
        return first, early, late, other, child.bits()

    state = kb.Generator(2).get_state()
    first, early, late, other, following = run(fold, 50, generator=state)
    assert first.tolist() == [rng.bits() for rng in Replay.each(50, state)]
    assert (early == late).all()
    assert len({*first, *early, *other, *following}) == 200


def test_a_chance_is_not_rounded_and_its_type_does_not_matter():
    @kb.kernel
    def coins(rng: kb.Rng, half: float):
        literal = rng.fold_in(0).bernoulli(0.5)
        return literal, rng.fold_in(0).bernoulli(half), rng.bernoulli(0.3)

    literal, wide, _ = run(coins, 1000, 0.5, generator=kb.Generator(4))
    assert (literal == wide).all()
    assert "3.000000e-01 : f64" in coins.ir("mlir")


@pytest.mark.parametrize(
    ("draw", "mean", "variance"),
    [
        ("random()", 1 / 2, 1 / 12),
        ("uniform(high=5, low=2)", 3.5, 9 / 12),
        ("uniform(-1)", 0, 4 / 12),
        ("normal(3)", 3, 1),
        ("normal(scale=2.0, dtype=kb.f64)", 0, 4),
        ("exponential(3)", 3, 9),
        ("integers(6)", 2.5, 35 / 12),
        ("integers(-2, high=4, dtype=kb.i32)", 0.5, 35 / 12),
        ("bernoulli(p=0.3)", 0.3, 0.21),
        ("gamma(scale=2, shape=3)", 6, 12),
        ("beta(b=3, a=1)", 1 / 4, 3 / 80),
        ("poisson()", 1, 1),
        ("binomial(p=kb.f32(0.25), n=kb.i32(40))", 10, 7.5),
    ],
)
def test_a_draws_arguments_mean_what_they_do_in_numpy(load, draw, mean, variance):
    user = load(f"@kb.kernel\ndef k(rng: kb.Rng):\n    return rng.{draw}")
    samples = run(user.k, 100_000, generator=kb.Generator(3)).astype(float)
    assert abs(samples.mean() - mean) < 5 * (variance / len(samples)) ** 0.5
    assert samples.var() == pytest.approx(variance, rel=0.05)
