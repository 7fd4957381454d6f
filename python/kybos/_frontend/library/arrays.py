"""Elements of arrays and tuples."""

from __future__ import annotations

import ast
import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from kybos._frontend.emit import values as emitted
from kybos._frontend.emit.conversions import cast, fitted, position
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Memory, Number, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.library import addresses, operators
from kybos._frontend.library.registry import attribute, find_method
from kybos._frontend.limits import MAX_RANK, MAX_SMALL_ARRAY
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import (
    Allocate,
    Apply,
    Array,
    Constant,
    Count,
    Extent,
    Literal,
    Place,
    Term,
    Widened,
    typed_term,
)
from kybos._frontend.types import I64, Type, promote_all
from kybos._frontend.values import (
    Composite,
    Static,
    Value,
    as_number,
    describe,
    known_integer,
)

_MAX_INDEX_TERMS = 32


def _note_counters(indices: Sequence[Term]) -> None:
    pending = list(indices)
    for term in itertools.islice(pending, _MAX_INDEX_TERMS):
        if isinstance(term, Count):
            term.indexes_small_array = True
        pending += term.sources or term.inputs


class View(Array, Composite):
    """Some of the elements of another array, which is its first part."""

    data = None

    @property
    def base(self) -> Array:
        assert isinstance(self.parts[0], Array)
        return self.parts[0]

    @property
    def root(self) -> Array:
        return self.base.root

    def take_base(self, base: Array, *numbers: Term) -> None:
        self.parts = base, *numbers
        self.element, self.name, self.storage = base.element, base.name, base.storage

    def with_parts(self, parts: Iterable[Value]) -> Self:
        other = super().with_parts(parts)
        other.take_base(other.base, *map(as_number, other.parts[1:]))
        return other

    def locate(self, code: Recorder, index: list[Term], is_safe: bool) -> list[Term]:
        """An element's index in the base. One that `is_safe` is from 0 up, in range."""
        raise NotImplementedError

    def measure(self, code: Recorder, axis: int) -> Term:
        """The extent of an axis that `shape` does not give."""
        raise NotImplementedError

    def capacity(self, code: Recorder, axis: int) -> int | None:
        """The most elements on an axis, if their number may differ between items."""
        return None

    def limit(self, axis: int) -> int | None:
        """As `capacity`, if the view knows that without asking its base."""
        return None


class Element(Place):
    """One element of an array."""

    def __init__(
        self, code: Recorder, array: Array, index: Value, is_safe: bool = False
    ) -> None:
        given = index if isinstance(index, tuple) else (index,)
        rank = len(array.shape)
        if len(given) != rank:
            example = ", ".join("ijklmnpq"[:rank]) or "()"
            raise Refusal(
                f"`{array.name}` has {rank} {'axis' if rank == 1 else 'axes'} and "
                f"needs an index for each; write `{array.name}[{example}]`"
            )
        indices = list(map(as_number, given))
        while isinstance(array, View):
            indices = array.locate(code, indices, is_safe)
            array = array.base
        size = math.prod(filter(None, array.shape))
        if array.storage == "local" and size <= MAX_SMALL_ARRAY:
            _note_counters(indices)
        self._code, self.array = code, array
        code.perform(addresses.Address, array, *indices, result=self)

    def load(self) -> Term:
        code, element = self._code, self.array.element
        if element.type and element.type.is_half:
            term: Term = Widened(element.type)
        else:
            term = code.term(element.type or (lambda type_: type_.loaded), [element])
        code.add(Apply(addresses.load, [self], [term]))
        return term

    def load_for_update(self) -> Term:
        if self.array.storage == "argument":
            self._code.perform(addresses.require_ownership, self)
        return self.load()

    def store(self, value: Value, casts: bool = False) -> None:
        self._code.perform(
            addresses.store_cast if casts else addresses.store, self, as_number(value)
        )

    def add_atomically(self, value: Value) -> None:
        self._code.perform(addresses.add_atomically, self, as_number(value))


def is_element(array: Array, index: Value) -> bool:
    """Whether an index names one element."""
    indices = index if isinstance(index, tuple) else (index,)
    is_whole = len(indices) >= len(array.shape)
    return is_whole and all(isinstance(x, Term) for x in indices)


def extent(code: Recorder, array: Array, axis: int) -> Term:
    def emit(builder: Builder, _: Type, memory: Memory) -> Scalar:
        number = builder.hoist(f"arith.constant {axis} : index")
        dim = builder.value(I64, f"memref.dim {memory.ssa}, {number} : {memory.mlir}")
        return builder.value(I64, f"arith.index_cast {dim.ssa} : index to i64")

    if (size := array.shape[axis]) is not None:
        return Constant(I64, size)
    term = Extent(array, axis)
    if isinstance(array, View):
        term.sources = [array.measure(code, axis)]
        code.add(Apply(lambda b, _, x: cast(b, x, I64), term.sources, [term]))
    else:
        code.add(Apply(emit, [array], [term]))
    return term


