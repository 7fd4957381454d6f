"""Adding to a `kb.Tally`, and appending to a `kb.Bank`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any, NoReturn

from kybos._bank import Bank, BankAnnotation, fields_of
from kybos._frontend.emit.conversions import cast, convert, position
from kybos._frontend.emit.ir import Builder, quote, type_list
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.library.registry import attribute, method, parameter
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve.records import opened
from kybos._frontend.routine import Resource, Term
from kybos._frontend.types import I64, Type, type_of_dtype
from kybos._frontend.values import (
    Composite,
    Record,
    Value,
    as_number,
    describe,
    known_integer,
    leaves,
)
from kybos._records import is_record
from kybos._tally import Tally


class TallyHandle(Resource):
    mlir = "!kybos.tally"
    phrase = "a kb.Tally"


class TallyShape(Composite):
    """It is no tuple, as only the kernel's additions tell how long it is."""

    phrase = "a tally's shape, which can only be indexed, as in `tally.shape[0]`"

    def __init__(self, tally: TallyHandle) -> None:
        self.parts = (tally,)


class BankHandle(Resource):
    phrase = "a kb.Bank"

    def __init__(self, name: str, entry: Any) -> None:
        super().__init__(name)
        try:
            fields = fields_of(entry)
        except (TypeError, ValueError) as error:
            raise Refusal(str(error)) from None
        self.entry = entry
        self.fields = {path: type_of_dtype(dtype) for path, dtype in fields}
        types = ", ".join("u" * (x.kind == "u") + x.mlir for x in self.fields.values())
        names = ", ".join(map(quote, self.fields))
        self.holds_numbers = "" in self.fields
        self.mlir = (
            f"!kybos.bank<{types}{'' if self.holds_numbers else f' as [{names}]'}>"
        )


@parameter
def _collector(name: str, annotation: Any) -> Value | None:
    if annotation is Tally:
        return TallyHandle(name)
    if annotation is Bank:
        raise Refusal(
            f"say what `{name}` holds, as in `kb.Bank[kb.f64]` or `kb.Bank[Site]`"
        )
    if isinstance(annotation, BankAnnotation):
        return BankHandle(name, annotation.entry)
    return None


def _negated(builder: Builder, number: Scalar) -> list[Scalar]:
    """Numbers that add up to its negative, which its own type may not hold."""
    if number.type.is_float:
        return [builder.apply("arith.negf", number)]
    parts = [number]
    if number.type.bits == 64:
        shift = "arith.shrui" if number.type.kind == "u" else "arith.shrsi"
        half = builder.apply(shift, number, builder.constant(number.type, 1))
        parts = [half, builder.apply("arith.subi", number, half)]
    zero = builder.constant(I64, 0)
    return [builder.apply("arith.subi", zero, cast(builder, x, I64)) for x in parts]


@method(TallyHandle, "update_item")
def _add(
    code: Recorder,
    tally: TallyHandle,
    index: Value,
    op: type[ast.operator],
    operand: Callable[[], Value],
) -> None:
    if op not in (ast.Add, ast.Sub):
        _refuse_access(code, tally)
    indices = index if isinstance(index, tuple) else (index,)
    if not all(isinstance(x, Term) for x in indices):
        raise Refusal(
            f"`{tally.name}` takes one integer for each axis; to add to several bins, "
            "loop over them"
        )

    def emit(builder: Builder, handle: Any, amount: Number, *where: Number) -> None:
        bin_ = ", ".join(position(builder, x, "an index").ssa for x in where)
        number = cast(builder, amount, amount.type.settled)
        for part in _negated(builder, number) if op is ast.Sub else [number]:
            sign = "unsigned " * (part.type.kind == "u")
            operands = f"{part.ssa} to {handle.ssa}[{bin_}]"
            builder.emit(f"kybos.tally.add {sign}{operands} : {part.mlir}")

    code.perform(emit, tally, as_number(operand()), *map(as_number, indices))


@method(TallyHandle, "__getitem__", "__setitem__")
def _refuse_access(code: Recorder, tally: TallyHandle, *_: Value) -> NoReturn:
    raise Refusal(
        f"other items add to `{tally.name}` at the same time, so a kernel can only add "
        f"to it too, with one index for each axis; write `{tally.name}[i, j] += x`"
    )


def _extent(code: Recorder, tally: TallyHandle, axis: int) -> Term:
    def emit(builder: Builder, type_: Type, handle: Any) -> Scalar:
        return builder.value(type_, f"kybos.tally.dim {handle.ssa} axis {axis}")

    return code.compute(I64, emit, tally)


@method(TallyHandle, "__len__")
def _length(code: Recorder, tally: TallyHandle) -> Value:
    return _extent(code, tally, 0)


@attribute(TallyHandle, "shape")
def _shape(code: Recorder, tally: TallyHandle) -> Value:
    return TallyShape(tally)


@method(TallyShape, "__getitem__")
def _axis(code: Recorder, shape: TallyShape, index: Value) -> Value:
    axis, (tally,) = known_integer(index), shape.parts
    assert isinstance(tally, TallyHandle)
    if axis is None or abs(axis) > 8:
        raise Refusal(f"write a constant axis, as in `{tally.name}.shape[0]`")
    return _extent(code, tally, axis)


@method(BankHandle, "append")
def _append(code: Recorder, bank: BankHandle, entry: Value) -> None:
    entry = opened(code, entry)
    numbers = [as_number(leaf) for _, leaf in leaves(entry)]
    is_other_record = (
        isinstance(entry, Record)
        and is_record(bank.entry)
        and entry.kind is not bank.entry
    )
    if (
        is_other_record
        or isinstance(entry, tuple) == bank.holds_numbers
        or len(numbers) != len(bank.fields)
    ):
        held = (
            "numbers" if bank.holds_numbers else f"records of {', '.join(bank.fields)}"
        )
        given = (
            f"a {entry.kind.__name__}" if isinstance(entry, Record) else describe(entry)
        )
        example = f"{bank.entry.__name__}(...)" if is_record(bank.entry) else "x"
        raise Refusal(
            f"`{bank.name}` holds {held}, but this is {given}; "
            f"write `{bank.name}.append({example})`"
        )

    def emit(builder: Builder, handle: Any, *given: Number) -> None:
        values = [
            convert(
                builder,
                number,
                type_,
                f"the field `{path}`" if path else f"an entry of `{bank.name}`",
            )
            for number, (path, type_) in zip(given, bank.fields.items(), strict=True)
        ]
        builder.emit(
            f"kybos.bank.append {', '.join(x.ssa for x in values)} to {handle.ssa} "
            f": {type_list(values)} to {bank.mlir}"
        )

    code.perform(emit, bank, *numbers)
