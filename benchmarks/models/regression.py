"""The matrix of a cubic regression over some of the data. Nothing is drawn, and only
Kybos's sums are exact."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from contest import Model, jit, kernel

import kybos as kb

DATA = np.random.default_rng(0).random(10**6)


@kernel
def moments(i: kb.Index, data: kb.Array[kb.f64]) -> Any:
    row = np.zeros(16)
    x = data[i]
    if x < 0.5:
        powers = (1.0, x, x * x, x * x * x)
        for j in range(4):
            for k in range(4):
                row[4 * j + k] = powers[j] * powers[k]
    return row


@jit
def by_numba(data: Any) -> Any:
    row = np.zeros(16)
    for x in data:
        if x < 0.5:
            powers = (1.0, x, x * x, x * x * x)
            for j in range(4):
                for k in range(4):
                    row[4 * j + k] += powers[j] * powers[k]
    return row


def by_numpy() -> Any:
    x = DATA[DATA < 0.5]
    powers = np.stack([np.ones_like(x), x, x * x, x * x * x])
    return powers @ powers.T


def models() -> Iterator[Model]:
    yield Model(
        "Exact sums of a row of 16",
        len(DATA),
        lambda _: np.sum(moments.sum(len(DATA), DATA)),
        lambda _: by_numba(DATA).sum(),
        {"NumPy": lambda: by_numpy().sum()},
        tolerance=1e-4,
    )
