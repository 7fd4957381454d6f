"""The state of one pass over one function: its place, variables and paths."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from kybos._frontend import hints
from kybos._frontend.captures import MISSING, Captures, import_value
from kybos._frontend.conversions import cast
from kybos._frontend.errors import Mismatch, Refusal
from kybos._frontend.inference import Inference, Slot
from kybos._frontend.ir import Builder, Module, quote
from kybos._frontend.paths import Exit, Join, Path, Paths, Variables, divert, flag_of
from kybos._frontend.source import Node, Source
from kybos._frontend.values import (
    Literal,
    Number,
    Stream,
    Type,
    Unusable,
    Value,
    describe,
    fields_of,
    with_fields,
)
from kybos._types import CompileError

# No Python name starts with a dot.
RESULT = ".result"
_CHOSEN = ".chosen"


class Unit:
    """What the functions of one kernel share while they are translated."""

    def __init__(self) -> None:
        self.module = Module()
        self.captures = Captures()
        self.ownerships: dict[str, set[tuple[int, int]]] = {}
        """The ways to share out each array argument that suit all its updates."""
        self._sources: dict[Any, Source] = {}

    def source_of(self, function: Any) -> Source:
        if function not in self._sources:
            self._sources[function] = Source(function)
            self.captures.attribute(function, "__code__")
        return self._sources[function]


class Frame:
    def __init__(self, unit: Unit, source: Source, inference: Inference) -> None:
        self.unit = unit
        self.source = source
        self.inference = inference
        self.node: Node = source.tree
        """What is being translated. An exception leaves it at the culprit."""
        self.builder = Builder(unit.module, self._location)
        self.paths: Paths = {Exit.NEXT: Path({})}
        self.borrowed_streams: list[str] = []
        """The parameters whose draws advance the caller's stream."""
        self.declared: dict[str, Any] = {}
        self._locations: dict[Node, str] = {}

    def _location(self) -> str:
        node = self.node
        if node not in self._locations:
            place = (
                f"{quote(self.source.file)}:{node.lineno}:{self.source.column(node)}"
            )
            self._locations[node] = self.unit.module.location(
                "unknown" if self.source.is_builtin else place
            )
        return self._locations[node]

    def error(self, refusal: Refusal, statement: Node | None = None) -> CompileError:
        message = str(refusal)
        if isinstance(refusal, Mismatch):
            message += self._blame_default(statement or self.node)
        return self.source.error(self.node, message)

    def _blame_default(self, statement: Node) -> str:
        for node in (*ast.walk(self.node), *ast.walk(statement)):
            if isinstance(node, ast.Name) and node.lineno == self.node.lineno:
                type_ = self.inference.defaulted.get((node.id,))
                if type_:
                    return (
                        f" (`{node.id}` is {type_.name} because only Python numbers "
                        "are assigned to it; cast its first value to change that)"
                    )
        return ""

    @property
    def variables(self) -> Variables:
        return self.paths[Exit.NEXT].variables

    def read(self, name: str) -> Value:
        value = self.variables.get(name)
        if isinstance(value, Unusable):
            raise Refusal(f"`{name}` cannot be read here: {value.reason}")
        if isinstance(value, Stream):
            return Stream(value.ssa, name)
        if value is not None:
            return value
        if name in self.source.assigned:
            raise Refusal(
                f"`{name}` may be read before it is assigned; give it a value "
                "earlier, ahead of any loop"
            )
        captured = self.unit.captures.name(self.source.function, name)
        if captured is MISSING:
            raise Refusal(f"`{name}` is not defined; define it, or make it a parameter")
        return import_value(self.builder, captured, name)

    def current(self, stream: Stream) -> Stream:
        """A stream after any draws that were made since it was read."""
        latest = self.read(stream.variable) if stream.variable else stream
        assert isinstance(latest, Stream)
        return latest

    def advance(self, stream: Stream, following: Stream) -> None:
        if stream.variable:
            self.variables[stream.variable] = following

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
            place = f"`{name}`"
            value = hints.enforce(self.builder, value, self.declared[name], place)
        type_for = self.inference.type_for_variable
        self.variables[name] = self.give_types((name,), value, type_for)

    def give_types(
        self, slot: Slot, value: Value, type_for: Callable[[Slot, Type], Type]
    ) -> Value:
        """Types the Python numbers in a value by what else its slot is given."""
        if isinstance(value, tuple):
            parts = tuple(
                self.give_types((*slot, number), element, type_for)
                for number, element in enumerate(value)
            )
            return with_fields(parts, fields_of(value))
        if not isinstance(value, Number):
            return value
        type_ = value.type
        if not type_.is_weak:
            self.inference.note_typed(slot, type_)
        else:
            type_ = type_for(slot, type_)
        if type_ is value.type and slot[0] == RESULT:
            return value
        return cast(self.builder, value, type_)

    def jump(self, exit_: Exit) -> None:
        self.paths = {exit_: self.paths[Exit.NEXT]}

    def divert(self, source: Exit, target: Exit) -> None:
        self.paths = divert(self.builder, self.paths, source, target)

    def branch(
        self,
        condition: Number,
        first: Callable[[], object],
        second: Callable[[], object],
    ) -> None:
        if isinstance(condition, Literal):
            (first if condition.value else second)()
            return
        before = self.variables
        join = Join(self.builder, condition, before)
        sides = []
        for region, translate in zip(join.regions, (first, second), strict=True):
            self.paths = {Exit.NEXT: Path(dict(before))}
            with self.builder.inside(region):
                translate()
            sides.append(self.paths)
        self.paths = join.finish(*sides)

    def unless_jumped(self, translate: Callable[[], object]) -> None:
        """Translates code for just the items that are still going on."""
        jumped = dict(self.paths)
        goes_on = flag_of(self.builder, jumped, Exit.NEXT)
        del jumped[Exit.NEXT]

        def skip() -> None:
            self.paths = jumped

        self.branch(goes_on, translate, skip)

    def choose(
        self, condition: Number, first: Callable[[], Value], second: Callable[[], Value]
    ) -> Value:
        """Evaluates one of two expressions."""

        def keep(value: Value) -> None:
            if isinstance(value, Stream) and value.variable:
                raise Refusal(
                    f"{describe(value)} cannot be chosen by an expression; "
                    "choose between the draws instead"
                )
            self.variables[_CHOSEN] = value

        self.branch(condition, lambda: keep(first()), lambda: keep(second()))
        chosen = self.variables.pop(_CHOSEN)
        if isinstance(chosen, Unusable):
            raise Mismatch(f"this has no single type: {chosen.reason}")
        return chosen
