"""A matrix's diagonal, and the triangles beside it."""

from __future__ import annotations

from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library.numpy import lanes
from kybos._frontend.library.numpy.lanes import FALSE, TRUE, ZERO
from kybos._frontend.library.registry import function
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array
from kybos._frontend.values import Value, as_number, describe
from kybos._types import func


@func
def _diagonal_of(a: Any) -> Any:
    result = np.empty_like(a, shape=min(a.shape[0], a.shape[1]))
    for j in range(len(result)):
        result[j] = a[j, j]
    return result


@func
def _matrix_with(diagonal: Any) -> Any:
    result = np.zeros_like(diagonal, shape=(len(diagonal), len(diagonal)))
    for j in range(len(diagonal)):
        result[j, j] = diagonal[j]
    return result


@function(np.diag)
def _diag(code: Recorder, v: Value) -> Value:
    array = lanes.require_rank(lanes.array_of(code, v), [1, 2], "diag")
    return code.call(_diagonal_of if array.shape[1:] else _matrix_with, array)


@func
def _store_on_diagonal(a: Any, number: Any) -> None:
    for j in range(min(a.shape[0], a.shape[1])):
        a[j, j] = number


@function(np.fill_diagonal)
def _fill_diagonal(code: Recorder, a: Value, val: Value) -> Value:
    if not isinstance(a, Array):
        raise Refusal(f"`fill_diagonal` writes to an array, not to {describe(a)}")
    matrix = lanes.require_rank(a, [2], "fill_diagonal")
    return code.call(_store_on_diagonal, matrix, as_number(val))


@func
def _triangle(a: Any, k: Any, is_lower: Any) -> Any:
    result = np.zeros_like(a)
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            if j - i <= k if is_lower else j - i >= k:
                result[i, j] = a[i, j]
    return result


def _triangles(name: str, is_lower: Value) -> Any:
    def triangle(code: Recorder, m: Value, k: Value = ZERO) -> Value:
        matrix = lanes.require_rank(lanes.array_of(code, m), [2], name)
        return code.call(_triangle, matrix, as_number(k), is_lower)

    return triangle


function(np.tril)(_triangles("tril", TRUE))
function(np.triu)(_triangles("triu", FALSE))
