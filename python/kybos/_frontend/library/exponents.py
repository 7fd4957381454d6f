"""`math.frexp` and `math.ldexp`, from a float's bits."""

from __future__ import annotations

import numpy as np

from kybos._frontend.emit.conversions import cast, position
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Apply
from kybos._frontend.types import BOOL, BY_NAME, I64, Type, float_for
from kybos._frontend.values import Value, as_number


def _reinterpret(builder: Builder, x: Scalar, type_: Type) -> Scalar:
    return builder.value(type_, f"arith.bitcast {x.ssa} : {x.mlir} to {type_.mlir}")


def _emit_frexp(builder: Builder, type_: Type, number: Number) -> tuple[Scalar, Scalar]:
    apply, select, constant = builder.apply, builder.select, builder.constant
    info, word = np.finfo(type_.dtype), BY_NAME[f"i{type_.bits}"]
    x = cast(builder, number, type_)
    # Scaling makes a subnormal normal.
    is_tiny = builder.compare(
        "olt", apply("math.absf", x), constant(type_, float(info.tiny))
    )
    scaled = apply("arith.mulf", x, constant(type_, 2.0**info.nmant))
    bits = _reinterpret(builder, select(is_tiny, scaled, x), word)

    mask, half = (2 * info.maxexp - 1) << info.nmant, info.maxexp - 2
    field = apply("arith.andi", bits, constant(word, mask))
    rest = apply("arith.xori", bits, field)
    fraction = apply("arith.ori", rest, constant(word, half << info.nmant))
    bias = select(is_tiny, constant(word, half + info.nmant), constant(word, half))
    biased = apply("arith.shrui", field, constant(word, info.nmant))
    exponent = cast(builder, apply("arith.subi", biased, bias), I64)

    is_finite = builder.value(BOOL, f"math.isfinite {x.ssa} : {x.mlir}")
    splits = apply(
        "arith.andi", is_finite, builder.compare("ne", field, constant(word, 0))
    )
    return (
        select(splits, _reinterpret(builder, fraction, type_), x),
        select(splits, exponent, constant(I64, 0)),
    )


def frexp(code: Recorder, x: Value, /) -> Value:
    number = as_number(x)
    parts = code.term(float_for, [number]), code.term(I64)
    code.add(Apply(_emit_frexp, [number], parts))
    return parts


def _emit_ldexp(builder: Builder, type_: Type, number: Number, power: Number) -> Scalar:
    apply, select, constant = builder.apply, builder.select, builder.constant
    info, word = np.finfo(type_.dtype), BY_NAME[f"i{type_.bits}"]
    x, n = cast(builder, number, type_), position(builder, power, "an exponent")
    top, bottom = info.maxexp - 1, info.minexp
    # A step down stops short of the subnormals, so that the result is rounded once.
    down = bottom + info.nmant + 1
    for beyond, limit, step in 2 * [("sgt", top, top), ("slt", bottom, down)]:
        is_beyond = builder.compare(beyond, n, constant(I64, limit))
        x = select(is_beyond, apply("arith.mulf", x, constant(type_, 2.0**step)), x)
        n = select(is_beyond, apply("arith.subi", n, constant(I64, step)), n)
    n = apply("arith.minsi", n, constant(I64, top))
    n = apply("arith.maxsi", n, constant(I64, bottom))
    biased = cast(builder, apply("arith.addi", n, constant(I64, top)), word)
    bits = apply("arith.shli", biased, constant(word, info.nmant))
    return apply("arith.mulf", x, _reinterpret(builder, bits, type_))


def ldexp(code: Recorder, x: Value, i: Value, /) -> Value:
    operands = as_number(x), as_number(i)
    return code.compute(lambda number, _: float_for(number), _emit_ldexp, *operands)
