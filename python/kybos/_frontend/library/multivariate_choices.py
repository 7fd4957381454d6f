"""The draws of `kb.Rng` that choose or reorder elements.

Chances become whole numbers of tickets, so their sums are exact, and an element
without a chance is never chosen. A generator's fills launch the public helpers.
A gradient does not look into the tickets, and adds the score of the choice instead.
"""

from __future__ import annotations

import ast
import math
from typing import Any

from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, draws, elementwise, sizes, views
from kybos._frontend.library.arrays import Element
from kybos._frontend.library.gradients import at_an_edge, scored
from kybos._frontend.library.multivariate import limit_like, with_axes
from kybos._frontend.library.registry import function, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal, Stream, Term, typed_term
from kybos._frontend.types import I64
from kybos._frontend.values import (
    NONE,
    Slice,
    Value,
    as_number,
    describe,
    is_none,
    known_integer,
)
from kybos._jumps import stop_gradient
from kybos._types import func, i32

_TICKETS = 2**56
_FIRST_AXIS, _TRUE = Literal(0), Literal(True)


@func
def _largest_logit(logits: Any) -> Any:
    if len(logits) == 0:
        raise ValueError("categorical: `logits` is empty")
    top = logits[0]
    for j in range(1, len(logits)):
        top = max(top, logits[j])
    if not math.isfinite(top):
        raise ValueError("categorical: the largest of `logits` must be finite")
    return stop_gradient(top)


@func
def _logit_tickets(below_top: Any, most: int) -> int:
    return int(math.exp(stop_gradient(below_top)) * most)


@func
def _log_total(logits: Any, top: Any) -> Any:
    """Only a gradient uses it, so any other kernel drops the loop."""
    total = 0.0
    for j in range(len(logits)):
        total += math.exp(logits[j] - top)
    return top + math.log(total)


@func
def count_logit_tickets(logits: Any, ends: Any) -> None:
    top, total, most = _largest_logit(logits), 0, _TICKETS // len(logits)
    for j in range(len(logits)):
        total += _logit_tickets(logits[j] - top, most)
        ends[j] = total


@func
def draw_category(rng: Any, logits: Any) -> int:
    """What `draw_holder` would give, with no array of tickets."""
    top, total, most = _largest_logit(logits), 0, _TICKETS // len(logits)
    for j in range(len(logits)):
        total += _logit_tickets(logits[j] - top, most)
    ticket, holder = rng.integers(total), -1
    while ticket >= 0:
        holder += 1
        ticket -= _logit_tickets(logits[holder] - top, most)
    return scored(holder, logits[holder] - _log_total(logits, top))


@func
def _total_tickets(p: Any) -> int:
    total = 0
    for j in range(len(p)):
        if not 0 <= p[j] <= 2:
            raise ValueError(f"choice: `p[{j}]` must be from 0 to 1")
        total = min(total + int(stop_gradient(p[j]) * 2.0**56), 2 * _TICKETS)
    if total == 0 or abs(total - _TICKETS) > int(
        limit_like(p[0] * 1.0, "tolerance") * 2.0**56
    ):
        raise ValueError("choice: `p` must sum to 1; divide it by its sum")
    return total


@func
def _count_tickets(p: Any, ends: Any, is_scored: Any) -> None:
    _total_tickets(p)
    total = 0
    for j in range(len(p)):
        total += int((stop_gradient(p[j]) if is_scored else p[j]) * 2.0**56)
        ends[j] = total


@func
def _mass(p: Any) -> Any:
    total = 0.0
    for j in range(len(p)):
        total += p[j] if stop_gradient(p[j]) > 0 else at_an_edge(p[j])
    return total


@func
def _draw_weighted(rng: Any, p: Any) -> int:
    """What `draw_holder` would give, with no array of tickets."""
    ticket, holder = rng.integers(_total_tickets(p)), -1
    while ticket >= 0:
        holder += 1
        ticket -= int(stop_gradient(p[holder]) * 2.0**56)
    return scored(holder, math.log(p[holder] / _mass(p)))


@func
def draw_holder(rng: Any, ends: Any) -> int:
    ticket, first, count = rng.integers(ends[-1]), 0, len(ends)
    while count > 1:
        half = count >> 1
        first += half if ends[first + half - 1] <= ticket else 0
        count -= half
    return first


@func
def _draw_by_chance(rng: Any, ends: Any, p: Any, mass: Any) -> int:
    holder = draw_holder(rng, ends)
    return scored(holder, math.log(p[holder] / mass))


