"""The type in which two numbers meet, and how each gets there."""

from __future__ import annotations

import math
import struct

from kybos._frontend.errors import Mismatch, Refusal
from kybos._frontend.ir import Builder
from kybos._frontend.values import (
    BOOL,
    F32,
    F64,
    GUESSED_FLOAT,
    GUESSED_INT,
    I64,
    LARGEST_I64,
    U64,
    WEAK_FLOAT,
    WEAK_INT,
    Array,
    Literal,
    Number,
    Scalar,
    Stream,
    Type,
    Value,
    as_number,
    describe,
    summary,
)


def promote(first: Type, second: Type) -> Type:
    if first is second:
        return first
    if first.is_weak and second.is_weak:
        is_float = first.is_float or second.is_float
        if first.is_guess or second.is_guess:
            return GUESSED_FLOAT if is_float else GUESSED_INT
        return WEAK_FLOAT
    if second.is_weak:
        first, second = second, first
    if first.is_weak:
        if second.is_float or (second.is_integer and first.is_integer):
            return second
        # An integer does not say which float a variable is.
        return first if first.is_guess else first.settled
    if BOOL in (first, second):
        return second if first is BOOL else first
    if first.is_float != second.is_float:
        return first if first.is_float else second
    wider = max(first, second, key=lambda type_: type_.bits)
    if first.is_float or first.kind != second.kind:
        raise Mismatch(
            f"{' and '.join(sorted([first.name, second.name]))} do not mix; "
            f"cast one of them, as in `{wider.cast}(...)`"
        )
    return wider


def promote_all(numbers: list[Number]) -> Type:
    """Typed numbers go first, so that a literal cannot widen the others."""
    types = sorted(
        (number.type for number in numbers),
        key=lambda type_: (type_.is_weak, not type_.is_float),
    )
    result = types[0]
    for type_ in types[1:]:
        result = promote(result, type_)
    return result


def float_for(type_: Type) -> Type:
    """The type in which a float function of this type is computed."""
    if type_.is_float:
        return type_
    return {WEAK_INT: WEAK_FLOAT, GUESSED_INT: GUESSED_FLOAT}.get(type_, F64)


def _round(number: float, type_: Type) -> float:
    """Rounds once, to nearest. Raises OverflowError beyond the type's range."""
    if type_ is not F32:
        return float(number)
    if isinstance(number, int) and (excess := abs(number).bit_length() - 53) > 0:
        # An odd last bit remembers what was dropped, so f64 adds no second rounding.
        number = (number >> excess | (number % (1 << excess) != 0)) << excess
    rounded: float = struct.unpack(">f", struct.pack(">f", float(number)))[0]
    return rounded


def _cast_literal(builder: Builder, number: float, type_: Type) -> Scalar:
    try:
        if type_.is_float:
            return builder.constant(type_, _round(number, type_))
        if math.isfinite(number) and type_.holds(int(number)):
            return builder.constant(type_, int(number))
    except OverflowError:
        pass
    if type_.is_guess:
        # It may fit the type that is found. This round's code is thrown away.
        return Scalar(type_, builder.constant(type_, 0).ssa)
    shown = str(number) if len(str(number)) < 30 else "this number"
    remedy = "math.inf" if type_.is_float else "a number that does"
    raise Refusal(
        f"{shown} does not fit in {type_.settled.name}; "
        f"cast what it meets to a type that holds it, or write {remedy}"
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


def cast(builder: Builder, number: Number, type_: Type) -> Scalar:
    """Converts as `kb.f32(x)` does. A Python int must fit; other integers wrap."""
    if type_ is BOOL and number.type is not BOOL:
        number = truth(builder, number)
    if isinstance(number, Literal):
        return _cast_literal(builder, number.value, type_)
    if number.type is type_:
        return number
    if number.choice and not type_.is_weak:
        condition, *options = number.choice
        first, second = (cast(builder, option, type_) for option in options)
        return builder.select(Scalar(BOOL, condition), first, second)

    result = Scalar(type_, number.ssa)
    if number.mlir != type_.mlir:
        op = _cast_op(number.type, type_)
        text = f"arith.{op} {number.ssa} : {number.mlir} to {type_.mlir}"
        result = builder.value(type_, text)
    if number.type is WEAK_INT and type_.is_integer and type_.settled is not I64:
        if type_ is U64:
            fits = builder.compare("sge", number, builder.constant(I64, 0))
        else:
            fits = builder.compare("eq", number, cast(builder, result, I64))
        builder.check(fits, "value", f"{{}} does not fit in {type_.name}", number)
    span = number.span
    if span and type_.is_integer and type_.holds(span.low) and type_.holds(span.high):
        is_exact = span.stride == 0 or type_ is I64
        return Scalar(type_, result.ssa, span if is_exact else None)
    return result


def convert(builder: Builder, value: Value, type_: Type, place: str) -> Scalar:
    """Converts without a cast: only where the two types would meet in `type_`."""
    number = as_number(value)
    try:
        is_allowed = promote(number.type, type_) is type_
    except Mismatch:
        is_allowed = False
    if not is_allowed:
        raise Mismatch(
            f"{place} is {type_.name}, but this is {describe(number)}; "
            f"cast it, as in `{type_.cast}(...)`"
        )
    return cast(builder, number, type_)


def truth(builder: Builder, value: Value) -> Number:
    number = as_number(value)
    if isinstance(number, Literal):
        return Literal(bool(number.value))
    if number.type is BOOL:
        return number
    predicate = "une" if number.type.is_float else "ne"
    return builder.compare(predicate, number, builder.constant(number.type, 0))


def position(builder: Builder, value: Value, role: str) -> Scalar:
    """Any integer as an i64. A u64 saturates, lest it count from the end."""
    number = as_number(value)
    if not number.type.is_integer:
        raise Mismatch(
            f"{role} must be an integer, not {describe(number)}; write `int(...)`"
            + (", or divide with `//`" if number.type.is_float else "")
        )
    if isinstance(number, Scalar) and number.type is U64:
        limit = builder.constant(U64, LARGEST_I64)
        number = builder.apply("arith.minui", number, limit)
    return cast(builder, number, I64)


def common(first: Value, second: Value) -> Value:
    """The form of a value that may be either. Its numbers have no names yet."""
    if isinstance(first, Number) and isinstance(second, Number):
        if isinstance(first, Literal) and summary(first) == summary(second):
            return first
        return Scalar(promote(first.type, second.type), "")
    if isinstance(first, tuple) and isinstance(second, tuple):
        if len(first) == len(second):
            return tuple(map(common, first, second))
    elif isinstance(first, Stream) and isinstance(second, Stream):
        return Stream("")
    elif isinstance(first, Array) and isinstance(second, Array):
        if first.ssa == second.ssa:
            return first
        raise Refusal(
            "a kernel cannot choose between arrays as it runs; choose between "
            "their elements, or make them two rows of one array"
        )
    elif summary(first) == summary(second):
        return first
    raise Refusal(
        f"it is {describe(first)} on one path and {describe(second)} on another; "
        "give it the same form on both"
    )


def conform(builder: Builder, value: Value, form: Value) -> Value:
    """Converts a value to a form that `common` gave for it."""
    if isinstance(form, tuple):
        assert isinstance(value, tuple)
        return tuple(conform(builder, *pair) for pair in zip(value, form, strict=True))
    if isinstance(form, Scalar):
        return cast(builder, as_number(value), form.type)
    return value
