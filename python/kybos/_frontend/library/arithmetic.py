"""The code of the arithmetic operators, once their types are known."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar, Span, known_integer
from kybos._frontend.errors import Refusal
from kybos._frontend.routine import Literal
from kybos._frontend.types import I64, Type

# Beyond this, multiplying would be less accurate than `math.powf`.
_MAX_MULTIPLIED_POWER = 4

Operator = type[ast.operator]

FOLDS: dict[Operator, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_RING: dict[Operator, str] = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}
BITWISE: dict[Operator, str] = {ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"}
SHIFTS = (ast.LShift, ast.RShift)


def constant_result(op: Operator, left: int, right: int, type_: Type) -> int | None:
    """Of typed constants, for the operators that a size or an index may use."""
    if op in _RING or (op in (ast.FloorDiv, ast.Mod) and right):
        result: int = FOLDS[op](left, right)
        return result if type_.holds(result) else None
    return None


def _span_of(op: Operator, left: Scalar, right: Scalar) -> Span | None:
    if not left.span or not right.span:
        return None
    first, second = known_integer(left), known_integer(right)
    if first is not None and second is not None:
        result = constant_result(op, first, second, left.type)
        return None if result is None else Span(0, result, result)
    if op is ast.Add and left.type is I64:
        return _small(Span(*map(operator.add, left.span, right.span)))
    if op is ast.Mult and left.type is I64:
        factor, span = (second, left.span) if first is None else (first, right.span)
        if factor is not None and factor > 0:
            return _small(Span(*(factor * part for part in span)))
    return None


def _small(span: Span) -> Span | None:
    """A span says nothing if the arithmetic behind it might have wrapped."""
    return span if max(map(abs, span)) < 2**31 else None


def _divide_floats(builder: Builder, op: Operator, x: Scalar, y: Scalar) -> Scalar:
    """`x // y` or `x % y`, rounded as Python and NumPy round them."""
    apply, select, compare = builder.apply, builder.select, builder.compare
    zero, half, one = (builder.constant(x.type, n) for n in (0.0, 0.5, 1.0))
    rest = apply("arith.remf", x, y)
    signs = apply("arith.xori", compare("olt", rest, zero), compare("olt", y, zero))
    is_inexact = compare("une", rest, zero)
    overshoots = apply("arith.andi", is_inexact, signs)
    if op is ast.Mod:
        rest = select(overshoots, apply("arith.addf", rest, y), rest)
        return select(is_inexact, rest, apply("math.copysign", zero, y))
    near = apply("arith.divf", apply("arith.subf", x, rest), y)
    near = select(overshoots, apply("arith.subf", near, one), near)
    floor = apply("math.floor", near)
    is_low = compare("ogt", apply("arith.subf", near, floor), half)
    floor = select(is_low, apply("arith.addf", floor, one), floor)
    ratio = apply("arith.divf", x, y)
    floor = select(
        compare("oeq", near, zero), apply("math.copysign", zero, ratio), floor
    )
    return select(compare("oeq", y, zero), ratio, floor)


def _divide_integers(builder: Builder, op: Operator, x: Scalar, y: Scalar) -> Scalar:
    divisor = known_integer(y) or 0
    if divisor > 0 and divisor.bit_count() == 1:
        if op is ast.Mod:
            return builder.apply("arith.andi", x, builder.constant(x.type, divisor - 1))
        return _shift(builder, ast.RShift, x, Literal(divisor.bit_length() - 1))
    if x.type.kind == "u":
        return builder.apply("arith.remui" if op is ast.Mod else "arith.divui", x, y)
    quotient = builder.apply("arith.floordivsi", x, y)
    if op is ast.FloorDiv:
        return quotient
    return builder.apply("arith.subi", x, builder.apply("arith.muli", quotient, y))


def _shift(builder: Builder, op: Operator, x: Scalar, count: Number) -> Scalar:
    if isinstance(count, Literal):
        count = Literal(min(count.value, x.type.bits))
    name = "shli" if op is ast.LShift else "shrsi" if x.type.kind == "i" else "shrui"
    return builder.apply(f"arith.{name}", x, cast(builder, count, x.type))


def _multiply_out(builder: Builder, base: Scalar, exponent: int) -> Scalar:
    if exponent == 0:
        return builder.constant(base.type, 1)
    multiply = "arith.mulf" if base.type.is_float else "arith.muli"
    result = base
    for bit in f"{exponent:b}"[1:]:
        result = builder.apply(multiply, result, result)
        if bit == "1":
            result = builder.apply(multiply, result, base)
    return result


def _integer_power(builder: Builder, base: Scalar, exponent: Scalar) -> Scalar:
    """Squares and multiplies, once for each bit of the exponent."""
    type_, mlir = base.type, base.mlir
    zero, one = builder.constant(type_, 0), builder.constant(type_, 1)
    if type_.kind == "i":
        builder.check(
            builder.compare("sge", exponent, zero),
            "value",
            "an integer cannot be raised to the power {}; make the base a float",
            cast(builder, exponent, I64),
        )
    names = [[builder.fresh() for _ in range(3)] for _ in range(3)]
    types = ", ".join([mlir] * 3)
    before: list[Any] = []
    after: list[Any] = []
    with builder.inside(before):
        goes_on = builder.compare("ne", Scalar(type_, names[0][2]), zero)
        builder.emit(f"scf.condition({goes_on.ssa}) {', '.join(names[0])} : {types}")
    with builder.inside(after):
        product, square, bits = (Scalar(type_, name) for name in names[1])
        is_odd = builder.compare("ne", builder.apply("arith.andi", bits, one), zero)
        following = (
            builder.apply("arith.muli", product, builder.select(is_odd, square, one)),
            builder.apply("arith.muli", square, square),
            builder.apply("arith.shrui", bits, one),
        )
        builder.emit(f"scf.yield {', '.join(x.ssa for x in following)} : {types}")
    starts = zip(names[0], (one, base, exponent), strict=True)
    builder.emit(
        f"scf.while ({', '.join(f'{name} = {x.ssa}' for name, x in starts)}) "
        f": ({types}) -> ({types}) {{",
        before,
        f"}} do {{ ^bb0({', '.join(f'{name}: {mlir}' for name in names[1])}):",
        after,
        "}",
        results=names[2],
    )
    return Scalar(type_, names[2][0])


def _power(builder: Builder, base: Scalar, exponent: Number) -> Scalar:
    if isinstance(exponent, Literal):
        n = exponent.value
        if not base.type.is_float and n < 0:
            raise Refusal(
                "an integer cannot be raised to a negative power; "
                "make the base a float, as in `float(...)`"
            )
        if not base.type.is_float or n in range(_MAX_MULTIPLIED_POWER + 1):
            return _multiply_out(builder, base, abs(int(n)))
        if n == -1:
            return builder.apply("arith.divf", builder.constant(base.type, 1), base)
    power = cast(builder, exponent, base.type)
    if base.type.is_float:
        return builder.apply("math.powf", base, power)
    return _integer_power(builder, base, power)


def emit(
    op: Operator, builder: Builder, type_: Type, left: Number, right: Number
) -> Scalar:
    x = cast(builder, left, type_)
    if op in SHIFTS:
        return _shift(builder, op, x, right)
    if op is ast.Pow:
        return _power(builder, x, right)
    y = cast(builder, right, type_)
    span = _span_of(op, x, y)
    if span and span.stride == 0 and span.low == span.high:
        return builder.constant(type_, span.low)
    if op in _RING:
        suffix = "f" if type_.is_float else "i"
        return Scalar(
            type_, builder.apply(f"arith.{_RING[op]}{suffix}", x, y).ssa, span
        )
    if op in BITWISE:
        return builder.apply(f"arith.{BITWISE[op]}i", x, y)
    if op is ast.Div:
        return builder.apply("arith.divf", x, y)
    divide = _divide_floats if type_.is_float else _divide_integers
    return divide(builder, op, x, y)
