"""Factoring and inverting a small matrix, and solving a small system."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from kybos._frontend.library import elementwise, sizes
from kybos._frontend.library.arrays import extent, extents
from kybos._frontend.library.numpy import lanes
from kybos._frontend.library.numpy.conversions import floated
from kybos._frontend.library.registry import function
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array
from kybos._frontend.values import Value
from kybos._jumps import stop_gradient
from kybos._types import func


def _square(code: Recorder, a: Value, name: str) -> Array:
    matrix = lanes.require_rank(lanes.array_of(code, a), [2], name)
    rows, columns = extents(code, matrix)
    message = f"`{name}` takes a square matrix, not one of {{}} by {{}}"
    sizes.require_same(code, rows, columns, message)
    return matrix


def _in_floats(code: Recorder, array: Array, *models: Array) -> Array:
    copy: Array = elementwise.elementwise(
        code, lambda x: floated(code, x, *models), array
    )
    return copy


@func
def _factor(a: Any) -> Any:
    for i in range(len(a)):
        for j in range(len(a)):
            rest = a[i, j]
            for k in range(min(i, j)):
                rest -= a[i, k] * a[j, k]
            if j == i and rest <= 0:
                raise ValueError("the matrix is not positive definite")
            a[i, j] = rest / a[j, j] if j < i else math.sqrt(rest) if j == i else 0
    return a


@function(np.linalg.cholesky)
def _cholesky(code: Recorder, a: Value, /) -> Value:
    return code.call(_factor, _in_floats(code, _square(code, a, "cholesky")))


@func
def _swap_rows(a: Any, first: Any, second: Any) -> None:
    for j in range(a.shape[1]):
        a[first, j], a[second, j] = a[second, j], a[first, j]


@func
def _find_pivot(a: Any, k: Any) -> Any:
    pivot = k
    for i in range(k + 1, len(a)):
        own, best = stop_gradient((a[i, k], a[pivot, k]))
        pivot = i if abs(own) > abs(best) else pivot
    return pivot


@func
def _reduce_row(a: Any, i: Any, k: Any) -> Any:
    """Takes a multiple of the pivot's row `k` from row `i`, and gives the factor."""
    ratio = a[i, k] / a[k, k]
    for j in range(k + 1, len(a)):
        a[i, j] -= ratio * a[k, j]
    return ratio


@func
def _eliminate(a: Any, x: Any) -> None:
    n = len(a)
    for k in range(n):
        pivot = _find_pivot(a, k)
        _swap_rows(a, k, pivot)
        _swap_rows(x, k, pivot)
        if a[k, k] == 0:
            raise ValueError("the matrix is singular")
        for i in range(k + 1, n):
            ratio = _reduce_row(a, i, k)
            for j in range(x.shape[1]):
                x[i, j] -= ratio * x[k, j]
    for i in range(n - 1, -1, -1):
        for j in range(x.shape[1]):
            for k in range(i + 1, n):
                x[i, j] -= a[i, k] * x[k, j]
            x[i, j] /= a[i, i]


@function(np.linalg.solve)
def _solve(code: Recorder, a: Value, b: Value) -> Value:
    matrix = _square(code, a, "solve")
    sides = lanes.require_rank(lanes.array_of(code, b), [1, 2], "solve")
    heights = extent(code, matrix, 0), extent(code, sides, 0)
    sizes.require_same(code, *heights, "`a` has {} rows, and `b` has {}")
    result = _in_floats(code, sides, matrix, sides)
    columns = lanes.as_matrix(code, result, 1)
    code.call(_eliminate, _in_floats(code, matrix, matrix, sides), columns)
    return result


@function(np.linalg.inv)
def _inv(code: Recorder, a: Value) -> Value:
    return code.call(_inverse, _square(code, a, "inv"))


@func
def _inverse(a: Any) -> Any:
    return np.linalg.solve(a, np.eye(len(a), dtype=bool))


@func
def _product_of_pivots(a: Any) -> Any:
    product = floated(1, a)
    for k in range(len(a)):
        pivot = _find_pivot(a, k)
        _swap_rows(a, k, pivot)
        product *= a[k, k] if pivot == k else -a[k, k]
        # Derivatives must be refused here: they would be wrong for a zero pivot.
        if a[k, k] != 0:
            for i in range(k + 1, len(a)):
                _reduce_row(a, i, k)
    return product


@function(np.linalg.det)
def _det(code: Recorder, a: Value) -> Value:
    matrix = _square(code, a, "det")
    return code.call(_product_of_pivots, _in_floats(code, matrix, matrix))
