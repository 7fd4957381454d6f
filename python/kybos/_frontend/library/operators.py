"""The operators: how they fold, and what types they give."""

from __future__ import annotations

import ast
import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from kybos._frontend.emit import conversions
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.errors import Mismatch, Refusal
from kybos._frontend.library import arithmetic
from kybos._frontend.library.arithmetic import BITWISE, FOLDS, SHIFTS, Operator
from kybos._frontend.limits import limit_bits
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Apply, Known, Literal, Term, Widened
from kybos._frontend.types import (
    BOOL,
    I64,
    OPEN_INT,
    WEAK_INT,
    Firmness,
    Type,
    converts_to,
    float_for,
    promote,
)

COMPARISONS: dict[type[ast.cmpop], tuple[str, Callable[[Any, Any], bool]]] = {
    ast.Eq: ("eq", operator.eq),
    ast.NotEq: ("ne", operator.ne),
    ast.Lt: ("lt", operator.lt),
    ast.LtE: ("le", operator.le),
    ast.Gt: ("gt", operator.gt),
    ast.GtE: ("ge", operator.ge),
}


METHODS: dict[type[ast.AST], tuple[str, str]] = {
    **{
        op: (name, f"r{name}")
        for op, name in (
            *((ast.Add, "add"), (ast.Sub, "sub"), (ast.Mult, "mul")),
            *((ast.Div, "truediv"), (ast.FloorDiv, "floordiv"), (ast.Mod, "mod")),
            *((ast.Pow, "pow"), (ast.LShift, "lshift"), (ast.RShift, "rshift")),
            *((ast.BitAnd, "and"), (ast.BitOr, "or"), (ast.BitXor, "xor")),
            (ast.MatMult, "matmul"),
        )
    },
    ast.USub: ("neg", ""),
    ast.UAdd: ("pos", ""),
    ast.Invert: ("invert", ""),
    ast.Eq: ("eq", "eq"),
    ast.NotEq: ("ne", "ne"),
    ast.Lt: ("lt", "gt"),
    ast.Gt: ("gt", "lt"),
    ast.LtE: ("le", "ge"),
    ast.GtE: ("ge", "le"),
}
"""The name of each operator's special method, and that of its reflection."""


def literal(number: bool | int | float, origin: Any = None) -> Literal:
    if isinstance(number, int):
        limit_bits(number.bit_length())
    return Literal(number, origin)


def _exact_power(base: float, exponent: int) -> float:
    """Rounded once, as the quotient of two integers is."""
    top, bottom = (part ** abs(exponent) for part in base.as_integer_ratio())
    return float(top / bottom if exponent >= 0 else bottom / top)


def _fold(op: Operator, left: Any, right: Any) -> Literal | None:
    """Python's result, where it has one that is the same on every machine."""
    try:
        if op is ast.Pow and (isinstance(left, float) or not _is_natural(right)):
            # `pow` is the host's, so only an exact power is folded.
            if isinstance(right, float) or not left or not math.isfinite(left):
                return None
            return Literal(_exact_power(left, right)) if abs(right) < 1100 else None
        if op is ast.Pow:
            limit_bits((abs(left).bit_length() - 1) * right)
        if op is ast.LShift:
            limit_bits(right)
        return literal(FOLDS[op](left, right))
    except ArithmeticError:
        return None


def _is_natural(number: float) -> bool:
    return isinstance(number, int) and number >= 0


def _result_type(op: Operator, left: Type, right: Type) -> Type:
    type_ = promote(left, right)
    if op is ast.Div and not type_.is_float:
        # An integer does not say which float the quotient of a variable is.
        is_open = Firmness.OPEN in (left.firmness, right.firmness)
        return float_for(OPEN_INT if is_open else type_)
    if type_.is_float and (op in BITWISE or op in SHIFTS):
        raise Mismatch("bit operations need integers, not floats; write `int(...)`")
    return I64 if type_ is BOOL and op not in BITWISE else type_


def _known_result(
    op: Operator, left: Known | None, right: Known | None
) -> Known | None:
    if left is None or right is None:
        return None
    type_ = I64
    for one, other in ((left.type, right.type), (right.type, left.type)):
        if converts_to(one, other):
            type_ = other.settled
    result = arithmetic.constant_result(op, left.value, right.value, type_)
    return None if result is None else Known(result, type_)


_RULES = {op: functools.partial(_result_type, op) for op in FOLDS}
_EMITTERS = {op: functools.partial(arithmetic.emit, op) for op in FOLDS}


def binary(code: Recorder, op: Operator, left: Term, right: Term) -> Term:
    if op not in FOLDS:
        raise Refusal("`@` multiplies arrays; for numbers, write `*`")
    if isinstance(right, Literal):
        if isinstance(left, Literal):
            _result_type(op, left.type, right.type)
        if op in SHIFTS and right.value < 0:
            raise Refusal("a shift count cannot be negative; shift the other way")
        if isinstance(left, Literal) and (folded := _fold(op, left.value, right.value)):
            return folded
    known = _known_result(op, left.known, right.known)
    if op is ast.Pow and left.known and isinstance(right, Literal) and right.known:
        # These two powers need no multiplication.
        known = {0: Known(1, left.known.type), 1: left.known}.get(right.known.value)
    term = code.compute(_RULES[op], _EMITTERS[op], left, right, known=known)
    term.monotonic = None if op is ast.Mod or op in BITWISE else FOLDS[op]
    return term


