"""The log-likelihood of returns whose volatility wanders, by a bootstrap filter that
resamples systematically at each step."""

import math
from collections.abc import Iterator
from typing import Any

import drjit as dr
import numpy as np
from contest import Model, drjit_streams, jit, kernel
from drjit.llvm import Float64

import kybos as kb

PARTICLES, MEMORY, SHOCK = 2**14, 0.95, 0.25
RETURNS = np.random.default_rng(0).normal(size=100)
OFFSETS = np.random.default_rng(1).random(len(RETURNS))
# Each step's return, and the offset of its resampling.
STEPS = list(zip(RETURNS.tolist(), OFFSETS.tolist(), strict=True))


@kernel
def move(
    i: kb.Index,
    rng: kb.Rng,
    particles: kb.Array[float],
    edges: kb.Array[float],
    seen: float,
    offset: float,
) -> tuple[float, float]:
    parent = np.searchsorted(edges, (i + offset) / PARTICLES * edges[-1])
    x = MEMORY * particles[parent] + SHOCK * rng.normal()
    return x, math.exp(-0.5 * (x + seen * seen * math.exp(-x)))


def by_kybos(generator: kb.Generator) -> float:
    particles: Any = np.zeros(PARTICLES)
    edges, total = np.arange(1.0, PARTICLES + 1), 0.0
    for step in STEPS:
        particles, weights = move.map(
            PARTICLES, particles, edges, *step, generator=generator
        )
        edges = np.asarray(weights).cumsum()
        total += math.log(edges[-1] / PARTICLES)
    return total


@jit
def by_numba(rng: Any, returns: Any, offsets: Any) -> float:
    particles, moved = np.zeros(PARTICLES), np.empty(PARTICLES)
    edges, next_edges = np.arange(1.0, PARTICLES + 1), np.empty(PARTICLES)
    total = 0.0
    for t, seen in enumerate(returns):
        # The parents come in order, so one pass finds them all.
        parent, weights, spacing = 0, 0.0, edges[-1] / PARTICLES
        for i in range(PARTICLES):
            while parent < PARTICLES - 1 and edges[parent] < (i + offsets[t]) * spacing:
                parent += 1
            x = moved[i] = MEMORY * particles[parent] + SHOCK * rng.standard_normal()
            weights += math.exp(-0.5 * (x + seen * seen * math.exp(-x)))
            next_edges[i] = weights
        particles, moved, edges, next_edges = moved, particles, next_edges, edges
        total += math.log(weights / PARTICLES)
    return total


def by_numpy() -> float:
    rng = np.random.Generator(np.random.SFC64(1))
    x, edges, total = np.zeros(PARTICLES), np.arange(1.0, PARTICLES + 1), 0.0
    for seen, offset in STEPS:
        born = np.ceil(edges / edges[-1] * PARTICLES - offset).astype(int)
        parents = np.repeat(x, np.diff(born, prepend=0))
        x = MEMORY * parents + SHOCK * rng.standard_normal(PARTICLES)
        edges = np.exp(-0.5 * (x + seen * seen * np.exp(-x))).cumsum()
        total += math.log(edges[-1] / PARTICLES)
    return total


def drjit_move(rng: Any, particles: Any, edges: Any, seen: Any, offset: Any) -> Any:
    spacing = dr.gather(Float64, edges, PARTICLES - 1) / PARTICLES
    wanted = (dr.arange(Float64, PARTICLES) + offset) * spacing
    parent = dr.binary_search(
        0, PARTICLES - 1, lambda j: dr.gather(Float64, edges, j) < wanted
    )
    x = MEMORY * dr.gather(Float64, particles, parent)
    x += SHOCK * rng.next_float64_normal()
    weights = dr.exp(-0.5 * (x + seen * seen * dr.exp(-x)))
    dr.eval(x, weights, rng)
    return x, dr.cumsum(weights)


def by_drjit() -> float:
    rng, x = drjit_streams(PARTICLES), dr.zeros(Float64, PARTICLES)
    edges, total = dr.arange(Float64, PARTICLES) + 1, 0.0
    for step in STEPS:
        x, edges = drjit_move(rng, x, edges, *(dr.opaque(Float64, y) for y in step))
        total += math.log(edges[PARTICLES - 1] / PARTICLES)
    return total


def models() -> Iterator[Model]:
    yield Model(
        "A particle filter",
        PARTICLES,
        by_kybos,
        lambda rng: by_numba(rng, RETURNS, OFFSETS),
        {"Dr.Jit": by_drjit, "NumPy": by_numpy},
        tolerance=0.4,
    )
