"""A call option whose volatility is read from a surface at each step."""

import math
from collections.abc import Iterator
from typing import Any

import drjit as dr
import numpy as np
from contest import Model, drjit_mean, drjit_streams, jit, kernel, symbolic
from drjit.llvm import Float64, UInt32

import kybos as kb

PATHS, STEPS, POINTS = 60_000, 50, 64
ROOT_STEP = math.sqrt(1 / STEPS)
SURFACE = 0.2 + 0.1 * np.random.default_rng(0).random((STEPS, POINTS))


@kernel
def payoff(rng: kb.Rng, surface: kb.Array[kb.f64, 2]) -> float:
    x = 0.0
    for t in range(STEPS):
        place = min(max((x + 1.0) * 31.5, 0.0), 62.999)
        j = int(place)
        v = surface[t, j] * (1 - (place - j)) + surface[t, j + 1] * (place - j)
        x += -0.5 / STEPS * v * v + v * ROOT_STEP * rng.normal()
    return max(math.exp(x) - 1.0, 0.0)


@jit
def by_numba(rng: Any, surface: Any) -> float:
    total = 0.0
    for _ in range(PATHS):
        x = 0.0
        for t in range(STEPS):
            place = min(max((x + 1.0) * 31.5, 0.0), 62.999)
            j = int(place)
            v = surface[t, j] * (1 - (place - j)) + surface[t, j + 1] * (place - j)
            x += -0.5 / STEPS * v * v + v * ROOT_STEP * rng.standard_normal()
        total += max(math.exp(x) - 1.0, 0.0)
    return total / PATHS


@symbolic
def by_drjit() -> float:
    rng, surface = drjit_streams(PATHS), Float64(SURFACE.ravel())
    x, t = Float64(0), UInt32(0)
    while dr.hint(t < STEPS, exclude=[surface]):
        place = dr.clip((x + 1) * 31.5, 0, 62.999)
        j = UInt32(place)
        left = dr.gather(Float64, surface, t * POINTS + j)
        right = dr.gather(Float64, surface, t * POINTS + j + 1)
        v = dr.lerp(left, right, place - Float64(j))
        x += -0.5 / STEPS * v * v + v * ROOT_STEP * rng.next_float64_normal()
        t += 1
    return drjit_mean(dr.maximum(dr.exp(x) - 1, 0))


def models() -> Iterator[Model]:
    yield Model(
        "Local volatility, read from a surface",
        PATHS,
        lambda generator: payoff.mean(PATHS, SURFACE, generator=generator).value,
        lambda rng: by_numba(rng, SURFACE),
        {"Dr.Jit": by_drjit},
        tolerance=0.005,
    )
