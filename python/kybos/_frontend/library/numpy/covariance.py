"""Covariances and correlations among the rows or columns of a matrix."""

from __future__ import annotations

from typing import Any

import numpy as np

from kybos._frontend.library import views
from kybos._frontend.library.arrays import Element
from kybos._frontend.library.numpy import lanes
from kybos._frontend.library.numpy.conversions import floated, typed_like
from kybos._frontend.library.numpy.lanes import FALSE, TRUE, ZERO
from kybos._frontend.library.registry import function
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal
from kybos._frontend.values import NONE, Value, is_none
from kybos._types import func


def _variables(code: Recorder, x: Value, y: Value, rowvar: Value, name: str) -> Array:
    """A row for each."""

    def rows(given: Value) -> Array:
        array = lanes.require_rank(lanes.array_of(code, given), [1, 2], name)
        if len(array.shape) == 1 or lanes.constant(rowvar, "rowvar"):
            return lanes.as_matrix(code, array, 0)
        return views.transposed(code, array, [1, 0])

    if is_none(y):
        return rows(x)
    return lanes.array_of(code, code.apply(np.concatenate, (rows(x), rows(y))))


def _squeezed(code: Recorder, matrix: Value) -> Value:
    """NumPy gives a number for one variable."""
    array = lanes.array_of(code, matrix)
    return Element(code, array, (ZERO, ZERO)).load() if array.shape == (1, 1) else array


@func
def _covariances(rows: Any, ddof: Any) -> Any:
    centred = rows - np.mean(rows, axis=1, keepdims=True)
    freedom = typed_like(max(rows.shape[1] - ddof, 0), floated(0, rows))
    return (centred @ centred.T) / freedom


@func
def _correlations(rows: Any) -> Any:
    covariances = _covariances(rows, 1)
    deviations = np.sqrt(np.diag(covariances))
    return np.clip(covariances / deviations[:, None] / deviations, -1, 1)


@function(np.cov)
def _cov(
    code: Recorder,
    m: Value,
    y: Value = NONE,
    rowvar: Value = TRUE,
    bias: Value = FALSE,
    ddof: Value = NONE,
) -> Value:
    if is_none(ddof):
        ddof = ZERO if lanes.constant(bias, "bias") else Literal(1)
    rows = _variables(code, m, y, rowvar, "cov")
    return _squeezed(code, code.call(_covariances, rows, ddof))


@function(np.corrcoef)
def _corrcoef(code: Recorder, x: Value, y: Value = NONE, rowvar: Value = TRUE) -> Value:
    rows = _variables(code, x, y, rowvar, "corrcoef")
    return _squeezed(code, code.call(_correlations, rows))
