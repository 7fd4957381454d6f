"""Two threads against one, on uneven work, atomic adds and few items."""

from collections.abc import Callable
from typing import Any

import numpy as np
from timing import HEADER, compare, wall_seconds
from walks import chain, kernel, passage

import kybos as kb


@kernel
def histogram(rng: kb.Rng, bins: kb.Array[kb.i64]) -> None:
    kb.atomic_add(bins, rng.integers(len(bins)), 1)


def count(**options: Any) -> list[int]:
    bins = np.zeros(64, np.int64)
    histogram.launch(5 * 10**7, bins, **options)
    return [int(n) for n in bins]


def race(workload: str, must: float | None, work: Callable[..., Any]) -> None:
    def on(threads: int) -> Callable[[], Any]:
        queue = kb.Queue("native", threads=threads)
        return lambda: work(generator=kb.default_rng(1), device=queue)

    expected = on(1)()
    compare(
        workload,
        must,
        on(2),
        {"one thread": on(1)},
        lambda found: found == expected,
        measure=wall_seconds,
    )


def main() -> None:
    print(HEADER)
    race("200,000 first passages", 1.8, lambda **o: passage.sum(200_000, **o))
    race("50,000,000 atomic adds to 64 bins", 1.8, count)
    race("2 Metropolis chains", None, lambda **o: chain.sum(2, 10**7, **o))
    race("64 Metropolis chains", None, lambda **o: chain.sum(64, 10**6, **o))


if __name__ == "__main__":
    main()
