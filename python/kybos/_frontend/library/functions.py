"""The functions of Python, `math`, NumPy and Kybos that kernels can call."""

from __future__ import annotations

import ast
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, exponents, operators, registry
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal, Term
from kybos._frontend.types import BOOL, Type, float_for, integer_for, promote_all
from kybos._frontend.values import NONE, Complex, Static, Value, as_number, describe
from kybos._types import atomic_add, local

Builtin = Callable[..., Value]
"""Takes the recorder and then the call's arguments, as its signature says."""


def _float_type(*types: Type) -> Type:
    return float_for(promote_all(*types))


# Even for a literal, the host's own `math` is not used: it differs between machines.
def on_floats(code: Recorder, op: str, *values: Value) -> Term:
    def emit(builder: Builder, type_: Type, *numbers: Number) -> Scalar:
        return builder.apply(op, *(cast(builder, x, type_) for x in numbers))

    return code.compute(_float_type, emit, *map(as_number, values))


def _unary(op: str) -> Builtin:
    return lambda code, x, /: on_floats(code, op, x)


def _binary(op: str) -> Builtin:
    return lambda code, x, y, /: on_floats(code, op, x, y)


def _predicate(op: str) -> Builtin:
    def emit(builder: Builder, _: Type, number: Number) -> Scalar:
        operand = cast(builder, number, float_for(number.type))
        return builder.value(BOOL, f"{op} {operand.ssa} : {operand.mlir}")

    return lambda code, x, /: code.compute(BOOL, emit, as_number(x))


def _scaling(factor: float) -> Builtin:
    return lambda code, x, /: operators.binary(
        code, ast.Mult, as_number(x), Literal(factor)
    )


def _to_integer(op: str, fold: Callable[[float], int]) -> Builtin:
    def emit(builder: Builder, type_: Type, number: Number) -> Scalar:
        if number.type.is_float:
            number = builder.apply(op, cast(builder, number, number.type))
        return cast(builder, number, type_)

    def rounded(code: Recorder, x: Value, /) -> Term:
        number = as_number(x)
        if isinstance(number, Literal) and abs(number.value) < math.inf:
            return Literal(fold(number.value))
        return code.compute(integer_for, emit, number, known=number.known)

    return rounded


def _extreme(name: str) -> Builtin:
    def emit(builder: Builder, type_: Type, *numbers: Number) -> Scalar:
        op = f"arith.{name}" + {"f": "imumf", "i": "si"}.get(type_.kind, "ui")
        operands = [cast(builder, number, type_) for number in numbers]
        return functools.reduce(functools.partial(builder.apply, op), operands)

    def extreme(code: Recorder, first: Value, /, *rest: Value) -> Value:
        if isinstance(first, Array) and not rest:
            return code.call_method(first, f"__{name}__")
        values = first if isinstance(first, tuple) and not rest else (first, *rest)
        if not values or (not rest and not isinstance(first, tuple)):
            raise Refusal(
                f"`{name}` takes several numbers, or a tuple or an array of them; "
                f"write `{name}(x, y)`"
            )
        numbers = [as_number(value) for value in values]
        whole = [x for x in numbers if isinstance(x, Literal) and not x.type.is_float]
        if len(whole) == len(numbers):
            return (min if name == "min" else max)(whole, key=lambda x: x.value)
        known = None if numbers[1:] else numbers[0].known
        term = code.compute(promote_all, emit, *numbers, known=known)
        if len(numbers) == 2:
            term.monotonic = min if name == "min" else max
        return term

    return extreme


def _emit_abs(builder: Builder, type_: Type, number: Scalar) -> Scalar:
    if number.type.kind in "if":
        return builder.apply(f"math.abs{number.type.kind}", number)
    return cast(builder, number, type_)


def _abs(code: Recorder, x: Value, /) -> Term:
    number = as_number(x)
    if isinstance(number, Literal):
        return Literal(abs(number.value))
    known = number.known if number.known and number.known.type.kind == "u" else None
    return code.compute(operators.as_arithmetic, _emit_abs, number, known=known)


def _emit_log(builder: Builder, type_: Type, *numbers: Number) -> Scalar:
    operands = [cast(builder, number, type_) for number in numbers]
    logs = [builder.apply("math.log", operand) for operand in operands]
    return builder.apply("arith.divf", *logs) if logs[1:] else logs[0]


