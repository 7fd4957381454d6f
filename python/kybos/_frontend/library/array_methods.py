"""The operators of whole arrays, and the methods that copy or rearrange one."""

from __future__ import annotations

import ast
import functools
from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, elementwise, operators, views
from kybos._frontend.library.arrays import Element, ElementType
from kybos._frontend.library.registry import attribute, function, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal, Term
from kybos._frontend.values import (
    NONE,
    Record,
    Static,
    Value,
    as_number,
    is_none,
    known_integer,
)
from kybos._types import func


def is_operand(value: Value) -> bool:
    if isinstance(value, Record):
        return issubclass(value.kind, tuple | list)
    return isinstance(value, Array | Term | tuple)


def _repeat(code: Recorder, items: Array, count: Term) -> Array:
    """`[0] * n`."""
    if items.shape[1:]:
        raise Refusal(
            "in Python these rows would all be one list; write `np.zeros((n, m))`"
        )
    length = arrays.extent(code, items, 0)

    def item(index: Term) -> Term:
        is_single = items.shape == (1,)
        place = Literal(0) if is_single else code.operate(ast.Mod, index, length)
        return Element(code, items, place).load()

    total = code.operate(ast.Mult, length, count)
    result = elementwise.tabulate(code, [total], item)
    assert isinstance(result, Array)
    result.is_list = result.root.is_list = True
    return result


def refuse_list() -> Refusal:
    return Refusal(
        "in Python, this operator does not work on a list's elements; "
        "make the list an `np.array`"
    )


def _binary(
    op: type[ast.operator | ast.cmpop],
    is_reflected: bool,
    code: Recorder,
    array: Array,
    other: Value,
) -> Value:
    if not is_operand(other):
        return Static(NotImplemented)
    if array.is_list and (not isinstance(other, Array) or other.is_list):
        if op is ast.Mult and isinstance(other, Term):
            return _repeat(code, array, other)
        raise refuse_list()
    operands = (other, array) if is_reflected else (array, other)
    result: Value = elementwise.elementwise(
        code, functools.partial(code.operate, op), *operands
    )
    return result


def _unary(op: type[ast.unaryop], code: Recorder, array: Array) -> Value:
    def apply(element: Value) -> Term:
        if op is ast.Invert:
            return operators.invert(code, as_number(element))
        return operators.unary(code, op, as_number(element))

    result: Value = elementwise.elementwise(code, apply, array)
    return result


for _op, (_name, _reflected) in operators.METHODS.items():
    if issubclass(_op, ast.unaryop):
        method(Array, f"__{_name}__")(functools.partial(_unary, _op))
    elif issubclass(_op, ast.operator | ast.cmpop) and _op is not ast.MatMult:
        method(Array, f"__{_name}__")(functools.partial(_binary, _op, False))
        if issubclass(_op, ast.operator):
            method(Array, f"__{_reflected}__")(functools.partial(_binary, _op, True))


@method(Array, "__min__")
@func
def _least(items: Any) -> Any:
    return min(x for x in items)


@method(Array, "__max__")
@func
def _greatest(items: Any) -> Any:
    return max(x for x in items)


@method(Array, "__contains__")
@func
def _contains(items: Any, wanted: Any) -> Any:
    return any(x == wanted for x in items.ravel())


@method(tuple, "index")
@func
def _index(items: Any, wanted: Any, /) -> Any:
    for j, item in enumerate(items):
        if item == wanted:
            return j
    raise ValueError("this value is not among the items")


@method(tuple, "count")
@func
def _count(items: Any, wanted: Any, /) -> Any:
    return sum(1 for item in items if item == wanted)


def _of_list(helper: Any, code: Recorder, items: Array, wanted: Value, /) -> Value:
    if not items.is_list:
        raise Refusal("only a list or a tuple has this method; call it on `list(...)`")
    return code.apply(helper, items, wanted)


method(Array, "index")(functools.partial(_of_list, _index))
method(Array, "count")(functools.partial(_of_list, _count))


@method(Array, "copy")
def _copy(code: Recorder, a: Array, /) -> Value:
    result = elementwise.copy(code, a)
    result.is_list = result.root.is_list = a.is_list
    return result


@method(Array, "astype")
def _astype(code: Recorder, a: Array, /, dtype: Value) -> Value:
    return code.apply(np.array, a, dtype)


@method(Term, "astype")
def _number_as(code: Recorder, x: Term, /, dtype: Value) -> Value:
    element = arrays.element_for(code, dtype)
    return Element(code, elementwise.build(code, (x,), element), Literal(0)).load()


@method(Term, "copy", "item")
def _itself(code: Recorder, x: Term, /) -> Value:
    return x


@method(Array, "fill")
def _fill(code: Recorder, a: Array, /, value: Value) -> Value:
    elementwise.fill(code, a, as_number(value))
    return NONE


def _together(parts: tuple[Value, ...]) -> tuple[Value, ...]:
    """NumPy's methods take either `f(2, 3)` or `f((2, 3))`."""
    return parts[0] if len(parts) == 1 and isinstance(parts[0], tuple) else parts


@attribute(Array, "T")
@method(Array, "transpose")
@function(np.transpose)
def _transpose(code: Recorder, a: Value, /, *axes: Value) -> Value:
    array = elementwise.as_array(code, a)
    rank = len(array.shape)
    if not axes or is_none(axes[0]):
        return views.transposed(code, array, range(rank)[::-1])
    known = [known_integer(axis) for axis in _together(axes)]
    order = [x + rank if x < 0 else x for x in known if x is not None]
    if sorted(order) != list(range(rank)) or len(known) != rank:
        raise Refusal(f"give each of the {rank} axes once, as a constant")
    return views.transposed(code, array, order)


@method(Array, "reshape")
@function(np.reshape)
def _reshape(code: Recorder, a: Value, /, *shape: Value) -> Value:
    return views.reshaped(code, elementwise.as_array(code, a), _together(shape))


@method(Array, "ravel")
@function(np.ravel)
def _ravel(code: Recorder, a: Value, /) -> Value:
    array = elementwise.as_array(code, a)
    return elementwise.flattened(code, array)


@method(Array, "flatten")
def _flatten(code: Recorder, a: Array, /) -> Value:
    return elementwise.flat_copy(code, a)


@attribute(ElementType, "type")
def _scalar_type(code: Recorder, dtype: ElementType) -> Value:
    return dtype


@method(ElementType, "__call__")
def _cast(code: Recorder, dtype: ElementType, x: Value, /) -> Value:
    return code.call_method(x, "astype", dtype)


@method(ElementType, "__eq__", "__ne__")
def _compare_types(code: Recorder, dtype: ElementType, other: Value) -> Value:
    raise Refusal(
        "this array's type is worked out later, so it cannot be compared; "
        "give the array a type with `.astype(...)`"
    )
