"""What Python does with tuples and with the classes of values."""

from __future__ import annotations

import ast
import types
from typing import Any, get_args

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, operators
from kybos._frontend.library.registry import function, method
from kybos._frontend.limits import MAX_ELEMENTS, Excess
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve import iterables, objects, records
from kybos._frontend.routine import Array, Literal, Term
from kybos._frontend.values import (
    Complex,
    ComplexArray,
    Record,
    Slice,
    Static,
    Value,
    as_number,
    describe,
    is_none,
    known_integer,
)

_DECLINED = Static(NotImplemented)


def _limit(count: int) -> None:
    if count > MAX_ELEMENTS:
        raise Excess(f"a tuple may hold at most {MAX_ELEMENTS:,} values; use an array")


@method(tuple, "__add__")
def _concatenate(code: Recorder, first: tuple[Value, ...], second: Value) -> Value:
    if type(first) is not tuple or type(second) is not tuple:
        return _DECLINED
    _limit(len(first) + len(second))
    return first + second


@method(tuple, "__mul__", "__rmul__")
def _repeat(code: Recorder, parts: tuple[Value, ...], count: Value) -> Value:
    if type(parts) is not tuple or known_integer(count) is None:
        return _DECLINED
    times = arrays.constant_of(code, count, "a count") or 0
    _limit(len(parts) * times)
    return parts * times


@method(tuple, "__getitem__")
def _slice(code: Recorder, parts: tuple[Value, ...], cut: Slice) -> Value:
    bounds = [arrays.constant_of(code, x, "a bound of a slice") for x in cut.parts]
    pairs = zip(bounds, cut.parts, strict=True)
    if bounds[2] == 0 or any(x is None and not is_none(y) for x, y in pairs):
        raise Refusal(
            "a slice of a tuple needs constant bounds, and a step other than 0; "
            "make the tuple an `np.array`"
        )
    return tuple(parts[slice(*bounds)])


def _are_equal(code: Recorder, left: Value, right: Value) -> Term:
    known = objects.compare(code, ast.Eq(), left, right)
    return operators.truth(code, as_number(known or code.operate(ast.Eq, left, right)))


def _dataclass_of(value: Value) -> type | None:
    kind = records.kind_of(value)
    return None if kind is None or issubclass(kind, tuple | list) else kind


@method(tuple, "__eq__")
def _equal(code: Recorder, first: tuple[Value, ...], second: Value) -> Value:
    second = records.opened(code, second) if isinstance(second, Static) else second
    if not isinstance(second, tuple):
        return _DECLINED
    if len(first) != len(second) or _dataclass_of(first) is not _dataclass_of(second):
        return Literal(False)
    holds: Term = Literal(True)
    for pair in zip(first, second, strict=True):
        holds = operators.binary(code, ast.BitAnd, holds, _are_equal(code, *pair))
    return holds


@method(tuple, "__ne__")
def _differ(code: Recorder, first: tuple[Value, ...], second: Value) -> Value:
    if isinstance(second, Array):
        return _DECLINED
    return operators.negate(code, _are_equal(code, first, second))


@method(tuple, "__contains__")
def _contains(code: Recorder, parts: tuple[Value, ...], wanted: Value) -> Value:
    found: Term = Literal(False)
    for part in parts:
        found = operators.binary(code, ast.BitOr, found, _are_equal(code, wanted, part))
    return found


@function(tuple)
def _tuple(code: Recorder, items: Value, /) -> Value:
    parts = iterables.unpacked(code, items)
    if not isinstance(parts, tuple):
        raise Refusal(f"{describe(items)} has no fixed length; name each element")
    return tuple(parts)


def _classes(value: Any) -> list[Any]:
    parts = get_args(value) if isinstance(value, types.UnionType) else value
    return (
        [x for y in parts for x in _classes(y)] if isinstance(parts, tuple) else [value]
    )


@function(isinstance)
def _isinstance(code: Recorder, value: Value, classes: Value, /) -> Value:
    wanted = tuple(_classes(objects.object_of(classes)))
    if not all(isinstance(kind, type) for kind in wanted):
        raise Refusal("`isinstance` takes a class, or a tuple of them")
    if isinstance(value, Record) and value.assumption:
        value.assumption.rely("its class cannot be tested here", code.place)
    if isinstance(value, Literal | Static):
        return Literal(isinstance(objects.object_of(value), wanted))
    if type(value) is Complex:
        return Literal(issubclass(complex, wanted))
    if isinstance(value, ComplexArray):
        value = value.real
    if isinstance(value, Array):
        return Literal(issubclass(list if value.is_list else np.ndarray, wanted))
    if isinstance(value, tuple):
        return Literal(issubclass(records.kind_of(value) or tuple, wanted))
    answers = {issubclass(kind, wanted) for kind in (int, float)}
    is_typed = any(issubclass(kind, np.generic | bool) for kind in wanted)
    if (
        not isinstance(value, Term)
        or len(answers) > 1
        or (is_typed and False in answers)
    ):
        raise Refusal(
            "a number's type is worked out later, so a kernel can only tell it from "
            "other values; write `isinstance(x, (int, float))`"
        )
    return Literal(answers.pop())
