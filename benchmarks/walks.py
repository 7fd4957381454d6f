"""Two walks that race both with other libraries and with more threads."""

import math

import kybos as kb

LEVEL, LONGEST = 3.0, 20_000
kernel = kb.kernel(default_float=kb.f64)


@kernel
def passage(rng: kb.Rng) -> int:
    x, steps = 0.0, 0
    while x < LEVEL and steps < LONGEST:
        x += rng.normal()
        steps += 1
    return steps


@kernel
def chain(rng: kb.Rng, steps: int) -> float:
    x = squares = 0.0
    for _ in range(steps):
        y = x + rng.normal()
        if rng.random() < math.exp(0.5 * (x * x - y * y)):
            x = y
        squares += x * x
    return squares
