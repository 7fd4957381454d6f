"""What a model gives the benchmark, and what the rivals' versions share."""

import dataclasses
from collections.abc import Callable
from typing import Any

import drjit as dr
import numba
import numpy as np
from drjit.llvm import PCG32
from timing import Calls

import kybos as kb

kernel = kb.kernel(default_float=kb.f64)
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
jit: Decorator = numba.njit(fastmath=True, error_model="numpy")
symbolic: Decorator = dr.syntax


@dataclasses.dataclass(frozen=True)
class Model:
    """Each contender computes one figure, which must be within `tolerance` of the
    exact one or, where none is known, of Numba's."""

    title: str
    items: int
    ours: Callable[[kb.Generator], Any]
    numba: Callable[[np.random.Generator], Any]
    others: Calls
    tolerance: float
    exact: float | None = None
    must: float | None = None
    """The least speed over Numba's that the project accepts."""


def drjit_streams(items: int) -> PCG32:
    return PCG32(items)


def drjit_exponential(rng: PCG32) -> Any:
    return -dr.log(1 - rng.next_float64())


def drjit_mean(values: Any) -> float:
    return float(dr.mean(values)[0])