def _log(code: Recorder, x: Value, base: Value | None = None, /) -> Term:
    values = [x] if base is None else [x, base]
    return code.compute(_float_type, _emit_log, *map(as_number, values))


def _divmod(code: Recorder, x: Value, y: Value, /) -> Value:
    operands = as_number(x), as_number(y)
    return tuple(
        operators.binary(code, op, *operands) for op in (ast.FloorDiv, ast.Mod)
    )


def _pow(code: Recorder, base: Value, exp: Value) -> Value:
    return operators.binary(code, ast.Pow, as_number(base), as_number(exp))


def _atomic_add(code: Recorder, a: Value, j: Value, x: Value) -> Value:
    if not isinstance(a, Array):
        raise Refusal(
            f"kb.atomic_add takes an array, not {describe(a)}; "
            "write `kb.atomic_add(counts, j, 1)`"
        )
    arrays.Element(code, a, j).add_atomically(x)
    return NONE


@functools.cache
def caster(type_: Type) -> Builtin:
    def call(code: Recorder, x: Value, /) -> Value:
        if type_.is_float and isinstance(x, Static) and isinstance(x.value, str):
            try:
                x = Literal(float(x.value))
            except ValueError:
                raise Refusal(f"{x.value!r} does not spell a float") from None
        if type_.is_float and isinstance(x, Complex):
            raise Refusal(
                "this cast would drop the imaginary part; write `np.complex128(...)` "
                "or `np.complex64(...)`, or take `.real` first"
            )
        return operators.cast(code, as_number(x), type_)

    return call


minimum = _extreme("min")

_SAME_NAME = (
    "sqrt cbrt exp exp2 expm1 log2 log10 log1p sin cos tan asin acos atan "
    "sinh cosh tanh asinh acosh atanh erf erfc"
)
_MATH: dict[str, Builtin] = {
    **{name: _unary(f"math.{name}") for name in _SAME_NAME.split()},
    **{name: _predicate(f"math.{name}") for name in ("isnan", "isinf", "isfinite")},
    "log": _log,
    "fabs": _unary("math.absf"),
    "atan2": _binary("math.atan2"),
    "copysign": _binary("math.copysign"),
    "pow": _binary("math.powf"),
    "fmod": _binary("arith.remf"),
    "hypot": _binary("kybos.hypot"),
    "frexp": exponents.frexp,
    "ldexp": exponents.ldexp,
    "degrees": _scaling(180 / math.pi),
    "radians": _scaling(math.pi / 180),
    "floor": _to_integer("math.floor", math.floor),
    "ceil": _to_integer("math.ceil", math.ceil),
    "trunc": _to_integer("math.trunc", math.trunc),
}
_NUMPY_NAMES = (
    "sqrt cbrt exp exp2 expm1 log2 log10 log1p sin cos tan sinh cosh tanh "
    "isnan isinf isfinite fabs copysign hypot degrees radians frexp ldexp"
)
_NUMPY_INVERSES = "sin cos tan tan2 sinh cosh tanh"
_ELEMENTWISE: dict[Any, Builtin] = {
    **{getattr(math, name): builtin for name, builtin in _MATH.items()},
    **{getattr(np, name): _MATH[name] for name in _NUMPY_NAMES.split()},
    **{getattr(np, f"arc{x}"): _MATH[f"a{x}"] for x in _NUMPY_INVERSES.split()},
    **{getattr(np, x): _unary(f"math.{x}") for x in ("log", "floor", "ceil", "trunc")},
    np.rint: _unary("math.roundeven"),
    np.abs: _abs,
    np.minimum: lambda code, x, y, /: _extreme("min")(code, x, y),
    np.maximum: lambda code, x, y, /: _extreme("max")(code, x, y),
    abs: _abs,
    round: _to_integer("math.roundeven", round),
    divmod: _divmod,
    pow: _pow,
}
_OTHERS: dict[Any, Builtin] = {
    min: minimum,
    max: _extreme("max"),
    len: arrays.length,
    local: arrays.local,
    atomic_add: _atomic_add,
}
for _target, _builtin in (_ELEMENTWISE | _OTHERS).items():
    registry.function(_target, elementwise=_target in _ELEMENTWISE)(_builtin)
