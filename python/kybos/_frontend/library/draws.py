"""The methods of `kb.Rng`, from the table of distributions."""

from __future__ import annotations

import functools
import inspect

import numpy as np

from kybos._distributions import DRAWS, Draw, Parameter
from kybos._frontend.emit.conversions import cast, convert
from kybos._frontend.emit.ir import Builder, type_list
from kybos._frontend.emit.values import Cursor, Number, Scalar
from kybos._frontend.errors import Mismatch, Refusal
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Apply, Drawn, Literal, Stream, Term
from kybos._frontend.types import BY_NAME, F32, F64, I64, U64, Type, promote_all
from kybos._frontend.values import NONE, Value, as_number, is_none
from kybos._rng import Rng


@functools.cache
def signature_of(method: str) -> inspect.Signature:
    if method not in DRAWS and method != "fold_in":
        raise Refusal(f"a kb.Rng has no `{method}`; it has {', '.join(DRAWS)}, fold_in")
    return inspect.signature(getattr(object.__new__(Rng), method))


def _float_sample_type(default: Type, *parameters: Type) -> Type:
    typed = [type_ for type_ in parameters if type_.is_float and not type_.is_weak]
    return promote_all(*typed) if typed else default


def _is_exact_in_f32(number: Number) -> bool:
    if isinstance(number, Literal) and 0 <= number.value <= 1:
        return float(np.float32(number.value)) == number.value
    return number.type is F32


def _operand(
    builder: Builder, parameter: Parameter, number: Number, sample: Type
) -> Scalar:
    types = [BY_NAME[name] for name in parameter.types] or [sample]
    if F32 in types and F64 in types and _is_exact_in_f32(number):
        return cast(builder, number, F32)
    if number.type is F32 and parameter.types and types[-1] is F64:
        return cast(builder, number, F64)
    if not parameter.types and {number.type, sample} == {F32, F64}:
        raise Mismatch(
            f"the parameters make this draw {number.type.name}, but `dtype` is "
            f"{sample.name}; cast them, as in `{sample.cast}(...)`"
        )
    return convert(builder, number, types[-1], f"`{parameter.name}` of this draw")


def _emit(
    entry: Draw, builder: Builder, type_: Type, stream: Cursor, *numbers: Number
) -> tuple[Scalar, Cursor]:
    operands = [
        _operand(builder, parameter, number, type_)
        for parameter, number in zip(entry.parameters, numbers, strict=False)
    ]
    names = ", ".join([stream.ssa, *(operand.ssa for operand in operands)])
    inputs = f"{type_list(operands)} -> " if entry.spells_parameter_types else ""
    sample, following = Scalar(type_, builder.fresh()), Cursor(builder.fresh())
    results = [sample.ssa, following.ssa]
    builder.emit(f"{entry.op} {names} : {inputs}{type_.mlir}", results=results)
    return sample, following


def draw(
    code: Recorder,
    stream: Stream,
    method: str,
    arguments: dict[str, Value],
    default_float: Type,
) -> tuple[Term, Stream]:
    """Gives the sample and the stream after it. `arguments` has no defaults."""
    entry, dtype = DRAWS[method], arguments.pop("dtype", NONE)
    asked = None if is_none(dtype) else code.as_type(dtype)
    if asked and asked.name not in entry.types:
        raise Refusal(
            f"`{method}` draws {' or '.join(entry.types)}, not {asked.name}; "
            "draw one of those and cast it"
        )
    if entry.is_range:
        low, high = (parameter.name for parameter in entry.parameters)
        if is_none(arguments.get(high, NONE)):
            arguments = {low: Literal(0), high: arguments[low]}
    defaults = {
        x.name: Literal(x.default) for x in entry.parameters if x.default is not None
    }
    numbers = [
        as_number(arguments.get(parameter.name, defaults.get(parameter.name, NONE)))
        for parameter in entry.parameters
        if arguments or not entry.has_standard_form
    ]
    default = BY_NAME[entry.types[0]]
    if not default.is_float:
        sample = code.term(asked or default)
    elif asked:
        sample = Drawn()
        sample.type, sample.place = asked, code.place
    else:
        pairs = zip(entry.parameters, numbers, strict=False)
        deciding = [number for parameter, number in pairs if not parameter.types]
        sample = code.depend(Drawn(), deciding)
        sample.rule = functools.partial(_float_sample_type, default_float)
    following = Stream()
    emit = functools.partial(_emit, entry)
    code.add(Apply(emit, (stream, *numbers), (sample, following)))
    return sample, following


def _emit_fold_in(builder: Builder, stream: Cursor, number: Number) -> Cursor:
    if not number.type.is_integer:
        raise Mismatch(f"`fold_in` takes an integer, not {number.type.phrase}")
    is_large = isinstance(number, Literal) and number.value > 0
    data = cast(builder, number, U64 if is_large else I64)
    child = Cursor(builder.fresh())
    builder.emit(f"kybos.rng.fold_in {stream.ssa}, {data.ssa}", results=[child.ssa])
    return child


def fold_in(code: Recorder, stream: Stream, value: Value) -> Stream:
    child = Stream()
    code.perform(_emit_fold_in, stream, as_number(value), result=child)
    return child
