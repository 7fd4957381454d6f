"""Finds how neutrons multiply in a bare slab of plutonium, by power iteration.

    KYBOS_DEVICE=gpu,cpu python examples/critical_slab.py [NEUTRONS]

Each generation starts where the one before it caused fissions. The slab is one that
A. Sood, R. A. Forster and D. K. Parsons give as exactly critical, so that k is 1, in
"Analytical benchmark test set for criticality code verification" (2003). The picture
goes to critical_slab.png.
"""

import math
import statistics
import sys
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np

import kybos as kb

# Lengths are in centimetres, and cross sections are per centimetre.
FISSION, CAPTURE, SCATTERING = 0.0816, 0.019584, 0.225216
TOTAL = FISSION + CAPTURE + SCATTERING
NEUTRONS_A_FISSION = 3.24
HALF_THICKNESS = 1.853722
BINS = 40
# The first generations still remember the source that they started from.
SETTLING, BLOCKS, GENERATIONS_A_BLOCK = 10, 20, 5


class Site(NamedTuple):
    x: float
    cosine: float


@kb.kernel(default_float=kb.f64)
def history(
    i: kb.Index,
    rng: kb.Rng,
    neutrons: int,
    source: kb.Array[Site],
    born: kb.Bank[Site],
    collisions: kb.Tally,
):
    # Evenly spaced picks keep the population at `neutrons`.
    x, cosine = source[int((i + rng.random()) * len(source) / neutrons) % len(source)]
    while True:
        x += cosine * rng.exponential(1 / TOTAL)
        if abs(x) >= HALF_THICKNESS:
            return
        collisions[min(int((x / HALF_THICKNESS + 1) / 2 * BINS), BINS - 1)] += 1
        reaction = rng.uniform(0, TOTAL)
        if reaction < FISSION:
            for _ in range(int(NEUTRONS_A_FISSION + rng.random())):
                born.append(Site(x, rng.uniform(-1, 1)))
        if reaction < FISSION + CAPTURE:
            return
        cosine = rng.uniform(-1, 1)


def draw(ks: list[float], collisions: kb.Tally) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
    left.axvspan(0, SETTLING, color="0.9", label="left out")
    left.axhline(1, color="black", linewidth=0.8, label="exact")
    left.plot(range(1, len(ks) + 1), ks, ".")
    left.set(xlabel="generation", ylabel="k")
    left.legend()
    width = 2 * HALF_THICKNESS / BINS
    centres = width * (np.arange(BINS) + 0.5) - HALF_THICKNESS
    flux, error = collisions.mean / (TOTAL * width), collisions.stderr / (TOTAL * width)
    right.errorbar(centres, flux, error, fmt=".")
    right.set(xlabel="position (cm)", ylabel="flux for each neutron", ylim=0)
    figure.savefig("critical_slab.png")
    plt.close(figure)


def main(neutrons: int = 100_000) -> None:
    generator, collisions = kb.Generator(2003), kb.Tally(BINS, batches=16)
    # Any first source will do. This one is a beam into one face.
    source = np.array([Site(-HALF_THICKNESS, 1)], [("x", float), ("cosine", float)])
    ks = []
    for generation in range(SETTLING + BLOCKS * GENERATIONS_A_BLOCK):
        if generation == SETTLING:
            collisions.clear()
        born = kb.Bank(Site)
        history.launch(
            neutrons, neutrons, source, born, collisions, generator=generator
        )
        source = born.array()
        ks.append(len(born) / neutrons)

    # A generation resembles the next, but blocks of them are nearly independent.
    starts = range(SETTLING, len(ks), GENERATIONS_A_BLOCK)
    blocks = [statistics.fmean(ks[at : at + GENERATIONS_A_BLOCK]) for at in starts]
    k, error = statistics.fmean(blocks), statistics.stdev(blocks) / math.sqrt(BLOCKS)
    print(f"{'':4}{'estimate':>10}{'std error':>11}{'exact':>8}")
    print(f"{'k':4}{k:10.5f}{error:11.5f}{1:8}")
    if not abs(k - 1) < 4 * error:
        sys.exit("that is more than four standard errors from the exact value")
    draw(ks, collisions)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
