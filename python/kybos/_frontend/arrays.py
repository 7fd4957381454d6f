"""Elements of arrays and tuples."""

from __future__ import annotations

import ast
import math
from collections.abc import Sequence

import numpy as np

from kybos._frontend import operators
from kybos._frontend.conversions import cast, convert, position, promote_all
from kybos._frontend.errors import Refusal
from kybos._frontend.ir import Builder, Region, quote
from kybos._frontend.values import (
    I64,
    Array,
    Literal,
    Number,
    Scalar,
    Static,
    Type,
    Value,
    as_number,
    as_type,
    describe,
    known_integer,
)

MAX_RANK = 8


def _memory(builder: Builder, array: Array) -> str:
    if array.storage != "table":
        return array.ssa
    symbol = array.ssa.removeprefix("%table.")
    return builder.hoist(f"memref.get_global @{symbol} : {array.mlir}")


class Element:
    """One element of an array. The compiler checks each index against its axis."""

    def __init__(self, builder: Builder, array: Array, index: Value) -> None:
        indices = index if isinstance(index, tuple) else (index,)
        rank = len(array.shape)
        if len(indices) != rank:
            example = ", ".join("ijklmnpq"[:rank]) or "()"
            raise Refusal(
                f"`{array.name}` has {rank} {'axis' if rank == 1 else 'axes'} and "
                f"needs an index for each; write `{array.name}[{example}]`"
            )
        self.array = array
        self._builder = builder
        self._indices = [position(builder, part, "an index") for part in indices]
        names = [
            builder.value(I64, f"arith.index_cast {part.ssa} : i64 to index").ssa
            for part in self._indices
        ]
        self._text = f"{_memory(builder, array)}[{', '.join(names)}]"

    def load(self) -> Scalar:
        text = f"memref.load {self._text} : {self.array.mlir}"
        return self._builder.value(self.array.type, text)

    def _operand(self, value: Value) -> str:
        name = self.array.name
        if self.array.storage == "table":
            raise Refusal(
                f"`{name}` is a captured constant; "
                "to write to it, pass it to the kernel as a kb.Array"
            )
        place = f"an element of `{name}`"
        return convert(self._builder, value, self.array.type, place).ssa

    def store(self, value: Value) -> None:
        operand = self._operand(value)
        self._builder.emit(f"memref.store {operand}, {self._text} : {self.array.mlir}")

    def add_atomically(self, value: Value) -> None:
        type_ = self.array.type
        if not type_.is_integer or type_.bits < 32:
            raise Refusal(
                "kb.atomic_add needs an array of i32, i64, u32 or u64, but "
                f"`{self.array.name}` holds {type_.name}; a float sum would depend on "
                "the items' order, so add scaled integers, or use the kernel's `.sum`"
            )
        operand = self._operand(value)
        if self.array.storage == "local":
            return self.store(
                self._builder.apply("arith.addi", self.load(), Scalar(type_, operand))
            )
        self._builder.value(
            type_,
            f"memref.atomic_rmw addi {operand}, {self._text} "
            f": ({type_.mlir}, {self.array.mlir}) -> {type_.mlir}",
        )

    def ownerships(self) -> set[tuple[int, int]]:
        """Each axis and block length by which the element is the item's own."""
        return {
            (axis, index.span.stride)
            for axis, index in enumerate(self._indices)
            if index.span
            and index.span.low >= 0
            and index.span.high < index.span.stride
        }


def extent(builder: Builder, array: Array, axis: int) -> Scalar:
    if (size := array.shape[axis]) is not None:
        return builder.constant(I64, size)
    number = builder.hoist(f"arith.constant {axis} : index")
    dim = builder.value(I64, f"memref.dim {array.ssa}, {number} : {array.mlir}")
    return builder.value(I64, f"arith.index_cast {dim.ssa} : index to i64")


def attribute(builder: Builder, array: Array, name: str) -> Value:
    if name == "ndim":
        return Literal(len(array.shape))
    if name == "dtype":
        return Static(array.type.dtype)
    if name not in ("shape", "size"):
        raise Refusal(
            f"an array in a kernel has `shape`, `size`, `ndim` and `dtype`, but no "
            f"`{name}`; loop over its elements"
        )
    shape = tuple(extent(builder, array, axis) for axis in range(len(array.shape)))
    if name == "shape":
        return shape
    size: Number = builder.constant(I64, 1)
    for length in shape:
        size = operators.binary(builder, ast.Mult, size, length)
    return size


def allocate(builder: Builder, type_: Type, shape: Sequence[int], name: str) -> Array:
    """Memory for a local array, which every branch of the function can see."""
    builder.grow(1, math.prod(shape) * type_.size)
    ssa = f"%local{len(builder.prologue)}"
    array = Array(ssa, type_, tuple(shape), name, "local")
    location = f"loc({quote(name)}({builder.locate()}))"
    builder.prologue[ssa] = f"memref.alloca() : {array.mlir} {location}"
    if builder.loop_depth:
        _clear(builder, array, ())
    return array


def _clear(builder: Builder, array: Array, index: tuple[Scalar, ...]) -> None:
    if len(index) == len(array.shape):
        return Element(builder, array, index).store(builder.constant(array.type, 0))
    counter = Scalar(I64, builder.fresh())
    body: Region = []
    with builder.inside(body):
        _clear(builder, array, (*index, counter))
    start, step = (builder.constant(I64, number).ssa for number in (0, 1))
    stop = extent(builder, array, len(index)).ssa
    header = f"scf.for {counter.ssa} = {start} to {stop} step {step} : i64 {{"
    builder.emit(header, body, "}")


def local(builder: Builder, n: Value, dtype: Value, name: str) -> Array:
    sizes = [known_integer(size) for size in (n if isinstance(n, tuple) else (n,))]
    shape = [size for size in sizes if size is not None and size > 0]
    if len(shape) != len(sizes) or not 1 <= len(shape) <= MAX_RANK:
        raise Refusal(
            f"the shape of a local array must be 1 to {MAX_RANK} constant integers "
            "above 0; write the largest size that it may need"
        )
    return allocate(builder, as_type(dtype), shape, name)


def tuple_element(
    builder: Builder, elements: tuple[Value, ...], index: Value, name: str
) -> Value:
    known = known_integer(index)
    if known is not None and -len(elements) <= known < len(elements):
        return elements[known]
    if isinstance(index, Literal) and known is not None or not elements:
        raise Refusal(f"this index is out of range for {describe(elements)}")
    if isinstance(index, tuple) or not all(isinstance(x, Number) for x in elements):
        raise Refusal(
            "only a flat tuple of numbers takes an index that is not constant; "
            "make this a NumPy array, and write `table[i, j]`"
        )
    numbers = [as_number(element) for element in elements]
    type_ = promote_all(numbers)
    constants = [number.value for number in numbers if isinstance(number, Literal)]
    if len(constants) == len(numbers):
        for number in numbers:
            cast(builder, number, type_)
        table = builder.module.table(name, np.array(constants, type_.dtype), type_)
        return Element(builder, table, index).load()
    # Looking up the index itself checks it, and counts a negative one from the end.
    places = builder.module.table(name, np.arange(len(numbers), dtype="i8"), I64)
    place = Element(builder, places, index).load()
    chosen = cast(builder, numbers[0], type_)
    for offset, number in enumerate(numbers[1:], 1):
        is_here = builder.compare("eq", place, builder.constant(I64, offset))
        chosen = builder.select(is_here, cast(builder, number, type_), chosen)
    return chosen
