"""Gillespie's method on the tables of examples/reaction_network.py. No contender is
compiled for the tables' values."""

import operator
from collections.abc import Iterator
from typing import Any

import drjit as dr
import numpy as np
from contest import Model, drjit_exponential, drjit_mean, drjit_streams, jit, symbolic
from drjit.llvm import Bool, Float64, Int32, UInt32
from reaction_network import CASES, DURATION, parse, simulate

import kybos as kb

CELLS = 2**12
REACTIONS, START, MEANS = CASES[0]
NETWORK = parse(list(MEANS), REACTIONS)


def by_kybos(generator: kb.Generator) -> float:
    start = np.array(START)
    mean = simulate.mean(CELLS, NETWORK, start, DURATION, generator=generator)
    return float(mean.value[-1])


@jit
def by_numba(rng: Any, consumed: Any, produced: Any, rates: Any, start: Any) -> float:
    edges, counts, changes = np.empty(len(rates)), start.copy(), produced - consumed
    proteins = 0
    for _ in range(CELLS):
        counts[:] = start
        time = 0.0
        while True:
            total = 0.0
            for reaction in range(len(rates)):
                propensity = rates[reaction]
                for species in range(len(counts)):
                    for taken in range(consumed[reaction, species]):
                        propensity *= counts[species] - taken
                total += propensity
                edges[reaction] = total
            time += rng.standard_exponential() / total
            if time >= DURATION:
                break
            # With no branch to mispredict.
            choice, chosen = rng.random() * total, 0
            for reaction in range(len(rates) - 1):
                chosen += edges[reaction] <= choice
            for species in range(len(counts)):
                counts[species] += changes[chosen, species]
        proteins += counts[-1]
    return proteins / CELLS


def drjit_edges(counts: Any, rates: Any, consumed: Any) -> list[Any]:
    """Unrolled for the tables' sizes, and for the highest order of a reaction."""
    edges = [Float64(0)]
    for propensity, row in zip(rates, consumed, strict=True):
        for count, needed in zip(counts, row, strict=True):
            for taken in range(NETWORK.consumed.max()):
                propensity = propensity * dr.select(taken < needed, count - taken, 1)
        edges.append(edges[-1] + propensity)
    return edges[1:]


@symbolic
def by_drjit() -> float:
    rates = [dr.opaque(Float64, x) for x in NETWORK.rates.tolist()]
    consumed = [[dr.opaque(Int32, x) for x in row] for row in NETWORK.consumed.tolist()]
    changes = [Float64(x * 1.0) for x in (NETWORK.produced - NETWORK.consumed).T]
    rng, counts = drjit_streams(CELLS), [Float64(x) for x in START]
    time, goes_on = Float64(0), Bool(True)
    while dr.hint(goes_on, exclude=[rates, consumed, changes]):
        edges = drjit_edges(counts, rates, consumed)
        time += drjit_exponential(rng) / edges[-1]
        goes_on = time < DURATION
        choice = rng.next_float64() * edges[-1]
        chosen = sum([UInt32(edge <= choice) for edge in edges[:-1]])
        steps = [dr.gather(Float64, x, chosen, goes_on) for x in changes]
        counts = list(map(operator.add, counts, steps))
    return drjit_mean(counts[-1])


def models() -> Iterator[Model]:
    yield Model(
        "Gillespie's method, from tables",
        CELLS,
        by_kybos,
        lambda rng: by_numba(rng, *map(np.copy, NETWORK), np.array(START)),
        {"Dr.Jit": by_drjit},
        tolerance=0.6,
        exact=MEANS["protein"],
    )
