"""The kernels that both frameworks' tests wrap."""

import math
from types import SimpleNamespace
from typing import NamedTuple

import pytest

import kybos as kb


class Market(NamedTuple):
    spot: kb.f32
    steps: int


@kb.vectorize
def dropout(rng: kb.Rng, x, rate):
    return 0 if rng.bernoulli(rate) else math.tanh(x) / (1 - rate)


@kb.vectorize
def affine(x, scale, shift):
    return x * scale + shift, x > 0


@kb.kernel
def walk(rng: kb.Rng, market: Market, vols: kb.Array[kb.f32]):
    total = market.spot
    for step in range(market.steps):
        total += vols[step % len(vols)] * rng.normal()
    return total * total


@kb.kernel
def noise(rng: kb.Rng):
    return rng.normal(size=4)


@kb.kernel
def rows(i: kb.Index, matrix: kb.Array[kb.f32, 2], x: kb.Array[kb.f32]):
    return matrix[i] * (x[i] if i < len(x) else 1)


@kb.kernel
def fill(i: kb.Index, x: kb.Array[kb.f32]):
    x[i] = 5.0


@pytest.fixture
def kernels():
    return SimpleNamespace(**globals())
