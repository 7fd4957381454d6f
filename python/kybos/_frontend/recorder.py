"""Appends steps and terms to a routine. The library is written against this."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from kybos._frontend.errors import Refusal
from kybos._frontend.limits import limit_nesting
from kybos._frontend.routine import (
    Apply,
    Block,
    Handle,
    Known,
    Routine,
    Rule,
    Step,
    Term,
)
from kybos._frontend.source import Node
from kybos._frontend.types import Type, type_of_dtype
from kybos._frontend.values import Static, Value, describe

if TYPE_CHECKING:
    from kybos._frontend.resolve.captures import Captures

_Term = TypeVar("_Term", bound=Term)


class Recorder:
    def __init__(self, routine: Routine, captures: Captures) -> None:
        self.routine = routine
        self.captures = captures
        self.place: Node = routine.source.tree
        """What is being resolved. An exception leaves it at the culprit."""
        self.target_name = "local"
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
        term = self.term(rule, [x for x in operands if isinstance(x, Term)])
        term.known = known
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

    def as_type(self, value: Value) -> Type:
        if not isinstance(value, Static):
            raise Refusal(f"expected a type such as kb.f32, not {describe(value)}")
        type_ = type_of_dtype(value.value)
        if not isinstance(value.value, type | str | type(type_.dtype)):
            # NumPy reads the `dtype` attribute of any other object.
            self.captures.outcome(type_of_dtype, value.value)
        return type_
