"""Forward mode on whole programs: published Greeks, control flow and jumps."""

import math
from typing import NamedTuple

import numpy as np
import pytest

import kybos as kb


def assert_agrees(estimate, exact, largest_error):
    assert abs(estimate.value - exact) < 4 * estimate.stderr < 4 * largest_error


@kb.kernel
def call(rng: kb.Rng, spot: float, vol: float) -> float:
    price = rng.lognormal(math.log(spot) + 0.03 - 0.5 * vol * vol, vol)
    return math.exp(-0.03) * max(price - 100.0, 0.0)


@pytest.mark.parametrize("method", ["pathwise", "score"])
@pytest.mark.parametrize(
    ("spot", "delta", "vega"),
    [
        (90.0, 0.334542752, 32.770682447),
        (100.0, 0.608341881, 38.413891531),
        (110.0, 0.818694517, 28.995094523),
    ],
)
def test_the_greeks_of_benchop(method, spot, delta, vega):
    """Von Sydow and others (2015), problem 1."""
    sample = call.sample(2**20, spot, 0.15, generator=kb.Generator(1))
    gradient = sample.grad("spot", "vol", method=method)
    assert_agrees(gradient["spot"], delta, 0.003)
    assert_agrees(gradient["vol"], vega, 0.5)


@kb.kernel
def asian(rng: kb.Rng, spot: kb.f32, vol: kb.f32, rate: kb.f32, steps: kb.i32):
    drift, shock = (rate - 0.5 * vol * vol) / steps, vol / math.sqrt(kb.f32(steps))
    price, total = spot, 0.0
    for _ in range(steps):
        price *= math.exp(drift + shock * rng.normal())
        total += price
    return math.exp(-rate) * max((total + 0.5 * (spot - price)) / steps - 2.0, 0.0)


@pytest.mark.parametrize("engine", ["philox", "sfc64"])
def test_the_greeks_of_linetskys_fifth_option(engine):
    generator = kb.Generator(1, engine=engine)
    sample = asian.sample(2**19, 2.0, 0.5, 0.05, 64, generator=generator)
    value, gradient = sample.value_and_grad("spot", "vol", "rate")
    assert (value.value, value.stderr) == (sample.mean().value, sample.mean().stderr)
    assert_agrees(gradient["spot"], 0.5660494294, 0.001)
    assert_agrees(gradient["vol"], 0.4359355779, 0.002)
    assert_agrees(gradient["rate"], 0.3517048918, 0.001)


class Spring(NamedTuple):
    stiffness: float
    damping: float


@kb.func
def pull(spring, state):
    if state[2] > 3:
        return -spring.stiffness * state[0]
    return -spring.stiffness * math.sin(state[0]) - spring.damping * state[1]


@kb.kernel(default_float=kb.f64)
def tangle(item: kb.Index, rng: kb.Rng, spring: Spring, kicks: kb.Array[float, 2]):
    position, speed, energy = 0.5, 0.0, np.zeros(2)
    for outer in range(item % 5):
        if rng.random() < 0.2:
            continue
        inner = 0
        while rng.random() < 0.8:
            inner += 1
            speed += 0.1 * pull(spring, (position, speed, inner))
            speed += kicks[outer % 2, -1 - inner % 3] * rng.normal()
            if inner == 6:
                break
            position += 0.1 * speed
            energy[inner % 2] += speed * speed
        energy[outer % 2] *= 0.5
        if inner == 5:
            return position, energy
        if inner == 0:
            energy[0] = 0.0
    return position * speed, energy


