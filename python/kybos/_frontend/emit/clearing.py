"""Zeroes a local array that a loop makes anew, since its room is set aside once."""

from __future__ import annotations

import math

from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Builder, Region
from kybos._frontend.emit.values import Memory, Scalar
from kybos._frontend.limits import MAX_SMALL_ARRAY
from kybos._frontend.routine import Literal
from kybos._frontend.types import I64


def clear(builder: Builder, memory: Memory, index: tuple[str, ...] = ()) -> None:
    shape = [size or 0 for size in memory.array.shape]
    if len(index) == len(shape):
        zero, place = cast(builder, Literal(0), memory.type).ssa, ", ".join(index)
        builder.emit(f"memref.store {zero}, {memory.ssa}[{place}] : {memory.mlir}")
    elif math.prod(shape) <= MAX_SMALL_ARRAY:
        for number in range(shape[len(index)]):
            position = builder.index(builder.constant(I64, number))
            clear(builder, memory, (*index, position))
    else:
        counter = Scalar(I64, builder.fresh())
        body: Region = []
        with builder.inside(body):
            clear(builder, memory, (*index, builder.index(counter)))
        bounds = 0, shape[len(index)], 1
        start, stop, step = (builder.constant(I64, number).ssa for number in bounds)
        header = f"scf.for {counter.ssa} = {start} to {stop} step {step} : i64 {{"
        builder.emit(header, body, "}")
