"""Records: named tuples and frozen dataclasses, whose methods are helpers.

A captured dataclass stays a Python object, so that its numbers stay constants, until
something needs it *opened* into its fields.
"""

from __future__ import annotations

import dataclasses
import inspect
from typing import Any

from kybos._frontend.errors import Refusal
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve import hints
from kybos._frontend.resolve.captures import MISSING
from kybos._frontend.routine import Slot, Stream
from kybos._frontend.values import Leaf, Record, Static, Value, describe, map_leaves
from kybos._layouts import fields_of
from kybos._records import field_names, is_record
from kybos._types import func


def kind_of(value: Value) -> type | None:
    if isinstance(value, Record):
        return value.kind
    is_captured = isinstance(value, Static) and is_record(type(value.value))
    return type(value.value) if isinstance(value, Static) and is_captured else None


def is_written(function: Any) -> bool:
    """Whether a class has it from its author, and not from Python."""
    return (
        inspect.isfunction(function)
        and function.__module__ not in ("collections", "dataclasses")
        and not inspect.unwrap(function).__code__.co_filename.startswith("<string")
    )


def member_of(code: Recorder, owner: Value, name: str) -> Any:
    """What a record's class has under a name, or `MISSING`."""
    kind = kind_of(owner)
    if kind is None or (is_record(kind) and name in field_names(kind)):
        return MISSING
    found = next((vars(x)[name] for x in kind.__mro__ if name in vars(x)), MISSING)
    if found is not getattr(tuple, name, MISSING):
        code.captures.attribute(kind, name)
        if isinstance(owner, Record) and owner.assumption:
            owner.assumption.rely(f"`{name}` cannot be used here", code.place)
    return found


def typed(code: Recorder, record: Record) -> Record:
    """With each field converted to the type of its annotation."""
    try:
        meanings = fields_of(record.kind)
    except TypeError:
        # It names a local class. Only a kernel's parameter must have every type.
        return record
    parts = [
        hints.enforce(code, part, meaning, f"the field `{record.kind.__name__}.{name}`")
        for part, (name, meaning) in zip(record, meanings.items(), strict=True)
    ]
    return Record.of(parts, record.kind, None, record.assumption)


def opened(code: Recorder, value: Value) -> Value:
    """With the fields in place of each captured dataclass."""

    def open_leaf(_: Slot, leaf: Leaf) -> Value:
        if not isinstance(leaf, Static) or not (kind := kind_of(leaf)):
            return leaf
        captures = code.captures
        parts = [
            captures.value_of(captures.attribute(leaf.value, name), name)
            for name in field_names(kind)
        ]
        return typed(code, Record.of([opened(code, part) for part in parts], kind))

    return map_leaves(value, open_leaf)


def constructor_of(kind: Any) -> inspect.Signature:
    is_custom = is_written(kind.__init__) or any(
        is_written(getattr(vars(x).get("__new__"), "__func__", None))
        for x in kind.__mro__
        if "_fields" not in vars(x)
    )
    parameters = inspect.signature(kind).parameters
    if is_custom or set(parameters) != set(field_names(kind)):
        raise Refusal(
            f"a kernel cannot build a {kind.__name__}, whose constructor does not just "
            "take its fields; compute them in a helper or a classmethod instead"
        )
    return inspect.Signature(list(parameters.values()))


def _default(code: Recorder, kind: Any, name: str) -> Value:
    default = inspect.signature(kind).parameters[name].default
    for field in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ():
        if field.name == name and field.default_factory is not dataclasses.MISSING:
            factory = field.default_factory
            return code.apply(func(factory) if is_written(factory) else factory)
    return code.captures.value_of(default, name)


def build(code: Recorder, kind: Any, given: dict[str, Value]) -> Record:
    """`given` may leave out the fields that have defaults."""
    if any(isinstance(value, Stream) for value in given.values()):
        raise Refusal("a record cannot hold a kb.Rng; pass it on its own")
    parts = [
        given[name] if name in given else _default(code, kind, name)
        for name in field_names(kind)
    ]
    record = typed(code, Record.of(parts, kind))
    if dataclasses.is_dataclass(kind) and hasattr(kind, "__post_init__"):
        code.call_method(record, "__post_init__")
    return record


def replace(code: Recorder, record: Value, /, **changes: Value) -> Value:
    record = opened(code, record) if isinstance(record, Static) else record
    if not isinstance(record, Record) or not is_record(record.kind):
        raise Refusal(f"only a record has fields to replace, not {describe(record)}")
    if record.assumption:
        record.assumption.rely("a field cannot be replaced here", code.place)
    fields = dict(zip(field_names(record.kind), record, strict=True))
    if unknown := [name for name in changes if name not in fields]:
        raise Refusal(
            f"{describe(record)} has no field `{unknown[0]}`; "
            f"it has {', '.join(fields)}"
        )
    return build(code, record.kind, fields | changes)
