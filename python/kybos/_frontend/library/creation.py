"""NumPy's functions that make a local array."""

from __future__ import annotations

import ast
import math

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, elementwise, operators, sizes
from kybos._frontend.library.registry import function
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal, Term, typed_term
from kybos._frontend.types import F64
from kybos._frontend.values import NONE, Static, Value, as_number, is_none
from kybos._records import is_record


def _element(code: Recorder, dtype: Value) -> Term | None:
    return None if is_none(dtype) else arrays.element_for(code, dtype)


@function(np.zeros, np.empty)
def zeros(code: Recorder, shape: sizes.Shape, dtype: Value = NONE) -> Value:
    if isinstance(dtype, Static) and is_record(dtype.value):
        from kybos._frontend.library.structured import zeroed

        return zeroed(code, shape, dtype.value)
    return elementwise.new_array(code, _element(code, dtype) or typed_term(F64), shape)


def _filled(
    code: Recorder, shape: sizes.Shape, value: Value, element: Term | None
) -> Value:
    if isinstance(value, tuple):
        value = elementwise.build(code, value, element)
    if isinstance(value, Array):
        element = element or value.element
    element = element or elementwise.element_of(code, as_number(value))
    array = elementwise.new_array(code, element, shape, is_zeroed=False)
    elementwise.fill(code, array, value, casts=True)
    return array


@function(np.full)
def _full(
    code: Recorder, shape: Value, fill_value: Value, dtype: Value = NONE
) -> Value:
    return _filled(code, shape, fill_value, _element(code, dtype))


@function(np.ones)
def _ones(code: Recorder, shape: Value, dtype: Value = NONE) -> Value:
    return _filled(code, shape, Literal(1.0), _element(code, dtype))


def _like(code: Recorder, a: Value, dtype: Value, shape: Value) -> tuple[Value, Term]:
    model = elementwise.as_array(code, a)
    element = _element(code, dtype) or model.element
    return arrays.extents(code, model) if is_none(shape) else shape, element


@function(np.zeros_like, np.empty_like)
def _zeros_like(
    code: Recorder, a: Value, dtype: Value = NONE, *, shape: Value = NONE
) -> Value:
    shape, element = _like(code, a, dtype, shape)
    return elementwise.new_array(code, element, shape)


@function(np.full_like)
def _full_like(
    code: Recorder,
    a: Value,
    fill_value: Value,
    dtype: Value = NONE,
    *,
    shape: Value = NONE,
) -> Value:
    shape, element = _like(code, a, dtype, shape)
    return _filled(code, shape, fill_value, element)


@function(np.ones_like)
def _ones_like(
    code: Recorder, a: Value, dtype: Value = NONE, *, shape: Value = NONE
) -> Value:
    return _full_like(code, a, Literal(1), dtype, shape=shape)


@function(np.array)
def _array(code: Recorder, object: Value, dtype: Value = NONE) -> Value:
    return elementwise.build(code, object, _element(code, dtype))


@function(np.copy)
def _copy(code: Recorder, a: Value) -> Value:
    return elementwise.build(code, a)


@function(np.asarray)
def _asarray(code: Recorder, a: Value, dtype: Value = NONE) -> Value:
    element = _element(code, dtype)
    if not isinstance(a, Array) or a.is_list:
        return elementwise.build(code, a, element)
    if not element or element is a.element or (a.type and element.type is a.type):
        return a
    return elementwise.build(code, a, element)


@function(np.eye)
def _eye(code: Recorder, N: Value, M: Value = NONE, *, dtype: Value = NONE) -> Value:
    result: Value = elementwise.tabulate(
        code,
        (N, N if is_none(M) else M),
        lambda row, column: operators.compare(code, ast.Eq, row, column),
        _element(code, dtype) or typed_term(F64),
    )
    return result


@function(np.identity)
def _identity(code: Recorder, n: Value, dtype: Value = NONE) -> Value:
    return _eye(code, n, dtype=dtype)


def _count(code: Recorder, bounds: list[Term]) -> int:
    """Of the numbers from a start up to a stop, by a step."""
    known: list[float] = []
    for bound in bounds:
        if isinstance(bound, Literal):
            known.append(bound.value)
        elif (number := arrays.constant_of(code, bound, "a bound")) is not None:
            known.append(number)
        else:
            code.frame.program.extents.specialise_for(bound)
            raise Refusal(
                "`np.arange` takes constants, or the extents of arguments; "
                "write `start + step * np.arange(n)` with a constant `n`"
            )
    start, stop, step = known
    if not step or not math.isfinite((stop - start) / step):
        raise Refusal("this `np.arange` would never end; give it a step other than 0")
    return max(math.ceil((stop - start) / step), 0)


@function(np.arange)
def _arange(
    code: Recorder,
    start: Value,
    /,
    stop: Value = NONE,
    step: Value = NONE,
    dtype: Value = NONE,
) -> Value:
    element = _element(code, dtype)
    if is_none(stop) and is_none(step) and not isinstance(start, Literal):
        numbers: Value = elementwise.tabulate(code, [start], lambda j: j, element)
        return numbers
    first, last = (Literal(0), start) if is_none(stop) else (start, stop)
    bounds = list(map(as_number, (first, last, Literal(1) if is_none(step) else step)))
    count = _count(code, bounds)
    # NumPy steps by the difference of the first two numbers, which may be rounded.
    gap = code.operate(ast.Sub, code.operate(ast.Add, first, bounds[2]), first)
    result: Value = elementwise.tabulate(
        code,
        [count],
        lambda j: code.operate(ast.Add, first, code.operate(ast.Mult, j, gap)),
        element or elementwise.element_of(code, *bounds),
    )
    return result
