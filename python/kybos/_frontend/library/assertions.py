"""The check of an `assert` or a `raise`, and its message."""

from __future__ import annotations

from collections.abc import Sequence

from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.library.printing import Piece, numbers_in, pattern, pieces_of
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Term
from kybos._frontend.types import BOOL, F32, I64, U32, U64
from kybos._frontend.values import Static, Value

_MAX_DETAILS = 2
_KINDS = {
    AssertionError: "assertion",
    IndexError: "index",
    ValueError: "value",
    ZeroDivisionError: "division",
}


def refuse_message() -> Refusal:
    return Refusal(
        "a failure's message is a string, or an f-string that shows up to "
        f"{_MAX_DETAILS} numbers, as in f'step {{j}}'; `print` more before it"
    )


def kind_of(exception: Value) -> str:
    for known, kind in _KINDS.items():
        if isinstance(exception, Static) and exception.value is known:
            return kind
    *others, last = (known.__name__ for known in _KINDS)
    raise Refusal(
        f"a kernel can raise only {', '.join(others)} or {last}; "
        "write `raise ValueError('message')`"
    )


def _widened(builder: Builder, number: Number) -> Number:
    type_ = number.type
    return (
        cast(builder, number, I64) if type_.is_integer and type_ is not U64 else number
    )


def _bits(builder: Builder, number: Scalar) -> Scalar:
    if number.type.is_float:
        type_ = U32 if number.type is F32 else U64
        text = f"arith.bitcast {number.ssa} : {number.mlir} to {type_.mlir}"
        number = builder.value(type_, text)
    return cast(builder, number, I64)


def check(
    code: Recorder, holds: Term, message: Sequence[str | Value], kind: str = "assertion"
) -> None:
    pieces: list[Piece] = []
    for part in message:
        pieces += [part] if isinstance(part, str) else pieces_of(code, part)
    if len(numbers_in(pieces)) > _MAX_DETAILS:
        raise refuse_message()

    def emit(builder: Builder, condition: Number, *numbers: Number) -> None:
        text, shown = pattern(builder, pieces, [_widened(builder, x) for x in numbers])
        details = [_bits(builder, number) for number in shown]
        builder.check(cast(builder, condition, BOOL), kind, text, *details)

    code.perform(emit, holds, *numbers_in(pieces))
