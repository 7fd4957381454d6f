"""Records: the instances of named tuples and of frozen dataclasses."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import Any, TypeGuard


def is_record(kind: object) -> TypeGuard[type[Any]]:
    """Whether this is the class of a record."""
    if not isinstance(kind, type):
        return False
    if issubclass(kind, tuple):
        return hasattr(kind, "_fields")
    return dataclasses.is_dataclass(kind) and _is_frozen(kind)


def _is_frozen(kind: Any) -> bool:
    return bool(kind.__dataclass_params__.frozen)


def field_names(kind: Any) -> tuple[str, ...]:
    if issubclass(kind, tuple):
        return tuple(kind._fields)
    return tuple(field.name for field in dataclasses.fields(kind))


def build(kind: Any, parts: Iterable[Any]) -> Any:
    """A record or a tuple of these parts.

    No code of the class runs, as that would not expect an array or an estimate in
    place of a number.
    """
    if issubclass(kind, tuple):
        return tuple.__new__(kind, parts)
    record = object.__new__(kind)
    for name, part in zip(field_names(kind), parts, strict=True):
        object.__setattr__(record, name, part)
    return record
