"""Converts a number from one type to another."""

from __future__ import annotations

import math
import struct

from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.errors import Mismatch, Refusal
from kybos._frontend.routine import Literal
from kybos._frontend.types import (
    BF16,
    BOOL,
    F16,
    F32,
    F64,
    I64,
    LARGEST_I64,
    U64,
    WEAK_FLOAT,
    WEAK_INT,
    Type,
    converts_to,
)

# The least magnitudes that round to infinity.
_HALF_LIMITS = {F16: 65520.0, BF16: (2 - 2**-8) * 2.0**127}


def _round(number: float, type_: Type) -> float:
    """Rounds once, to nearest. Raises OverflowError beyond the type's range."""
    if type_ is not F32:
        return float(number)
    if isinstance(number, int) and (excess := abs(number).bit_length() - 53) > 0:
        # An odd last bit remembers what was dropped, so f64 adds no second rounding.
        number = (number >> excess | (number % (1 << excess) != 0)) << excess
    rounded: float = struct.unpack(">f", struct.pack(">f", float(number)))[0]
    return rounded


def fitted(number: float, type_: Type) -> float:
    """A Python number as a type holds it."""
    try:
        if type_.is_float:
            return _round(number, type_)
        if math.isfinite(number) and type_.holds(int(number)):
            return int(number)
    except OverflowError:
        pass
    shown = str(number) if len(str(number)) < 30 else "this number"
    remedy = "math.inf" if type_.is_float else "a number that does"
    wider = f", as in `{F64.cast}(...)`" if type_ is F32 else ""
    raise Refusal(
        f"{shown} does not fit in {type_.settled.name}; "
        f"cast what it meets to a type that holds it{wider}, or write {remedy}"
    )


def _cast_op(source: Type, target: Type) -> str:
    if source.is_float and target.is_float:
        return "extf" if target.bits > source.bits else "truncf"
    if source.is_float:
        return "fptosi" if target.kind == "i" else "fptoui"
    if target.is_float:
        return "sitofp" if source.kind == "i" else "uitofp"
    if target.bits < source.bits:
        return "trunci"
    return "extsi" if source.kind == "i" else "extui"


def _check_fit(builder: Builder, number: Scalar, result: Scalar) -> None:
    """Of a Python number whose value only the running kernel knows."""
    type_ = result.type
    if number.type is WEAK_INT and type_.is_integer and type_.settled is not I64:
        if type_ is U64:
            fits = builder.compare("sge", number, builder.constant(I64, 0))
        else:
            fits = builder.compare("eq", number, cast(builder, result, I64))
        builder.check(fits, "value", f"{{}} does not fit in {type_.name}", number)
    is_narrowed = number.type is WEAK_FLOAT and type_ is F32
    if is_narrowed and builder.module.checks_python_floats:
        before, after = (
            builder.value(BOOL, f"math.isinf {x.ssa} : {x.mlir}")
            for x in (number, result)
        )
        fits = builder.compare("eq", before, after)
        builder.check(fits, "value", "a Python float does not fit in f32")


def _narrowed(builder: Builder, number: Number, type_: Type) -> Scalar:
    """To a 16-bit float, rounded once."""
    if (
        isinstance(number, Literal)
        and _HALF_LIMITS[type_] <= abs(number.value) < math.inf
    ):
        raise Refusal(
            f"this number does not fit in {type_.name}; write math.inf, or use f32"
        )
    wide = cast(builder, number, F32 if number.type is F32 else F64)
    return builder.value(
        type_, f"arith.truncf {wide.ssa} : {wide.mlir} to {type_.mlir}"
    )


def loaded(builder: Builder, number: Scalar) -> Scalar:
    """A 16-bit float as the f32 that a kernel computes with."""
    if not number.type.is_half:
        return number
    return builder.value(F32, f"arith.extf {number.ssa} : {number.mlir} to f32")


def cast(builder: Builder, number: Number, type_: Type) -> Scalar:
    """Converts as `kb.f32(x)` does. A Python int must fit; other integers wrap."""
    if type_ is BOOL and number.type is not BOOL:
        number = truth(builder, number)
    if type_.is_half and number.type is not type_:
        return _narrowed(builder, number, type_)
    if isinstance(number, Literal):
        return builder.constant(type_, fitted(number.value, type_))
    if number.type is type_:
        return number
    if number.choice and not type_.is_weak:
        condition, *options = number.choice
        first, second = (cast(builder, option, type_) for option in options)
        return builder.select(Scalar(BOOL, condition), first, second)

    result = Scalar(type_, number.ssa)
    if number.mlir != type_.mlir:
        op = _cast_op(number.type, type_)
        builder.has_widened |= op == "extf"
        text = f"arith.{op} {number.ssa} : {number.mlir} to {type_.mlir}"
        result = builder.value(type_, text)
    if number.type.is_weak:
        _check_fit(builder, number, result)
    span = number.span
    if span and type_.is_integer and type_.holds(span.low) and type_.holds(span.high):
        is_exact = span.stride == 0 or type_ is I64
        return Scalar(type_, result.ssa, span if is_exact else None)
    return result


def convert(builder: Builder, number: Number, type_: Type, place: str) -> Scalar:
    """Converts without a cast, or refuses."""
    if not converts_to(number.type, type_):
        remedy = f"cast it, as in `{type_.cast}(...)`"
        if number.type.is_float and type_.is_integer:
            remedy += ", which drops its fraction, or make that a float to keep it"
        raise Mismatch(
            f"{place} is {type_.name}, but this is {number.type.phrase}; {remedy}"
        )
    return cast(builder, number, type_)


def truth(builder: Builder, number: Number) -> Number:
    if isinstance(number, Literal):
        return Literal(bool(number.value))
    if number.type is BOOL:
        return number
    predicate = "une" if number.type.is_float else "ne"
    return builder.compare(predicate, number, builder.constant(number.type, 0))


def position(builder: Builder, number: Number, role: str) -> Scalar:
    """Any integer as an i64. A u64 saturates, lest it count from the end."""
    if not number.type.is_integer:
        raise Mismatch(
            f"{role} must be an integer, not {number.type.phrase}; write `int(...)`"
            + (", or divide with `//`" if number.type.is_float else "")
        )
    if isinstance(number, Scalar) and number.type is U64:
        limit = builder.constant(U64, LARGEST_I64)
        number = builder.apply("arith.minui", number, limit)
    return cast(builder, number, I64)
