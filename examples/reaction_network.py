"""Gillespie's direct method for any network of reactions, which is passed as arrays.

    KYBOS_DEVICE=gpu,cpu python examples/reaction_network.py [CELLS]

One kernel runs two networks whose steady states are known. It is compiled once for
each size of network, and new rates compile nothing.
"""

import math
import sys
from typing import NamedTuple

import numpy as np

import kybos as kb


class Network(NamedTuple):
    """The matrices have a row for each reaction, and a column for each species."""

    consumed: kb.Array[int, 2]
    produced: kb.Array[int, 2]
    rates: kb.Array[float]

    def propensity(self, reaction: int, counts: kb.Array[int]) -> float:
        """The rate, times the number of ways to pick the reactants in order."""
        result = self.rates[reaction]
        for count, needed in zip(counts, self.consumed[reaction]):  # noqa: B905
            for taken in range(needed):
                result *= count - taken
        return result


@kb.kernel(default_float=kb.f64)
def simulate(rng: kb.Rng, network: Network, start: kb.Array[int], duration: float):
    counts, time = start.copy(), 0.0
    reactions = len(network.rates)
    while True:
        edges = np.cumsum([network.propensity(r, counts) for r in range(reactions)])
        # If nothing can happen, the wait is endless.
        time += rng.exponential() / edges[-1]
        if not time < duration:
            return counts
        chosen = np.searchsorted(edges, rng.uniform(0, edges[-1]), side="right")
        counts += network.produced[chosen] - network.consumed[chosen]


def parse(species: list[str], reactions: dict[str, float]) -> Network:
    """Reads reactions such as "A + A -> B", each with its rate."""
    sides = [[side.split() for side in text.split("->")] for text in reactions]
    table = np.array([[[x.count(name) for name in species] for x in y] for y in sides])
    return Network(table[:, 0], table[:, 1], np.array(list(reactions.values())))


def dimer_means(monomers: int, binding: float, parting: float) -> dict[str, float]:
    """Detailed balance gives the chance of each number of dimers."""
    weights = [
        (binding / parting) ** k / math.factorial(k) / math.factorial(monomers - 2 * k)
        for k in range(monomers // 2 + 1)
    ]
    dimers = float(np.average(range(len(weights)), weights=weights))
    return {"monomer": monomers - 2 * dimers, "dimer": dimers}


EXPRESSION = {
    "-> mRNA": 2,
    "mRNA ->": 1,
    "mRNA -> mRNA + protein": 4,
    "protein ->": 0.5,
}
DIMERS = {"monomer + monomer -> dimer": 0.05, "dimer -> monomer + monomer": 1}
# The reactions, the counts at the start, and the means in the steady state.
CASES = [
    (EXPRESSION, [0, 0], {"mRNA": 2.0, "protein": 16.0}),
    (DIMERS, [20, 0], dimer_means(20, *DIMERS.values())),
]
DURATION = 30.0


def main(cells: int = 200_000) -> None:
    generator = kb.Generator(1977)
    print(f"{'':20}{'estimate':>10}{'std error':>11}{'exact':>10}")
    for reactions, start, exact in CASES:
        network = parse(list(exact), reactions)
        mean = simulate.mean(
            cells, network, np.array(start), DURATION, generator=generator
        )
        for name, value, error in zip(exact, mean.value, mean.stderr, strict=True):
            print(f"{name:20}{value:10.5f}{error:11.5f}{exact[name]:10.5f}")
            if not abs(value - exact[name]) < 4 * error:
                sys.exit("that is more than four standard errors from the exact value")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
