"""A score needs a stream that no other draw repeats, and an early exit repeats none."""

import pytest

import kybos as kb

compiled = kb.kernel(default_float=kb.f64)


def returns(rng: kb.Rng, p: float, n: int):
    if n > 5:
        return float(rng.poisson(p))
    if n > 1:
        n -= 2
        if n == 0:
            return rng.random()
    return float(rng.poisson(3 * p))


def returns_in_a_loop(rng: kb.Rng, p: float, n: int):
    total = 0.0
    for j in range(9):
        total += rng.poisson(p)
        if j == 0:
            continue
        if j == n:
            return total + rng.random()
        if j == 5:
            break
    return total + rng.poisson(p)


def draws_only_to_return(rng: kb.Rng, p: float, n: int):
    for i in range(4):
        for j in range(i):
            if i + j == n:
                return rng.poisson(3 * p)
    return rng.poisson(p)


def breaks_between_draws(rng: kb.Rng, p: float, n: int):
    total = turns = 0
    while turns < n:
        turns += 1
        if rng.random() < 2:
            total += rng.poisson(p)
        elif turns == 2:
            break
        else:
            total += rng.poisson(p)
    return total + rng.poisson(p)


@pytest.mark.parametrize(
    ("function", "slope"),
    [
        (returns, 3),
        (returns_in_a_loop, 4),
        (draws_only_to_return, 3),
        (breaks_between_draws, 4),
    ],
)
def test_an_early_exit_repeats_no_draw(function, slope):
    sample = compiled(function).sample(2**14, 0.5, 3, generator=kb.Generator(1))
    found = sample.grad("p")["p"]
    assert abs(found.value - slope) < 4 * found.stderr < 0.7


def clones_past_a_return(rng: kb.Rng, p: float, n: int):
    first = 0
    if n > 1:
        first = rng.clone().poisson(p)
        if n > 5:
            return first
    return first * rng.poisson(p)


def clones_before_the_last_turn(rng: kb.Rng, p: float, n: int):
    total = 0.0
    for j in range(9):
        if j == n:
            return total * rng.poisson(p)
        total += rng.clone().random()
    return total


def clones_and_breaks(rng: kb.Rng, p: float, n: int):
    total = 0.0
    for j in range(9):
        total += rng.random()
        if j == n:
            total += rng.clone().random()
            break
    return total * rng.poisson(p)


def clones_in_every_turn(rng: kb.Rng, p: float, n: int):
    total = 1
    for _ in range(n):
        total *= rng.clone().poisson(p)
    return total


def clones_beside_a_break(rng: kb.Rng, p: float, n: int):
    total = turns = 0
    while turns < n:
        turns += 1
        if rng.random() < 0.5:
            if turns == 2:
                break
        else:
            total += rng.clone().poisson(p)
    return total * rng.poisson(p)


@pytest.mark.parametrize(
    "function",
    [
        clones_beside_a_break,
        clones_past_a_return,
        clones_before_the_last_turn,
        clones_and_breaks,
        clones_in_every_turn,
    ],
)
def test_a_clone_is_found_among_exits(function):
    with pytest.raises(kb.CompileError, match="draws are repeated"):
        compiled(function).sample(1, 0.5, 3).grad("p")
