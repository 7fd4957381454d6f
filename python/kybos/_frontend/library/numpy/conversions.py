"""The changes of type that NumPy's functions make, for the library's helpers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.library.registry import function
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Apply, Array, Rule, Term
from kybos._frontend.types import I64, U64, Type, float_for, promote_all
from kybos._frontend.values import Value, as_number


def builtin(implementation: Callable[..., Value]) -> Any:
    """Lets a helper call this by its own name, without the recorder."""
    return function(implementation)(implementation)


def _emit_cast(builder: Builder, type_: Type, number: Number) -> Scalar:
    return cast(builder, number, type_)


def _converted(code: Recorder, x: Value, rule: Rule, *models: Value) -> Term:
    """The rule is given the types of the models, which may be arrays."""
    inputs = [y.element if isinstance(y, Array) else as_number(y) for y in models]
    term = code.term(rule, inputs)
    code.add(Apply(_emit_cast, (as_number(x),), (term,)))
    return term


def _wide_type(type_: Type) -> Type:
    if type_.is_float or not type_.is_firm:
        return type_
    return U64 if type_.kind == "u" else I64


def _float_type(*types: Type) -> Type:
    typed = [type_ for type_ in types if type_.is_float and not type_.is_weak]
    return promote_all(*(typed or map(float_for, types)))


@builtin
def widened(code: Recorder, x: Value) -> Value:
    """An integer or a bool in 64 bits, as NumPy adds them."""
    return _converted(code, x, _wide_type, x)


@builtin
def floated(code: Recorder, x: Value, *models: Value) -> Value:
    """In the float type of the models, or else of itself. Integers give f64."""
    return _converted(code, x, _float_type, *(models or [x]))


@builtin
def typed_like(code: Recorder, x: Value, *models: Value) -> Value:
    return _converted(code, x, promote_all, *models)
