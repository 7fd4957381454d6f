"""Reads the Python objects that a kernel names, and notices when they change."""

from __future__ import annotations

import functools
import struct
import types
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy as np

from kybos import _native
from kybos._complex import part_type
from kybos._frontend.errors import Refusal
from kybos._frontend.library.operators import literal
from kybos._frontend.limits import MAX_ELEMENTS
from kybos._frontend.routine import Array, Constant
from kybos._frontend.types import type_of_dtype
from kybos._frontend.values import Record, Static, Value, complex_of

MISSING = object()
_MAX_COMPARED_PARTS = 16
"""A larger value that is replaced by an equal one is watched in its new form."""


def _is_sequence(value: Any) -> bool:
    """Whether it is a tuple or a list that is indexed and unpacked as one."""
    return type(value) in (tuple, list) or any(
        isinstance(value, base)
        and all(
            getattr(type(value), method) is getattr(base, method)
            for method in ("__getitem__", "__iter__", "__len__")
        )
        for base in (tuple, list)
    )


def _parts(value: Any) -> Iterator[Any]:
    """The value and all that is in it. Refuses if that is too much."""
    pending, count = [value], 0
    while pending:
        yield (part := pending.pop())
        if isinstance(part, np.ndarray):
            count += part.size
        elif isinstance(part, tuple | list) and _is_sequence(part):
            count += len(part)
            pending += part[: MAX_ELEMENTS + 1]
        if count > MAX_ELEMENTS:
            raise Refusal(
                f"a captured constant may have at most {MAX_ELEMENTS:,} elements; "
                "pass this one to the kernel as a kb.Array"
            )


def _fingerprint(value: Any) -> Any:
    """Equal for two objects only if they compile alike: -0.0 is not 0.0, nor 1 1.0."""
    kind = type(value)
    if isinstance(value, np.ndarray | np.generic):
        data = value.tobytes() if value.size <= MAX_ELEMENTS else None
        return kind, value.dtype, value.shape, data
    if kind is types.MethodType:
        return id(value.__func__), id(value.__self__)
    if kind is types.BuiltinMethodType:
        return value
    # The attributes of an object are watched on that very object.
    identity = id(value) if hasattr(value, "__dict__") else kind
    if isinstance(value, float):
        return identity, struct.pack("d", value)
    if isinstance(value, complex):
        return identity, struct.pack("dd", value.real, value.imag)
    if isinstance(value, int | str | np.dtype):
        return identity, value
    if isinstance(value, tuple | list) and _is_sequence(value):
        return identity, [_fingerprint(part) for part in value[: MAX_ELEMENTS + 1]]
    return id(value)


