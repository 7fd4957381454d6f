"""Sorting, and the statistics of order.

No two keys tie, so the result does not depend on the algorithm. A short lane goes
through a sorting network, in which every item reads the same places: that vectorises,
and keeps a tiny array in registers. Any other gets heapsort, which needs no more room.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library import elementwise, views
from kybos._frontend.library.arrays import extents
from kybos._frontend.library.numpy import lanes
from kybos._frontend.library.numpy.conversions import builtin, floated, typed_like
from kybos._frontend.library.numpy.lanes import FALSE, LAST
from kybos._frontend.library.registry import function, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal, Term
from kybos._frontend.values import NONE, Slice, Static, Value, is_none
from kybos._jumps import stop_gradient
from kybos._types import func

# Up to here, a network compares less than twice as often as heapsort.
_MAX_NETWORK = 4096
_MAX_UNROLLED = 16
_KINDS = (None, "quicksort", "mergesort", "heapsort", "stable")


@func
def _is_below(x: Any, y: Any) -> Any:
    """In NumPy's order, where NaN comes last."""
    return (x < y) | ((x == x) & (y != y))


@func
def _precedes(keys: Any, places: Any, i: Any, j: Any) -> Any:
    x, y = keys[i], keys[j]
    if places is None:
        x, y = stop_gradient((x, y))
        wins_tie = np.signbit(x) > np.signbit(y)
    else:
        wins_tie = places[i] < places[j]
    return _is_below(x, y) | (wins_tie & (not _is_below(y, x)))


@func
def _order_pair(keys: Any, places: Any, i: Any, j: Any) -> Any:
    """Puts the earlier of two elements at `i`, and says whether it was at `j`."""
    moves = _precedes(keys, places, j, i)
    x, y = keys[i], keys[j]
    keys[i], keys[j] = y if moves else x, x if moves else y
    if places is not None:
        m, n = places[i], places[j]
        places[i], places[j] = n if moves else m, m if moves else n
    return moves


@func
def _heapsort(keys: Any, places: Any) -> None:
    end = len(keys)
    first = end // 2
    while end > 1:
        if first > 0:
            first -= 1
        else:
            end -= 1
            _order_pair(keys, places, 0, end)
        parent = first
        while (child := 2 * parent + 1) < end:
            child += _precedes(keys, places, child, min(child + 1, end - 1))
            parent = child if _order_pair(keys, places, child, parent) else end


def _rounds(count: int) -> Iterator[tuple[int, int, int]]:
    """Of Batcher's merge exchange, which is Knuth's Algorithm 5.2.2 M.

    Each orders the places `j` and `j + gap`, wherever `j & bit == phase`.
    """
    powers = [1 << n for n in reversed(range(max(count - 1, 0).bit_length()))]
    for bit in powers:
        yield bit, bit, 0
        yield from ((power - bit, bit, bit) for power in powers if power > bit)


def network(count: int) -> Iterator[tuple[int, int]]:
    for gap, bit, phase in _rounds(count):
        yield from ((j, j + gap) for j in range(count - gap) if j & bit == phase)


@func
def _run_network(keys: Any, places: Any, rounds: Any) -> None:
    for gap, bit, phase in rounds:
        for j in range(len(keys) - gap):
            if j & bit == phase:
                _order_pair(keys, places, j, j + gap)


@builtin
def _sort_lane(code: Recorder, keys: Array, places: Value = NONE) -> Value:
    count = keys.shape[0]
    if count is None or count > _MAX_NETWORK:
        return code.call(_heapsort, keys, places)
    if count > _MAX_UNROLLED:
        rounds = tuple(tuple(map(Literal, row)) for row in _rounds(count))
        return code.call(_run_network, keys, places, rounds)
    for pair in network(count):
        code.call(_order_pair, keys, places, *map(Literal, pair))
    return NONE


