"""What a value is where paths join, after a branch or at the start of a loop."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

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
from kybos._frontend.values import (
    Composite,
    Record,
    Value,
    describe,
    known_integer,
    parts_of,
    summary,
    with_parts,
)


def require_same_form(first: Value, second: Value) -> None:
    """Of the values themselves, and not of their parts."""
    if isinstance(first, Composite) and type(first) is type(second):
        assert isinstance(second, Composite)
        if (first.form, len(first.parts)) == (second.form, len(second.parts)):
            return
    if isinstance(first, Array) and isinstance(second, Array):
        if first is not second:
            raise Refusal(
                "a kernel cannot choose between arrays here; choose between "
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
        sides = first, second
        is_mixed = all(any(isinstance(x, y) for x in sides) for y in (Array, Term))
        raise Refusal(
            f"it is {describe(first)} on one path and {describe(second)} on another; "
            "give it the same form on both"
            + (", as `np.zeros` does for 0" if is_mixed else "")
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
        require_same_form(first, value)
    if isinstance(first, Term):
        distinct = dict.fromkeys(x for x in values if isinstance(x, Term))
        return _merge_numbers(code, list(distinct))
    if isinstance(first, Composite):
        columns = zip(
            *(x.parts for x in values if isinstance(x, Composite)), strict=True
        )
        return first.with_parts([merge(code, column) for column in columns])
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
    if not isinstance(value, tuple | Composite):
        return value
    numbered = enumerate(parts_of(value))
    parts = [enter_loop(code, x, (*slot, n), carried) for n, x in numbered]
    if not isinstance(value, Record):
        return with_parts(value, parts)
    assumption = Assumption()
    assumption.follow(value.assumption)
    return Record.of(parts, value.kind, None, assumption)


def _pairs(start: Value, end: Value) -> Iterable[tuple[Value, Value]]:
    if isinstance(start, tuple | Composite) and isinstance(end, tuple | Composite):
        return zip(parts_of(start), parts_of(end), strict=True)
    return ()


def require_same_forms(start: Value, end: Value) -> None:
    require_same_form(start, end)
    for pair in _pairs(start, end):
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
    for pair in _pairs(start, end):
        go_round(*pair)
