"""Operators and attributes of any value, by Python's protocol of special methods."""

from __future__ import annotations

import ast
import functools

from kybos._frontend.errors import Refusal
from kybos._frontend.library import operators, registry
from kybos._frontend.resolve import calls, objects, records
from kybos._frontend.resolve.captures import MISSING
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.routine import Array, Stream, Term
from kybos._frontend.values import Record, Static, Value, as_number, describe

_RESIZING_METHODS = ("append", "clear", "extend", "insert", "pop", "remove")


def _attempt(frame: Frame, owner: Value, name: str, *others: Value) -> Value | None:
    """Calls a special method, if there is one that takes these operands."""
    if isinstance(owner, Term) or (
        isinstance(owner, Static) and not records.kind_of(owner)
    ):
        return None
    callee = calls.method_of(frame, owner, f"__{name}__")
    if callee is None:
        return None
    result = calls.invoke(callee, others, {}, f"__{name}__")
    declines = isinstance(result, Static) and result.value is NotImplemented
    return None if declines else result


def _refuse(name: str, *operands: Value) -> Refusal:
    for operand in operands:
        if kind := records.kind_of(operand):
            reflected = name if operand is operands[0] else f"r{name}"
            return Refusal(
                f"this operator does not take {' and '.join(map(describe, operands))}; "
                f"give {kind.__name__} a method `__{reflected}__`, or use its fields"
            )
    for operand in sorted(operands, key=lambda x: isinstance(x, Array)):
        as_number(operand)
    raise AssertionError("operators of numbers are not looked up")


def operate(
    frame: Frame, op: type[ast.operator | ast.cmpop], left: Value, right: Value
) -> Value:
    code = frame.code
    if isinstance(left, Term) and isinstance(right, Term):
        if (result := objects.overloaded(code, op, left, right)) is not None:
            return result
        if issubclass(op, ast.cmpop):
            return operators.compare(code, op, left, right)
        return operators.binary(code, op, left, right)
    name, reflected = operators.METHODS[op]
    result = _attempt(frame, left, name, right)
    if result is None:
        result = _attempt(frame, right, reflected, left)
    if result is None:
        raise _refuse(name, left, right)
    return result


def update(frame: Frame, op: type[ast.operator], left: Value, right: Value) -> Value:
    """What `left op= right` assigns."""
    result = _attempt(frame, left, f"i{operators.METHODS[op][0]}", right)
    return operate(frame, op, left, right) if result is None else result


def unary(frame: Frame, op: type[ast.unaryop], operand: Value) -> Value:
    name = operators.METHODS[op][0]
    if isinstance(operand, Term):
        result = objects.overloaded(frame.code, op, operand)
        return operators.unary(frame.code, op, operand) if result is None else result
    if (result := _attempt(frame, operand, name)) is None:
        raise _refuse(name, operand)
    return result


def _of_record(frame: Frame, owner: Value, name: str) -> Value | None:
    """A property or a constant of the class, where Python has no object to ask."""
    if not isinstance(owner, Record) or owner.origin is not None:
        return None
    found = records.member_of(frame.code, owner, name)
    if isinstance(found, property | functools.cached_property):
        getter = found.fget if isinstance(found, property) else found.func
        return calls.invoke(calls.helper_of(frame, getter), [owner], {}, name)
    if found is MISSING or hasattr(found, "__get__"):
        return None
    return frame.code.captures.value_of(found, name)


def attribute(frame: Frame, owner: Value, name: str) -> Value:
    if isinstance(owner, Stream):
        raise Refusal(f"a kb.Rng has only methods; call one, as in `rng.{name}()`")
    if (value := _of_record(frame, owner, name)) is not None:
        return value
    if isinstance(owner, Static | tuple) or getattr(owner, "origin", None) is not None:
        return objects.attribute(frame.code, owner, name)
    if found := registry.find_attribute(owner, name):
        return calls.invoke(calls.implemented_by(frame, found), [owner], {}, name)
    if registry.find_method(owner, name):
        raise Refusal(f"`{name}` is a method; call it, as in `.{name}()`")
    if (value := _attempt(frame, owner, "getattr", Static(name))) is not None:
        return value
    if isinstance(owner, Array) and owner.is_list and name in _RESIZING_METHODS:
        raise Refusal(
            f"a list in a kernel has no `{name}`; make one of the largest size, as in "
            "`[0.0] * 100`, and count how much of it is used"
        )
    members = ", ".join(registry.members_of(owner))
    raise Refusal(
        f"{describe(owner)} has no attribute `{name}` in a kernel"
        + (f"; it has {members}" if members else "")
    )