def test_control_flow_records_and_arrays_agree_with_differences():
    point = np.array([2.0, 0.3, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6])

    def sample_at(x):
        arguments = Spring(*x[:2].tolist()), x[2:].reshape(2, 3)
        return tangle.sample(500, *arguments, generator=kb.Generator(1))

    def mean_at(x):
        return np.hstack([estimate.value for estimate in sample_at(x).mean()])

    steps = 1e-6 * np.eye(len(point))
    exact = (
        np.transpose([mean_at(point + h) - mean_at(point - h) for h in steps]) / 2e-6
    )
    gradient = sample_at(point).grad("spring", "kicks", mode="forward")
    found = [
        np.vstack([np.reshape(first.value, (1, -1)), np.reshape(second.value, (2, -1))])
        for first, second in gradient.values()
    ]
    assert np.abs(exact).min() > 1e-5
    assert np.hstack(found) == pytest.approx(exact, rel=1e-6, abs=1e-9)


def test_scores_and_paths_add_up_in_a_loop():
    @kb.kernel
    def claims(rng: kb.Rng, rate: float, size: float, kept: float) -> float:
        total = 0.0
        for _ in range(rng.poisson(rate)):
            if rng.bernoulli(kept):
                total += rate * rng.gamma(size)
        return total

    # The mean is rate^2 * kept * size.
    sample = claims.sample(2**16, 2.0, 1.5, 0.25, generator=kb.Generator(1))
    for method in ("pathwise", "score"):
        gradient = sample.grad("rate", "size", "kept", method=method)
        assert_agrees(gradient["rate"], 1.5, 0.04)
        assert_agrees(gradient["size"], 1.0, 0.04)
        assert_agrees(gradient["kept"], 6.0, 0.1)


@kb.kernel
def digital(rng: kb.Rng, spot: float, strike: float) -> bool:
    if spot <= 0:
        raise ValueError("the spot must be positive")
    assert strike > 0
    centre = math.log(spot)
    price = rng.lognormal(centre, 0.5)
    return price > strike


def test_a_jump_shows_its_line_its_path_and_the_ways_out():
    with pytest.raises(kb.CompileError) as raised:
        digital.sample(10, 1.0, 1.0).grad("spot")
    for part in [
        "return price > strike",
        "centre = math.log(spot)",
        "price = rng.lognormal(centre, 0.5)",
        'method="score"',
        "kb.smooth_step",
        "kb.stop_gradient",
    ]:
        assert part in str(raised.value)


def test_scores_pass_a_jump_only_after_a_draw():
    sample = digital.sample(2**18, 1.0, 1.0, generator=kb.Generator(1))
    delta = sample.grad("spot", method="score")["spot"]
    assert_agrees(delta, 2 / math.sqrt(2 * math.pi), 0.005)
    with pytest.raises(kb.CompileError, match="comparison depends on `strike`"):
        sample.grad("strike", method="score")


def test_a_check_still_fails_beside_a_derivative():
    with pytest.raises(ValueError, match="the spot must be positive"):
        digital.sample(10, -1.0, 1.0).grad("spot", method="score")


def test_a_jump_that_has_a_plain_cure_names_it():
    @kb.kernel
    def toss(rng: kb.Rng, p: float):
        return rng.random() < p

    @kb.kernel
    def clock(p: float):
        state = np.array([p, 0.0])
        while state[1] < 1:
            state += 0.25
        return state[0]

    with pytest.raises(kb.CompileError, match=r"rng\.bernoulli\(p\)"):
        toss.sample(1, 0.5).grad("p")
    with pytest.raises(kb.CompileError, match="an array of their own"):
        clock.sample(1, 0.5).grad("p")


def test_scores_serve_a_process_whose_events_depend_on_the_rates():
    @kb.kernel
    def population(rng: kb.Rng, births: float, deaths: float):
        time, count = 0.0, 0
        while (time := time + rng.exponential(1 / (births + deaths * count))) < 1:
            count += 1 if rng.bernoulli(births / (births + deaths * count)) else -1
        return count

    # The mean is births * (1 - exp(-deaths)) / deaths.
    sample = population.sample(2**16, 3.0, 1.0, generator=kb.Generator(1))
    gradient = sample.grad("births", "deaths", method="score")
    assert_agrees(gradient["births"], 1 - 1 / math.e, 0.01)
    assert_agrees(gradient["deaths"], 6 / math.e - 3, 0.02)
