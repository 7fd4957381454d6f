"""What a kernel does with a captured object. Python does it, at each launch too."""

from __future__ import annotations

import ast
import enum
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library.operators import METHODS
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve.captures import MISSING
from kybos._frontend.routine import Literal, Term
from kybos._frontend.values import (
    Complex,
    Record,
    Static,
    Value,
    describe,
    is_none,
    summary,
)
from kybos._records import field_names, is_record


def object_of(value: Value) -> Any:
    """The Python object that a value is, or `MISSING` if only the kernel knows it."""
    if isinstance(value, Literal):
        return value.value if value.origin is None else value.origin
    if isinstance(value, Complex):
        parts = object_of(value.parts)
        return parts if parts is MISSING else complex(*parts)
    if isinstance(value, Record):
        return MISSING if value.origin is None else value.origin
    if isinstance(value, tuple):
        parts = tuple(map(object_of, value))
        return MISSING if any(part is MISSING for part in parts) else parts
    return value.value if isinstance(value, Static) else MISSING


def field_position(code: Recorder, record: Record, name: str) -> int | None:
    """Of a record's field, unless its class has given the name another meaning."""
    fields = field_names(record.kind) if is_record(record.kind) else ()
    if name not in fields or isinstance(getattr(record.kind, name, None), property):
        return None
    if record.assumption:
        record.assumption.rely(f"`{name}` cannot be read here", code.place)
    return int(fields.index(name))


def attribute(code: Recorder, owner: Value, name: str) -> Value:
    if isinstance(owner, Record):
        position = field_position(code, owner, name)
        if position is not None:
            return owner[position]
    is_object = isinstance(owner, Static) or getattr(owner, "origin", None) is not None
    found = code.captures.attribute(object_of(owner), name) if is_object else MISSING
    if found is MISSING:
        kind = getattr(owner, "kind", None)
        fields = f"; it has {', '.join(field_names(kind))}" if is_record(kind) else ""
        raise Refusal(
            f"{describe(owner)} has no attribute `{name}` in a kernel{fields}"
        )
    return code.captures.value_of(found, name)


def entry(code: Recorder, owner: Value, index: Value) -> Value:
    if not isinstance(owner, Static) or not isinstance(
        owner.value, Mapping | tuple | list
    ):
        raise Refusal(
            f"{describe(owner)} cannot be indexed; "
            "pass an array as a parameter annotated `kb.Array[dtype]`"
        )
    what = (
        "dictionary" if isinstance(owner.value, Mapping) else type(owner.value).__name__
    )
    key = object_of(index)
    if key is MISSING:
        raise Refusal(f"a {what} needs a constant key; use an array instead")
    found = code.captures.entry(owner.value, key)
    if found is MISSING:
        raise Refusal(f"this {what} has no key {key!r}")
    return code.captures.value_of(found, str(key))


def _has_identity(value: Value) -> bool:
    return isinstance(value, Static) or isinstance(object_of(value), enum.Enum)


def is_identical(left: Value, right: Value) -> bool:
    is_constant = all(object_of(side) is not MISSING for side in (left, right))
    if not (is_none(left) or is_none(right)) and not (
        is_constant and (_has_identity(left) or _has_identity(right))
    ):
        raise Refusal("`is` cannot compare numbers or arrays; write `==`")
    return summary(left) == summary(right)


_COMPARISONS: dict[type[ast.AST], Callable[[Any, Any], bool]] = {
    ast.Eq: lambda left, right: bool(left == right),
    ast.NotEq: lambda left, right: bool(left != right),
}


def compare(code: Recorder, op: ast.cmpop, left: Value, right: Value) -> Literal | None:
    """`==` or `!=` of two constants, one of which is not a number."""
    objects = object_of(left), object_of(right)
    has_static = isinstance(left, Static) or isinstance(right, Static)
    if type(op) not in _COMPARISONS or not has_static:
        return None
    if any(x is MISSING for x in objects):
        return None
    comparison = _COMPARISONS[type(op)]
    if all(map(_is_immutable, objects)):
        return Literal(comparison(*objects))
    return Literal(code.captures.outcome(comparison, *objects))


def _is_immutable(value: Any) -> bool:
    """As far as `==` can tell, so that a launch need not ask again."""
    is_by_identity = not any("__eq__" in vars(x) for x in type(value).__mro__[:-1])
    return (
        is_by_identity
        or type(value) in (str, int, float)
        or isinstance(value, np.dtype)
    )


def _overrides(number: Term, method: str) -> bool:
    if not isinstance(number, Literal) or number.origin is None:
        return False
    name = f"__{method}__"
    own = getattr(type(number.origin), name, None)
    return own is not getattr(type(number.value), name, None)


def overloaded(code: Recorder, op: type[ast.AST], *operands: Term) -> Value | None:
    """The result of an operator, if a captured number's class has redefined it."""
    methods = METHODS[op]
    owners = [x for x, y in zip(operands, methods, strict=False) if _overrides(x, y)]
    if not owners:
        return None
    objects = [object_of(operand) for operand in operands]
    if all(x is not MISSING for x in objects):
        result = code.captures.outcome(getattr(operator, f"__{methods[0]}__"), *objects)
        return code.captures.value_of(result, methods[0])
    kind = type(object_of(owners[0]))
    # A flag's bits combine as an integer's do.
    if issubclass(kind, enum.Flag):
        return None
    raise Refusal(
        f"{kind.__name__} has its own `__{methods[0]}__`, which a kernel cannot run; "
        "capture a plain int or float instead"
    )
