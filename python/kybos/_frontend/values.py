"""What an expression can be, once its names are resolved."""

from __future__ import annotations

import copy
import types
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.routine import Array, Literal, Resource, Slot, Stream, Term
from kybos._frontend.source import Nested

if TYPE_CHECKING:
    from kybos._frontend.resolve.assumptions import Assumption


class Static:
    """Any other Python object: a module, a helper, a dtype, `None`."""

    def __init__(self, value: Any) -> None:
        self.value = value


NONE = Static(None)
UNNAMED = "local"
"""The name of a local array that is not assigned to a variable."""


class Composite:
    """A value that is no tuple, but is stored, passed and joined part by part."""

    parts: tuple[Value, ...]
    phrase: str
    """For messages."""

    @property
    def form(self) -> Hashable:
        """All that tells it from another of its class, but for the parts."""
        return None

    def with_parts(self, parts: Iterable[Value]) -> Self:
        other = copy.copy(self)
        other.parts = tuple(parts)
        return other


class Slice(Composite):
    phrase = "a slice"

    def __init__(
        self,
        start: Value = NONE,
        stop: Value = NONE,
        step: Value = NONE,
        width: int | None = None,
    ) -> None:
        self.parts = start, stop, step
        self.width = width
        """How far `stop` is beyond `start`, if only that is known."""

    @property
    def form(self) -> Hashable:
        return self.width


class Complex(Composite):
    """Its parts are two numbers of one float type."""

    phrase = "a complex number"

    def __init__(self, real: Value, imag: Value) -> None:
        self.parts = real, imag

    @property
    def real(self) -> Value:
        return self.parts[0]

    @property
    def imag(self) -> Value:
        return self.parts[1]


class ComplexArray(Complex):
    """Its parts are two arrays of one shape and type."""

    phrase = "a complex array"
    if TYPE_CHECKING:
        real: Array
        imag: Array


def complex_of(real: Value, imag: Value) -> Complex:
    return (ComplexArray if isinstance(real, Array) else Complex)(real, imag)


class Field(NamedTuple):
    """What is between the braces of an f-string."""

    value: Value
    conversion: str
    spec: str


class Text(Static):
    """An f-string, which only a builtin can be given."""

    def __init__(self, pieces: list[str | Field]) -> None:
        super().__init__(self)
        self.pieces = pieces


Leaf: TypeAlias = Term | Stream | Array | Resource | Static
Value: TypeAlias = "Leaf | Composite | tuple[Value, ...]"


class Record(tuple[Value, ...]):
    """A tuple or a list of a class of its own, or the fields of a frozen dataclass."""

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


def parts_of(value: tuple[Value, ...] | Composite) -> tuple[Value, ...]:
    return value if isinstance(value, tuple) else value.parts


def with_parts(like: tuple[Value, ...] | Composite, parts: Iterable[Value]) -> Value:
    return rebuilt(like, parts) if isinstance(like, tuple) else like.with_parts(parts)


def leaves(value: Value, slot: Slot = ()) -> Iterator[tuple[Slot, Leaf]]:
    if isinstance(value, tuple | Composite):
        for number, part in enumerate(parts_of(value)):
            yield from leaves(part, (*slot, number))
    else:
        yield slot, value


def map_leaves(
    value: Value, change: Callable[[Slot, Leaf], Value], slot: Slot = ()
) -> Value:
    if isinstance(value, tuple | Composite):
        parts = enumerate(parts_of(value))
        return with_parts(value, [map_leaves(x, change, (*slot, n)) for n, x in parts])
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
        case Composite():
            return id(type(value)), value.form, *map(summary, value.parts)
        case Array(storage="table") | Resource():
            return value
        case Array():
            return value.type, value.shape, value.name, value.storage, value.is_list
        case Static(value=np.dtype() as dtype):
            return np.dtype, dtype
        case Static():
            is_text = type(value.value) is str
            return Static, value.value if is_text else id(value.value)
    return Stream


def describe(value: Value) -> str:
    """A phrase for messages, such as "a tuple of 2"."""
    match value:
        case Record():
            return f"a {value.kind.__name__}"
        case tuple():
            return f"a tuple of {len(value)}"
        case Term():
            return value.type.phrase if value.type else "a number"
        case Array():
            noun = "list" if value.is_list else "array"
            return (
                f"this {noun}"
                if value.name == UNNAMED
                else f"the {noun} `{value.name}`"
            )
        case Composite() | Resource():
            return value.phrase
        case Text():
            return "an f-string"
        case Static(value=None):
            return "None"
        case Static(value=Nested() as nested):
            return nested.phrase
        case Static(value=types.ModuleType() as module):
            return f"the module {module.__name__}"
        case Static():
            return f"a Python {type(value.value).__name__}"
    return "a kb.Rng"


def refuse_complex(value: Complex) -> Refusal:
    return Refusal(
        f"expected real numbers, not {value.phrase}; use its `.real`, `.imag` or "
        "`abs`, or a function of `cmath`, or an array made with `dtype=complex`"
    )


def as_number(value: Value) -> Term:
    if isinstance(value, Term):
        return value
    if isinstance(value, Complex):
        raise refuse_complex(value)
    remedy = ""
    if isinstance(value, Array):
        remedy = "; index it, or reduce it with a function such as `sum` or `any`"
    elif isinstance(value, Stream):
        remedy = "; draw from it, as in `rng.random()`"
    elif isinstance(value, Record):
        remedy = "; use one of its fields"
    elif isinstance(value, tuple):
        remedy = "; index it or unpack it"
    raise Refusal(f"expected a number, not {describe(value)}{remedy}")
