"""Counting an array's elements by value."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library import sizes
from kybos._frontend.library.arrays import extent
from kybos._frontend.library.numpy import lanes
from kybos._frontend.library.numpy.conversions import floated, typed_like
from kybos._frontend.library.registry import function
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Literal, Term
from kybos._frontend.values import NONE, Value, is_none
from kybos._types import func

_TEN = Literal(10)


@func
def _bin_totals(x: Any, weights: Any, length: Any) -> Any:
    if weights is None:
        totals = np.zeros(length, np.int64)
    else:
        totals = np.full(length, floated(0, weights))
    for j in range(len(x)):
        if not 0 <= x[j] < length:
            raise ValueError(
                "`bincount` cannot grow in a kernel, so it takes values from 0 to "
                "`minlength - 1`"
            )
        # A bool counts as 0 or 1, and is no mask.
        place = x[j] + 0
        totals[place] += 1 if weights is None else weights[j]
    return totals


@function(np.bincount)
def _bincount(
    code: Recorder, x: Value, /, weights: Value = NONE, minlength: Value = NONE
) -> Value:
    if is_none(minlength):
        raise Refusal(
            "the size of a local array cannot depend on values; give `bincount` a "
            "`minlength` that is above all of them"
        )
    values = lanes.require_rank(lanes.array_of(code, x), [1], "bincount")
    if not is_none(weights):
        weights = lanes.require_rank(lanes.array_of(code, weights), [1], "bincount")
        counts = extent(code, weights, 0), extent(code, values, 0)
        sizes.require_same(code, *counts, "there are {} weights for {} elements")
    return code.call(_bin_totals, values, weights, minlength)


@func
def _even_edges(a: Any, bins: Any, start: Any, stop: Any) -> Any:
    low, high = floated(start, a), floated(stop, a)
    if not (bins > 0 and low <= high and math.isfinite(low) and math.isfinite(high)):
        raise ValueError("a histogram needs a bin, and a finite range that rises")
    margin = typed_like(0.5 if low == high else 0.0, low)
    return np.linspace(low - margin, high + margin, bins + 1)


@func
def _count_between(a: Any, edges: Any) -> Any:
    counts = np.zeros(len(edges) - 1, np.int64)
    for j in range(len(counts)):
        if not edges[j] <= edges[j + 1]:
            raise ValueError("a histogram's edges must not fall or be NaN")
    for x in a:
        if len(counts) > 0 and edges[0] <= x <= edges[len(counts)]:
            counts[np.searchsorted(edges[1:-1], x, "right")] += 1
    return counts


@function(np.histogram)
def _histogram(
    code: Recorder, a: Value, bins: Value = _TEN, range: Value = NONE
) -> Value:
    values = lanes.flat(code, a)
    if not isinstance(bins, Term):
        edges: Value = lanes.require_rank(lanes.array_of(code, bins), [1], "histogram")
        return code.call(_count_between, values, edges), edges
    if is_none(range):
        lanes.require_elements(code, values, NONE, "histogram")
        range = code.apply(np.min, values), code.apply(np.max, values)
    if not isinstance(range, tuple) or len(range) != 2:
        raise Refusal("write `range` as a tuple of two numbers, such as `(0, 1)`")
    edges = code.call(_even_edges, values, bins, *range)
    return code.call(_count_between, values, edges), edges
