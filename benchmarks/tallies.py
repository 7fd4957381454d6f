"""What an exact tally costs beside Numba's plain `a[j] += w`, which rounds.

Each time includes making the bins and reading their totals. The last row needs two
idle cores.
"""

import math
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from timing import HEADER, compare, wall_seconds

import kybos as kb

ADDS = 1 << 24
Floats = NDArray[np.float64]


@kb.kernel
def exact(
    i: kb.Index, where: kb.Array[kb.i64], weights: kb.Array[kb.f64], bins: kb.Tally
) -> None:
    bins[where[i]] += weights[i]


@kb.kernel(default_float=kb.f64)
def drawn(rng: kb.Rng, bins: kb.Tally) -> None:
    bins[0] += rng.random()


@numba.njit  # type: ignore[untyped-decorator]
def plain(where: Any, weights: Any, bins: Any) -> Any:
    for i in range(len(where)):
        bins[where[i]] += weights[i]
    return bins


def compare_with_numba(size: int, batches: int | None = None) -> None:
    rng = np.random.default_rng(size)
    where, weights = rng.integers(size, size=ADDS), rng.exponential(size=ADDS)
    expected = np.bincount(where, weights, size)
    queue = kb.Queue("native", threads=1)

    def ours() -> Floats:
        bins = kb.Tally(size, batches=batches)
        exact.launch(ADDS, where, weights, bins, device=queue)
        return bins.total

    if ours()[0] != math.fsum(weights[where == 0]):
        raise SystemExit(f"the tally of {size} bins is not exact")
    compare(
        f"{ADDS:,} adds to {size:,} bins"
        + (f" in {batches} batches" if batches else ""),
        None if batches else 0.333,
        ours,
        {"Numba": lambda: plain(where, weights, np.zeros(size))},
        lambda totals: np.allclose(totals, expected, rtol=1e-9, atol=0),
    )


def compare_threads() -> None:
    def total(threads: int) -> float:
        bins, queue = kb.Tally(1), kb.Queue("native", threads=threads)
        drawn.launch(4 * ADDS, bins, generator=kb.Generator(1), device=queue)
        return float(bins.total[0])

    expected = total(1)
    compare(
        f"{4 * ADDS:,} draws into one bin, on two threads",
        1.8,
        lambda: total(2),
        {"one thread": lambda: total(1)},
        lambda found: found == expected,
        measure=wall_seconds,
    )


if __name__ == "__main__":
    print(HEADER)
    compare_with_numba(1000)
    compare_with_numba(10**6)
    compare_with_numba(1000, batches=16)
    compare_with_numba(1000, batches=10)
    compare_threads()
