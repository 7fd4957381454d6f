"""What a value is where paths join, after a branch or at the start of a loop."""

from __future__ import annotations

from collections.abc import Sequence

from kybos._frontend.errors import Refusal
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve.assumptions import Assumption, all_of
from kybos._frontend.routine import (
    Array,
    Carried,
    Carrying,
    Literal,
    Merged,
    Slot,
    Stream,
    Term,
)
from kybos._frontend.values import Record, Value, describe, known_integer, summary


def _require_same_form(first: Value, second: Value) -> None:
    """Of the values themselves, and not of their parts."""
    if isinstance(first, Array) and isinstance(second, Array):
        if first is not second:
            raise Refusal(
                "a kernel cannot choose between arrays as it runs; choose between "
                "their elements, or make them two rows of one array"
            )
        return
    if isinstance(first, tuple):
        is_same = isinstance(second, tuple) and len(first) == len(second)
    elif isinstance(first, Term):
        is_same = isinstance(second, Term)
    else:
        is_same = summary(first) == summary(second)
    if not is_same:
        raise Refusal(
            f"it is {describe(first)} on one path and {describe(second)} on another; "
            "give it the same form on both"
        )


def _merge_numbers(code: Recorder, numbers: list[Term]) -> Term:
    first = numbers[0]
    if isinstance(first, Literal) and all(
        isinstance(x, Literal) and x.is_same(first) for x in numbers
    ):
        is_one_object = len(set(map(summary, numbers))) == 1
        return first if is_one_object else Literal(first.value)
    merged = code.depend(Merged(), numbers)
    if len(set(map(known_integer, numbers))) == 1:
        merged.known = first.known
    return merged


def merge(code: Recorder, values: Sequence[Value]) -> Value:
    """What is one of the values on each path. Refuses if their forms differ."""
    first = values[0]
    if all(value is first for value in values):
        return first
    for value in values[1:]:
        _require_same_form(first, value)
    if isinstance(first, Term):
        distinct = dict.fromkeys(x for x in values if isinstance(x, Term))
        return _merge_numbers(code, list(distinct))
    if not isinstance(first, tuple):
        return first
    rows = [value for value in values if isinstance(value, tuple)]
    parts = tuple(merge(code, column) for column in zip(*rows, strict=True))
    records = [row for row in rows if isinstance(row, Record)]
    if len(records) < len(rows) or len({record.kind for record in records}) > 1:
        return parts
    is_one_object = all(record.origin is records[0].origin for record in records)
    origin = records[0].origin if is_one_object else None
    assumption = all_of(record.assumption for record in records)
    return Record.of(parts, records[0].kind, origin, assumption)


def enter_loop(code: Recorder, value: Value, slot: Slot, carried: Carrying) -> Value:
    """What a variable is at the start of any iteration. Adds its slots to `carried`."""
    if isinstance(value, Term):
        term = carried[slot] = code.depend(Carried(), [value])
        return term
    if isinstance(value, Stream):
        carried[slot] = None
    if not isinstance(value, tuple):
        return value
    parts = [enter_loop(code, x, (*slot, n), carried) for n, x in enumerate(value)]
    if not isinstance(value, Record):
        return tuple(parts)
    assumption = Assumption()
    assumption.follow(value.assumption)
    return Record.of(parts, value.kind, None, assumption)


def require_same_forms(start: Value, end: Value) -> None:
    _require_same_form(start, end)
    if isinstance(start, tuple) and isinstance(end, tuple):
        for pair in zip(start, end, strict=True):
            require_same_forms(*pair)


def go_round(start: Value, end: Value) -> None:
    """Hands what an iteration ends with to the next. The two have the same forms."""
    if isinstance(start, Carried) and isinstance(end, Term):
        start.inputs = [*start.inputs, end]
    if isinstance(start, Record) and start.assumption:
        if isinstance(end, Record) and end.kind is start.kind:
            start.assumption.follow(end.assumption)
        else:
            name = start.kind.__name__
            start.assumption.refute(f"the loop makes it something other than a {name}")
    if isinstance(start, tuple) and isinstance(end, tuple):
        for pair in zip(start, end, strict=True):
            go_round(*pair)
