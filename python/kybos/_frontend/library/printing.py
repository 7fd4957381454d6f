"""`print`, and the text of prints and of failures."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator, Sequence

import numpy as np

from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Builder, quote, type_list
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.library.arrays import Element
from kybos._frontend.library.registry import function
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal, Term
from kybos._frontend.values import (
    NONE,
    Complex,
    Record,
    Static,
    Text,
    Value,
    describe,
    is_none,
)
from kybos._records import field_names, is_record

_MAX_NUMBERS = 256
_DIGITS_ONLY = re.compile(r"(\.\d+)?[efgEFG]?")


@dataclasses.dataclass(frozen=True)
class Shown:
    """A number that only the running kernel knows."""

    number: Term
    specification: str = ""


Piece = str | Shown


def _constant(value: object, conversion: str, specification: str) -> str:
    convert = {"": lambda x: x, "s": str, "r": repr, "a": ascii}[conversion]
    try:
        return format(convert(value), specification)
    except (TypeError, ValueError) as error:
        raise Refusal(
            f"the format {specification!r} does not suit this: {error}"
        ) from None


def _joined(
    opening: str, parts: Sequence[Sequence[Piece]], closing: str
) -> Iterator[Piece]:
    yield opening
    for number, part in enumerate(parts):
        yield from [", "] * (number > 0) + list(part)
    yield closing


def _elements(code: Recorder, array: Array, index: tuple[int, ...]) -> list[Piece]:
    if len(index) == len(array.shape):
        return [Shown(Element(code, array, tuple(map(Literal, index))).load())]
    extent = array.shape[len(index)] or 0
    rows = [_elements(code, array, (*index, j)) for j in range(extent)]
    return list(_joined("[", rows, "]"))


def _array(code: Recorder, array: Array) -> list[Piece]:
    size = 1
    for extent in array.shape:
        size *= _MAX_NUMBERS + 1 if extent is None else max(extent, 1)
    if size > _MAX_NUMBERS:
        raise Refusal(
            f"only an array of a constant size up to {_MAX_NUMBERS} can be shown; "
            f"loop over `{array.name}` and show its elements"
        )
    return _elements(code, array, ())


def _tuple(code: Recorder, value: tuple[Value, ...]) -> list[Piece]:
    parts = [pieces_of(code, part, "r") for part in value]
    kind = value.kind if isinstance(value, Record) else tuple
    if is_record(kind):
        names = field_names(kind)
        named = [[f"{x}=", *part] for x, part in zip(names, parts, strict=True)]
        return list(_joined(f"{kind.__name__}(", named, ")"))
    if issubclass(kind, list):
        return list(_joined("[", parts, "]"))
    return list(_joined("(", parts, ",)" if len(parts) == 1 else ")"))


def pieces_of(
    code: Recorder, value: Value, conversion: str = "", specification: str = ""
) -> list[Piece]:
    """What `f"{value!conversion:specification}"` shows."""
    if isinstance(value, Literal):
        known = value.value if value.origin is None else value.origin
        return [_constant(known, conversion, specification)]
    if isinstance(value, Static) and isinstance(
        value.value, str | np.dtype | type | None
    ):
        return [_constant(value.value, conversion, specification)]
    if type(value) is Complex and _DIGITS_ONLY.fullmatch(specification):
        real = pieces_of(code, value.real, "", specification)
        both = [*real, *pieces_of(code, value.imag, "", f"+{specification}"), "j"]
        return both if specification else ["(", *both, ")"]
    if specification and (conversion or not isinstance(value, Term)):
        raise Refusal(
            f"in a kernel, a format such as {specification!r} needs one number and no "
            "conversion, as in f'{x:.3f}'"
        )
    if isinstance(value, Term):
        return [Shown(value, specification)]
    if isinstance(value, Text):
        return [
            piece
            for part in value.pieces
            for piece in (
                [part]
                if isinstance(part, str)
                else pieces_of(code, part.value, part.conversion, part.spec)
            )
        ]
    if isinstance(value, Array):
        return _array(code, value)
    if isinstance(value, tuple):
        return _tuple(code, value)
    raise Refusal(f"a kernel cannot show {describe(value)}; show a number or a string")


def numbers_in(pieces: Sequence[Piece]) -> list[Term]:
    return [piece.number for piece in pieces if isinstance(piece, Shown)]


def pattern(
    builder: Builder, pieces: Sequence[Piece], numbers: Sequence[Number]
) -> tuple[str, list[Scalar]]:
    """The format of an op that shows these pieces, and its operands."""
    operands = [cast(builder, number, number.type.settled) for number in numbers]
    text, types = "", (operand.type for operand in operands)
    for piece in pieces:
        if isinstance(piece, str):
            text += piece.replace("{", "{{").replace("}", "}}")
            continue
        type_, specification = next(types), piece.specification
        _constant(type_.dtype.type(0).item(), "", specification)
        if specification.endswith(("c", "n")) or {"{", "}"} & set(specification):
            raise Refusal(
                f"a kernel has no format {specification!r}; use one that ends in d, x, "
                "f, e or g, with no brace in it"
            )
        name = "" if type_.name == "i64" else type_.name
        text += f"{{{name}{':' * bool(specification)}{specification}}}"
    return text, operands


def _separator(value: Value, name: str, default: str) -> str:
    if is_none(value):
        return default
    if not (isinstance(value, Static) and isinstance(value.value, str)):
        raise Refusal(f"`{name}` must be a constant string, not {describe(value)}")
    return value.value


@function(print)
def _print(
    code: Recorder,
    *values: Value,
    sep: Value = NONE,
    end: Value = NONE,
    flush: Value = NONE,
) -> Value:
    pieces: list[Piece] = []
    for number, value in enumerate(values):
        pieces += [_separator(sep, "sep", " ")] * (number > 0) + pieces_of(code, value)
    pieces.append(_separator(end, "end", "\n"))
    if len(numbers_in(pieces)) > _MAX_NUMBERS:
        raise Refusal(
            f"one print can show at most {_MAX_NUMBERS} numbers; write several"
        )

    def emit(builder: Builder, *numbers: Number) -> None:
        text, operands = pattern(builder, pieces, numbers)
        names = ", ".join(operand.ssa for operand in operands)
        shown = f" ({names} : {type_list(operands)})" if operands else ""
        builder.emit(f"kybos.debug_print {quote(text)}{shown}")

    code.perform(emit, *numbers_in(pieces))
    return NONE