@func
def _draw_by_logit(rng: Any, ends: Any, logits: Any, log_total: Any) -> int:
    holder = draw_holder(rng, ends)
    return scored(holder, logits[holder] - log_total)


@func
def _withdraw_holder(rng: Any, ends: Any) -> int:
    if ends[-1] == 0:
        raise ValueError(
            "choice: `size` asks for more elements without replacement than `p` "
            "gives a chance to"
        )
    holder = draw_holder(rng, ends)
    held = ends[holder] - (ends[holder - 1] if holder > 0 else 0)
    for j in range(holder, len(ends)):
        ends[j] -= held
    return holder


@func
def _slot_of(keys: Any, place: int) -> int:
    slot = place % len(keys)
    while keys[slot] != 0 and keys[slot] != place + 1:
        slot = slot + 1 if slot + 1 < len(keys) else 0
    return slot


@func
def _draw_distinct(rng: Any, n: int, out: Any, keys: Any, values: Any) -> None:
    """Starts to shuffle `range(n)`, keeping only what has moved, in a hash table."""
    if len(out) > n:
        raise ValueError(
            f"choice: `size` asks for {len(out)} elements without replacement, but "
            f"`a` has only {n}"
        )
    for j in range(len(out)):
        own = _slot_of(keys, j)
        moved = values[own] if keys[own] != 0 else j
        place = rng.integers(j, n)
        slot = _slot_of(keys, place)
        out[j] = values[slot] if keys[slot] != 0 else place
        keys[slot], values[slot] = place + 1, moved


def _swap(x: Any, j: int, k: int) -> None:
    x[[j, k]] = x[[k, j]]


@function(_swap)
def _swap_rows(code: Recorder, x: Array, j: Term, k: Term) -> Value:
    def swap(*rest: Term) -> None:
        one, other = (Element(code, x, (row, *rest), is_safe=True) for row in (j, k))
        first, second = one.load(), other.load()
        one.store(second)
        other.store(first)

    elementwise.for_each(code, arrays.extents(code, x)[1:], swap)
    return NONE


@func
def shuffle_rows(rng: Any, x: Any) -> None:
    if len(x) >= 2**31:
        raise ValueError("a kernel shuffles fewer than 2^31 elements")
    for j in range(len(x) - 1):
        _swap(x, j, int(rng.integers(i32(j), i32(len(x)), dtype=i32)))


def _as_array(code: Recorder, value: Value) -> Array:
    if not isinstance(value, Array | tuple):
        raise Refusal(f"expected an array, not {describe(value)}")
    return elementwise.as_array(code, value)


def _axis_of(array: Array, axis: Value) -> int:
    known, rank = known_integer(as_number(axis)), len(array.shape)
    if known is None or not -rank <= known < rank:
        raise Refusal(f"`axis` must be a constant that names one of the {rank} axes")
    return known % rank


def _with_first(code: Recorder, array: Array, axis: int) -> Array:
    others = [n for n in range(len(array.shape)) if n != axis]
    return views.transposed(code, array, [axis, *others]) if axis else array


@method(Stream, "shuffle")
def _shuffle(code: Recorder, rng: Stream, x: Value, axis: Value = _FIRST_AXIS) -> Value:
    if not isinstance(x, Array):
        raise Refusal(
            f"`shuffle` changes an array, not {describe(x)}; `permutation` gives a copy"
        )
    code.call(shuffle_rows, rng, _with_first(code, x, _axis_of(x, axis)))
    return NONE


@method(Stream, "permutation")
def _permutation(
    code: Recorder, rng: Stream, x: Value, axis: Value = _FIRST_AXIS
) -> Value:
    if isinstance(x, Term):
        result = elementwise.tabulate(code, x, lambda j: j)
    else:
        result = elementwise.build(code, _as_array(code, x))
    _shuffle(code, rng, result, axis)
    return result