@func
def _sorted(a: Any) -> Any:
    keys = a.copy()
    _sort_lane(keys)
    return keys


@func
def _sorted_places(a: Any) -> Any:
    places = np.arange(len(a))
    _sort_lane(a.copy(), places)
    return places


def _check_kind(kind: Value) -> None:
    if not isinstance(kind, Static) or kind.value not in _KINDS:
        raise Refusal("every sort in a kernel is stable; leave out `kind`")


def _sorter(helper: object) -> Any:
    def sort(
        code: Recorder,
        a: Value,
        axis: Value = LAST,
        kind: Value = NONE,
        *,
        stable: Value = NONE,
    ) -> Value:
        _check_kind(kind)
        array = lanes.array_of(code, a)
        if array.is_list:
            array = elementwise.copy(code, array)
        return lanes.over(
            code, array, axis, functools.partial(code.call, helper), growth=1
        )

    return sort


function(np.sort)(_sorter(_sorted))
function(np.argsort)(method(Array, "argsort")(_sorter(_sorted_places)))


@function(sorted)
def _sorted_list(code: Recorder, items: Value, /) -> Value:
    array = lanes.require_rank(elementwise.as_array(code, items), [1], "sorted")
    keys = elementwise.copy(code, array)
    _sort_lane(code, keys)
    keys.is_list = keys.root.is_list = True
    return keys


@method(Array, "sort")
def _sort_in_place(
    code: Recorder,
    a: Array,
    axis: Value = LAST,
    kind: Value = NONE,
    *,
    stable: Value = NONE,
) -> Value:
    _check_kind(kind)
    number, shape = lanes.axis_of(a, axis), list(extents(code, a))
    del shape[number]

    def sort(*index: Term) -> None:
        cut: Value = (*index[:number], Slice(), *index[number:])
        _sort_lane(code, views.subscript(code, a, cut))

    elementwise.for_each(code, shape, sort)
    return NONE


@func
def _median(a: Any) -> Any:
    keys, n = _sorted(a), len(a)
    low, high, last = floated(keys[(n - 1) // 2]), keys[n // 2], keys[n - 1]
    middle = low if n % 2 == 1 else (low + high) / 2
    return middle if last == last else last


@function(np.median)
def _medians(
    code: Recorder, a: Value, axis: Value = NONE, *, keepdims: Value = FALSE
) -> Value:
    array = lanes.require_elements(code, a, axis, "median")
    return lanes.reduce(code, _median, array, axis, keepdims)


@func
def _quantile_of_sorted(keys: Any, q: Any, whole: Any) -> Any:
    if not 0 <= q <= whole:
        raise ValueError("a quantile is from 0 to 1, and a percentile from 0 to 100")
    end = len(keys) - 1
    place = end * floated(q / whole)
    below = min(int(stop_gradient(place)), end)
    low, high = floated(keys[below]), floated(keys[min(below + 1, end)])
    share, gap = typed_like(place - below, low), high - low
    is_low, last = stop_gradient(share) < 0.5, keys[end]
    value = low + gap * share if is_low else high - gap * (1 - share)
    return value if last == last else last


def _quantiles(name: str, whole: int) -> Any:
    def quantile(code: Recorder, a: Value, q: Value, axis: Value = NONE) -> Value:
        array = lanes.require_elements(code, a, axis, name)
        if not isinstance(q, Term) and not is_none(axis):
            raise Refusal(
                f"with an axis, `{name}` takes one `q`; call it once for each"
            )

        def of_lane(lane: Array) -> Value:
            at = functools.partial(
                code.call, _quantile_of_sorted, code.call(_sorted, lane)
            )
            result: Value = elementwise.elementwise(
                code, lambda x: at(x, Literal(whole)), q
            )
            return result

        return lanes.over(code, array, axis, of_lane)

    return quantile


function(np.quantile)(_quantiles("quantile", 1))
function(np.percentile)(_quantiles("percentile", 100))
