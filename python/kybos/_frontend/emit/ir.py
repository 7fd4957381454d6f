"""Writes MLIR text."""

from __future__ import annotations

import contextlib
import math
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

from kybos._frontend.emit.values import (
    Cursor,
    Memory,
    Moving,
    Operand,
    Scalar,
    Span,
    known_integer,
)
from kybos._frontend.limits import (
    MAX_LOCAL_BYTES,
    MAX_OPS,
    TOO_MANY_OPS,
    Excess,
    limit_nesting,
)
from kybos._frontend.routine import Array
from kybos._frontend.types import BOOL, F32, I64, Type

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


def typed_list(values: Sequence[Operand]) -> str:
    """The operands of a terminator."""
    if not values:
        return ""
    return f" {', '.join(value.ssa for value in values)} : {type_list(values)}"


def type_list(values: Iterable[Operand]) -> str:
    return ", ".join(value.mlir for value in values)


def render(region: Region, depth: int) -> Iterator[str]:
    for line in region:
        if isinstance(line, str):
            yield "  " * min(depth, 12) + line
        else:
            yield from render(line, depth + 1)


class Module:
    """What the functions of one kernel share."""

    def __init__(self, checks_python_floats: bool = False) -> None:
        self.checks_python_floats = checks_python_floats
        """Whether a launch passes one that may be too large for an f32."""
        self.ownerships: dict[str, set[tuple[int, int]]] = {}
        """The ways to share out each array argument that suit all its updates."""
        self._locations: dict[str, str] = {}
        self._tables: dict[str, str] = {}
        self._symbols: dict[Array, str] = {}

    def location(self, text: str) -> str:
        return self._locations.setdefault(text, f"#at{len(self._locations)}")

    def symbol_of(self, table: Array) -> str:
        if table not in self._symbols:
            data = table.data
            if table.type is BOOL:
                elements = str(data.tolist()).lower()
            else:
                little = data.astype(data.dtype.newbyteorder("<"))
                elements = f'"0x{little.tobytes().hex()}"'
            definition = f"{Memory(table, '').mlir} = dense<{elements}>"
            # Failures call a table by its symbol.
            symbol = symbol_for(table.name)
            while self._tables.setdefault(symbol, definition) != definition:
                symbol += f"_{len(self._tables)}"
            self._symbols[table] = symbol
        return self._symbols[table]

    def has_table(self, symbol: str) -> bool:
        return symbol in self._tables

    def text(self, functions: Iterable[str]) -> str:
        lines = [f"{alias} = loc({text})" for text, alias in self._locations.items()]
        for symbol, definition in self._tables.items():
            lines.append(f'memref.global "private" constant @{symbol} : {definition}')
        return "\n".join([*lines, *functions]) + "\n"


def _bytes_of(local: Memory) -> int:
    return math.prod(filter(None, local.array.shape)) * local.type.size


class Builder:
    """Appends ops to the body of one function."""

    def __init__(self, module: Module, locate: Callable[[], str]) -> None:
        self.module = module
        self.locate = locate
        self.body: Region = []
        self._prologue: dict[str, str] = {}
        """The ops that every region can see, by result."""
        self.size = 0
        """The number of ops once helpers are inlined."""
        self.local_bytes = 0
        self.loop_depth = 0
        self.has_widened = False
        """Whether an f32 has been made an f64."""
        self._region = self.body
        self._depth = 0
        self._ages: dict[str, int] = {}
        """When each value was made, except those that every region can see."""
        self._constants: dict[str, str] = {}

    def fresh(self) -> str:
        ssa = f"%{len(self._ages) + 1}"
        self._ages[ssa] = len(self._ages) + 1
        return ssa

    def mark(self) -> int:
        return len(self._ages)

    def is_older(self, value: Moving, mark: int) -> bool:
        """Whether a value was defined before `mark()` gave that."""
        return self._ages.get(value.ssa, 0) <= mark

    def grow(self, ops: int, local_bytes: int = 0) -> None:
        self.size += ops
        self.local_bytes += local_bytes
        if self.size > MAX_OPS:
            raise Excess(TOO_MANY_OPS)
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
            self._prologue[self._constants[text]] = text
        return self._constants[text]

    def table(self, table: Array) -> Memory:
        memory, symbol = Memory(table, ""), self.module.symbol_of(table)
        return memory.named(self.hoist(f"memref.get_global @{symbol} : {memory.mlir}"))

    def allocate(self, array: Array, type_: Type) -> Memory:
        """Room for a local array, which every branch of the function can see."""
        memory = Memory(array, f"%local{len(self._prologue)}", type_)
        self.grow(1, _bytes_of(memory))
        location = f"loc({quote(array.name)}({self.locate()}))"
        self._prologue[memory.ssa] = f"memref.alloca() : {memory.mlir} {location}"
        return memory

    def leave_to_caller(self, memory: Memory) -> None:
        """Takes back an allocation, once the function's body is complete."""
        del self._prologue[memory.ssa]
        self.local_bytes -= _bytes_of(memory)

    def index(self, number: Scalar) -> str:
        """An i64 as an `index`."""
        if (known := known_integer(number)) is not None:
            return self.hoist(f"arith.constant {known} : index")
        return self.value(I64, f"arith.index_cast {number.ssa} : i64 to index").ssa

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
        return Cursor(self.hoist(f"kybos.rng.create {zero}, {zero}"))

    @contextlib.contextmanager
    def inside(self, region: Region, is_loop: bool = False) -> Iterator[None]:
        limit_nesting(self._depth + 1)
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
        prologue: Region = [f"{ssa} = {text}" for ssa, text in self._prologue.items()]
        lines = render(prologue + self.body, 1)
        return "\n".join([header + " {", *lines, f"}} loc({self.locate()})"])