def _read_cell(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


def _read_entry(container: Any, key: Any) -> Any:
    try:
        return container[key]
    except LookupError:
        return MISSING


class _Read:
    def __init__(self, read: Callable[[], Any]) -> None:
        self.read = read
        try:
            self.value = read()
        except Refusal:
            raise
        except Exception as error:
            raise Refusal(f"reading this raised {error!r}") from None
        # This refuses a value that is too large, or endless, to have a fingerprint.
        self._hold(self.value)
        self._fingerprint = _fingerprint(self.value)

    def _hold(self, value: Any) -> None:
        # Holding the parts keeps the ids in the fingerprint from being reused.
        parts = list(_parts(value))
        lists = [x for x in parts if isinstance(x, list) and _is_sequence(x)]
        arrays = [x for x in parts if isinstance(x, np.ndarray)]
        contents = tuple(map(tuple, lists)), list(map(_fingerprint, arrays))
        self._held = value, parts, tuple(lists), arrays, *contents
        self.is_mutable = bool(lists or arrays)

    def has_changed(self) -> bool:
        value, parts, lists, arrays, elements, fingerprints = self._held
        # `==` would take 1 for 1.0, and a loop in Python costs more than a launch.
        if (
            (now := self.read()) is value
            and _native.hold_same_objects(lists, elements)
            and list(map(_fingerprint, arrays)) == fingerprints
        ):
            return False
        if _fingerprint(now) != self._fingerprint:
            return True
        if self.is_mutable or len(parts) > _MAX_COMPARED_PARTS:
            self._hold(now)
        return False


class Captures:
    """Everything that one translation has read from Python."""

    def __init__(self) -> None:
        self._reads: dict[Hashable, _Read] = {}
        self._values: dict[tuple[int, str], tuple[Any, Value]] = {}

    def watch(self, key: Hashable, read: Callable[[], Any]) -> Any:
        """Gives what `read` does, and has each launch call it again."""
        if key not in self._reads:
            self._reads[key] = _Read(read)
        return self._reads[key].value

    def outcome(self, function: Callable[..., Any], *objects: Any) -> Any:
        """Of a function of captured objects, which may change in place."""
        key = function, *map(id, objects)
        return self.watch(key, functools.partial(function, *objects))

    def name(self, function: Any, name: str) -> Any:
        """What a name that is not local means in a function, or `MISSING`."""
        free = function.__code__.co_freevars
        if name in free:
            return self.outcome(_read_cell, function.__closure__[free.index(name)])
        for names in (function.__globals__, function.__builtins__):
            read = functools.partial(names.get, name, MISSING)
            if (found := self.watch((id(names), "name", name), read)) is not MISSING:
                break
        return found

    def attribute(self, owner: Any, name: str) -> Any:
        read = functools.partial(getattr, owner, name, MISSING)
        return self.watch((id(owner), "attribute", name), read)

    def entry(self, container: Any, key: Any) -> Any:
        read = functools.partial(_read_entry, container, key)
        return self.watch((id(container), "entry", repr(_fingerprint(key))), read)

    def defaults(self, function: Any) -> None:
        if function.__defaults__:
            self.attribute(function, "__defaults__")
        if function.__kwdefaults__:
            self.outcome(_keyword_defaults, function)

    def staleness_check(self) -> Callable[[], bool]:
        """For each launch to call, once all has been read."""
        reads = self._reads.values()
        return functools.partial(
            _native.has_any_changed,
            tuple(
                (None if x.is_mutable else x.read, x.value, x.has_changed)
                for x in reads
            ),
        )

    def value_of(self, captured: Any, name: str) -> Value:
        """A Python object as a kernel sees it."""
        key = id(captured), name
        if key not in self._values:
            self._values[key] = captured, self._import(captured, name)
        return self._values[key][1]

    def _import(self, value: Any, name: str) -> Value:
        is_numpy = isinstance(value, np.ndarray | np.generic)
        if part_type(value.dtype if is_numpy else type(value)):
            return complex_of(
                *(self._import(x, name) for x in (value.real, value.imag))
            )
        if is_numpy and value.dtype.kind != "U":
            type_ = type_of_dtype(value.dtype.newbyteorder("="))
            if hasattr(value, "mask") and isinstance(value, np.ma.MaskedArray):
                raise Refusal(
                    f"`{name}` has a mask; capture `{name}.filled(...)` instead"
                )
            if value.ndim == 0:
                return Constant(type_.loaded, value.item())
            if value.size == 0:
                raise Refusal(f"`{name}` is empty; pass it to the kernel as a kb.Array")
            return Array(type_, value.shape, name, "table", np.asarray(value))
        for number in (bool, int, float):
            if isinstance(value, number):
                return literal(number(value), None if type(value) is number else value)
        if not _is_sequence(value):
            return Static(value)
        parts = tuple(self.value_of(part, name) for part in value)
        is_plain = type(value) in (tuple, list)
        return parts if is_plain else Record.of(parts, type(value), value)


def _keyword_defaults(function: Any) -> tuple[Any, ...]:
    return tuple(function.__kwdefaults__.items())
