"""The state of resolving one function, and what its names mean."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from kybos._frontend.errors import Refusal
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve import hints, records
from kybos._frontend.resolve.captures import MISSING
from kybos._frontend.resolve.plans import Plan
from kybos._frontend.resolve.variables import Bindings, Variables
from kybos._frontend.routine import CHOSEN, Literal, Routine, Stream, Term
from kybos._frontend.source import Nested, Source
from kybos._frontend.values import Value, describe, map_leaves

if TYPE_CHECKING:
    from kybos._frontend.resolve.functions import Program


class Jumps(NamedTuple):
    """The variables at each jump out of one loop's body."""

    breaks: list[Bindings]
    continues: list[Bindings]


class Return(NamedTuple):
    given: Value
    held: Value
    """What the result's slots then hold."""
    path: Bindings


class Frame:
    def __init__(self, program: Program, source: Source, plan: Plan) -> None:
        self.program, self.plan = program, plan
        self.source = source
        self.names = program.names_of(source)
        self.code = Recorder(Routine(source), self)
        self.variables = Variables(self.code, plan)
        self.is_kernel = False
        self.fixed: dict[str, Value] = {}
        """The parameters that are never assigned to, which may be Python numbers."""
        self.borrowed_streams: list[str] = []
        """The parameters whose draws advance the caller's stream."""
        self.shared = source.shared if isinstance(source, Nested) else {}
        self.declared: dict[str, Any] = {}
        self.loops: list[Jumps] = []
        self.returns: list[Return] = []

    def is_local(self, name: str) -> bool:
        is_bound = name in self.fixed or name in self.variables.bindings
        return is_bound or name in self.names.assigned or name in self.shared

    def mentions_in(self, loop: ast.stmt) -> dict[str, bool]:
        """What a loop may use, and whether it assigns that."""
        hidden = {name: False for name in self.borrowed_streams if "@" in name}
        return self.names.in_loops[loop] | hidden

    def read(self, name: str) -> Value:
        name = self.shared.get(name, name)
        if name in self.fixed:
            return self.fixed[name]
        if name in self.variables.bindings:
            return self.variables.fetch(self.variables.look_up(name), (name,))
        if name in self.names.assigned:
            raise Refusal(
                f"`{name}` may be read before it is assigned; give it a value on "
                "every path to here, or before the `if` or the loop"
            )
        captures = self.program.captures
        captured = captures.name(self.source.function, name)
        if captured is MISSING:
            raise Refusal(f"`{name}` is not defined; define it, or make it a parameter")
        return captures.value_of(captured, name)

    def assign(self, name: str, value: Value) -> None:
        if name in self.borrowed_streams:
            raise Refusal(
                f"`{name}` is the caller's stream; give this value another name"
            )
        if isinstance(value, Stream) and value.variable not in (None, name):
            raise Refusal(
                f"a stream has one name; keep using `{value.variable}`, or derive "
                f"another with `{value.variable}.fold_in(n)`"
            )
        if name in self.declared:
            value = hints.enforce(self.code, value, self.declared[name], f"`{name}`")
        self.variables.assign(name, self.joinable(name, value))

    def joinable(self, name: str, value: Value) -> Value:
        """In the form that the plan gives the variable on all of its paths."""
        code = self.code
        if name in self.plan.opened:
            value = records.opened(code, value)
        if not (slots := self.plan.complex_slots(name, code.place)):
            return value
        return map_leaves(
            value,
            lambda slot, x: (
                code.apply(complex, x) if slot in slots and isinstance(x, Term) else x
            ),
        )

    def choose(
        self, condition: Term, first: Callable[[], Value], second: Callable[[], Value]
    ) -> Value:
        """Evaluates one of two expressions."""
        variables = self.variables

        def checked(value: Value) -> Value:
            if isinstance(value, Stream) and value.variable:
                raise Refusal(
                    f"{describe(value)} cannot be chosen by an expression; "
                    "choose between the draws instead"
                )
            return self.joinable(CHOSEN, value)

        if isinstance(condition, Literal):
            return checked((first if condition.value else second)())
        variables.branch(
            condition,
            lambda: variables.assign(CHOSEN, checked(first())),
            lambda: variables.assign(CHOSEN, checked(second())),
        )
        chosen = variables.fetch(variables.look_up(CHOSEN), (CHOSEN,))
        if isinstance(chosen, Stream):
            chosen = variables.current(chosen)
        variables.forget([CHOSEN])
        return chosen
