"""What an expression can be, once its names are resolved."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.routine import Array, Literal, Slot, Stream, Term
from kybos._frontend.source import Nested

if TYPE_CHECKING:
    from kybos._frontend.resolve.assumptions import Assumption


class Static:
    """Any other Python object: a module, a helper, a dtype, `None`."""

    def __init__(self, value: Any) -> None:
        self.value = value


NONE = Static(None)

Leaf: TypeAlias = Term | Stream | Array | Static
Value: TypeAlias = "Leaf | tuple[Value, ...]"


class Record(tuple[Value, ...]):
    """A tuple or a list of a class of its own, such as a named tuple."""

    kind: type
    origin: Any
    """The captured object, or None where it may be one of several."""
    assumption: Assumption | None
    """That it is still of its kind, in a loop that assigns its variable."""

    @classmethod
    def of(
        cls,
        parts: Iterable[Value],
        kind: type,
        origin: Any = None,
        assumption: Assumption | None = None,
    ) -> Record:
        record = cls(parts)
        record.kind, record.origin, record.assumption = kind, origin, assumption
        return record


def rebuilt(like: tuple[Value, ...], parts: Iterable[Value]) -> tuple[Value, ...]:
    """The same kind of tuple, with other parts."""
    if isinstance(like, Record):
        return Record.of(parts, like.kind, like.origin, like.assumption)
    return tuple(parts)


def leaves(value: Value, slot: Slot = ()) -> Iterator[tuple[Slot, Leaf]]:
    if isinstance(value, tuple):
        for number, part in enumerate(value):
            yield from leaves(part, (*slot, number))
    else:
        yield slot, value


def map_leaves(
    value: Value, change: Callable[[Slot, Leaf], Value], slot: Slot = ()
) -> Value:
    if isinstance(value, tuple):
        parts = [map_leaves(x, change, (*slot, n)) for n, x in enumerate(value)]
        return rebuilt(value, parts)
    return change(slot, value)


def is_computed(leaf: Value) -> bool:
    """Whether it is a number that the kernel holds as it runs."""
    return isinstance(leaf, Term) and not isinstance(leaf, Literal)


def is_none(value: Value) -> bool:
    return isinstance(value, Static) and value.value is None


def known_integer(value: Value) -> int | None:
    return value.known.value if isinstance(value, Term) and value.known else None


def summary(value: Value) -> Hashable:
    """All that is known of a value before its types are solved."""
    match value:
        case Record():
            return value.kind, id(value.origin), *map(summary, value)
        case tuple():
            return tuple, *map(summary, value)
        case Literal():
            return repr(value.value), id(value.origin)
        case Term():
            return value.known
        case Array(storage="table"):
            return value
        case Array():
            return value.type, value.shape, value.name, value.storage
        case Static(value=np.dtype() as dtype):
            return np.dtype, dtype
        case Static():
            is_text = type(value.value) is str
            return Static, value.value if is_text else id(value.value)
    return Stream


def describe(value: Value) -> str:
    """A phrase for messages, such as "a tuple of 2"."""
    match value:
        case tuple():
            return f"a tuple of {len(value)}"
        case Term():
            return value.type.phrase if value.type else "a number"
        case Array():
            return f"the array `{value.name}`"
        case Static(value=None):
            return "None"
        case Static(value=Nested() as nested):
            return f"the function of line {nested.tree.lineno}"
        case Static():
            return f"a Python {type(value.value).__name__}"
    return "a kb.Rng"


def as_number(value: Value) -> Term:
    if isinstance(value, Term):
        return value
    remedy = ""
    if isinstance(value, Array):
        remedy = "; kernels work on one element at a time, so index it"
    elif isinstance(value, Stream):
        remedy = "; draw from it, as in `rng.random()`"
    elif isinstance(value, tuple):
        remedy = "; index it or unpack it"
    raise Refusal(f"expected a number, not {describe(value)}{remedy}")
