"""What a single draw, a small fill and a small launch cost, beside NumPy."""

import functools
import os
import timeit
from typing import Any

import numpy as np
from timing import HEADER, compare

import kybos as kb

CALLS = 20_000

# `x` and `n` are new at each call, so nothing can be drawn ahead with them.
DRAWS = [
    "g.random()",
    "g.standard_normal()",
    "g.normal(1.0, 2.0)",
    "g.integers(6)",
    "g.exponential(2.0)",
    "g.gamma(2.5)",
    "g.poisson(4.0)",
    "g.random() + g.normal() + g.exponential(2.0)",
    "g.normal(x := x + 1.0, 2.0)",
    "g.exponential(x := x + 1.0)",
    "g.integers(n := n + 1)",
    "g.binomial(n := n + 1, 0.3)",
    "g.random(100)",
    "g.standard_normal(100)",
    "g.integers(6, size=100)",
    "g.normal(x := x + 1.0, 2.0, 100)",
    "g.random(2000)",
]

ARRAY = np.arange(4096.0)
LIST = ARRAY.tolist()


@kb.kernel
def from_array(i: kb.Index) -> kb.f64:
    return float(ARRAY[i])


@kb.kernel
def from_list(i: kb.Index) -> kb.f64:
    return float(LIST[i])


def repeated(statement: str, g: Any) -> functools.partial[float]:
    timer = timeit.Timer(statement, "x, n = 1.0, 1", globals={"g": g})
    return functools.partial(timer.timeit, CALLS)


def main() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(f"Each time is that of {CALLS:,} calls, with floats in f64.\n\n{HEADER}")
    for statement in DRAWS:
        for engine in ("philox", "sfc64"):
            ours = kb.Generator(1, engine=engine, default_float=kb.f64)
            numpys = {"NumPy": repeated(statement, np.random.default_rng(1))}
            title = f"`{statement}`, {engine}"
            compare(title, 0.8, repeated(statement, ours), numpys, rounds=5)
    compare(
        "A launch that captures a list of 4,096",
        None,
        repeated("g.sum(8)", from_list),
        {"the same with an array": repeated("g.sum(8)", from_array)},
        rounds=3,
    )


if __name__ == "__main__":
    main()
