"""The sizes of local arrays, whose room must be known when the kernel compiles."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from kybos._frontend.emit.conversions import cast, position
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number
from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, operators
from kybos._frontend.library.bounds import ends_of
from kybos._frontend.limits import MAX_RANK
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import (
    Array,
    Constant,
    Extent,
    Literal,
    Term,
)
from kybos._frontend.types import BOOL, I64, LARGEST_I64
from kybos._frontend.values import Value, as_number, known_integer


class Size(NamedTuple):
    length: Term
    capacity: int

    @property
    def is_fixed(self) -> bool:
        return known_integer(self.length) is not None


Shape: TypeAlias = "Value | Sequence[Value | Size | int]"


def fixed(number: int) -> Size:
    return Size(Constant(I64, number), number)


def _bounded(code: Recorder, given: Term, least: int, most: int) -> Size:
    if isinstance(given, Extent):
        return Size(given, most)
    length = code.compute(I64, lambda b, _, x: position(b, x, "a size"), given)
    # It may be negative, or have wrapped round.
    lowest, highest = (Literal(min(max(x, 0), LARGEST_I64)) for x in (least, most))
    for op, end in ((ast.GtE, lowest), (ast.LtE, highest)):
        fits = operators.compare(code, op, length, end)
        require(code, fits, "an array cannot have {} elements here", length)
    return size_from(code, most) if least == most else Size(length, max(most, 0))


def size_from(code: Recorder, value: Value | Size | int) -> Size:
    if isinstance(value, Size):
        return value
    known: int | None
    if isinstance(value, int):
        known = value
    else:
        known = arrays.constant_of(code, as_number(value), "the size of an array")
    if known is not None and known < 0:
        raise Refusal(
            f"an array cannot have {known} elements; give a size of 0 or more"
        )
    if known is not None:
        return fixed(known)
    assert not isinstance(value, int)
    length = as_number(value)
    if ends := ends_of(code, length):
        return _bounded(code, length, *ends)
    code.frame.program.extents.specialise_for(length)
    raise Refusal(
        "the size of a local array must be a constant, or come from the extents "
        "of arguments; capture it as a constant, or make the largest array that may be "
        "needed and slice it, as in `np.zeros(100)[:n]`"
    )


def parts_of(shape: Shape) -> list[Value | Size | int]:
    if isinstance(shape, Size) or not isinstance(shape, Sequence):
        return [shape]
    return list(shape)


def sizes_from(code: Recorder, shape: Shape) -> list[Size]:
    parts = parts_of(shape)
    if len(parts) > MAX_RANK:
        raise Refusal(f"an array has at most {MAX_RANK} axes; merge some of them")
    return [size_from(code, part) for part in parts]


def sizes_of(code: Recorder, array: Array) -> list[Size]:
    return sizes_from(code, arrays.extents(code, array))


def fixed_shape(code: Recorder, array: Array) -> tuple[int, ...]:
    """Refuses an array whose shape may differ from item to item."""
    sizes = sizes_of(code, array)
    if not all(size.is_fixed for size in sizes):
        raise Refusal(
            "this slice's length is known only as the kernel runs, and here it must be "
            "a constant; copy it into an array of a fixed size, as in `b[:n] = a[:n]`"
        )
    return tuple(size.capacity for size in sizes)


def require(code: Recorder, holds: Term, message: str, *shown: Term) -> None:
    """Fails the launch with a `ValueError`. The message has a `{}` for each number."""

    def emit(builder: Builder, condition: Number, *numbers: Number) -> None:
        details = [cast(builder, number, I64) for number in numbers]
        builder.check(cast(builder, condition, BOOL), "value", message, *details)

    code.perform(emit, holds, *shown)


def require_same(code: Recorder, first: Value, second: Value, message: str) -> None:
    """Of two extents, now if both are known. The message may have a `{}` for each."""
    numbers = as_number(first), as_number(second)
    known = [known_integer(number) for number in numbers]
    if None in known:
        holds = operators.compare(code, ast.Eq, *numbers)
        require(code, holds, message, *numbers[: message.count("{}")])
    elif known[0] != known[1]:
        raise Refusal(message.format(*known))
