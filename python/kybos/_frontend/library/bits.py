"""`kb.bitcast`, and the methods of a stream that are not distributions."""

from __future__ import annotations

import functools

from kybos._frontend.emit.conversions import cast, loaded
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.errors import Mismatch, Refusal
from kybos._frontend.library.elementwise import elementwise
from kybos._frontend.library.registry import function, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Apply, Assigned, Read, Stream, Term, Widened
from kybos._frontend.types import BOOL, Type, float_for
from kybos._frontend.values import Value, as_number


def _half_of(number: Term) -> Type | None:
    while isinstance(number, Read | Assigned):
        number = number.inputs[0]
    return number.half if isinstance(number, Widened) else None


def _emit_bitcast(
    half: Type | None, target: Type, builder: Builder, _: Type, number: Number
) -> Scalar:
    source = half if half and target.bits == 16 else number.type.settled
    if source.bits != target.bits or BOOL in (source, target):
        remedy = "cast it to a type of that width first"
        if source.is_float and target.bits == 16:
            remedy = "round it first, as in `kb.bitcast(kb.f16(x), kb.u16)`"
        raise Mismatch(
            f"{source.phrase} cannot be read as {target.phrase}, since they are not "
            f"numbers of one width; {remedy}"
        )
    bits = cast(builder, number, source)
    if bits.mlir == target.mlir:
        return loaded(builder, Scalar(target, bits.ssa))
    text = f"arith.bitcast {bits.ssa} : {bits.mlir} to {target.mlir}"
    return loaded(builder, builder.value(target, text))


@function("kybos._types.bitcast", elementwise=True)
def _bitcast(code: Recorder, x: Value, dtype: Value) -> Value:
    number, target = as_number(x), code.as_type(dtype)
    result = Widened(target) if target.is_half else code.term(target)
    emit = functools.partial(_emit_bitcast, _half_of(number), target)
    code.add(Apply(emit, [number], [result]))
    return result


@method(Stream, "clone")
def _clone(code: Recorder, rng: Stream) -> Value:
    return code.current(rng)


@method(Stream, "round")
def _round(code: Recorder, rng: Stream, x: Value, dtype: Value) -> Value:
    half = code.as_type(dtype)
    if not half.is_half:
        raise Refusal(f"`round` rounds to kb.f16 or kb.bf16, not {half.name}; name one")

    def emit(builder: Builder, _: Type, number: Number, bits: Scalar) -> Scalar:
        wide = cast(builder, number, float_for(number.type).settled)
        text = f"kybos.round {wide.ssa}, {bits.ssa} : {wide.mlir} to {half.mlir}"
        return loaded(builder, builder.value(half, text))

    def rounded(number: Value) -> Term:
        operands = as_number(number), as_number(code.call_method(rng, "bits"))
        code.add(Apply(emit, operands, [result := Widened(half)]))
        return result

    result: Value = elementwise(code, rounded, x)
    return result
