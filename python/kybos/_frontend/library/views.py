"""Rows, slices and other views, which map indices to those of their base.

No view reaches the emitted code. What only the running kernel knows of one, such as a
row's number, is held in variables and passed to helpers as any number is.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeAlias

from kybos._frontend.errors import Refusal
from kybos._frontend.library import operators, positions, sizes
from kybos._frontend.library.arrays import View, constant_of, extent
from kybos._frontend.limits import MAX_RANK
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Constant, Literal, Term
from kybos._frontend.types import I64
from kybos._frontend.values import (
    Slice,
    Static,
    Value,
    as_number,
    describe,
    is_none,
    known_integer,
)

Integer: TypeAlias = int | Term


class Axis(NamedTuple):
    """One of a view's. Left as they are, the fields give the whole of the base's."""

    source: int | None
    """The base's axis, or None if every index gives the same element."""
    size: Integer | None = None
    step: Integer = 1
    most: int | None = None
    """A bound on the size, besides the base's."""
    varies: bool = False
    """Whether the size may differ from item to item."""


class _Part(NamedTuple):
    """Stands in a view's form for one of its parts."""

    number: int


def _term(number: Integer) -> Term:
    return Constant(I64, number) if isinstance(number, int) else number


def _advance(code: Recorder, start: Integer, index: Term, step: Integer) -> Term:
    if step != 1:
        index = operators.binary(code, ast.Mult, index, _term(step))
    return operators.binary(code, ast.Add, _term(start), index) if start else index


class Window(View):
    """Steps along some of the base's axes, from a first element."""

    def __init__(
        self, base: Array, starts: Sequence[Integer], axes: Sequence[Axis]
    ) -> None:
        if len(axes) > MAX_RANK:
            raise Refusal(f"an array has at most {MAX_RANK} axes; merge some of them")
        terms: list[Term] = []

        def held(number: Integer | None) -> int | _Part | None:
            if not isinstance(number, Term):
                return number
            terms.append(number)
            return _Part(len(terms))

        self._starts = tuple(map(held, starts))
        self._axes = tuple(x._replace(size=None, step=1) for x in axes)
        self._sizes = tuple(held(x.size) for x in axes)
        self._steps = tuple(held(x.step) for x in axes)
        self.take_base(base, *terms)
        self.is_list = base.is_list
        self.shape = tuple(
            base.shape[x.source or 0]
            if x.size is None
            else (x.size if isinstance(x.size, int) else None)
            for x in axes
        )

    @property
    def form(self) -> Hashable:
        return self._starts, self._axes, self._sizes, self._steps, self.is_list

    def _number(self, held: int | _Part | None) -> Integer:
        assert held is not None
        return held if isinstance(held, int) else as_number(self.parts[held.number])

    def locate(self, code: Recorder, index: list[Term], is_safe: bool) -> list[Term]:
        starts = list(map(self._number, self._starts))
        for axis, (number, entry) in enumerate(zip(index, self._axes, strict=True)):
            # The base checks an index of an axis that is all its own.
            if self._sizes[axis] is not None and not is_safe:
                number = _term(positions.checked(code, self, axis, number))
            if entry.source is not None:
                step = self._number(self._steps[axis])
                starts[entry.source] = _advance(
                    code, starts[entry.source], number, step
                )
        return list(map(_term, starts))

    def measure(self, code: Recorder, axis: int) -> Term:
        if self._sizes[axis] is None:
            return extent(code, self.base, self._axes[axis].source or 0)
        return _term(self._number(self._sizes[axis]))

    def capacity(self, code: Recorder, axis: int) -> int | None:
        entry, base = self._axes[axis], self.base
        if entry.varies and entry.most is not None:
            return entry.most
        if entry.source is None:
            return None
        if entry.varies:
            return sizes.size_from(code, extent(code, base, entry.source)).capacity
        if isinstance(base, View) and base.shape[entry.source] is None:
            return base.capacity(code, entry.source)
        return None

    def limit(self, axis: int) -> int | None:
        return self._axes[axis].most


class Reshaped(View):
    """The base's elements in row-major order. Both shapes are constants."""

    def __init__(self, base: Array, shape: tuple[int, ...]) -> None:
        self.take_base(base)
        self.shape = shape

    @property
    def form(self) -> Hashable:
        return self.shape

    def locate(self, code: Recorder, index: list[Term], is_safe: bool) -> list[Term]:
        flat: Term = Constant(I64, 0)
        for axis, (number, size) in enumerate(zip(index, self.shape, strict=True)):
            if not is_safe:
                number = _term(positions.checked(code, self, axis, number))
            flat = _advance(code, number, flat, size or 1) if axis else number
        places: list[Term] = []
        for size in reversed(self.base.shape[1:]):
            divisor = Literal(size or 1)
            places.insert(0, operators.binary(code, ast.Mod, flat, divisor))
            flat = operators.binary(code, ast.FloorDiv, flat, divisor)
        return [flat, *places] if self.base.shape else []


