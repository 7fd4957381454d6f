"""Photons that scatter in a half-space, with a count of collisions at each depth."""

from collections.abc import Iterator
from typing import Any

import drjit as dr
import numpy as np
from contest import Model, drjit_exponential, drjit_streams, jit, kernel, symbolic
from drjit.llvm import Bool, Float64, UInt32

import kybos as kb

PHOTONS, BINS, BINS_A_FLIGHT, ABSORPTION = 200_000, 100, 4.0, 0.01


@kernel
def photon(rng: kb.Rng, bins: kb.Array[kb.i64]) -> None:
    depth, cosine = 0.0, 1.0
    while True:
        depth += cosine * rng.exponential()
        if depth < 0.0:
            return
        kb.atomic_add(bins, min(int(depth * BINS_A_FLIGHT), BINS - 1), 1)
        if rng.random() < ABSORPTION:
            return
        cosine = 2.0 * rng.random() - 1.0


def by_kybos(generator: kb.Generator) -> float:
    bins = np.zeros(BINS, np.int64)
    photon.launch(PHOTONS, bins, generator=generator)
    return float(bins.sum() / PHOTONS)


@jit
def by_numba(rng: Any) -> Any:
    bins = np.zeros(BINS, np.int64)
    for _ in range(PHOTONS):
        depth, cosine = 0.0, 1.0
        while True:
            depth += cosine * rng.standard_exponential()
            if depth < 0.0:
                break
            bins[min(int(depth * BINS_A_FLIGHT), BINS - 1)] += 1
            if rng.random() < ABSORPTION:
                break
            cosine = 2.0 * rng.random() - 1.0
    return bins.sum() / PHOTONS


@symbolic
def by_drjit() -> float:
    rng, bins = drjit_streams(PHOTONS), dr.zeros(UInt32, BINS)
    depth, cosine, lives = Float64(0), Float64(1), Bool(True)
    while dr.hint(lives, exclude=[bins]):
        depth += cosine * drjit_exponential(rng)
        lives = depth >= 0
        at = dr.minimum(UInt32(depth * BINS_A_FLIGHT), BINS - 1)
        dr.scatter_add(bins, 1, at, lives)
        lives &= rng.next_float64() >= ABSORPTION
        cosine = 2 * rng.next_float64() - 1
    return float(dr.sum(bins)[0] / PHOTONS)


def models() -> Iterator[Model]:
    # Chandrasekhar's H(1) is 2.4728 for this albedo, and H(1) times the square root
    # of the absorption is the share of the photons that are absorbed.
    collisions = 2.4728 / ABSORPTION**0.5
    yield Model(
        "Photons in a half-space, with counts",
        PHOTONS,
        by_kybos,
        by_numba,
        {"Dr.Jit": by_drjit},
        tolerance=0.6,
        exact=collisions,
        must=1.5,
    )
