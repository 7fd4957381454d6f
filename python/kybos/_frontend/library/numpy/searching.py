"""Looking numbers up in a sorted array."""

from __future__ import annotations

from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library import elementwise, sizes
from kybos._frontend.library.arrays import extent
from kybos._frontend.library.numpy import lanes
from kybos._frontend.library.numpy.conversions import builtin, floated
from kybos._frontend.library.registry import function, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array
from kybos._frontend.values import NONE, Static, Value
from kybos._jumps import stop_gradient
from kybos._types import func

_MAX_COUNTED = 16
_LEFT = Static("left")


@func
def _is_less(element: Any, x: Any) -> Any:
    return element < x


@func
def _is_number(element: Any, _: Any) -> Any:
    return element == element


@func
def _is_not_above(element: Any, x: Any) -> Any:
    return element <= x


@func
def _is_knot_passed(knot: Any, x: Any) -> Any:
    return _is_not_above(stop_gradient(knot), stop_gradient(x))


@func
def _count_passed(a: Any, x: Any, is_passed: Any) -> Any:
    count = 0
    for j in range(len(a)):
        count += is_passed(a[j], x)
    return count


@func
def _bisect(a: Any, x: Any, is_passed: Any) -> Any:
    # Every item takes the same number of steps, so that none waits for another.
    place, left = 0, len(a)
    while left > 0:
        step = (left + 1) >> 1
        place += step if is_passed(a[place + (step - 1)], x) else 0
        left -= step
    return place


@builtin
def _search(code: Recorder, a: Array, x: Value, is_passed: Value) -> Value:
    is_short = a.shape[0] is not None and a.shape[0] <= _MAX_COUNTED
    return code.call(_count_passed if is_short else _bisect, a, x, is_passed)


@func
def _search_left(a: Any, x: Any) -> Any:
    # NaN comes last. Testing for it once keeps each step of the search short.
    return _search(a, x, _is_less) if x == x else _search(a, x, _is_number)


@func
def _search_right(a: Any, x: Any) -> Any:
    place = _search(a, x, _is_not_above)
    return place if x == x else len(a)


@function(np.searchsorted)
@method(Array, "searchsorted")
def _searchsorted(code: Recorder, a: Value, v: Value, side: Value = _LEFT) -> Value:
    if not isinstance(side, Static) or side.value not in ("left", "right"):
        raise Refusal('`side` must be the constant "left" or "right"')
    array = lanes.require_rank(elementwise.as_array(code, a), [1], "searchsorted")
    search = _search_right if side.value == "right" else _search_left
    result: Value = elementwise.elementwise(
        code, lambda x: code.call(search, array, x), v
    )
    return result


@func
def _interpolate(x: Any, xp: Any, fp: Any, left: Any, right: Any) -> Any:
    def real(number: Any) -> Any:
        return floated(number, x, xp, fp)

    at, end = real(x), len(xp) - 1
    j = max(_search(xp, at, _is_knot_passed) - 1, 0)
    k = min(j + 1, end)
    x0, x1, y0, y1 = real(xp[j]), real(xp[k]), real(fp[j]), real(fp[k])
    slope = (y1 - y0) / (x1 - x0)
    y = slope * (at - x0) + y0
    if y != y:
        y = slope * (at - x1) + y1
        y = y0 if y != y and stop_gradient(y0) == stop_gradient(y1) else y
    # At a knot, y has the slope. It serves if it also has the knot's very bits.
    here, start, near, exact = stop_gradient((at, x0, y, y0))
    is_off = (near != exact) | (np.signbit(near) != np.signbit(exact))
    y = y0 if (here < start) | ((here == start) & is_off) | (j == end) else y
    if left is not None:
        y = real(left) if at < xp[0] else y
    if right is not None:
        y = real(right) if at > xp[end] else y
    return y if (at == at) | (end == 0) else at


@function(np.interp)
def _interp(
    code: Recorder,
    x: Value,
    xp: Value,
    fp: Value,
    left: Value = NONE,
    right: Value = NONE,
) -> Value:
    points, values = (
        lanes.require_rank(elementwise.as_array(code, y), [1], "interp")
        for y in (xp, fp)
    )
    lanes.require_elements(code, points, NONE, "interp")
    first, second = extent(code, points, 0), extent(code, values, 0)
    sizes.require_same(code, first, second, "`xp` has {} elements, and `fp` has {}")
    result: Value = elementwise.elementwise(
        code, lambda y: code.call(_interpolate, y, points, values, left, right), x
    )
    return result
