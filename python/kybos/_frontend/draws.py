"""The methods of `kb.Rng`. Their signatures are those of the class itself."""

from __future__ import annotations

import inspect
from dataclasses import dataclass

import numpy as np

from kybos._frontend.conversions import cast, convert, promote_all
from kybos._frontend.errors import Mismatch, Refusal
from kybos._frontend.ir import Builder, type_list
from kybos._frontend.values import (
    BOOL,
    F32,
    F64,
    I32,
    I64,
    U32,
    U64,
    Literal,
    Number,
    Scalar,
    Static,
    Stream,
    Type,
    Value,
    as_number,
    as_type,
    describe,
)
from kybos._rng import Rng


@dataclass(frozen=True)
class Draw:
    op: str
    types: tuple[Type, ...] = (F32, F64)
    """What the sample may be. The first is the default."""
    parameters: tuple[Type, ...] = ()
    """The parameters' types, if they are not the sample's."""


DRAWS = {
    "bits": Draw("bits", (U32, U64)),
    "random": Draw("uniform"),
    "uniform": Draw("uniform"),
    "normal": Draw("normal"),
    "exponential": Draw("exponential"),
    "integers": Draw("integers", (I64, I32)),
    "bernoulli": Draw("bernoulli", (BOOL,), (F64,)),
    "gamma": Draw("gamma"),
    "beta": Draw("beta"),
    "poisson": Draw("poisson", (I64,), (F64,)),
    "binomial": Draw("binomial", (I64,), (I64, F64)),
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


def _operand(
    builder: Builder, method: str, name: str, value: Value, type_: Type
) -> Scalar:
    number = as_number(value)
    # A chance gives the same sample in either type, and f32 is the cheaper.
    if method == "bernoulli" and _is_exact_in_f32(number):
        return cast(builder, number, F32)
    if number.type is F32 and type_ is F64:
        return cast(builder, number, F64)
    return convert(builder, number, type_, f"`{name}` of this draw")


def _is_exact_in_f32(number: Number) -> bool:
    if isinstance(number, Literal) and 0 <= number.value <= 1:
        return float(np.float32(number.value)) == number.value
    return number.type is F32


def draw(
    builder: Builder, stream: Stream, method: str, arguments: dict[str, Value]
) -> tuple[Scalar, Stream]:
    """Gives the sample and the stream after it. `arguments` has no defaults."""
    dtype = arguments.pop("dtype", Static(None))
    if method == "integers" and _is_none(arguments.get("high", Static(None))):
        arguments = {"low": Literal(0), "high": arguments["low"]}
    entry = DRAWS[method]
    # With no arguments at all, most ops have a standard form that is cheaper.
    parameters = {
        name: arguments.get(name, Literal(parameter.default))
        for name, parameter in signature_of(method).parameters.items()
        if (arguments or entry.parameters) and name != "dtype"
    }
    type_ = _sample_type(method, list(parameters.values()), dtype)
    wanted = entry.parameters or (type_,) * len(parameters)
    operands = [
        _operand(builder, method, name, value, operand_type)
        for (name, value), operand_type in zip(parameters.items(), wanted, strict=True)
    ]
    names = ", ".join([stream.ssa, *(operand.ssa for operand in operands)])
    inputs = f"{type_list(operands)} -> " if entry.parameters else ""
    sample, following = Scalar(type_, builder.fresh()), Stream(builder.fresh())
    builder.emit(
        f"kybos.rng.{entry.op} {names} : {inputs}{type_.mlir}",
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