@method(Stream, "permuted")
def _permuted(
    code: Recorder, rng: Stream, x: Value, *, axis: Value = NONE, out: Value = NONE
) -> Value:
    result = elementwise.build(code, _as_array(code, x))
    if is_none(axis):
        code.call(shuffle_rows, rng, elementwise.flattened(code, result))
    else:
        lanes = _with_first(code, result, _axis_of(result, axis))

        def shuffle(*index: Term) -> None:
            code.call(
                shuffle_rows, rng, views.subscript(code, lanes, (Slice(), *index))
            )

        elementwise.for_each(code, arrays.extents(code, lanes)[1:], shuffle)
    if is_none(out):
        return result
    if not isinstance(out, Array) or len(out.shape) != len(result.shape):
        raise Refusal("`out` must be an array of the shape of `x`")
    for own, given in zip(
        *(arrays.extents(code, a) for a in (result, out)), strict=True
    ):
        sizes.require_same(code, own, given, "permuted: `x` has {} where `out` has {}")
    elementwise.fill(code, out, result)
    return out


def _new_integers(code: Recorder, shape: sizes.Shape) -> Array:
    return elementwise.new_array(code, typed_term(I64), shape)


def _choose_indices(
    code: Recorder, rng: Stream, n: Term, size: Value, replace: bool, p: Value
) -> Value:
    if not is_none(p):
        chances = with_axes(code, "`p`", p)
        length = arrays.extent(code, chances, 0)
        sizes.require_same(code, n, length, "choice: `a` has {} elements, but `p` {}")
        if is_none(size):
            return code.call(_draw_weighted, rng, chances)
        ends = _new_integers(code, length)
        code.call(_count_tickets, chances, ends, Literal(replace))
        draw = _draw_by_chance if replace else _withdraw_holder
        more = (chances, code.call(_mass, chances)) if replace else ()
        return elementwise.tabulate(
            code, size, lambda *_: code.call(draw, rng, ends, *more)
        )
    if replace or is_none(size):
        is_possible = as_number(code.operate(ast.Gt, n, Literal(0)))
        sizes.require(code, is_possible, "choice: `a` must have an element")
        return code.call_method(rng, "integers", n, size=size)
    shape = sizes.sizes_from(code, size)
    indices, room = _new_integers(code, shape), math.prod(x.capacity for x in shape)
    table = (_new_integers(code, [2 * room + 1]) for _ in ("keys", "values"))
    code.call(_draw_distinct, rng, n, elementwise.flattened(code, indices), *table)
    return indices


@method(Stream, "choice")
def _choice(
    code: Recorder,
    rng: Stream,
    a: Value,
    size: Value = NONE,
    replace: Value = _TRUE,
    p: Value = NONE,
    axis: Value = _FIRST_AXIS,
    shuffle: Value = _TRUE,
) -> Value:
    replaces = draws.constant_flag("replace", replace)
    if isinstance(a, Term):
        return _choose_indices(code, rng, draws.whole(code, "a", a), size, replaces, p)
    population = _as_array(code, a)
    position = _axis_of(population, axis)
    rows = _with_first(code, population, position)
    length = arrays.extent(code, rows, 0)
    indices = _choose_indices(code, rng, length, size, replaces, p)

    def take(index: Value) -> Value:
        if len(rows.shape) == 1:
            return Element(code, rows, index, is_safe=True).load()
        return elementwise.copy(code, views.subscript(code, rows, index))

    chosen: Value = elementwise.elementwise(code, take, indices)
    if not isinstance(indices, Array) or position == 0:
        return chosen
    assert isinstance(chosen, Array)
    # The axes of `size` take the place of the one that was chosen along.
    added, rank = len(indices.shape), len(chosen.shape)
    order = (
        *range(added, added + position),
        *range(added),
        *range(added + position, rank),
    )
    return views.transposed(code, chosen, order)


@method(Stream, "categorical")
def _categorical(
    code: Recorder, rng: Stream, logits: Value, size: Value = NONE
) -> Value:
    batch = _as_array(code, logits)
    if not batch.shape:
        raise Refusal("`logits` must have an axis of categories")
    if is_none(size):
        return elementwise.along(
            code, batch, -1, lambda row: code.call(draw_category, rng, row)
        )
    outer, length = sizes.sizes_from(code, size), arrays.extent(code, batch, -1)
    if len(batch.shape) == 1:
        ends = _new_integers(code, length)
        code.call(count_logit_tickets, batch, ends)
        total = code.call(_log_total, batch, code.call(_largest_logit, batch))
        return elementwise.tabulate(
            code, outer, lambda *_: code.call(_draw_by_logit, rng, ends, batch, total)
        )
    rows = views.broadcast(code, batch, [*(one.length for one in outer), length])
    return elementwise.tabulate(
        code,
        outer,
        lambda *j: code.call(draw_category, rng, views.subscript(code, rows, j)),
    )
