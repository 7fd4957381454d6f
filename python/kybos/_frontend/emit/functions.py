"""Follows a routine's steps, and writes each helper once for each kind of arguments."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from kybos._frontend.emit.clearing import clear
from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import (
    Builder,
    Module,
    quote,
    symbol_for,
    type_list,
    typed_list,
)
from kybos._frontend.emit.loops import write_loop
from kybos._frontend.emit.paths import Flow
from kybos._frontend.emit.values import Moving, Operand, Scalar, Unusable
from kybos._frontend.errors import TOO_DEEP, Mismatch, Refusal
from kybos._frontend.limits import limit_helpers
from kybos._frontend.routine import (
    Allocate,
    Apply,
    Array,
    Block,
    Call,
    Constant,
    Exit,
    Forget,
    Get,
    Handle,
    If,
    Jump,
    Literal,
    Loop,
    Set,
    Slot,
    Step,
    Term,
    Transfer,
    Unreachable,
    complaint_about,
)
from kybos._frontend.solve import Solution
from kybos._frontend.source import Node, Source
from kybos._types import CompileError


class Helper(NamedTuple):
    symbol: str
    text: str
    builder: Builder
    returned: list[Moving]


class Program:
    """A kernel's module and helpers."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.helpers: dict[Hashable, Helper] = {}
        self.widening: tuple[Source, Node] | None = None
        """Where an f32 is first made an f64."""

    def helper(
        self, solution: Solution, operands: list[Operand], call: tuple[Source, Node]
    ) -> Helper:
        shown = call if solution.routine.source.is_library else None
        # Spans decide which updates of an array are allowed.
        key = solution, shown, *(x.span for x in operands if isinstance(x, Scalar))
        if key not in self.helpers:
            limit_helpers(len(self.helpers) + 1)
            self.helpers[key] = self._write_helper(solution, operands, shown)
        return self.helpers[key]

    def _write_helper(
        self,
        solution: Solution,
        operands: list[Operand],
        shown: tuple[Source, Node] | None,
    ) -> Helper:
        routine = solution.routine
        parameters = [x.named(f"%arg{number}") for number, x in enumerate(operands)]
        function = Function(self, solution, parameters, shown)
        with function.placing_faults():
            returned = function.write_body()
            function.builder.emit(f"func.return{typed_list(returned)}")
        for output in routine.outputs:
            parameters.append(function.value_of(output))
        for output in routine.outputs:
            function.builder.leave_to_caller(function.value_of(output))
        symbol = f"{symbol_for(routine.source.name)}.{len(self.helpers)}"
        declared = ", ".join(f"{value.ssa}: {value.mlir}" for value in parameters)
        header = f"func.func private @{symbol}({declared}) -> ({type_list(returned)})"
        text = function.builder.function(header)
        return Helper(symbol, text, function.builder, returned)


