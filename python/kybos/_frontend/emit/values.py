"""The values of the emitted code."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from kybos._frontend.routine import Array, Literal, Resource
from kybos._frontend.types import WEAK_INT, Type


class Span(NamedTuple):
    """Says that an integer is `stride * item + k`, with `low <= k <= high`."""

    stride: int
    low: int
    high: int


class Scalar:
    """A number that the kernel computes."""

    def __init__(
        self,
        type_: Type,
        ssa: str,
        span: Span | None = None,
        choice: tuple[str, Literal, Literal] | None = None,
    ) -> None:
        self.type, self.ssa, self.span = type_, ssa, span
        self.mlir = type_.mlir
        self.choice = choice
        """Lets `1.0 if c else -1.0` be rebuilt in the type that it meets."""

    def named(self, ssa: str) -> Scalar:
        return Scalar(self.type, ssa, self.span)


class Cursor:
    """A stream at one position."""

    mlir = "!kybos.rng"

    def __init__(self, ssa: str) -> None:
        self.ssa = ssa

    def named(self, ssa: str) -> Cursor:
        return Cursor(ssa)


class Memory:
    """Where an array's elements are."""

    def __init__(self, array: Array, ssa: str, type_: Type | None = None) -> None:
        """`type_` is that of the elements, if the solver had to find it."""
        type_ = type_ or array.type
        assert type_
        self.array, self.ssa, self.type = array, ssa, type_
        extents = "".join("?x" if n is None else f"{n}x" for n in array.shape)
        self.mlir = f"memref<{extents}{type_.mlir}>"

    def named(self, ssa: str) -> Memory:
        return Memory(self.array, ssa, self.type)


class Opaque:
    """A `Resource`."""

    def __init__(self, resource: Resource, ssa: str) -> None:
        self.resource, self.ssa = resource, ssa

    @property
    def mlir(self) -> str:
        return self.resource.mlir

    def named(self, ssa: str) -> Opaque:
        return Opaque(self.resource, ssa)


class Unusable:
    """What a variable holds when reading it would be an error."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


Number: TypeAlias = Literal | Scalar
Moving: TypeAlias = Scalar | Cursor
"""The values that regions can yield and loops can carry."""
Operand: TypeAlias = Scalar | Cursor | Memory | Opaque
"""The values that a function can be passed."""
Held: TypeAlias = Literal | Scalar | Cursor | Unusable
"""What a slot can hold."""


def known_integer(number: Number) -> int | None:
    if isinstance(number, Literal):
        return int(number.value) if number.type is WEAK_INT else None
    if number.span and number.span.stride == 0 and number.span.low == number.span.high:
        return number.span.low
    return None
