"""Samples the 2-D Ising model, and checks it against Onsager's exact solution.

    KYBOS_DEVICE=gpu,cpu python examples/ising.py [SWEEPS]

The lattices stay on the device. A launch updates one colour of the checkerboard,
whose neighbours are all of the other colour, so no two items race.
"""

import math
import sys

import numpy as np

import kybos as kb

# Both are far enough from the critical 2.269 for this lattice to act as infinite.
TEMPERATURES = 2.0, 3.0
SIDE = 32
# Independent lattices give an honest standard error.
LATTICES = 32
WARM_UP = 100


@kb.func
def site(i):
    return i // (SIDE * SIDE), i // SIDE % SIDE, i % SIDE


@kb.func
def field(spins, n, y, x):
    """The sum of a spin's neighbours. An index of -1 is the far edge."""
    vertical = spins[n, y - 1, x] + spins[n, (y + 1) % SIDE, x]
    return vertical + spins[n, y, x - 1] + spins[n, y, (x + 1) % SIDE]


@kb.kernel
def heat_bath(
    i: kb.Index, rng: kb.Rng, spins: kb.Array[kb.i32, 3], colour: int, beta: kb.f32
):
    n, y, x = site(2 * i)
    x += (y + colour) % 2
    chance_of_up = 1 / (1 + math.exp(-2 * beta * field(spins, n, y, x)))
    spins[n, y, x] = 1 if rng.random() < chance_of_up else -1


@kb.kernel
def measure(i: kb.Index, spins: kb.Array[kb.i32, 3], totals: kb.Array[kb.i32, 2]):
    """Adds one row's spins, and twice its energy, to its lattice's totals."""
    n, y, _ = site(i * SIDE)
    magnetisation = energy = 0
    for x in range(SIDE):
        magnetisation += spins[n, y, x]
        energy -= spins[n, y, x] * field(spins, n, y, x)
    kb.atomic_add(totals, (0, n), magnetisation)
    kb.atomic_add(totals, (1, n), energy)


def onsager(beta: float) -> tuple[float, float]:
    """The magnetisation and the energy of one spin in an infinite lattice."""
    sinh, cosh = math.sinh(2 * beta), math.cosh(2 * beta)
    # The elliptic integral K, from the arithmetic-geometric mean.
    a, b = 1.0, math.sqrt(1 - (2 * sinh / cosh**2) ** 2)
    for _ in range(10):
        a, b = (a + b) / 2, math.sqrt(a * b)
    energy = -cosh / sinh * (1 + (2 * (sinh / cosh) ** 2 - 1) / a)
    return max(1 - sinh**-4, 0) ** (1 / 8), energy


def main(sweeps: int = 2000) -> None:
    generator = kb.Generator(1944)
    print(f"{'T':5}{'':14}{'estimate':>10}{'std error':>11}{'Onsager':>10}")
    for temperature in TEMPERATURES:
        spins = kb.asarray(np.ones((LATTICES, SIDE, SIDE), kb.i32))
        totals = kb.zeros((2, LATTICES), kb.i32)
        for sweep in range(-WARM_UP, sweeps):
            for colour in (0, 1):
                heat_bath.launch(
                    spins.size // 2, spins, colour, 1 / temperature, generator=generator
                )
            if sweep >= 0:
                measure.launch(LATTICES * SIDE, spins, totals)

        means = np.asarray(totals) / [[1], [2]] / (sweeps * SIDE * SIDE)
        names = "magnetisation", "energy"
        for name, row, exact in zip(
            names, means, onsager(1 / temperature), strict=True
        ):
            value, error = row.mean(), row.std(ddof=1) / math.sqrt(LATTICES)
            print(f"{temperature:<5}{name:14}{value:10.5f}{error:11.5f}{exact:10.5f}")
            if not abs(value - exact) < 4 * error:
                sys.exit("that is more than four standard errors from Onsager's value")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