class Function:
    """One routine that is being written."""

    def __init__(
        self,
        program: Program,
        solution: Solution,
        parameters: Sequence[Operand],
        shown: tuple[Source, Node] | None = None,
    ) -> None:
        """`shown` is the user's call that a function of the library stands for."""
        self._shown = shown
        self._program = program
        self._source = solution.routine.source
        self.solution = solution
        self.values: dict[Handle, Any] = dict(
            zip(solution.routine.parameters, parameters, strict=True)
        )
        self.builder = Builder(program.module, self._locate)
        self.flow = Flow(self.builder)
        self.place: Node = self._source.tree
        """What is being written. An exception leaves it at the culprit."""
        self._operands: Sequence[Handle] = ()
        self._locations: dict[Node, str] = {}

    @property
    def _users_place(self) -> tuple[Source, Node]:
        return self._shown or (self._source, self.place)

    def _locate(self) -> str:
        source, place = self._users_place
        if place not in self._locations:
            text = f"{quote(source.file)}:{place.lineno}:{source.column(place)}"
            self._locations[place] = self._program.module.location(text)
        return self._locations[place]

    @contextlib.contextmanager
    def placing_faults(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            message = self.solution.explain(refusal, self._operands)
            raise self._source.error(self.place, message) from None
        except RecursionError:
            raise self._source.error(self.place, TOO_DEEP) from None

    def write_body(self) -> list[Moving]:
        """Gives what is in the routine's `returned` slots at the end."""
        routine = self.solution.routine
        self.write(routine.body)
        self.place = routine.last_return
        if self.flow.paths:
            self.flow.start(self.flow.paths[Exit.RETURN].variables)
        returned = [self._read(slot) for slot in routine.returned]
        self.place = self._source.tree
        return returned

    def value_of(self, handle: Handle) -> Any:
        if isinstance(handle, Literal):
            return handle
        if isinstance(handle, Constant):
            return self.builder.constant(handle.type, handle.value)
        if isinstance(handle, Array) and handle.storage == "table":
            return self.builder.table(handle)
        if isinstance(handle, Array) and handle not in self.values:
            assert handle.storage == "local" and handle.root is handle
            type_ = self.solution.type_of(handle.element)
            self.values[handle] = self.builder.allocate(handle, type_)
        return self.values[handle]

    def write(self, steps: Block) -> None:
        rest, flow, outer = collections.deque(steps), self.flow, self.place

        def write_to_jump() -> None:
            while rest and (flow.is_straight or isinstance(rest[0], Forget)):
                self._write_step(rest.popleft())
            self.place = outer

        write_to_jump()
        # Unrolling can show that a loop always returns, though steps follow it.
        while rest and Exit.NEXT in flow.paths:
            flow.unless_jumped(write_to_jump)

    def _write_step(self, step: Step) -> None:
        self.place, self._operands, flow = step.place, (), self.flow
        match step:
            case Apply():
                self._apply(step)
            case Allocate():
                memory = self.value_of(step.array)
                if step.array.is_zeroed and self.builder.loop_depth:
                    clear(self.builder, memory)
            case Transfer():
                self.write(step.copying)
            case Get():
                self.values[step.result] = self._read(step.slot)
            case Set():
                value = self.value_of(step.value)
                if step.held and (type_ := self.solution.type_of(step.held)).is_firm:
                    value = cast(self.builder, value, type_)
                flow.variables[step.slot] = value
                flow.touched.append(step.slot)
            case Forget():
                flow.touched += step.slots
                for path in flow.paths.values():
                    for slot in step.slots:
                        path.variables.pop(slot, None)
            case If():
                flow.branch(
                    self.value_of(step.condition),
                    lambda: self.write(step.first),
                    lambda: self.write(step.second),
                )
            case Loop():
                write_loop(self, step)
            case Jump():
                variables = flow.variables
                if step.kept is not None:
                    variables = {slot: variables[slot] for slot in step.kept}
                flow.start(variables, step.exit)
            case Unreachable():
                flow.paths = {}
            case Call():
                self._call(step)

    def _read(self, slot: Slot) -> Any:
        value = self.flow.variables[slot]
        if isinstance(value, Unusable):
            raise Mismatch(f"{complaint_about(slot)}: {value.reason}")
        return value

    def _apply(self, step: Apply) -> None:
        self._operands, results = step.operands, step.results
        arguments = [self.value_of(operand) for operand in step.operands]
        if results and isinstance(results[0], Term):
            arguments.insert(0, self.solution.type_of(results[0]))
        given = step.emit(self.builder, *arguments)
        if self.builder.has_widened and not self._program.widening:
            self._program.widening = self._users_place
        self.values.update(
            zip(results, given if results[1:] else [given], strict=False)
        )

    def _call(self, step: Call) -> None:
        builder, callee = self.builder, self.solution.enter(step.term)
        operands = [self.value_of(operand) for operand in step.operands]
        try:
            helper = self._program.helper(callee, operands, self._users_place)
        except CompileError as error:
            raise self._source.error_in_call(step.place, error) from None
        builder.grow(helper.builder.size, helper.builder.local_bytes)
        operands += map(self.value_of, step.outputs)
        results = [value.named(builder.fresh()) for value in helper.returned]
        builder.emit(
            f"func.call @{helper.symbol}({', '.join(x.ssa for x in operands)}) "
            f": ({type_list(operands)}) -> ({type_list(results)})",
            results=[value.ssa for value in results],
        )
        self.values.update(zip(step.results, results, strict=True))
