"""The time that a walk takes to reach a level, which has a heavy tail."""

from collections.abc import Iterator
from typing import Any

from contest import Model, drjit_mean, drjit_streams, jit, symbolic
from drjit.llvm import Float64
from walks import LEVEL, LONGEST, passage

WALKS = 20_000


@jit
def by_numba(rng: Any) -> float:
    total = 0
    for _ in range(WALKS):
        x, steps = 0.0, 0
        while x < LEVEL and steps < LONGEST:
            x += rng.standard_normal()
            steps += 1
        total += steps
    return total / WALKS


@symbolic
def by_drjit() -> float:
    rng, x, steps = drjit_streams(WALKS), Float64(0), Float64(0)
    while (x < LEVEL) & (steps < LONGEST):
        x += rng.next_float64_normal()
        steps += 1
    return drjit_mean(steps)


def models() -> Iterator[Model]:
    yield Model(
        "First passage with a heavy tail",
        WALKS,
        lambda generator: passage.mean(WALKS, generator=generator).value,
        by_numba,
        {"Dr.Jit": by_drjit},
        tolerance=160,
        must=2.5,
    )