def extents(code: Recorder, array: Array) -> tuple[Term, ...]:
    return tuple(extent(code, array, axis) for axis in range(len(array.shape)))


class ElementType(Composite):
    """The `dtype` of an array, its one part, whose type only the solver knows."""

    phrase = "the dtype of a computed array"

    def __init__(self, array: Array) -> None:
        self.parts = (array.root,)


def element_for(code: Recorder, dtype: Value) -> Term:
    """A term of the type that a `dtype=` names."""
    if isinstance(dtype, ElementType) and isinstance(dtype.parts[0], Array):
        return dtype.parts[0].element
    return typed_term(code.as_type(dtype))


@attribute(Array, "shape")
def _shape(code: Recorder, array: Array) -> Value:
    return extents(code, array)


@attribute(Array, "ndim")
def _ndim(code: Recorder, array: Array) -> Value:
    return Literal(len(array.shape))


@attribute(Array, "dtype")
def _dtype(code: Recorder, array: Array) -> Value:
    return Static(array.type.dtype) if array.type else ElementType(array)


@attribute(Array, "size")
def size_of(code: Recorder, array: Array) -> Term:
    size: Term = Constant(I64, 1)
    for part in extents(code, array):
        size = operators.binary(code, ast.Mult, size, part)
    return size


def allocate(code: Recorder, array: Array) -> Array:
    code.add(Allocate(array))
    return array


def _rely_on_constant(code: Recorder, number: Term, role: str) -> None:
    """Only its type can show that a variable is no integer, or that it has wrapped."""

    def confirm(builder: Builder, value: Number) -> None:
        if emitted.known_integer(value) != known_integer(number):
            position(builder, value, role)
            raise Refusal(
                f"{role} is a constant that has wrapped round in {value.type.name}; "
                "compute it in a wider type"
            )

    if not isinstance(number, Literal | Constant):
        code.perform(confirm, number)


def constant_of(code: Recorder, value: Value, role: str) -> int | None:
    """The value of an integer, if that is known now."""
    known = known_integer(value)
    if known is not None:
        _rely_on_constant(code, as_number(value), role)
    return known


def local(code: Recorder, n: Value, dtype: Value) -> Array:
    parts = n if isinstance(n, tuple) else (n,)
    for part in parts:
        code.frame.program.extents.specialise_for(part)
    shape = tuple(size for size in map(known_integer, parts) if size and size > 0)
    if len(shape) != len(parts) or not 1 <= len(shape) <= MAX_RANK:
        raise Refusal(
            f"the shape of a local array must be 1 to {MAX_RANK} constant integers "
            "above 0; write the largest size that it may need"
        )
    for part in parts:
        _rely_on_constant(code, as_number(part), "the size of a local array")
    element = element_for(code, dtype)
    return allocate(code, Array(element, shape, code.target_name, "local"))


def constant_index(code: Recorder, count: int, index: Value) -> int | None:
    """The position in a tuple that an index names, if that is known now."""
    known = known_integer(index)
    if known is not None and -count <= known < count:
        _rely_on_constant(code, as_number(index), "an index")
        return known % count
    if isinstance(index, Literal) and known is not None or not count:
        raise Refusal(f"this index is out of range for a tuple of {count}")
    return None


def pick(code: Recorder, elements: tuple[Value, ...], index: Value, name: str) -> Term:
    """The element of a tuple at an index that only the running kernel knows."""
    if isinstance(index, tuple) or not all(isinstance(x, Term) for x in elements):
        raise Refusal(
            "only a flat tuple of numbers takes an index that is not constant; "
            "make this a NumPy array, and write `table[i, j]`"
        )
    operands = map(as_number, (index, *elements))
    return code.compute(
        lambda _, *types: promote_all(*types), functools.partial(_pick, name), *operands
    )


def _pick(
    name: str, builder: Builder, type_: Type, index: Number, *numbers: Number
) -> Scalar:
    def look_up(type_: Type, elements: list[float]) -> Scalar:
        data = np.array(elements, type_.dtype)
        table = builder.table(Array(type_, data.shape, name, "table", data))
        return addresses.load(builder, type_, addresses.Address(builder, table, index))

    constants = [number.value for number in numbers if isinstance(number, Literal)]
    if len(constants) == len(numbers):
        return look_up(type_, [fitted(constant, type_) for constant in constants])
    # Looking up the index itself checks it, and counts a negative one from the end.
    place = look_up(I64, list(range(len(numbers))))
    chosen = cast(builder, numbers[0], type_)
    for offset, number in enumerate(numbers[1:], 1):
        is_here = builder.compare("eq", place, builder.constant(I64, offset))
        chosen = builder.select(is_here, cast(builder, number, type_), chosen)
    return chosen


def length(code: Recorder, x: Value, /) -> Value:
    if isinstance(x, tuple):
        return Literal(len(x))
    if isinstance(x, Array) and x.shape:
        return extent(code, x, 0)
    if find_method(x, "__len__"):
        return code.call_method(x, "__len__")
    raise Refusal(f"`len` takes a tuple or an array with an axis, not {describe(x)}")
