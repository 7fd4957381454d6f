"""Appends steps and terms to a routine. The library is written against this."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from kybos._frontend.errors import Refusal
from kybos._frontend.limits import limit_nesting
from kybos._frontend.routine import (
    Apply,
    Block,
    Carrying,
    Count,
    Counter,
    Handle,
    Jump,
    Known,
    Loop,
    Routine,
    Rule,
    Set,
    Step,
    Stream,
    Term,
    steps_in,
)
from kybos._frontend.source import Node
from kybos._frontend.types import Type, type_of_dtype
from kybos._frontend.values import UNNAMED, Static, Value, describe

if TYPE_CHECKING:
    from kybos._frontend.resolve.frame import Frame

_Term = TypeVar("_Term", bound=Term)


class Recorder:
    def __init__(self, routine: Routine, frame: Frame) -> None:
        self.routine = routine
        self.frame = frame
        self.captures = frame.program.captures
        self.default_float = frame.program.default_float
        self.place: Node = routine.source.tree
        """What is being resolved. An exception leaves it at the culprit."""
        self.target_name = UNNAMED
        """The variable being assigned, which gives a new local array its name."""
        self._block = routine.body
        self._depth = 0

    def add(self, step: Step) -> None:
        step.place = self.place
        self._block.append(step)

    def depend(self, term: _Term, inputs: Sequence[Term]) -> _Term:
        """Adds a term whose type is for the solver to find."""
        term.inputs, term.place = inputs, self.place
        term.order = len(self.routine.terms)
        self.routine.terms.append(term)
        return term

    def term(self, rule: Type | Rule, inputs: Sequence[Term] = ()) -> Term:
        term = Term()
        if isinstance(rule, Type):
            term.type = rule
            return term
        term.rule = rule
        return self.depend(term, inputs)

    def compute(
        self,
        rule: Type | Rule,
        emit: Callable[..., Any],
        *operands: Handle,
        known: Known | None = None,
    ) -> Term:
        """A number, whose type is `rule` or is what that gives for the operands'.

        `emit` takes the builder, that type, and the operands' values.
        """
        numbers = [x for x in operands if isinstance(x, Term)]
        term = self.term(rule, numbers)
        term.known, term.sources = known, numbers
        self.add(Apply(emit, operands, (term,)))
        return term

    def perform(
        self, emit: Callable[..., Any], *operands: Handle, result: Handle | None = None
    ) -> None:
        """An operation that gives no number. `emit` takes no type."""
        self.add(Apply(emit, operands, (result,) if result else ()))

    @contextlib.contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        limit_nesting(self._depth + 1)
        outer, self._block = self._block, block
        self._depth += 1
        yield
        self._block = outer
        self._depth -= 1

    @property
    def block(self) -> Block:
        """Where steps are being added."""
        return self._block

    @contextlib.contextmanager
    def at_end_of(self, block: Block) -> Iterator[None]:
        """Adds steps to a block that is complete, ahead of the jump that ends it."""
        jumps = [block.pop()] if block and isinstance(block[-1], Jump) else []
        outer, self._block = self._block, block
        yield
        self._block = outer
        block += jumps

    def repeat(
        self, count: Term, body: Callable[[Term], object], limit: int | None = None
    ) -> None:
        """A loop that calls `body` with its counter. That may draw, but not assign."""
        carried: Carrying = {}
        counter = Counter([count], Count(), self.place)
        counter.number.limit = limit
        loop, outer = Loop(counter, carried), set(self.frame.variables.bindings)
        with self.inside(loop.body):
            body(counter.number)
        for step in steps_in(loop.body):
            match step:
                case Set(value=Stream()) if step.slot[0] in outer:
                    carried[step.slot] = None
        self.add(loop)

    def current(self, stream: Stream) -> Stream:
        """A stream as the next draw finds it."""
        return self.frame.variables.current(stream)

    def advance(self, stream: Stream, following: Stream) -> None:
        self.frame.variables.advance(stream, following)

    def apply(self, function: Any, /, *values: Value, **named: Value) -> Value:
        """Calls a Python object as a kernel would: a helper, or a library function."""
        return self.frame.program.call(self.frame, function, values, named)

    call = apply

    def call_method(
        self, owner: Value, name: str, /, *values: Value, **named: Value
    ) -> Value:
        return self.frame.program.call_method(self.frame, owner, name, values, named)

    def operate(
        self, op: type[ast.operator | ast.cmpop], left: Value, right: Value
    ) -> Value:
        """A binary operator or a comparison, of any two values."""
        return self.frame.program.operate(self.frame, op, left, right)

    def as_type(self, value: Value) -> Type:
        if not isinstance(value, Static):
            raise Refusal(f"expected a type such as kb.f32, not {describe(value)}")
        type_ = type_of_dtype(value.value)
        if not isinstance(value.value, type | str | type(type_.dtype)):
            # NumPy reads the `dtype` attribute of any other object.
            self.captures.outcome(type_of_dtype, value.value)
        return type_