def _cut(code: Recorder, array: Array, axis: int, cut: Slice) -> tuple[Integer, Axis]:
    role, size = "a bound of a slice", array.shape[axis]
    bounds = [None if is_none(part) else as_number(part) for part in cut.parts]
    first, last, step = known = [constant_of(code, x, role) for x in cut.parts]
    if step == 0:
        raise Refusal("the step of a slice cannot be 0")
    if not any(bounds):
        return 0, Axis(axis)
    varies = any(x and y is None for x, y in zip(bounds, known, strict=True))
    if size is not None and not varies:
        numbers = range(size)[first:last:step]
        start, step = (numbers[0] if numbers else 0), numbers.step if numbers[1:] else 1
        return start, Axis(axis, len(numbers), step)
    begin, length, stride = positions.clamped(code, extent(code, array, axis), bounds)
    most = max(cut.width, 0) if cut.width is not None and not bounds[2] else None
    if varies:
        varies = not positions.come_from_extents([x for x in bounds if x])
    return begin, Axis(axis, length, stride if bounds[2] else 1, most, varies)


def _expanded(array: Array, index: Value) -> list[Value]:
    """With a slice for each axis that the index leaves out."""
    parts: list[Value] = list(index) if isinstance(index, tuple) else [index]
    gaps = [n for n, x in enumerate(parts) if isinstance(x, Static) and x.value is ...]
    rank, used = len(array.shape), sum(not is_none(x) for x in parts) - len(gaps[:1])
    if used > rank:
        raise Refusal(
            f"{describe(array)} has {rank} {'axis' if rank == 1 else 'axes'}, and this "
            f"has {used} indices; drop some of them"
        )
    gap = gaps[0] if gaps else len(parts)
    parts[gap : gap + 1] = [Slice()] * (rank - used)
    return parts


def subscript(code: Recorder, array: Array, index: Value) -> Array:
    """The view that integers, slices, `None` and `...` give."""
    starts: list[Integer] = []
    axes: list[Axis] = []
    for part in _expanded(array, index):
        if is_none(part):
            axes.append(Axis(None, 1))
        elif isinstance(part, Slice):
            start, axis = _cut(code, array, len(starts), part)
            starts.append(start)
            axes.append(axis)
        else:
            starts.append(positions.checked(code, array, len(starts), as_number(part)))
    is_whole = axes == list(map(Axis, range(len(starts))))
    return array if is_whole else Window(array, starts, axes)


def transposed(code: Recorder, array: Array, axes: Sequence[int]) -> Array:
    """Axis `k` of the view is axis `axes[k]` of the array."""
    if list(axes) == list(range(len(array.shape))):
        return array
    return Window(array, [0] * len(axes), list(map(Axis, axes)))


def unlisted(array: Array) -> Array:
    """A list as an array, whose operators are NumPy's."""
    if not array.is_list:
        return array
    view = Window(
        array, [0] * len(array.shape), list(map(Axis, range(len(array.shape))))
    )
    view.is_list = False
    return view


def first_of(axis: int, size: sizes.Size) -> Axis:
    """That many elements of a base's axis."""
    if size.is_fixed:
        return Axis(axis, size.capacity)
    return Axis(axis, size.length, most=size.capacity, varies=True)


def prefix(array: Array, shape: Sequence[sizes.Size]) -> Array:
    """The first elements on each axis, of a local array that has room for them."""
    axes = [first_of(axis, size) for axis, size in enumerate(shape)]
    is_whole = array.shape == tuple(axis.size for axis in axes)
    return array if is_whole else Window(array, [0] * len(axes), axes)


def broadcast(code: Recorder, array: Array, shape: Sequence[Term]) -> Array:
    """A view to read with safe indices, by NumPy's rule for axes of size 1."""
    known = tuple(map(known_integer, shape))
    if array.shape == known and None not in known:
        return array
    added = len(shape) - len(array.shape)
    axes = [Axis(None, size) for size in shape[: max(added, 0)]]
    for axis, own in enumerate(array.shape):
        size = shape[axis + added] if axis + added >= 0 else Constant(I64, 1)
        step: Integer = int(own != 1)
        if own is None or (own != 1 and own != known_integer(size)):
            step = positions.broadcast_step(code, extent(code, array, axis), size)
        if axis + added >= 0:
            axes.append(Axis(axis if step else None, size, step))
    return Window(array, [0] * len(array.shape), axes)


def reshaped(code: Recorder, array: Array, shape: sizes.Shape) -> Array:
    """One extent may be -1, for whatever makes the sizes agree."""
    parts = sizes.parts_of(shape)
    known = [known_integer(x) if isinstance(x, Term) else x for x in parts]
    open_ = [known.index(-1)] if -1 in known else []
    for axis in open_:
        parts[axis] = 1
    wanted = sizes.sizes_from(code, parts)
    new = [size.capacity for size in wanted]
    is_slice = isinstance(array, View) and array.shape == (None,)
    if is_slice and not open_ and all(x.is_fixed for x in wanted):
        # The new shape says how long a slice such as `a[k : k + 9]` must be.
        count = sizes.fixed(math.prod(new))
        message = "an array of {} elements cannot take a shape of {}"
        sizes.require_same(code, extent(code, array, 0), count.length, message)
        array = prefix(array, [count])
    old = sizes.fixed_shape(code, array)
    for axis in open_:
        new[axis] = math.prod(old) // max(math.prod(new), 1)
    if math.prod(new) != math.prod(old):
        raise Refusal(
            f"an array of shape {old} cannot take a shape of {math.prod(new)} "
            f"elements; give one of {math.prod(old)}"
        )
    return array if tuple(new) == old else Reshaped(array, tuple(new))
