"""Reads the Python objects that a kernel names, and notices when they change."""

from __future__ import annotations

import builtins
import functools
import struct
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.ir import Builder
from kybos._frontend.operators import literal
from kybos._frontend.values import Static, Value, type_of_dtype, with_fields

MAX_ELEMENTS = 4096
MISSING = object()

_CAN_CHANGE_IN_PLACE = (list, np.ndarray)


def _fingerprint(value: Any) -> Any:
    """Equal for two objects only if they compile alike: -0.0 is not 0.0, nor 1 1.0."""
    if isinstance(value, np.ndarray | np.generic):
        data = value.tobytes() if value.size <= MAX_ELEMENTS else None
        return type(value), value.dtype, value.shape, data
    if isinstance(value, float):
        return struct.pack("d", value)
    if isinstance(value, int | str):
        return type(value), value
    if isinstance(value, tuple | list):
        return type(value), [_fingerprint(part) for part in value[: MAX_ELEMENTS + 1]]
    return id(value)


def _can_change(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_can_change, value))
    return isinstance(value, _CAN_CHANGE_IN_PLACE)


def _read_cell(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


class Captures:
    """Everything that one translation has read from Python."""

    def __init__(self) -> None:
        self._reads: dict[Hashable, tuple[Callable[[], Any], Any, bool, Any]] = {}

    def _watch(self, key: Hashable, read: Callable[[], Any]) -> Any:
        if key not in self._reads:
            try:
                value = read()
            except Exception as error:
                raise Refusal(f"reading this raised {error!r}") from None
            _count_elements(value)
            # Holding the value keeps the ids in its fingerprint from being reused.
            self._reads[key] = read, value, _can_change(value), _fingerprint(value)
        return self._reads[key][1]

    def name(self, function: Any, name: str) -> Any:
        """What a name that is not local means in a function, or `MISSING`."""
        free = function.__code__.co_freevars
        if name in free:
            cell = function.__closure__[free.index(name)]
            return self._watch(id(cell), functools.partial(_read_cell, cell))
        names = function.__globals__
        read = functools.partial(names.get, name, vars(builtins).get(name, MISSING))
        return self._watch((id(names), "global", name), read)

    def attribute(self, owner: Any, name: str) -> Any:
        read = functools.partial(getattr, owner, name, MISSING)
        return self._watch((id(owner), "attribute", name), read)

    def entry(self, mapping: Any, key: Any) -> Any:
        read = functools.partial(mapping.get, key, MISSING)
        return self._watch((id(mapping), "entry", key), read)

    def defaults(self, function: Any) -> None:
        self._watch(
            (id(function), "defaults"),
            lambda: [function.__defaults__, *(function.__kwdefaults__ or {}).values()],
        )

    def are_stale(self) -> bool:
        try:
            for read, value, can_change, fingerprint in self._reads.values():
                now = read()
                if (now is not value or can_change) and _fingerprint(
                    now
                ) != fingerprint:
                    return True
        except Exception:
            # Translating again reports it, with its place.
            return True
        return False


def _count_elements(value: Any) -> None:
    pending, count = [value], 0
    while pending:
        part = pending.pop()
        if isinstance(part, tuple | list):
            count += len(part)
            pending += part[: MAX_ELEMENTS + 1]
        elif isinstance(part, np.ndarray):
            count += part.size
        if count > MAX_ELEMENTS:
            raise Refusal(
                f"a captured constant may have at most {MAX_ELEMENTS:,} elements; "
                "pass this one to the kernel as a kb.Array"
            )


def import_value(builder: Builder, value: Any, name: str) -> Value:
    """A Python object as a kernel sees it."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind != "U":
        type_ = type_of_dtype(value.dtype.newbyteorder("="))
        if isinstance(value, np.ma.MaskedArray):
            raise Refusal(f"`{name}` has a mask; capture `{name}.filled(...)` instead")
        if value.ndim == 0:
            return builder.constant(type_, value.item())
        if value.size == 0:
            raise Refusal(f"`{name}` is empty; pass it to the kernel as a kb.Array")
        return builder.module.table(name, np.asarray(value), type_)
    for number in (bool, int, float):
        if isinstance(value, number):
            return literal(number(value))
    if isinstance(value, tuple | list):
        parts = tuple(import_value(builder, part, name) for part in value)
        return with_fields(parts, getattr(value, "_fields", ()))
    return Static(value)
