"""Functions that make an array from parts of others, or from even steps."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, elementwise, sizes, views
from kybos._frontend.library.arrays import Element, extents
from kybos._frontend.library.numpy import lanes
from kybos._frontend.library.numpy.conversions import floated, typed_like
from kybos._frontend.library.numpy.lanes import LAST, TRUE, ZERO
from kybos._frontend.library.registry import function, method
from kybos._frontend.library.sizes import Size
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal, Term
from kybos._frontend.values import NONE, Slice, Value, as_number, is_none, known_integer
from kybos._types import func

_ONE, _FIFTY = Literal(1), Literal(50)


@func
def _difference(later: Any, earlier: Any) -> Any:
    # The difference of two bools is whether they differ.
    return typed_like(later - earlier, later)


@function(np.diff)
def _diff(code: Recorder, a: Value, n: Value = _ONE, axis: Value = LAST) -> Value:
    array, count = lanes.array_of(code, a), lanes.constant(n, "n")
    if count < 0:
        raise Refusal("`n` cannot be negative")
    number, subtract = (
        lanes.axis_of(array, axis),
        functools.partial(code.call, _difference),
    )
    for _ in range(count):
        cuts = Slice(_ONE), Slice(NONE, LAST)
        sides = [lanes.cut(code, array, number, cut) for cut in cuts]
        array = elementwise.elementwise(code, subtract, *sides)
    return array


@func
def _step_along(start: Any, stop: Any, steps: Any, j: Any) -> Any:
    first, last = floated(start, start, stop), floated(stop, start, stop)
    x = typed_like(j, first) * ((last - first) / typed_like(max(steps, 1), first))
    return last if (j == steps) & (j > 0) else x + first


@function(np.linspace)
def _linspace(
    code: Recorder,
    start: Value,
    stop: Value,
    num: Value = _FIFTY,
    endpoint: Value = TRUE,
    *,
    dtype: Value = NONE,
) -> Value:
    ends = as_number(start), as_number(stop)
    steps = code.operate(ast.Sub, num, Literal(lanes.constant(endpoint, "endpoint")))
    element = None if is_none(dtype) else arrays.element_for(code, dtype)
    if element and element.type and not element.type.is_float:
        raise Refusal(
            "`linspace` gives floats in a kernel; use `np.arange` for integers"
        )
    at = functools.partial(code.call, _step_along, *ends, steps)
    result: Value = elementwise.tabulate(code, [num], at, element)
    return result


def _parts_of(arrays: Value) -> tuple[Value, ...]:
    if not isinstance(arrays, tuple) or not arrays:
        raise Refusal("write the arrays to join in a tuple, as in `((a, b))`")
    return arrays


@function(np.concatenate)
def _concatenate(code: Recorder, arrays: Value, /, axis: Value = ZERO) -> Value:
    read = lanes.flat if is_none(axis) else elementwise.as_array
    parts = [read(code, part) for part in _parts_of(arrays)]
    if len({len(part.shape) for part in parts}) > 1:
        raise Refusal(
            "the arrays to join must have one rank; add an axis with `a[None]`"
        )
    number = 0 if is_none(axis) else lanes.axis_of(parts[0], axis)
    shape, ends = sizes.sizes_of(code, parts[0]), []
    ends.append(shape[number])
    for part in parts[1:]:
        for other, size in enumerate(sizes.sizes_of(code, part)):
            if other != number:
                message = (
                    f"axis {other} of the arrays to join has {{}} and {{}} elements"
                )
                sizes.require_same(code, shape[other].length, size.length, message)
            else:
                length = as_number(code.operate(ast.Add, ends[-1].length, size.length))
                ends.append(Size(length, ends[-1].capacity + size.capacity))
    shape[number] = ends[-1]
    element = elementwise.element_of(code, *(part.element for part in parts))
    whole = elementwise.new_array(code, element, shape, is_zeroed=False)
    start: Value = ZERO
    for part, end in zip(parts, ends, strict=True):
        target = lanes.cut(code, whole, number, Slice(start, end.length))
        elementwise.fill(code, target, part, casts=True)
        start = end.length
    return whole


def _joiner(prepare: Callable[[Recorder, Array], Array], axis: int) -> Any:
    def join(code: Recorder, tup: Value) -> Value:
        parts = tuple(prepare(code, lanes.array_of(code, x)) for x in _parts_of(tup))
        return _concatenate(code, parts, Literal(min(axis, len(parts[0].shape) - 1)))

    return join


function(np.hstack)(_joiner(lambda _, a: a, 1))
function(np.vstack)(_joiner(functools.partial(lanes.as_matrix, axis=0), 0))
function(np.column_stack)(_joiner(functools.partial(lanes.as_matrix, axis=1), 1))


@function(np.append)
def _append(code: Recorder, arr: Value, values: Value, axis: Value = NONE) -> Value:
    if isinstance(values, Literal):
        array = lanes.array_of(code, arr)
        return _concatenate(
            code, (array, typed_like(code, values, array, values)), axis
        )
    return _concatenate(code, (arr, values), axis)


@function(np.stack)
def _stack(code: Recorder, arrays: Value, axis: Value = ZERO) -> Value:
    whole = elementwise.build(code, arrays)
    number, rank = lanes.axis_of(whole, axis), len(whole.shape)
    order = [*range(1, number + 1), 0, *range(number + 1, rank)]
    return views.transposed(code, whole, order)


@function(np.flip)
def _flip(code: Recorder, m: Value, axis: Value = NONE) -> Value:
    array, backwards = elementwise.as_array(code, m), Slice(NONE, NONE, LAST)
    if is_none(axis):
        return views.subscript(code, array, (backwards,) * len(array.shape))
    return lanes.cut(code, array, lanes.axis_of(array, axis), backwards)


@func
def _rolled(a: Any, shift: Any) -> Any:
    result, n = np.empty_like(a), len(a)
    first = -shift % max(n, 1)
    for j in range(n):
        result[j] = a[first + j - n]
    return result


@function(np.roll)
def _roll(code: Recorder, a: Value, shift: Value, axis: Value = NONE) -> Value:
    array, count = lanes.array_of(code, a), code.apply(int, as_number(shift))
    result = lanes.over(
        code, array, axis, lambda lane: code.call(_rolled, lane, count), growth=1
    )
    if is_none(axis) and array.shape[1:]:
        return code.apply(np.reshape, result, tuple(extents(code, array)))
    return result


@func
def _repeated(a: Any, times: Any) -> Any:
    result = np.empty_like(a, shape=len(a) * times)
    for j in range(len(result)):
        result[j] = a[j // times]
    return result


@function(np.repeat)
@method(Array, "repeat")
def _repeat(code: Recorder, a: Value, repeats: Value, axis: Value = NONE) -> Value:
    if not isinstance(repeats, Term):
        raise Refusal("in a kernel, `repeats` is one number for all the elements")
    times = sizes.size_from(code, repeats).length
    return lanes.over(
        code,
        a,
        axis,
        lambda lane: code.call(_repeated, lane, times),
        known_integer(times),
    )


@function(np.tile)
def _tile(code: Recorder, A: Value, reps: Value) -> Value:
    array = lanes.array_of(code, A)
    counts: list[Value] = [size.length for size in sizes.sizes_from(code, reps)]
    array = views.subscript(code, array, (NONE,) * (len(counts) - len(array.shape)))
    own = extents(code, array)
    counts[:0] = [_ONE] * (len(own) - len(counts))

    def each(op: type[ast.operator], numbers: Sequence[Value]) -> tuple[Term, ...]:
        pairs = zip(numbers, own, strict=True)
        return tuple(as_number(code.operate(op, *pair)) for pair in pairs)

    return elementwise.tabulate(
        code,
        each(ast.Mult, counts),
        lambda *index: Element(code, array, each(ast.Mod, index)).load(),
    )


@function(np.shape)
def _shape(code: Recorder, a: Value) -> Value:
    return (
        ()
        if isinstance(a, Term)
        else tuple(extents(code, elementwise.as_array(code, a)))
    )


@function(np.ndim)
def _ndim(code: Recorder, a: Value) -> Value:
    return Literal(
        0 if isinstance(a, Term) else len(elementwise.as_array(code, a).shape)
    )
