"""What a `for` can go through: ranges, arrays and tuples, and wrappers of those.

An iterable is first read into a plain tuple, of its wrapper and then its parts. So it
can be passed to the function that a generator expression becomes.
"""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from kybos._frontend.emit.conversions import position
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.ranges import Range
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, functions, operators
from kybos._frontend.library.registry import find_method
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve import joins, records
from kybos._frontend.resolve.assumptions import all_of
from kybos._frontend.routine import Array, Known, Literal, Slot, Term
from kybos._frontend.types import I64, LARGEST_I64, Type
from kybos._frontend.values import (
    NONE,
    Composite,
    Leaf,
    Record,
    Static,
    Value,
    as_number,
    describe,
    known_integer,
    map_leaves,
)

Evaluate: TypeAlias = Callable[[ast.expr], Value]

ITEMS = ".items"
"""A parameter that holds an iterable that has been read already."""

_USAGE: dict[Any, str] = {
    range: "`range(stop)` or `range(start, stop[, step])`",
    enumerate: "`enumerate(items)` or `enumerate(items, start)`",
    zip: "`zip(first, second, ...)`",
    reversed: "`reversed(items)`, of a range, an array or a tuple",
}


class Items(NamedTuple):
    length: Term
    at: Callable[[Term], Value]


def _is_sequence(value: Value) -> bool:
    """Whether it has a length and takes an index, and is not a tuple."""
    if isinstance(value, Array):
        return bool(value.shape)
    return isinstance(value, Composite) and bool(find_method(value, "__len__"))


def unpacked(code: Recorder, value: Value, count: int | None = None) -> Value:
    """As a tuple, if it can be one. `count` is how many elements are expected."""
    value = records.opened(code, value) if isinstance(value, Static) else value
    if isinstance(value, Record) and records.is_written(
        records.member_of(code, value, "__iter__")
    ):
        raise Refusal("a kernel cannot run a record's `__iter__`; use its fields")
    if not _is_sequence(value):
        return value
    from kybos._frontend.library import sizes

    length = arrays.length(code, value)
    if count is None:
        code.frame.program.extents.specialise_for(length)
        if (count := known_integer(length)) is None:
            return value
    message = "an array of {} cannot be unpacked into {} names"
    sizes.require_same(code, length, Literal(count), message)
    return tuple(item_at(code, value, Literal(j)) for j in range(count))


def item_at(code: Recorder, whole: Value, index: Value) -> Value:
    if isinstance(whole, Array) and arrays.is_element(whole, index):
        return arrays.Element(code, whole, index).load()
    return code.call_method(whole, "__getitem__", index)


def spread(
    code: Recorder, nodes: Sequence[ast.expr], evaluate: Evaluate
) -> list[Value]:
    """The positional arguments of a call, or the elements of a display."""
    values: list[Value] = []
    for node in nodes:
        if not isinstance(node, ast.Starred):
            values.append(evaluate(node))
        elif isinstance(parts := unpacked(code, evaluate(node.value)), tuple):
            values += parts
        else:
            raise Refusal(f"`*` unpacks a tuple, not {describe(parts)}; name each part")
    return values


def _is_dotted_name(node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name)


def _plain(value: Value) -> Value:
    if isinstance(value, tuple) or _is_sequence(value):
        return NONE, value
    raise Refusal(
        f"a kernel cannot loop over {describe(value)}; use a `range`, an array or a "
        "tuple, or `enumerate`, `zip` or `reversed` of those"
    )


def parts_of(iterable: Value) -> tuple[Any, tuple[Value, ...]]:
    """Its wrapper, or None for an array or a tuple, and what that is given."""
    assert isinstance(iterable, tuple) and isinstance(iterable[0], Static)
    return iterable[0].value, iterable[1:]


def read(code: Recorder, node: ast.expr, evaluate: Evaluate, callee: Evaluate) -> Value:
    """Evaluates all that Python does before the first iteration."""
    if isinstance(node, ast.Name) and node.id == ITEMS:
        return evaluate(node)
    if not isinstance(node, ast.Call) or not _is_dotted_name(node.func):
        return _plain(evaluate(node))
    if isinstance(node.func, ast.Attribute):
        owner = evaluate(node.func.value)
        if not isinstance(owner, Static):
            return _plain(evaluate(node))
    function = callee(node.func)
    wrapper: Any = function.value if isinstance(function, Static) else None
    if not any(wrapper is known for known in _USAGE):
        return _plain(evaluate(node))

    misuse = Refusal(f"write {_USAGE[wrapper]}")
    allowed = "start" if wrapper is enumerate else ""
    if any(keyword.arg != allowed for keyword in node.keywords):
        raise misuse
    nodes = [*node.args, *(keyword.value for keyword in node.keywords)]
    parts: list[Value] = []
    if wrapper is range:
        parts += map(as_number, spread(code, nodes, evaluate))
    elif wrapper is enumerate and node.args:
        parts += (
            read(code, nodes[0], evaluate, callee),
            *spread(code, nodes[1:], evaluate),
        )
    elif wrapper is not enumerate:
        for part in nodes:
            if isinstance(part, ast.Starred):
                parts += map(_plain, spread(code, [part], evaluate))
            else:
                parts.append(read(code, part, evaluate, callee))
    most = {range: 3, enumerate: 2, reversed: 1}.get(wrapper, len(parts))
    if not 1 <= len(parts) <= most:
        raise misuse
    if wrapper is reversed and parts_of(parts[0])[0] not in (None, range):
        raise misuse
    return function, *parts


