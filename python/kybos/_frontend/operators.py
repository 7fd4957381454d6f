"""Arithmetic and comparisons."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from kybos._frontend.conversions import cast, float_for, promote
from kybos._frontend.errors import Mismatch, Refusal
from kybos._frontend.ir import Builder
from kybos._frontend.values import (
    BOOL,
    I64,
    WEAK_INT,
    Literal,
    Number,
    Scalar,
    Span,
    Type,
    known_integer,
)

MAX_LITERAL_BITS = 4096
# Beyond this, multiplying would be less accurate than `math.powf`.
_MAX_MULTIPLIED_POWER = 4

Operator = type[ast.operator]

_FOLDS: dict[Operator, Callable[[Any, Any], Any]] = {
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
_BITWISE: dict[Operator, str] = {ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"}
_SHIFTS = (ast.LShift, ast.RShift)
_COMPARISONS: dict[type[ast.cmpop], tuple[str, Callable[[Any, Any], bool]]] = {
    ast.Eq: ("eq", operator.eq),
    ast.NotEq: ("ne", operator.ne),
    ast.Lt: ("lt", operator.lt),
    ast.LtE: ("le", operator.le),
    ast.Gt: ("gt", operator.gt),
    ast.GtE: ("ge", operator.ge),
}


def literal(number: bool | int | float) -> Literal:
    if isinstance(number, int):
        _limit_bits(number.bit_length())
    return Literal(number)


def _limit_bits(bits: int) -> None:
    if bits > MAX_LITERAL_BITS:
        raise Refusal(
            f"this integer has more than {MAX_LITERAL_BITS} bits; to compute in a "
            "type that wraps, cast an operand, as in `kb.u64(...)`"
        )


def _fold(op: Operator, left: Any, right: Any) -> Literal | None:
    """Python's result, where it has one that is the same on every machine."""
    try:
        if op is ast.Pow and (isinstance(left, float) or not _is_natural(right)):
            # `pow` is the host's, so only an exact power is folded.
            if isinstance(right, float) or not left or not math.isfinite(left):
                return None
            return (
                Literal(float(Fraction(left) ** right)) if abs(right) < 1100 else None
            )
        if op is ast.Pow:
            _limit_bits((abs(left).bit_length() - 1) * right)
        if op is ast.LShift:
            _limit_bits(right)
        return literal(_FOLDS[op](left, right))
    except ArithmeticError:
        return None


def _is_natural(number: float) -> bool:
    return isinstance(number, int) and number >= 0


def _span_of(op: Operator, left: Scalar, right: Scalar) -> Span | None:
    if not left.span or not right.span:
        return None
    first, second = known_integer(left), known_integer(right)
    if first is not None and second is not None:
        if op in _RING or (op in (ast.FloorDiv, ast.Mod) and second):
            result = _FOLDS[op](first, second)
            return Span(0, result, result) if left.type.holds(result) else None
    elif op is ast.Add and left.type is I64:
        return _small(Span(*map(operator.add, left.span, right.span)))
    elif op is ast.Mult and left.type is I64:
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
        if not base.type.is_float and n < 0 and not base.type.is_guess:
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


def _result_type(op: Operator, left: Type, right: Type) -> Type:
    type_ = promote(left, right)
    if op is ast.Div:
        guesses = [side for side in (left, right) if side.is_guess]
        return float_for(guesses[0] if guesses and not type_.is_float else type_)
    if type_.is_float and (op in _BITWISE or op in _SHIFTS):
        raise Mismatch("bit operations need integers, not floats; write `int(...)`")
    return I64 if type_ is BOOL and op not in _BITWISE else type_


def binary(builder: Builder, op: Operator, left: Number, right: Number) -> Number:
    if op not in _FOLDS:
        raise Refusal("kernels have no `@`; write the sum of products as a loop")
    type_ = _result_type(op, left.type, right.type)
    if isinstance(right, Literal):
        if op in _SHIFTS and right.value < 0:
            raise Refusal("a shift count cannot be negative; shift the other way")
        if isinstance(left, Literal) and (folded := _fold(op, left.value, right.value)):
            return folded
    x = cast(builder, left, type_)
    if op in _SHIFTS:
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
    if op in _BITWISE:
        return builder.apply(f"arith.{_BITWISE[op]}i", x, y)
    if op is ast.Div:
        return builder.apply("arith.divf", x, y)
    divide = _divide_floats if type_.is_float else _divide_integers
    return divide(builder, op, x, y)


def negate(builder: Builder, condition: Number) -> Number:
    """`not` of a bool."""
    return binary(builder, ast.BitXor, condition, Literal(True))


def unary(builder: Builder, op: type[ast.unaryop], number: Number) -> Number:
    if op is ast.Invert:
        if number.type is BOOL:
            raise Refusal("`~` needs an integer; for a bool, write `not`")
        is_unsigned = number.type.kind == "u"
        ones = (1 << number.type.bits) - 1 if is_unsigned else -1
        return binary(builder, ast.BitXor, number, Literal(ones))
    if not number.type.is_float:
        return binary(
            builder, ast.Add if op is ast.UAdd else ast.Sub, Literal(0), number
        )
    if op is ast.UAdd:
        return number
    if isinstance(number, Literal):
        return Literal(-number.value)
    return builder.apply("arith.negf", number)


def compare(
    builder: Builder, op: type[ast.cmpop], left: Number, right: Number
) -> Number:
    name, fold = _COMPARISONS[op]
    if isinstance(left, Literal) and isinstance(right, Literal):
        return Literal(fold(left.value, right.value))
    type_ = promote(left.type, right.type)
    if type_.is_integer:
        # A Python int is compared by value: beyond the type, it is beyond all of it.
        ends = [x.value if isinstance(x, Literal) else 0 for x in (left, right)]
        if not all(type_.holds(int(end)) for end in ends):
            return builder.constant(BOOL, fold(*ends))
        if type_.bits < 64 and any(
            isinstance(x, Scalar) and x.type is WEAK_INT for x in (left, right)
        ):
            type_ = I64
    if type_.is_float:
        name = "une" if name == "ne" else "o" + name
    elif name not in ("eq", "ne"):
        name = ("s" if type_.kind == "i" else "u") + name
    return builder.compare(
        name, cast(builder, left, type_), cast(builder, right, type_)
    )
