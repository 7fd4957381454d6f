"""What a `for` can go through: ranges, arrays and tuples, and wrappers of those.

An iterable is first read into a plain tuple, of its wrapper and then its parts. So it
can be passed to the function that a generator expression becomes.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from kybos._frontend.emit.conversions import position
from kybos._frontend.emit.ranges import Range
from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, functions, operators
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve import joins
from kybos._frontend.resolve.assumptions import all_of
from kybos._frontend.routine import Array, Literal, Term
from kybos._frontend.types import I64
from kybos._frontend.values import NONE, Record, Static, Value, as_number, describe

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


def spread(nodes: Sequence[ast.expr], evaluate: Evaluate) -> list[Value]:
    """The positional arguments of a call."""
    values: list[Value] = []
    for node in nodes:
        if not isinstance(node, ast.Starred):
            values.append(evaluate(node))
        elif isinstance(parts := evaluate(node.value), tuple):
            values += parts
        else:
            raise Refusal(f"`*` unpacks a tuple, not {describe(parts)}; name each part")
    return values


def _is_dotted_name(node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name)


def _plain(value: Value) -> Value:
    if isinstance(value, tuple) or (isinstance(value, Array) and len(value.shape) == 1):
        return NONE, value
    if isinstance(value, Array):
        raise Refusal(
            f"`{value.name}` does not have one axis; loop over a `range` for each "
            "axis, and index it"
        )
    raise Refusal(
        f"a kernel cannot loop over {describe(value)}; use a `range`, an array or a "
        "tuple, or `enumerate`, `zip` or `reversed` of those"
    )


def parts_of(iterable: Value) -> tuple[Any, tuple[Value, ...]]:
    """Its wrapper, or None for an array or a tuple, and what that is given."""
    assert isinstance(iterable, tuple) and isinstance(iterable[0], Static)
    return iterable[0].value, iterable[1:]


def read(node: ast.expr, evaluate: Evaluate, callee: Evaluate) -> Value:
    """Evaluates all that Python does before the first iteration."""
    if isinstance(node, ast.Name) and node.id == ITEMS:
        return evaluate(node)
    if not isinstance(node, ast.Call) or not _is_dotted_name(node.func):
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
        parts += map(as_number, spread(nodes, evaluate))
    elif wrapper is enumerate and node.args:
        parts += read(nodes[0], evaluate, callee), *spread(nodes[1:], evaluate)
    elif wrapper is not enumerate:
        for part in nodes:
            if isinstance(part, ast.Starred):
                parts += map(_plain, spread([part], evaluate))
            else:
                parts.append(read(part, evaluate, callee))
    most = {range: 3, enumerate: 2, reversed: 1}.get(wrapper, len(parts))
    if not 1 <= len(parts) <= most:
        raise misuse
    if wrapper is reversed and parts_of(parts[0])[0] not in (None, range):
        raise misuse
    return function, *parts


def _as_i64(code: Recorder, number: Value, role: str) -> Term:
    return code.compute(I64, lambda b, _, x: position(b, x, role), as_number(number))


def _of_range(code: Recorder, bounds: list[Term]) -> Items:
    length = code.compute(I64, lambda b, _, *x: Range(b, list(x)).length(), *bounds)
    start, _, step = [*([] if bounds[1:] else [Literal(0)]), *bounds, Literal(1)][:3]
    first, stride = (_as_i64(code, x, "an argument of `range`") for x in (start, step))

    def at(index: Term) -> Value:
        offset = operators.binary(code, ast.Mult, index, stride)
        return operators.binary(code, ast.Add, first, offset)

    return Items(length, at)


def _pick(code: Recorder, elements: Sequence[Value], index: Term) -> Value:
    """One of several values of the same form."""
    first = elements[0]
    if isinstance(first, Term):
        return arrays.pick(code, tuple(elements), index, "tuple")
    if not isinstance(first, tuple):
        return first
    rows = [row for row in elements if isinstance(row, tuple)]
    parts = tuple(_pick(code, column, index) for column in zip(*rows, strict=True))
    records = [row for row in rows if isinstance(row, Record)]
    if len(records) < len(rows) or len({record.kind for record in records}) > 1:
        return parts
    assumption = all_of(record.assumption for record in records)
    return Record.of(parts, records[0].kind, None, assumption)


def _of_tuple(code: Recorder, elements: tuple[Value, ...]) -> Items:
    try:
        for element in elements[1:]:
            joins.require_same_forms(elements[0], element)
    except Refusal:
        raise Refusal(
            "a loop's tuple must hold numbers, or tuples of one form; "
            "call a helper once for each of these elements instead"
        ) from None
    return Items(Literal(len(elements)), lambda index: _pick(code, elements, index))


def items_of(code: Recorder, iterable: Value) -> Items | None:
    """None if it is known to be empty, so that its items have no form."""
    wrapper, parts = parts_of(iterable)
    if wrapper is range:
        return _of_range(code, list(map(as_number, parts)))
    if wrapper is None:
        (whole,) = parts
        if isinstance(whole, tuple):
            return _of_tuple(code, whole) if whole else None
        assert isinstance(whole, Array)
        length = arrays.extent(code, whole, 0)
        return Items(length, lambda index: arrays.Element(code, whole, index).load())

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