def _as_i64(code: Recorder, number: Value, role: str) -> Term:
    return code.compute(I64, lambda b, _, x: position(b, x, role), as_number(number))


def _emit_length(builder: Builder, _: Type, *bounds: Number) -> Scalar:
    numbers = Range(builder, list(bounds))
    if numbers.constants is None:
        return numbers.length()
    return builder.constant(I64, len(numbers.constants[:LARGEST_I64]))


def _of_range(code: Recorder, bounds: list[Term]) -> Items:
    length = code.compute(I64, _emit_length, *bounds)
    known = [x for x in map(known_integer, bounds) if x is not None]
    if len(known) == len(bounds) and known[2:] != [0]:
        length.known = Known(len(range(*known)[:LARGEST_I64]), I64)
    start, _, step = [*([] if bounds[1:] else [Literal(0)]), *bounds, Literal(1)][:3]
    first, stride = (_as_i64(code, x, "an argument of `range`") for x in (start, step))

    def at(index: Term) -> Value:
        offset = operators.binary(code, ast.Mult, index, stride)
        return operators.binary(code, ast.Add, first, offset)

    return Items(length, at)


def _is_table(value: Value) -> bool:
    return isinstance(value, Array) and value.data is not None


def _pick(code: Recorder, elements: Sequence[Value], index: Term) -> Value:
    """One of several values of the same form."""
    first = elements[0]
    if isinstance(first, Term):
        return arrays.pick(code, tuple(elements), index, "tuple")
    if _is_table(first) and any(element is not first for element in elements):
        assert isinstance(first, Array) and first.type
        data = np.stack([x.data for x in elements if isinstance(x, Array)])
        table = Array(first.type, data.shape, first.name, "table", data)
        return item_at(code, table, index)
    if isinstance(first, Composite):
        columns = zip(
            *(x.parts for x in elements if isinstance(x, Composite)), strict=True
        )
        return first.with_parts([_pick(code, column, index) for column in columns])
    if not isinstance(first, tuple):
        return first
    rows = [row for row in elements if isinstance(row, tuple)]
    parts = tuple(_pick(code, column, index) for column in zip(*rows, strict=True))
    records = [row for row in rows if isinstance(row, Record)]
    if len(records) < len(rows) or len({record.kind for record in records}) > 1:
        return parts
    assumption = all_of(record.assumption for record in records)
    return Record.of(parts, records[0].kind, None, assumption)


def _have_one_form(elements: Sequence[Value]) -> bool:
    """Captured arrays of one shape and type count, since they can be stacked."""
    models: dict[object, Value] = {}

    def model(_: Slot, leaf: Leaf) -> Value:
        if isinstance(leaf, Array) and _is_table(leaf):
            return models.setdefault((leaf.type, leaf.shape), leaf)
        return leaf

    first, *others = (map_leaves(element, model) for element in elements)
    try:
        for other in others:
            joins.require_same_forms(first, other)
    except Refusal:
        return False
    return True


def of_tuple(code: Recorder, given: tuple[Value, ...]) -> Items:
    elements = list(given)
    if not _have_one_form(elements):
        elements = [records.opened(code, element) for element in elements]
    if not _have_one_form(elements):
        raise Refusal(
            "a tuple that is gone through as the kernel runs must hold numbers, "
            "captured arrays, or tuples or records of those in one form; call a helper "
            "once for each element instead, or make them the rows of an array"
        )
    return Items(Literal(len(elements)), lambda index: _pick(code, elements, index))


def items_of(code: Recorder, iterable: Value) -> Items | None:
    """None if it is known to be empty, so that its items have no form."""
    wrapper, parts = parts_of(iterable)
    if wrapper is range:
        return _of_range(code, list(map(as_number, parts)))
    if wrapper is None:
        (whole,) = parts
        if isinstance(whole, tuple):
            return of_tuple(code, whole) if whole else None
        length = as_number(arrays.length(code, whole))
        return Items(length, functools.partial(item_at, code, whole))

    found = [items_of(code, x) for x in (parts if wrapper is zip else parts[:1])]
    inner = [items for items in found if items]
    if len(inner) < len(found):
        return None
    length, at = inner[0]
    if wrapper is zip:
        shortest = functions.minimum(code, tuple(items.length for items in inner))
        return Items(as_number(shortest), lambda j: tuple(x.at(j) for x in inner))
    if wrapper is reversed:
        last = operators.binary(code, ast.Sub, length, Literal(1))
        return Items(length, lambda j: at(operators.binary(code, ast.Sub, last, j)))
    if not parts[1:]:
        return Items(length, lambda j: (j, at(j)))
    start = _as_i64(code, parts[1], "the start of `enumerate`")
    return Items(length, lambda j: (operators.binary(code, ast.Add, start, j), at(j)))
