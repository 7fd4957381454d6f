"""Elements of arrays and tuples."""

from __future__ import annotations

import ast
import functools

import numpy as np

from kybos._frontend.emit import values as emitted
from kybos._frontend.emit.conversions import cast, convert, fitted, position
from kybos._frontend.emit.ir import Builder, Region
from kybos._frontend.emit.values import Memory, Number, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.library import operators
from kybos._frontend.limits import MAX_RANK
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Constant, Handle, Literal, Term
from kybos._frontend.types import I64, Type, promote_all
from kybos._frontend.values import Static, Value, as_number, describe, known_integer


class _Address:
    """Of one element. The compiler checks each index against its axis."""

    def __init__(self, builder: Builder, memory: Memory, *indices: Number) -> None:
        self.array, self.mlir = memory.array, memory.mlir
        self.indices = [position(builder, index, "an index") for index in indices]
        names = [
            builder.value(I64, f"arith.index_cast {index.ssa} : i64 to index").ssa
            for index in self.indices
        ]
        self.text = f"{memory.ssa}[{', '.join(names)}]"


def _load(builder: Builder, type_: Type, address: _Address) -> Scalar:
    return builder.value(type_, f"memref.load {address.text} : {address.mlir}")


def _as_element(builder: Builder, address: _Address, number: Number) -> Scalar:
    array = address.array
    if array.storage == "table":
        raise Refusal(
            f"`{array.name}` is a captured constant; "
            "to write to it, pass it to the kernel as a kb.Array"
        )
    return convert(builder, number, array.type, f"an element of `{array.name}`")


def _store(builder: Builder, address: _Address, number: Number) -> None:
    operand = _as_element(builder, address, number).ssa
    builder.emit(f"memref.store {operand}, {address.text} : {address.mlir}")


def _add_atomically(builder: Builder, address: _Address, number: Number) -> None:
    type_ = address.array.type
    if not type_.is_integer or type_.bits < 32:
        remedy = "count in a wider array"
        if type_.is_float:
            remedy = (
                "a float sum would depend on the items' order, so add scaled "
                "integers, or use the kernel's `.sum`"
            )
        raise Refusal(
            "kb.atomic_add needs an array of i32, i64, u32 or u64, but "
            f"`{address.array.name}` holds {type_.name}; {remedy}"
        )
    operand = _as_element(builder, address, number)
    if address.array.storage == "local":
        total = builder.apply("arith.addi", _load(builder, type_, address), operand)
        return _store(builder, address, total)
    builder.value(
        type_,
        f"memref.atomic_rmw addi {operand.ssa}, {address.text} "
        f": ({type_.mlir}, {address.mlir}) -> {type_.mlir}",
    )


def _require_ownership(builder: Builder, address: _Address) -> None:
    name, ownerships = address.array.name, builder.module.ownerships
    ways = {
        (axis, index.span.stride)
        for axis, index in enumerate(address.indices)
        if index.span and index.span.low >= 0 and index.span.high < index.span.stride
    }
    ownerships[name] = ways & ownerships.get(name, ways)
    if not ownerships[name]:
        raise Refusal(
            f"other items may update this element of `{name}` at the same time; "
            f"write `kb.atomic_add({name}, index, value)`, or index `{name}` by "
            "the kb.Index parameter, on the same axis in every update"
        )


class Element(Handle):
    """One element of an array."""

    def __init__(self, code: Recorder, array: Array, index: Value) -> None:
        indices = index if isinstance(index, tuple) else (index,)
        rank = len(array.shape)
        if len(indices) != rank:
            example = ", ".join("ijklmnpq"[:rank]) or "()"
            raise Refusal(
                f"`{array.name}` has {rank} {'axis' if rank == 1 else 'axes'} and "
                f"needs an index for each; write `{array.name}[{example}]`"
            )
        self._code, self._array = code, array
        code.perform(_Address, array, *map(as_number, indices), result=self)

    def load(self) -> Term:
        return self._code.compute(self._array.type, _load, self)

    def load_for_update(self) -> Term:
        if self._array.storage == "argument":
            self._code.perform(_require_ownership, self)
        return self.load()

    def store(self, value: Value) -> None:
        self._code.perform(_store, self, as_number(value))

    def add_atomically(self, value: Value) -> None:
        self._code.perform(_add_atomically, self, as_number(value))


def extent(code: Recorder, array: Array, axis: int) -> Term:
    def emit(builder: Builder, _: Type, memory: Memory) -> Scalar:
        number = builder.hoist(f"arith.constant {axis} : index")
        dim = builder.value(I64, f"memref.dim {memory.ssa}, {number} : {memory.mlir}")
        return builder.value(I64, f"arith.index_cast {dim.ssa} : index to i64")

    size = array.shape[axis]
    return code.compute(I64, emit, array) if size is None else Constant(I64, size)


def attribute(code: Recorder, array: Array, name: str) -> Value:
    if name == "ndim":
        return Literal(len(array.shape))
    if name == "dtype":
        return Static(array.type.dtype)
    if name not in ("shape", "size"):
        raise Refusal(
            f"an array in a kernel has `shape`, `size`, `ndim` and `dtype`, but no "
            f"`{name}`; loop over its elements"
        )
    shape = tuple(extent(code, array, axis) for axis in range(len(array.shape)))
    if name == "shape":
        return shape
    size: Term = Constant(I64, 1)
    for part in shape:
        size = operators.binary(code, ast.Mult, size, part)
    return size


def allocate(code: Recorder, array: Array) -> Array:
    def emit(builder: Builder) -> Memory:
        memory = builder.allocate(array)
        if builder.loop_depth:
            _clear(builder, memory, ())
        return memory

    code.perform(emit, result=array)
    return array


def _clear(builder: Builder, memory: Memory, index: tuple[Scalar, ...]) -> None:
    array = memory.array
    if len(index) == len(array.shape):
        zero = builder.constant(array.type, 0)
        return _store(builder, _Address(builder, memory, *index), zero)
    counter = Scalar(I64, builder.fresh())
    body: Region = []
    with builder.inside(body):
        _clear(builder, memory, (*index, counter))
    bounds = 0, array.shape[len(index)] or 0, 1
    start, stop, step = (builder.constant(I64, number).ssa for number in bounds)
    header = f"scf.for {counter.ssa} = {start} to {stop} step {step} : i64 {{"
    builder.emit(header, body, "}")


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


def local(code: Recorder, n: Value, dtype: Value) -> Array:
    parts = n if isinstance(n, tuple) else (n,)
    shape = tuple(size for size in map(known_integer, parts) if size and size > 0)
    if len(shape) != len(parts) or not 1 <= len(shape) <= MAX_RANK:
        raise Refusal(
            f"the shape of a local array must be 1 to {MAX_RANK} constant integers "
            "above 0; write the largest size that it may need"
        )
    for part in parts:
        _rely_on_constant(code, as_number(part), "the size of a local array")
    return allocate(code, Array(code.as_type(dtype), shape, code.target_name, "local"))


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
        return _load(builder, type_, _Address(builder, table, index))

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


def length(code: Recorder, x: Value, /) -> Term:
    if isinstance(x, tuple):
        return Literal(len(x))
    if isinstance(x, Array) and x.shape:
        return extent(code, x, 0)
    raise Refusal(f"`len` takes a tuple or an array with an axis, not {describe(x)}")
