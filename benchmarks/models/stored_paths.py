"""Random walks that are stored whole, one in each row of a matrix."""

from collections.abc import Iterator
from typing import Any

import drjit as dr
import numpy as np
import randompack
from contest import Model, drjit_streams, jit, kernel, symbolic
from drjit.llvm import Float64, UInt32

import kybos as kb

WALKS, STEPS = 20_000, 256
PATHS = np.zeros((WALKS, STEPS))
# A block stays in the second-level cache between its two passes.
BLOCKS = PATHS.reshape(-1, 100, STEPS)


@kernel
def store(i: kb.Index, rng: kb.Rng, paths: kb.Array[kb.f64, 2]) -> None:
    x = 0.0
    for t in range(paths.shape[1]):
        x += rng.normal()
        paths[i, t] = x


def variance_a_step(paths: Any) -> float:
    variance = float(paths[:, -1].var() / STEPS)
    # The next contender must not pass on this one's paths.
    PATHS[:, -1] = 0
    return variance


def by_kybos(generator: kb.Generator) -> float:
    store.launch(WALKS, PATHS, generator=generator)
    return variance_a_step(PATHS)


@jit
def by_numba(rng: Any, paths: Any) -> Any:
    for i in range(paths.shape[0]):
        x = 0.0
        for t in range(paths.shape[1]):
            x += rng.standard_normal()
            paths[i, t] = x
    return paths


def by_randompack() -> float:
    rng = randompack.Rng("x256++simd")
    for block in BLOCKS:
        rng.normal(out=block)
        np.cumsum(block, axis=1, out=block)
    return variance_a_step(PATHS)


@symbolic
def by_drjit() -> float:
    rng, paths = drjit_streams(WALKS), dr.empty(Float64, WALKS * STEPS)
    row, x, t = dr.arange(UInt32, WALKS) * STEPS, Float64(0), UInt32(0)
    while dr.hint(t < STEPS, exclude=[paths]):
        x += rng.next_float64_normal()
        dr.scatter(paths, x, row + t)
        t += 1
    return variance_a_step(paths.numpy().reshape(WALKS, STEPS))


def models() -> Iterator[Model]:
    yield Model(
        "Storing whole paths",
        WALKS,
        by_kybos,
        lambda rng: variance_a_step(by_numba(rng, PATHS)),
        {"Dr.Jit": by_drjit, "randompack": by_randompack},
        tolerance=0.05,
        exact=1,
    )
