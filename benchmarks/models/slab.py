"""The generations of neutrons of examples/critical_slab.py."""

import statistics
from collections.abc import Callable, Iterator
from typing import Any

import drjit as dr
import numpy as np
from contest import Model, drjit_exponential, drjit_streams, jit, symbolic
from critical_slab import (
    BINS,
    CAPTURE,
    FISSION,
    HALF_THICKNESS,
    NEUTRONS_A_FISSION,
    TOTAL,
    Site,
    history,
)
from drjit.llvm import Bool, Float64, UInt32

import kybos as kb

NEUTRONS, GENERATIONS, SETTLING = 100_000, 15, 5


def multiplication(source: Any, next_generation: Callable[[Any], Any]) -> float:
    ks = []
    for _ in range(GENERATIONS):
        source = next_generation(source)
        ks.append(len(source) / NEUTRONS)
    return statistics.fmean(ks[SETTLING:])


def by_kybos(generator: kb.Generator) -> float:
    collisions = kb.Tally(BINS)

    def next_generation(source: Any) -> Any:
        born = kb.Bank(Site)
        history.launch(
            NEUTRONS, NEUTRONS, source, born, collisions, generator=generator
        )
        return born.array()

    first = np.array([Site(0, 1)], [("x", float), ("cosine", float)])
    return multiplication(first, next_generation)


@jit
def numba_generation(rng: Any, source: Any, collisions: Any) -> Any:
    born, count = np.empty((4 * NEUTRONS, 2)), 0
    for i in range(NEUTRONS):
        parent = int((i + rng.random()) * len(source) / NEUTRONS) % len(source)
        x, cosine = source[parent, 0], source[parent, 1]
        while True:
            x += cosine * rng.standard_exponential() / TOTAL
            if abs(x) >= HALF_THICKNESS:
                break
            collisions[min(int((x / HALF_THICKNESS + 1) / 2 * BINS), BINS - 1)] += 1
            reaction = rng.random() * TOTAL
            if reaction < FISSION:
                for _ in range(int(NEUTRONS_A_FISSION + rng.random())):
                    born[count, 0], born[count, 1] = x, 2 * rng.random() - 1
                    count += 1
            if reaction < FISSION + CAPTURE:
                break
            cosine = 2 * rng.random() - 1
    return born[:count]


def by_numba(rng: Any) -> float:
    collisions = np.zeros(BINS, np.int64)
    first = np.array([[0.0, 1.0]])
    return multiplication(first, lambda x: numba_generation(rng, x, collisions))


@symbolic
def drjit_generation(rng: Any, source: Any, collisions: Any) -> Any:
    """A site is only a position here, and its neutron draws its own direction."""
    size = dr.opaque(UInt32, len(source))
    pick = (dr.arange(Float64, NEUTRONS) + rng.next_float64()) / NEUTRONS
    x = dr.gather(Float64, source, dr.minimum(UInt32(pick * Float64(size)), size - 1))
    lives, splits = Bool(True), Bool(False)
    while dr.hint(lives, exclude=[collisions]):
        x += (2 * rng.next_float64() - 1) * drjit_exponential(rng) / TOTAL
        lives = abs(x) < HALF_THICKNESS
        cell = dr.minimum(UInt32((x / HALF_THICKNESS + 1) / 2 * BINS), BINS - 1)
        dr.scatter_add(collisions, 1, cell, lives)
        reaction = rng.next_float64() * TOTAL
        splits = lives & (reaction < FISSION)
        lives &= reaction >= FISSION + CAPTURE
    children = dr.select(splits, UInt32(NEUTRONS_A_FISSION + rng.next_float64()), 0)
    dr.eval(x, children, rng, collisions)
    return Float64(np.repeat(x.numpy(), children.numpy()))


def by_drjit() -> float:
    rng, collisions = drjit_streams(NEUTRONS), dr.zeros(UInt32, BINS)
    return multiplication(Float64(0), lambda x: drjit_generation(rng, x, collisions))


def models() -> Iterator[Model]:
    yield Model(
        "A critical slab, with a bank",
        NEUTRONS,
        by_kybos,
        by_numba,
        {"Dr.Jit": by_drjit},
        tolerance=0.008,
        exact=1,
    )
