"""The extents of arguments that a kernel is specialised for.

Only an extent that a local array's size depends on is made a constant. That is found
out at the array, and the kernel is then resolved again.
"""

from __future__ import annotations

from collections.abc import Mapping

from kybos._frontend.routine import Array, Extent, Term
from kybos._frontend.values import Value


class Unspecialised(Exception):
    """A size depends on extents that are not constants yet."""

    def __init__(self, axes: list[tuple[str, int]]) -> None:
        self.axes = axes


class Extents:
    def __init__(self, constants: Mapping[tuple[str, int], int] | None = None) -> None:
        self.constants = dict(constants or {})
        """By the argument's name and the axis."""

    def shape_of(self, name: str, rank: int) -> tuple[int | None, ...]:
        return tuple(self.constants.get((name, axis)) for axis in range(rank))

    def specialise_for(self, size: Value) -> None:
        """Raises `Unspecialised` if that may make a size a constant."""
        pending = [size] if isinstance(size, Term) and not size.known else []
        seen, axes = set(pending), []
        for term in pending:
            if isinstance(term, Extent) and type(term.array) is Array:
                axes.append((term.array.name, term.axis))
            following = dict.fromkeys(term.sources or term.inputs)
            pending += [x for x in following if x not in seen and not x.known]
            seen.update(following)
        if axes:
            raise Unspecialised(axes)
