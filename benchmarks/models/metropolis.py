"""A million steps of Metropolis's method on a normal density, in a few chains."""

import math
from collections.abc import Iterator
from typing import Any

import drjit as dr
from contest import Model, drjit_mean, drjit_streams, jit, symbolic
from drjit.llvm import Float64, UInt32
from walks import chain

STEPS = 10**6


@jit
def by_numba(rng: Any, chains: int) -> float:
    squares = 0.0
    for _ in range(chains):
        x = 0.0
        for _ in range(STEPS // chains):
            y = x + rng.standard_normal()
            if rng.random() < math.exp(0.5 * (x * x - y * y)):
                x = y
            squares += x * x
    return squares / STEPS


@symbolic
def by_drjit(chains: int) -> float:
    rng, x, squares, step = drjit_streams(chains), Float64(0), Float64(0), UInt32(0)
    while step < STEPS // chains:
        y = x + rng.next_float64_normal()
        x = dr.select(rng.next_float64() < dr.exp(0.5 * (x * x - y * y)), y, x)
        squares += x * x
        step += 1
    return drjit_mean(squares) * chains / STEPS


def model(title: str, chains: int, must: float | None) -> Model:
    return Model(
        f"Metropolis, {title}",
        chains,
        lambda g: chain.sum(chains, STEPS // chains, generator=g) / STEPS,
        lambda rng: by_numba(rng, chains),
        {"Dr.Jit": lambda: by_drjit(chains)},
        tolerance=0.02,
        exact=1,
        must=must,
    )


def models() -> Iterator[Model]:
    yield model("one chain", 1, 0.8)
    yield model("4 chains", 4, 1.5)
    yield model("64 chains", 64, None)
