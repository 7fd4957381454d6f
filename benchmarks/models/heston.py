"""A call option under Heston's model, by Euler's steps with a truncated variance."""

import math
from collections.abc import Iterator
from typing import Any

import drjit as dr
import numpy as np
import randompack
from contest import Model, drjit_mean, drjit_streams, jit, kernel, symbolic
from drjit.llvm import Float64, UInt32

import kybos as kb

PATHS, STEPS, BLOCK = 2**15, 100, 2**12
STEP = 1 / STEPS
REVERSION, LEVEL, ROUGHNESS, CORRELATION = 2.0, 0.04, 0.3, -0.7
REST = math.sqrt(1 - CORRELATION**2)


@kernel
def payoff(rng: kb.Rng) -> float:
    x, variance = 0.0, LEVEL
    for _ in range(STEPS):
        first, second = rng.normal(), rng.normal()
        positive = max(variance, 0.0)
        spread = math.sqrt(positive * STEP)
        x += spread * (CORRELATION * first + REST * second) - 0.5 * STEP * positive
        variance += REVERSION * STEP * (LEVEL - positive) + ROUGHNESS * spread * first
    return max(math.exp(x) - 1.0, 0.0)


def advanced(x: Any, variance: Any, first: Any, second: Any, library: Any) -> Any:
    """One step, of all the paths at once."""
    positive = library.maximum(variance, 0.0)
    spread = library.sqrt(positive * STEP)
    return (
        x + spread * (CORRELATION * first + REST * second) - 0.5 * STEP * positive,
        variance + REVERSION * STEP * (LEVEL - positive) + ROUGHNESS * spread * first,
    )


@jit
def by_numba(rng: Any) -> float:
    total = 0.0
    for _ in range(PATHS):
        x, variance = 0.0, LEVEL
        for _ in range(STEPS):
            first, second = rng.standard_normal(), rng.standard_normal()
            positive = max(variance, 0.0)
            spread = math.sqrt(positive * STEP)
            x += spread * (CORRELATION * first + REST * second) - 0.5 * STEP * positive
            variance += REVERSION * STEP * (LEVEL - positive)
            variance += ROUGHNESS * spread * first
        total += max(math.exp(x) - 1.0, 0.0)
    return total / PATHS


def by_randompack() -> float:
    rng, normals, total = randompack.Rng("x256++simd"), np.empty((2, BLOCK)), 0.0
    for _ in range(PATHS // BLOCK):
        x, variance = np.zeros(BLOCK), np.full(BLOCK, LEVEL)
        for _ in range(STEPS):
            rng.normal(out=normals)
            x, variance = advanced(x, variance, normals[0], normals[1], np)
        total += np.maximum(np.exp(x) - 1, 0).sum()
    return total / PATHS


@symbolic
def by_drjit() -> float:
    rng, x, variance, t = drjit_streams(PATHS), Float64(0), Float64(LEVEL), UInt32(0)
    while t < STEPS:
        first, second = rng.next_float64_normal(), rng.next_float64_normal()
        x, variance = advanced(x, variance, first, second, dr)
        t += 1
    return drjit_mean(dr.maximum(dr.exp(x) - 1, 0))


def models() -> Iterator[Model]:
    yield Model(
        "Heston's model",
        PATHS,
        lambda generator: payoff.mean(PATHS, generator=generator).value,
        by_numba,
        {"Dr.Jit": by_drjit, "randompack": by_randompack},
        tolerance=0.004,
    )
