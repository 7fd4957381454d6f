"""The functions of Python, `math` and NumPy that kernels can call."""

from __future__ import annotations

import ast
import functools
import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from kybos._frontend import arrays
from kybos._frontend.conversions import cast, float_for, promote_all, truth
from kybos._frontend.errors import Refusal
from kybos._frontend.ir import Builder
from kybos._frontend.operators import binary
from kybos._frontend.values import (
    BOOL,
    GUESSED_INT,
    I64,
    NONE,
    WEAK_INT,
    Array,
    Literal,
    Number,
    Scalar,
    Type,
    Value,
    as_number,
    describe,
)
from kybos._types import atomic_add

Intrinsic = Callable[..., Value]
"""Takes the builder and then the call's arguments, as its signature says."""


def as_floats(builder: Builder, *values: Value) -> list[Scalar]:
    numbers = [as_number(value) for value in values]
    type_ = float_for(promote_all(numbers))
    return [cast(builder, number, type_) for number in numbers]


# Even for a literal, the host's own `math` is not used: it differs between machines.
def _unary(op: str) -> Intrinsic:
    return lambda builder, x, /: builder.apply(op, *as_floats(builder, x))


def _binary(op: str) -> Intrinsic:
    return lambda builder, x, y, /: builder.apply(op, *as_floats(builder, x, y))


def _predicate(op: str) -> Intrinsic:
    return lambda builder, x, /: Scalar(
        BOOL, builder.apply(op, *as_floats(builder, x)).ssa
    )


def _scaling(factor: float) -> Intrinsic:
    return lambda builder, x, /: binary(
        builder, ast.Mult, as_number(x), Literal(factor)
    )


def _to_integer(op: str, fold: Callable[[float], int]) -> Intrinsic:
    def rounded(builder: Builder, x: Value, /) -> Number:
        number = as_number(x)
        if isinstance(number, Literal) and abs(number.value) < math.inf:
            return Literal(fold(number.value))
        if not number.type.is_float:
            return cast(builder, number, I64) if number.type is BOOL else number
        type_ = I64
        if number.type.is_weak:
            type_ = GUESSED_INT if number.type.is_guess else WEAK_INT
        return cast(builder, builder.apply(op, *as_floats(builder, number)), type_)

    return rounded


def _extreme(name: str) -> Intrinsic:
    def extreme(builder: Builder, first: Value, /, *rest: Value) -> Number:
        values = first if isinstance(first, tuple) and not rest else (first, *rest)
        if not values or (not rest and not isinstance(first, tuple)):
            raise Refusal(
                f"`{name}` takes several numbers, or a tuple of them; "
                "for an array, write a loop"
            )
        numbers = [as_number(value) for value in values]
        type_ = promote_all(numbers)
        known = [number.value for number in numbers if isinstance(number, Literal)]
        if len(known) == len(numbers) and not type_.is_float:
            return Literal(min(known) if name == "min" else max(known))
        op = f"arith.{name}" + {"f": "imumf", "i": "si"}.get(type_.kind, "ui")
        operands = [cast(builder, number, type_) for number in numbers]
        return functools.reduce(functools.partial(builder.apply, op), operands)

    return extreme


def _abs(builder: Builder, x: Value, /) -> Number:
    number = as_number(x)
    if isinstance(number, Literal):
        return Literal(abs(number.value))
    if number.type.kind in "if":
        return builder.apply(f"math.abs{number.type.kind}", number)
    return cast(builder, number, I64) if number.type is BOOL else number


def _log(builder: Builder, x: Value, base: Value | None = None, /) -> Scalar:
    operands = as_floats(builder, x) if base is None else as_floats(builder, x, base)
    logs = [builder.apply("math.log", operand) for operand in operands]
    return logs[0] if base is None else builder.apply("arith.divf", *logs)


def _len(builder: Builder, x: Value, /) -> Number:
    if isinstance(x, tuple):
        return Literal(len(x))
    if isinstance(x, Array) and x.shape:
        return arrays.extent(builder, x, 0)
    raise Refusal(f"`len` takes a tuple or an array with an axis, not {describe(x)}")


def _divmod(builder: Builder, x: Value, y: Value, /) -> Value:
    operands = as_number(x), as_number(y)
    return tuple(binary(builder, op, *operands) for op in (ast.FloorDiv, ast.Mod))


def _pow(builder: Builder, base: Value, exp: Value) -> Value:
    return binary(builder, ast.Pow, as_number(base), as_number(exp))


def _atomic_add(builder: Builder, a: Value, j: Value, x: Value) -> Value:
    if not isinstance(a, Array):
        raise Refusal(
            f"kb.atomic_add takes an array, not {describe(a)}; "
            "write `kb.atomic_add(counts, j, 1)`"
        )
    arrays.Element(builder, a, j).add_atomically(x)
    return NONE


def caster(type_: Type) -> Intrinsic:
    if type_ is BOOL:
        return lambda builder, x, /: truth(builder, x)
    return lambda builder, x, /: cast(builder, as_number(x), type_)


_SAME_NAME = (
    "sqrt cbrt exp exp2 expm1 log2 log10 log1p sin cos tan asin acos atan "
    "sinh cosh tanh erf erfc"
)
_MATH: dict[str, Intrinsic] = {
    **{name: _unary(f"math.{name}") for name in _SAME_NAME.split()},
    **{name: _predicate(f"math.{name}") for name in ("isnan", "isinf", "isfinite")},
    "log": _log,
    "fabs": _unary("math.absf"),
    "atan2": _binary("math.atan2"),
    "copysign": _binary("math.copysign"),
    "pow": _binary("math.powf"),
    "fmod": _binary("arith.remf"),
    "degrees": _scaling(180 / math.pi),
    "radians": _scaling(math.pi / 180),
    "floor": _to_integer("math.floor", math.floor),
    "ceil": _to_integer("math.ceil", math.ceil),
    "trunc": _to_integer("math.trunc", math.trunc),
}
_NUMPY_NAMES = (
    "sqrt cbrt exp exp2 expm1 log2 log10 log1p sin cos tan sinh cosh tanh "
    "isnan isinf isfinite fabs copysign degrees radians"
)
_INTRINSICS: dict[Any, Intrinsic] = {
    **{getattr(math, name): intrinsic for name, intrinsic in _MATH.items()},
    **{getattr(np, name): _MATH[name] for name in _NUMPY_NAMES.split()},
    **{getattr(np, f"arc{x}"): _MATH[f"a{x}"] for x in ("sin", "cos", "tan", "tan2")},
    **{getattr(np, x): _unary(f"math.{x}") for x in ("log", "floor", "ceil", "trunc")},
    np.rint: _unary("math.roundeven"),
    np.abs: _abs,
    np.minimum: lambda builder, x, y, /: _extreme("min")(builder, x, y),
    np.maximum: lambda builder, x, y, /: _extreme("max")(builder, x, y),
    abs: _abs,
    min: _extreme("min"),
    max: _extreme("max"),
    round: _to_integer("math.roundeven", round),
    len: _len,
    divmod: _divmod,
    pow: _pow,
    atomic_add: _atomic_add,
}
_BY_IDENTITY = {id(function): intrinsic for function, intrinsic in _INTRINSICS.items()}


def find(function: Any) -> Intrinsic | None:
    return _BY_IDENTITY.get(id(function))


@functools.lru_cache(maxsize=256)
def signature_of(intrinsic: Intrinsic) -> inspect.Signature:
    """Without the builder."""
    signature = inspect.signature(intrinsic)
    return signature.replace(parameters=list(signature.parameters.values())[1:])
