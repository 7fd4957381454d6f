"""The methods of `kb.Rng`. Their signatures are those of the class itself."""

from __future__ import annotations

import inspect
from dataclasses import dataclass

from kybos._frontend.conversions import cast, convert, promote_all
from kybos._frontend.errors import Mismatch, Refusal
from kybos._frontend.ir import Builder
from kybos._frontend.values import (
    F32,
    F64,
    I32,
    I64,
    U32,
    U64,
    Literal,
    Scalar,
    Static,
    Stream,
    Type,
    Value,
    as_number,
    as_type,
    describe,
)
from kybos._types import Rng


@dataclass(frozen=True)
class Draw:
    op: str
    types: tuple[Type, ...] = (F32, F64)
    """What `dtype` may be. The first is the default."""


DRAWS = {
    "bits": Draw("bits", (U32, U64)),
    "random": Draw("uniform"),
    "uniform": Draw("uniform"),
    "normal": Draw("normal"),
    "exponential": Draw("exponential"),
    "integers": Draw("integers", (I64, I32)),
}


def signature_of(method: str) -> inspect.Signature:
    if method not in DRAWS and method != "fold_in":
        raise Refusal(f"a kb.Rng has no `{method}`; it has {', '.join(DRAWS)}, fold_in")
    return inspect.signature(getattr(object.__new__(Rng), method))


def _is_none(value: Value) -> bool:
    return isinstance(value, Static) and value.value is None


def _sample_type(method: str, parameters: list[Value], dtype: Value) -> Type:
    types = DRAWS[method].types
    asked = None if _is_none(dtype) else as_type(dtype)
    if asked and asked not in types:
        raise Refusal(
            f"`{method}` draws {' or '.join(type_.name for type_ in types)}, not "
            f"{asked.name}; draw one of those and cast it"
        )
    numbers = [as_number(parameter) for parameter in parameters]
    typed = [number for number in numbers if number.type in (F32, F64)]
    if not typed or not types[0].is_float:
        return asked or types[0]
    type_ = promote_all(typed)
    if asked and asked is not type_:
        raise Mismatch(
            f"the parameters make this draw {type_.name}, but `dtype` is {asked.name}; "
            f"cast them, as in `{asked.cast}(...)`"
        )
    return type_


def draw(
    builder: Builder, stream: Stream, method: str, arguments: dict[str, Value]
) -> tuple[Scalar, Stream]:
    """Gives the sample and the stream after it. `arguments` has no defaults."""
    dtype = arguments.pop("dtype", Static(None))
    if method == "integers" and _is_none(arguments.get("high", Static(None))):
        arguments = {"low": Literal(0), "high": arguments["low"]}
    # With no arguments at all, an op has a standard form that is cheaper.
    parameters = {
        name: arguments.get(name, Literal(parameter.default))
        for name, parameter in signature_of(method).parameters.items()
        if arguments and name != "dtype"
    }
    type_ = _sample_type(method, list(parameters.values()), dtype)
    operands = [stream.ssa] + [
        convert(builder, value, type_, f"`{name}` of this draw").ssa
        for name, value in parameters.items()
    ]
    sample, following = Scalar(type_, builder.fresh()), Stream(builder.fresh())
    builder.emit(
        f"kybos.rng.{DRAWS[method].op} {', '.join(operands)} : {type_.mlir}",
        results=[sample.ssa, following.ssa],
    )
    return sample, following


def fold_in(builder: Builder, stream: Stream, value: Value) -> Stream:
    number = as_number(value)
    if not number.type.is_integer:
        raise Mismatch(f"`fold_in` takes an integer, not {describe(number)}")
    is_large = isinstance(number, Literal) and number.value > 0
    data = cast(builder, number, U64 if is_large else I64)
    child = Stream(builder.fresh())
    builder.emit(f"kybos.rng.fold_in {stream.ssa}, {data.ssa}", results=[child.ssa])
    return child
