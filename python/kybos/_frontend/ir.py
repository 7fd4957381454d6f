"""Writes MLIR text."""

from __future__ import annotations

import contextlib
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from kybos._frontend.errors import Excess
from kybos._frontend.values import (
    BOOL,
    F32,
    I64,
    Array,
    Moving,
    Scalar,
    Span,
    Stream,
    Type,
)

MAX_OPS = 100_000
MAX_NESTING = 100
MAX_LOCAL_BYTES = 16_384
# Inference translates a function a few times, and helpers once for each use.
MAX_WORK = 6 * MAX_OPS

Region: TypeAlias = "list[str | Region]"

_UNSAFE_BYTE = re.compile(rb'[^ -~]|["\\]')


def quote(text: str) -> str:
    """A string literal that holds `text`, whatever is in it."""
    encoded = text.encode("utf-8", "backslashreplace")
    escaped = _UNSAFE_BYTE.sub(lambda byte: b"\\%02X" % byte[0][0], encoded)
    return f'"{escaped.decode()}"'


def symbol_for(name: str) -> str:
    """An ASCII identifier that reads like `name`."""
    plain = re.sub(r"[^\x00-\x7f]", lambda letter: f"u{ord(letter[0]):04x}", name)
    plain = re.sub(r"\W", "", plain) or "kernel"
    # `main` is a host program's name.
    return f"_{plain}" if plain == "main" or plain[0].isdigit() else plain


def typed_list(values: Sequence[Moving | Array]) -> str:
    """The operands of a terminator."""
    if not values:
        return ""
    return f" {', '.join(value.ssa for value in values)} : {type_list(values)}"


def type_list(values: Iterable[Moving | Array]) -> str:
    return ", ".join(value.mlir for value in values)


def render(region: Region, depth: int) -> Iterator[str]:
    for line in region:
        if isinstance(line, str):
            yield "  " * min(depth, 12) + line
        else:
            yield from render(line, depth + 1)


class Module:
    """What the functions of one kernel share."""

    def __init__(self) -> None:
        self._locations: dict[str, str] = {}
        self._tables: dict[str, str] = {}
        self._work = 0

    def location(self, text: str) -> str:
        return self._locations.setdefault(text, f"#at{len(self._locations)}")

    def table(self, name: str, data: np.ndarray[Any, Any], type_: Type) -> Array:
        array = Array("", type_, data.shape, name, "table")
        if type_ is BOOL:
            elements = str(data.tolist()).lower()
        else:
            little = data.astype(data.dtype.newbyteorder("<"))
            elements = f'"0x{little.tobytes().hex()}"'
        definition = f"{array.mlir} = dense<{elements}>"
        # Failures call a table by its symbol.
        symbol = symbol_for(name)
        while self._tables.setdefault(symbol, definition) != definition:
            symbol += f"_{len(self._tables)}"
        return Array(f"%table.{symbol}", type_, data.shape, name, "table")

    def has_table(self, symbol: str) -> bool:
        return symbol in self._tables

    def count_work(self) -> None:
        self._work += 1
        if self._work > MAX_WORK:
            raise Excess("this kernel is too large; write repeated code as a loop")

    def text(self, functions: Iterable[str]) -> str:
        lines = [f"{alias} = loc({text})" for text, alias in self._locations.items()]
        for symbol, definition in self._tables.items():
            lines.append(f'memref.global "private" constant @{symbol} : {definition}')
        return "\n".join([*lines, *functions]) + "\n"


