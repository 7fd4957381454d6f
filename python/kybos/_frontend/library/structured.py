"""Arrays of records, each held as one array for each field."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable
from typing import Any

from kybos import _layouts
from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, elementwise, sizes
from kybos._frontend.library.arrays import Element
from kybos._frontend.library.registry import attribute, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve import iterables, records
from kybos._frontend.routine import Array, typed_term
from kybos._frontend.types import type_of_dtype
from kybos._frontend.values import NONE, Composite, Record, Static, Value, describe
from kybos._records import field_names, is_record
from kybos._types import ArrayAnnotation


class Columns(Composite):
    """Its parts are arrays of one shape, or `Columns` for fields that have parts."""

    def __init__(self, kind: type, parts: tuple[Value, ...]) -> None:
        self.kind, self.parts = kind, parts
        self.phrase = f"an array of {kind.__name__}"

    @property
    def form(self) -> Hashable:
        return self.kind

    @property
    def first(self) -> Array:
        part = self.parts[0]
        assert isinstance(part, Array | Columns)
        return part.first if isinstance(part, Columns) else part

    def each(self, change: Callable[[Array], Value]) -> Value:
        """A record if `change` gives numbers, and columns if it gives arrays."""
        parts = tuple(
            x.each(change) if isinstance(x, Columns) else change(_as_column(x))
            for x in self.parts
        )
        if isinstance(parts[0], Array | Columns):
            return Columns(self.kind, parts)
        return parts if self.kind is tuple else Record.of(parts, self.kind)


def _as_column(part: Value) -> Array:
    assert isinstance(part, Array)
    return part


def columns_of(value: Value) -> Value:
    """From a record whose leaves are arrays."""
    if not isinstance(value, tuple):
        return value
    if not value:
        raise Refusal("an array of records needs at least one field in each; add one")
    kind = value.kind if isinstance(value, Record) else tuple
    return Columns(kind, tuple(map(columns_of, value)))


def zeroed(code: Recorder, shape: sizes.Shape, kind: type) -> Value:
    name = code.target_name
    try:
        flat = dict(_layouts.leaves_of(ArrayAnnotation(kind), name))
    except TypeError as error:
        raise Refusal(str(error)) from None

    def make(path: str, meaning: Any) -> Value:
        if path in flat:
            element = typed_term(type_of_dtype(flat[path].dtype))
            code.target_name = path
            return elementwise.new_array(code, element, shape)
        fields = (_layouts.parts_of(meaning) or {}).items()
        parts = [make(_layouts.join(path, key), part) for key, part in fields]
        return Record.of(parts, meaning) if is_record(meaning) else tuple(parts)

    result = columns_of(make(name, kind))
    code.target_name = name
    return result


@method(Columns, "__getattr__")
def _column(code: Recorder, columns: Columns, name: Static) -> Value:
    is_named = is_record(columns.kind)
    keys = field_names(columns.kind) if is_named else range(len(columns.parts))
    names = list(map(_layouts.column_name, keys))
    if name.value not in names:
        raise Refusal(
            f"{describe(columns)} has no field `{name.value}`; "
            f"it has {', '.join(names)}"
        )
    return columns.parts[names.index(name.value)]


def _is_name(index: Value) -> bool:
    return isinstance(index, Static) and isinstance(index.value, str)


@method(Columns, "__getitem__")
def _get(code: Recorder, columns: Columns, index: Value) -> Value:
    if isinstance(index, Static) and _is_name(index):
        return _column(code, columns, index)
    return columns.each(lambda array: iterables.item_at(code, array, index))


@method(Columns, "__setitem__")
def _set(code: Recorder, target: Value, index: Value, value: Value) -> Value:
    if isinstance(target, Array):
        return code.call_method(target, "__setitem__", index, value)
    assert isinstance(target, Columns)
    if isinstance(index, Static) and _is_name(index):
        return _set(code, _column(code, target, index), Static(...), value)
    value = records.opened(code, value)
    parts = value.parts if isinstance(value, Columns) else value
    kind = value.kind if isinstance(value, Columns | Record) else target.kind
    fits = isinstance(parts, tuple) and len(parts) == len(target.parts)
    if not isinstance(parts, tuple) or not fits or kind is not target.kind:
        raise Refusal(
            f"{describe(target)} cannot hold {describe(value)}; "
            f"build a {target.kind.__name__} from it"
        )
    for column, part in zip(target.parts, parts, strict=True):
        _set(code, column, index, part)
    return NONE


@method(Columns, "update_item")
def _update(
    code: Recorder,
    columns: Columns,
    index: Value,
    op: type[ast.operator],
    operand: Callable[[], Value],
) -> None:
    if not arrays.is_element(columns.first, index):
        raise Refusal(
            "an array of records is updated one record at a time; loop over it, or "
            "give the field's array a name and update that"
        )
    old = columns.each(lambda array: Element(code, array, index).load_for_update())
    _set(code, columns, index, code.operate(op, old, operand()))


@method(Columns, "__len__")
def _length(code: Recorder, columns: Columns) -> Value:
    return arrays.length(code, columns.first)


@method(Columns, "copy")
def _copy(code: Recorder, columns: Columns) -> Value:
    return columns.each(lambda array: elementwise.copy(code, array))


@attribute(Columns, "shape")
def _shape(code: Recorder, columns: Columns) -> Value:
    return arrays.extents(code, columns.first)


@attribute(Columns, "size")
def _size(code: Recorder, columns: Columns) -> Value:
    return arrays.size_of(code, columns.first)
