"""Functions of numbers, which the front end maps over broadcast arrays."""

from __future__ import annotations

import ast
import math
from typing import Any

import numpy as np

from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.library import operators
from kybos._frontend.library.numpy import lanes
from kybos._frontend.library.numpy.conversions import floated, typed_like
from kybos._frontend.library.registry import function, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal
from kybos._frontend.types import BOOL, I32, I64, Type, promote_all
from kybos._frontend.values import NONE, Value, as_number, is_none
from kybos._jumps import stop_gradient
from kybos._types import func

_MAX_DECIMALS = 22
_OPERATORS: dict[np.ufunc, type[ast.operator | ast.cmpop]] = {
    np.add: ast.Add,
    np.subtract: ast.Sub,
    np.multiply: ast.Mult,
    np.divide: ast.Div,
    np.floor_divide: ast.FloorDiv,
    np.remainder: ast.Mod,
    np.power: ast.Pow,
    np.bitwise_and: ast.BitAnd,
    np.bitwise_or: ast.BitOr,
    np.bitwise_xor: ast.BitXor,
    np.left_shift: ast.LShift,
    np.right_shift: ast.RShift,
    np.less: ast.Lt,
    np.less_equal: ast.LtE,
    np.greater: ast.Gt,
    np.greater_equal: ast.GtE,
    np.equal: ast.Eq,
    np.not_equal: ast.NotEq,
}
_FORMULAS: dict[Any, Any] = {
    np.negative: lambda x, /: -x,
    np.square: lambda x, /: x * x,
    np.logical_not: lambda x, /: not x,
    np.logical_and: lambda x, y, /: bool(x) & bool(y),
    np.logical_or: lambda x, y, /: bool(x) | bool(y),
    np.logical_xor: lambda x, y, /: bool(x) ^ bool(y),
    np.fmin: lambda x, y, /: y if x != x else x if y != y else min(x, y),
    np.fmax: lambda x, y, /: y if x != x else x if y != y else max(x, y),
    np.sign: lambda x, /: typed_like((x > 0) - (x < 0), x) if x == x else x,
    np.deg2rad: lambda x, /: math.radians(x),
    np.rad2deg: lambda x, /: math.degrees(x),
}


def _operator(op: type[ast.operator | ast.cmpop]) -> Any:
    return lambda code, x, y, /: code.operate(op, x, y)


for _ufunc, _op in _OPERATORS.items():
    function(_ufunc, elementwise=True)(_operator(_op))
for _ufunc, _formula in _FORMULAS.items():
    function(_ufunc, elementwise=True)(func(_formula))


def _emit_signbit(builder: Builder, _: Type, number: Number) -> Scalar:
    x = cast(builder, number, number.type.settled)
    if x.type.is_float:
        bits = I32 if x.type.bits == 32 else I64
        x = builder.value(bits, f"arith.bitcast {x.ssa} : {x.mlir} to {bits.mlir}")
    if x.type.kind != "i":
        return builder.constant(BOOL, 0)
    return builder.compare("slt", x, builder.constant(x.type, 0))


@function(np.signbit, elementwise=True)
def _signbit(code: Recorder, x: Value, /) -> Value:
    return code.compute(BOOL, _emit_signbit, as_number(x))


@function(np.logaddexp, elementwise=True)
@func
def _logaddexp(x: Any, y: Any, /) -> Any:
    a, b = floated(x, x, y), floated(y, x, y)
    # The difference of two equal infinities would be NaN.
    is_tie = stop_gradient(a) == stop_gradient(b)
    return max(a, b) + math.log1p(math.exp(0.0 if is_tie else -abs(a - b)))


@function(np.isclose, elementwise=True)
@func
def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    x, y = floated(a, a, b), floated(b, a, b)
    return ((abs(x - y) <= atol + rtol * abs(y)) & math.isfinite(y)) | (x == y)


def _emit_where(
    builder: Builder, type_: Type, condition: Number, x: Number, y: Number
) -> Scalar:
    sides = cast(builder, x, type_), cast(builder, y, type_)
    return builder.select(cast(builder, condition, BOOL), *sides)


@function(np.where, elementwise=True)
def _where(code: Recorder, condition: Value, x: Value, y: Value, /) -> Value:
    operands = operators.truth(code, as_number(condition)), as_number(x), as_number(y)
    return code.compute(lambda _, *sides: promote_all(*sides), _emit_where, *operands)


@function(np.clip, elementwise=True)
def _clip(
    code: Recorder,
    a: Value,
    a_min: Value = NONE,
    a_max: Value = NONE,
    *,
    min: Value = NONE,
    max: Value = NONE,
) -> Value:
    for limit, bounds in ((np.maximum, (a_min, min)), (np.minimum, (a_max, max))):
        for bound in bounds:
            a = a if is_none(bound) else code.apply(limit, a, bound)
    return a


@method(Array, "clip")
def _clip_array(
    code: Recorder, a: Value, min: Value = NONE, max: Value = NONE
) -> Value:
    return code.apply(np.clip, a, min, max)


def _emit_unless_integer(
    builder: Builder, type_: Type, x: Number, rounded: Number
) -> Scalar:
    return cast(builder, rounded if type_.is_float else x, type_)


@function(np.round, np.around, elementwise=True)
def _round(code: Recorder, a: Value, decimals: Value = lanes.ZERO) -> Value:
    places, x = lanes.constant(decimals, "decimals"), as_number(a)
    if abs(places) > _MAX_DECIMALS:
        raise Refusal(f"`decimals` may be from -{_MAX_DECIMALS} to {_MAX_DECIMALS}")
    scale = Literal(10.0 ** abs(places))
    there, back = (ast.Mult, ast.Div) if places >= 0 else (ast.Div, ast.Mult)
    whole = code.apply(np.rint, code.operate(there, x, scale))
    rounded = as_number(code.operate(back, whole, scale))
    if places < 0:
        result: Value = typed_like(code, rounded, x)
        return result
    return code.compute(lambda own, _: own, _emit_unless_integer, x, rounded)


@method(Array, "round")
def _round_array(code: Recorder, a: Value, decimals: Value = lanes.ZERO) -> Value:
    return code.apply(np.round, a, decimals)
