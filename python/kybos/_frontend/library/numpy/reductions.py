"""Sums, products, extremes and moments."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library import elementwise
from kybos._frontend.library.numpy import lanes
from kybos._frontend.library.numpy.conversions import floated, typed_like, widened
from kybos._frontend.library.numpy.lanes import FALSE, ZERO
from kybos._frontend.library.registry import function, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array
from kybos._frontend.values import NONE, Static, Value, is_none
from kybos._types import func

# Each total starts at its first term. Adding that to 0.0 would cost an operation which
# no compiler may drop, since it changes -0.0.


@func
def total(a: Any, convert: Any) -> Any:
    result = 0
    if len(a) > 0:
        result = convert(a[0])
    for j in range(1, len(a)):
        result += convert(a[j])
    return result


@func
def _product(a: Any, convert: Any) -> Any:
    result = 1
    for j in range(len(a)):
        result *= convert(a[j])
    return result


@func
def _mean(a: Any, convert: Any) -> Any:
    return total(a, convert) / len(a)


@func
def _variance(a: Any, convert: Any, ddof: Any) -> Any:
    centre, squares = _mean(a, convert), 0.0
    for j in range(len(a)):
        squares += (convert(a[j]) - centre) ** 2
    return squares / typed_like(max(len(a) - ddof, 0), centre)


@func
def _deviation(a: Any, convert: Any, ddof: Any) -> Any:
    return math.sqrt(_variance(a, convert, ddof))


@func
def extreme(a: Any, pick: Any) -> Any:
    best = a[0]
    for j in range(1, len(a)):
        best = pick(best, a[j])
    return best


@func
def _spread(a: Any) -> Any:
    return extreme(a, max) - extreme(a, min)


@func
def _place_of_extreme(a: Any, is_max: Any) -> Any:
    best, place = a[0], 0
    for j in range(1, len(a)):
        x = a[j]
        # A NaN beats every number, and nothing beats a NaN.
        wins = (best == best) & (not (x <= best if is_max else x >= best))
        best, place = x if wins else best, j if wins else place
    return place


@func
def _unless_nan(x: Any) -> Any:
    return widened(x) if x == x else 0


@func
def _sum_of_numbers(a: Any) -> Any:
    return total(a, _unless_nan)


@func
def _mean_of_numbers(a: Any) -> Any:
    result, count = floated(0, a), 0
    for x in a:
        result += x if x == x else 0
        count += x == x
    return result / count


@func
def _count(a: Any) -> Any:
    count = 0
    for j in range(len(a)):
        count += bool(a[j])
    return count


@func
def _any(a: Any) -> Any:
    found = False
    for j in range(len(a)):
        found |= bool(a[j])
    return found


@func
def _all(a: Any) -> Any:
    holds = True
    for j in range(len(a)):
        holds &= bool(a[j])
    return holds


def converter(dtype: Value, default: object) -> Value:
    return Static(default) if is_none(dtype) else dtype


def _register(name: str, implementation: Any, *aliases: Any) -> None:
    function(getattr(np, name), *aliases)(implementation)
    if hasattr(np.ndarray, name):
        method(Array, name)(implementation)


def _accumulating(helper: object, default: object) -> Any:
    def reduce(
        code: Recorder,
        a: Value,
        axis: Value = NONE,
        dtype: Value = NONE,
        *,
        keepdims: Value = FALSE,
    ) -> Value:
        return lanes.reduce(code, helper, a, axis, keepdims, converter(dtype, default))

    return reduce


def _second_moment(helper: object) -> Any:
    def reduce(
        code: Recorder,
        a: Value,
        axis: Value = NONE,
        dtype: Value = NONE,
        *,
        ddof: Value = ZERO,
        keepdims: Value = FALSE,
    ) -> Value:
        convert = converter(dtype, floated)
        return lanes.reduce(code, helper, a, axis, keepdims, convert, ddof)

    return reduce


def _plain(helper: object, *options: Value, needs_elements: str = "") -> Any:
    def reduce(
        code: Recorder, a: Value, axis: Value = NONE, *, keepdims: Value = FALSE
    ) -> Value:
        if needs_elements and isinstance(a, Array | tuple):
            a = lanes.require_elements(code, a, axis, needs_elements)
        return lanes.reduce(code, helper, a, axis, keepdims, *options)

    return reduce


_register("sum", _accumulating(total, widened))
_register("prod", _accumulating(_product, widened))
_register("mean", _accumulating(_mean, floated))
_register("var", _second_moment(_variance))
_register("std", _second_moment(_deviation))
_register("min", _plain(extreme, Static(min), needs_elements="min"), np.amin)
_register("max", _plain(extreme, Static(max), needs_elements="max"), np.amax)
_register("ptp", _plain(_spread, needs_elements="ptp"))
_register("argmin", _plain(_place_of_extreme, FALSE, needs_elements="argmin"))
_register("argmax", _plain(_place_of_extreme, lanes.TRUE, needs_elements="argmax"))
_register("nansum", _plain(_sum_of_numbers))
_register("nanmean", _plain(_mean_of_numbers))
_register("nanmin", _plain(extreme, Static(np.fmin), needs_elements="nanmin"))
_register("nanmax", _plain(extreme, Static(np.fmax), needs_elements="nanmax"))
_register("any", _plain(_any))
_register("all", _plain(_all))
_register("count_nonzero", _plain(_count))


@function(np.average)
def _average(
    code: Recorder, a: Value, axis: Value = NONE, weights: Value = NONE
) -> Value:
    if is_none(weights):
        return code.apply(np.mean, a, axis)
    array, shares = lanes.array_of(code, a), lanes.array_of(code, weights)
    if len(shares.shape) != 1 or (is_none(axis) and len(array.shape) != 1):
        raise Refusal(
            "`weights` goes along one axis in a kernel; "
            "write `np.sum(a * weights) / np.sum(weights)`"
        )
    return lanes.reduce(code, _weighted_mean, array, axis, FALSE, shares)


@func
def _weighted_mean(a: Any, weights: Any) -> Any:
    if len(a) != len(weights):
        raise ValueError(f"there are {len(weights)} weights for {len(a)} elements")
    weighted, whole = 0.0, 0.0
    for j in range(len(a)):
        weighted += floated(a[j], a, weights) * weights[j]
        whole += floated(weights[j], a, weights)
    if whole == 0:
        raise ZeroDivisionError("the weights sum to zero")
    return weighted / whole


@func
def _running(results: Any, combine: Any) -> Any:
    for j in range(1, len(results)):
        results[j] = combine(results[j - 1], results[j])
    return results


def _cumulative(combine: object) -> Any:
    def scan(
        code: Recorder, a: Value, axis: Value = NONE, dtype: Value = NONE
    ) -> Value:
        def convert(x: Value) -> Value:
            return code.apply(_apply, converter(dtype, widened), x)

        def of_lane(lane: Array) -> Value:
            terms = elementwise.elementwise(code, convert, lane)
            return code.call(_running, terms, Static(combine))

        return lanes.over(code, a, axis, of_lane, growth=1)

    return scan


@func
def _apply(convert: Any, x: Any) -> Any:
    return convert(x)


def _running_extreme(pick: object) -> Any:
    def accumulate(code: Recorder, array: Value, axis: Value = ZERO) -> Value:
        def of_lane(lane: Array) -> Value:
            return code.call(_running, elementwise.copy(code, lane), Static(pick))

        return lanes.over(code, array, axis, of_lane, growth=1)

    return accumulate


_register("cumsum", _cumulative(np.add))
_register("cumprod", _cumulative(np.multiply))
function(np.maximum.accumulate)(_running_extreme(max))
function(np.minimum.accumulate)(_running_extreme(min))
