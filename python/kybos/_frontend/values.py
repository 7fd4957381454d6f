"""What an expression can be, as far as the compiler knows."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from kybos._frontend.errors import Refusal


@dataclass(frozen=True, eq=False)
class Type:
    """A scalar type. Each has one instance."""

    name: str
    kind: str
    """As in NumPy: b, i, u or f."""
    bits: int
    is_weak: bool = False
    """A Python number's, which gives way to the type that it meets."""
    is_guess: bool = False
    """A variable's, until inference has seen what is assigned to it."""

    @property
    def is_float(self) -> bool:
        return self.kind == "f"

    @property
    def is_integer(self) -> bool:
        return self.kind in "iu"

    @property
    def mlir(self) -> str:
        return f"{'f' if self.is_float else 'i'}{self.bits}"

    @property
    def size(self) -> int:
        return max(self.bits // 8, 1)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(f"{self.kind}{self.size}")

    @property
    def cast(self) -> str:
        """How a kernel spells a cast to this type."""
        return "bool" if self is BOOL else f"kb.{self.settled.name}"

    @property
    def settled(self) -> Type:
        """The type of a Python number that has met no other."""
        return (F64 if self.is_float else I64) if self.is_weak else self

    def holds(self, number: int) -> bool:
        lowest = -(1 << self.bits - 1) if self.kind == "i" else 0
        return lowest <= number < lowest + (1 << self.bits)


BOOL = Type("bool", "b", 1)
I8, I32, I64 = (Type(f"i{bits}", "i", bits) for bits in (8, 32, 64))
U8, U32, U64 = (Type(f"u{bits}", "u", bits) for bits in (8, 32, 64))
F32, F64 = (Type(f"f{bits}", "f", bits) for bits in (32, 64))
WEAK_INT = Type("Python int", "i", 64, is_weak=True)
WEAK_FLOAT = Type("Python float", "f", 64, is_weak=True)
GUESSED_INT = Type("integer", "i", 64, is_weak=True, is_guess=True)
GUESSED_FLOAT = Type("float", "f", 64, is_weak=True, is_guess=True)

_TYPES = {type_.dtype: type_ for type_ in (BOOL, I8, I32, I64, U8, U32, U64, F32, F64)}
STREAM_MLIR = "!kybos.rng"
LARGEST_I64 = 2**63 - 1


def type_of_dtype(dtype: Any) -> Type:
    """Reads anything that NumPy takes for a dtype."""
    try:
        if dtype is not None:
            dtype = np.dtype(dtype)
            return _TYPES[dtype]
    except (TypeError, ValueError, KeyError):
        pass
    names = ", ".join(type_.cast for type_ in _TYPES.values())
    raise Refusal(f"kernels have no type {dtype}; use one of {names}")


class Span(NamedTuple):
    """Says that an integer is `stride * item + k`, with `low <= k <= high`."""

    stride: int
    low: int
    high: int


@dataclass(frozen=True, eq=False)
class Literal:
    """A Python number that is known now."""

    value: bool | int | float

    @property
    def type(self) -> Type:
        if isinstance(self.value, bool):
            return BOOL
        return WEAK_INT if isinstance(self.value, int) else WEAK_FLOAT


@dataclass(frozen=True, eq=False)
class Scalar:
    """A number that the kernel computes."""

    type: Type
    ssa: str
    span: Span | None = None
    choice: tuple[str, Literal, Literal] | None = None
    """Lets `1.0 if c else -1.0` be rebuilt in the type that it meets."""

    @property
    def mlir(self) -> str:
        return self.type.mlir


@dataclass(frozen=True, eq=False)
class Stream:
    """A `kb.Rng` at one position."""

    ssa: str
    variable: str | None = None
    """Where it was read from, and so where a draw leaves the next position."""
    mlir = STREAM_MLIR


@dataclass(frozen=True, eq=False)
class Array:
    """An argument of the kernel, a local array or a captured table."""

    ssa: str
    type: Type
    shape: tuple[int | None, ...]
    name: str
    storage: str
    """One of "argument", "local" and "table"."""

    @property
    def mlir(self) -> str:
        extents = "".join("?x" if n is None else f"{n}x" for n in self.shape)
        return f"memref<{extents}{self.type.mlir}>"


@dataclass(frozen=True, eq=False)
class Static:
    """Any other Python object: a module, a helper, a dtype, `None`."""

    value: Any


@dataclass(frozen=True, eq=False)
class Unusable:
    """What a variable holds when reading it would be an error."""

    reason: str


Number: TypeAlias = Literal | Scalar
Moving: TypeAlias = Scalar | Stream
"""The values that regions can yield and loops can carry."""
Leaf: TypeAlias = Literal | Scalar | Stream | Array | Static | Unusable
Value: TypeAlias = "Leaf | tuple[Value, ...]"

NONE = Static(None)


class _Record(tuple[Value, ...]):
    """A captured named tuple."""

    fields: tuple[str, ...]


def fields_of(value: Value) -> tuple[str, ...]:
    return value.fields if isinstance(value, _Record) else ()


def with_fields(parts: tuple[Value, ...], fields: tuple[str, ...]) -> Value:
    if not fields:
        return parts
    record = _Record(parts)
    record.fields = fields
    return record


def leaves(value: Value) -> Iterator[Leaf]:
    if isinstance(value, tuple):
        for element in value:
            yield from leaves(element)
    else:
        yield value


def moving_leaves(value: Value) -> list[Moving]:
    return [leaf for leaf in leaves(value) if isinstance(leaf, Moving)]


def map_leaves(value: Value, change: Callable[[Leaf], Value]) -> Value:
    if isinstance(value, tuple):
        parts = tuple(map_leaves(element, change) for element in value)
        return with_fields(parts, fields_of(value))
    return change(value)


def moved(leaf: Moving, ssa: str) -> Moving:
    """The same value under another name."""
    if isinstance(leaf, Stream):
        return Stream(ssa)
    return Scalar(leaf.type, ssa, leaf.span)


def renamed(value: Value, names: dict[str, str]) -> Value:
    def rename(leaf: Leaf) -> Leaf:
        if isinstance(leaf, Moving) and leaf.ssa in names:
            return moved(leaf, names[leaf.ssa])
        if isinstance(leaf, Array) and leaf.ssa in names:
            return dataclasses.replace(leaf, ssa=names[leaf.ssa])
        return leaf

    return map_leaves(value, rename)


def known_integer(value: Value) -> int | None:
    if isinstance(value, Literal) and value.type is WEAK_INT:
        return int(value.value)
    if isinstance(value, Scalar) and value.span:
        stride, low, high = value.span
        if stride == 0 and low == high:
            return low
    return None


def summary(value: Value) -> Hashable:
    """All that is known of a value before the kernel runs."""
    match value:
        case tuple():
            return fields_of(value), *map(summary, value)
        case Literal():
            return repr(value.value)
        case Scalar():
            return value.type, value.span
        case Array():
            table = value.ssa if value.storage == "table" else None
            return value.type, value.shape, value.name, value.storage, table
        case Static(str() | np.dtype() as constant):
            return Static, str(constant)
        case Static():
            return Static, id(value.value)
    return type(value).__name__


def describe(value: Value) -> str:
    """A phrase for messages, such as "an f32"."""
    match value:
        case tuple():
            return f"a tuple of {len(value)}"
        case Literal() | Scalar():
            name = value.type.name
            return f"{'an' if name[0] in 'if' else 'a'} {name}"
        case Array():
            return f"the array `{value.name}`"
        case Stream():
            return "a kb.Rng"
        case Static(None):
            return "None"
        case Static():
            return f"a Python {type(value.value).__name__}"
    return "nothing"


def as_number(value: Value) -> Number:
    if isinstance(value, Number):
        return value
    remedy = ""
    if isinstance(value, Array):
        remedy = "; kernels work on one element at a time, so index it"
    elif isinstance(value, Stream):
        remedy = "; draw from it, as in `rng.random()`"
    elif isinstance(value, tuple):
        remedy = "; index it or unpack it"
    raise Refusal(f"expected a number, not {describe(value)}{remedy}")


def as_type(value: Value) -> Type:
    if not isinstance(value, Static):
        raise Refusal(f"expected a type such as kb.f32, not {describe(value)}")
    return type_of_dtype(value.value)
