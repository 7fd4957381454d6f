"""The check of an `assert` or a `raise`, and its message."""

from __future__ import annotations

from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Literal, Term
from kybos._frontend.types import BOOL, I64, U64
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
        f"{_MAX_DETAILS} integers other than u64, as in f'step {{j}}'"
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


def check(
    code: Recorder, holds: Term, message: list[str | Term], kind: str = "assertion"
) -> None:
    text, details = "", []
    for part in message:
        if isinstance(part, Literal):
            part = format(part.value if part.origin is None else part.origin)
        if isinstance(part, str):
            text += part.replace("{", "{{").replace("}", "}}")
        else:
            text += "{}"
            details.append(part)

    def emit(builder: Builder, condition: Number, *numbers: Scalar) -> None:
        types = [number.type for number in numbers]
        if types[_MAX_DETAILS:] or not all(
            x.is_integer and x is not U64 for x in types
        ):
            raise refuse_message()
        shown = [cast(builder, number, I64) for number in numbers]
        builder.check(cast(builder, condition, BOOL), kind, text, *shown)

    code.perform(emit, holds, *details)