def truth(code: Recorder, number: Term) -> Term:
    if isinstance(number, Literal):
        return Literal(bool(number.value))
    if number.type is BOOL:
        return number
    return code.compute(BOOL, lambda b, _, x: conversions.truth(b, x), number)


def negate(code: Recorder, condition: Term) -> Term:
    """`not` of a bool."""
    return binary(code, ast.BitXor, condition, Literal(True))


def as_arithmetic(type_: Type) -> Type:
    """The type in which arithmetic on one number is done."""
    return I64 if type_ is BOOL else type_


def _inverted_type(type_: Type) -> Type:
    if type_ is BOOL:
        raise Refusal("`~` needs an integer; for a bool, write `not`")
    return _result_type(ast.BitXor, type_, type_)


def _emit_unary(
    op: type[ast.unaryop], builder: Builder, type_: Type, number: Scalar
) -> Scalar:
    if op is ast.Invert:
        ones = Literal((1 << type_.bits) - 1 if type_.kind == "u" else -1)
        return arithmetic.emit(ast.BitXor, builder, type_, number, ones)
    if type_.is_float:
        return number if op is ast.UAdd else builder.apply("arith.negf", number)
    return arithmetic.emit(_FROM_ZERO[op], builder, type_, Literal(0), number)


UNARY_FOLDS: dict[type[ast.unaryop], Callable[[Any], Any]] = {
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
}
_FROM_ZERO: dict[type[ast.unaryop], Operator] = {ast.UAdd: ast.Add, ast.USub: ast.Sub}


def unary(code: Recorder, op: type[ast.unaryop], number: Term) -> Term:
    rule = _inverted_type if op is ast.Invert else as_arithmetic
    if isinstance(number, Literal):
        rule(number.type)
        return literal(UNARY_FOLDS[op](number.value))
    known = None
    if op in _FROM_ZERO:
        known = _known_result(_FROM_ZERO[op], Literal(0).known, number.known)
    return code.compute(rule, functools.partial(_emit_unary, op), number, known=known)


def invert(code: Recorder, element: Term) -> Term:
    """`~` of an array's element, which for a bool is `not`."""

    def rule(type_: Type) -> Type:
        return type_ if type_ is BOOL else _inverted_type(type_)

    def emit(builder: Builder, type_: Type, number: Scalar) -> Scalar:
        if type_ is BOOL:
            return builder.apply("arith.xori", number, builder.constant(BOOL, True))
        return _emit_unary(ast.Invert, builder, type_, number)

    return code.compute(rule, emit, element)


def compare(code: Recorder, op: type[ast.cmpop], left: Term, right: Term) -> Term:
    if isinstance(left, Literal) and isinstance(right, Literal):
        return Literal(COMPARISONS[op][1](left.value, right.value))
    return code.compute(BOOL, functools.partial(_emit_comparison, op), left, right)


def _emit_comparison(
    op: type[ast.cmpop], builder: Builder, _: Type, left: Number, right: Number
) -> Scalar:
    name, fold = COMPARISONS[op]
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
    x, y = (conversions.cast(builder, number, type_) for number in (left, right))
    return builder.compare(name, x, y)


def _known_as(number: Term, type_: Type) -> Known | None:
    value = number.known and number.known.value
    if isinstance(number, Literal) and abs(number.value) < math.inf:
        value = int(number.value)
    if isinstance(value, int) and type_.is_integer and type_.holds(value):
        return Known(value, type_)
    return None


def through_half(code: Recorder, number: Term, half: Type) -> Term:
    """Rounds to a 16-bit float, and gives that as an f32."""

    def emit(builder: Builder, _: Type, x: Number) -> Scalar:
        return conversions.loaded(builder, conversions.cast(builder, x, half))

    term = Widened(half)
    code.add(Apply(emit, [number], [term]))
    return term


def cast(code: Recorder, number: Term, type_: Type) -> Term:
    """As in `kb.f32(x)`."""
    if type_ is BOOL:
        return truth(code, number)
    if type_.is_half:
        return through_half(code, number, type_)
    known = _known_as(number, type_)
    return code.compute(
        type_, lambda b, _, x: conversions.cast(b, x, type_), number, known=known
    )


def convert(code: Recorder, number: Term, type_: Type, place: str) -> Term:
    """Converts to the type of an annotation, if that needs no cast."""
    if type_.is_half:
        return through_half(code, number, type_)
    return code.compute(
        type_,
        lambda builder, _, x: conversions.convert(builder, x, type_, place),
        number,
        known=_known_as(number, type_),
    )
