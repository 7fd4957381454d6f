"""The code that reads, writes and updates one element of an array."""

from __future__ import annotations

from kybos._frontend.emit.conversions import cast, convert, loaded, position
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Memory, Number, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.types import Type


class Address:
    """Of one element. The compiler checks each index against its axis."""

    def __init__(self, builder: Builder, memory: Memory, *indices: Number) -> None:
        self.array, self.type, self.mlir = memory.array, memory.type, memory.mlir
        self.indices = [position(builder, index, "an index") for index in indices]
        self.text = f"{memory.ssa}[{', '.join(map(builder.index, self.indices))}]"


def load(builder: Builder, type_: Type, address: Address) -> Scalar:
    text = f"memref.load {address.text} : {address.mlir}"
    return loaded(builder, builder.value(address.type, text))


def _as_element(builder: Builder, address: Address, number: Number) -> Scalar:
    array = address.array
    if array.storage == "table":
        raise Refusal(
            f"`{array.name}` is a captured constant; to write to it, use a `.copy()` "
            "of it, or pass it to the kernel as a kb.Array"
        )
    return convert(builder, number, address.type, f"an element of `{array.name}`")


def store(builder: Builder, address: Address, number: Number) -> None:
    operand = _as_element(builder, address, number).ssa
    builder.emit(f"memref.store {operand}, {address.text} : {address.mlir}")


def store_cast(builder: Builder, address: Address, number: Number) -> None:
    store(builder, address, cast(builder, number, address.type))


def add_atomically(builder: Builder, address: Address, number: Number) -> None:
    type_ = address.type
    if not type_.is_integer or type_.bits < 32:
        remedy = "count in a wider array"
        if type_.is_float:
            remedy = (
                "a float sum would depend on the items' order, so annotate it as a "
                "kb.Tally, which adds exactly, or add scaled integers"
            )
        raise Refusal(
            "kb.atomic_add needs an array of i32, i64, u32 or u64, but "
            f"`{address.array.name}` holds {type_.name}; {remedy}"
        )
    operand = _as_element(builder, address, number)
    if address.array.storage == "local":
        total = builder.apply("arith.addi", load(builder, type_, address), operand)
        return store(builder, address, total)
    builder.value(
        type_,
        f"memref.atomic_rmw addi {operand.ssa}, {address.text} "
        f": ({type_.mlir}, {address.mlir}) -> {type_.mlir}",
    )


def require_ownership(builder: Builder, address: Address) -> None:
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
            "annotate it as a kb.Tally, which adds exactly, or write "
            f"`kb.atomic_add({name}, index, value)` for integers, or index `{name}` "
            "by the kb.Index parameter, on the same axis in every update"
        )