class Builder:
    """Appends ops to the body of one function."""

    def __init__(self, module: Module, locate: Callable[[], str]) -> None:
        self.module = module
        self.locate = locate
        self.body: Region = []
        self.prologue: dict[str, str] = {}
        """The ops that every region can see, by result."""
        self.size = 0
        """The number of ops once helpers are inlined."""
        self.local_bytes = 0
        self.loop_depth = 0
        self._region = self.body
        self._depth = 0
        self._values = 0
        self._constants: dict[str, str] = {}

    def fresh(self) -> str:
        self._values += 1
        return f"%{self._values}"

    def mark(self) -> int:
        return self._values

    @staticmethod
    def is_older(ssa: str, mark: int) -> bool:
        """Whether a value was defined before `mark()` gave that."""
        return not ssa[1].isdigit() or int(ssa[1:]) <= mark

    def grow(self, ops: int, local_bytes: int = 0) -> None:
        self.module.count_work()
        self.size += ops
        self.local_bytes += local_bytes
        if self.size > MAX_OPS:
            raise Excess(
                f"this kernel has more than {MAX_OPS:,} operations once its helpers "
                "are inlined; write repeated code as a loop"
            )
        if self.local_bytes > MAX_LOCAL_BYTES:
            raise Excess(
                f"local arrays may take at most {MAX_LOCAL_BYTES:,} bytes an item; "
                "pass an array with a row for each item instead"
            )

    def emit(self, *parts: str | Region, results: Sequence[str] = ()) -> None:
        """Appends an op: its text, with any regions between the pieces."""
        self.grow(1)
        lines = list(parts)
        if results:
            lines[0] = f"{', '.join(results)} = {lines[0]}"
        lines[-1] = f"{lines[-1]} loc({self.locate()})"
        self._region += lines

    def value(self, type_: Type, text: str) -> Scalar:
        ssa = self.fresh()
        self.emit(text, results=[ssa])
        return Scalar(type_, ssa)

    def apply(self, op: str, *operands: Scalar) -> Scalar:
        """An op whose operands and result have one type."""
        names = ", ".join(operand.ssa for operand in operands)
        return self.value(operands[0].type, f"{op} {names} : {operands[0].mlir}")

    def compare(self, predicate: str, left: Scalar, right: Scalar) -> Scalar:
        op = "arith.cmpf" if left.type.is_float else "arith.cmpi"
        text = f"{op} {predicate}, {left.ssa}, {right.ssa} : {left.mlir}"
        return self.value(BOOL, text)

    def select(self, condition: Scalar, first: Scalar, second: Scalar) -> Scalar:
        operands = f"{condition.ssa}, {first.ssa}, {second.ssa}"
        return self.value(first.type, f"arith.select {operands} : {first.mlir}")

    def check(
        self, condition: Scalar, kind: str, message: str, *details: Scalar
    ) -> None:
        shown = f" ({', '.join(detail.ssa for detail in details)})" if details else ""
        self.emit(f"kybos.check {condition.ssa}, {quote(message)}{shown} kind {kind}")

    def hoist(self, text: str) -> str:
        """The result of a pure op with no operands but other hoisted ones."""
        if text not in self._constants:
            self._constants[text] = f"%c{len(self._constants)}"
            self.prologue[self._constants[text]] = text
        return self._constants[text]

    def constant(self, type_: Type, number: float) -> Scalar:
        """A number that the type holds exactly."""
        if type_ is BOOL:
            return Scalar(BOOL, self.hoist(f"arith.constant {bool(number)}".lower()))
        if type_.is_float:
            # Bits cannot be misread, and also spell infinities and NaN.
            text = "0x" + struct.pack(">f" if type_ is F32 else ">d", number).hex()
            span = None
        else:
            text, span = str(int(number)), Span(0, int(number), int(number))
        return Scalar(type_, self.hoist(f"arith.constant {text} : {type_.mlir}"), span)

    def placeholder(self, like: Moving) -> Moving:
        """A value for a path on which nothing reads it."""
        if isinstance(like, Scalar):
            return self.constant(like.type, 0)
        zero = self.constant(I64, 0).ssa
        return Stream(self.hoist(f"kybos.rng.create {zero}, {zero}"))

    @contextlib.contextmanager
    def inside(self, region: Region, is_loop: bool = False) -> Iterator[None]:
        if self._depth == MAX_NESTING:
            raise Excess(
                f"branches and loops nest more than {MAX_NESTING} deep, counting each "
                "`elif`; return early, or look the value up in a table"
            )
        outer, self._region = self._region, region
        self._depth += 1
        self.loop_depth += is_loop
        try:
            yield
        finally:
            self._region = outer
            self._depth -= 1
            self.loop_depth -= is_loop

    def function(self, header: str) -> str:
        prologue: Region = [f"{ssa} = {text}" for ssa, text in self.prologue.items()]
        lines = render(prologue + self.body, 1)
        return "\n".join([header + " {", *lines, f"}} loc({self.locate()})"])
