"""Translates whole functions: a helper once for each kind of arguments."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from kybos._frontend import arrays, hints
from kybos._frontend.captures import import_value
from kybos._frontend.errors import Excess, Refusal
from kybos._frontend.frame import RESULT, Unit
from kybos._frontend.inference import MAX_ROUNDS, Inference
from kybos._frontend.ir import symbol_for, type_list, typed_list
from kybos._frontend.paths import Exit
from kybos._frontend.source import Source
from kybos._frontend.statements import Statements
from kybos._frontend.values import (
    NONE,
    Array,
    Leaf,
    Moving,
    Stream,
    Unusable,
    Value,
    leaves,
    map_leaves,
    moving_leaves,
    renamed,
    summary,
)
from kybos._types import CompileError

MAX_CALL_DEPTH = 32
MAX_HELPERS = 2000


class Fatal(Exception):
    """Carries a `CompileError` past the statements that would go on after one."""


@dataclass(eq=False)
class Helper:
    symbol: str
    body: Body
    text: str
    parameters: list[Moving | Array]
    outputs: list[Array]
    """The local arrays that it returns, which its caller must allocate."""
    result: Value
    returned: list[Moving]
    """The moving parts of the result, then the borrowed streams."""


class Program(Unit):
    """A kernel's helpers."""

    def __init__(self) -> None:
        super().__init__()
        self._helpers: dict[Hashable, tuple[Helper | CompileError, object]] = {}
        self._callers: list[Any] = []

    def settle(self, source: Source, run: Callable[[Body], None]) -> Body:
        """Translates a function until the types of its variables are known."""
        inference = Inference()
        blocker = None
        for _ in range(MAX_ROUNDS):
            body = Body(self, source, inference)
            try:
                run(body)
            except Excess as excess:
                raise Fatal(body.error(excess)) from None
            except RecursionError:
                advice = "this nests too deeply; give its parts names of their own"
                raise Fatal(source.error(body.node, advice)) from None
            except Refusal as refusal:
                body.first_error = body.first_error or body.error(refusal)
            is_settled = inference.is_settled()
            if inference.is_at_impasse:
                # It may have kept a variable from its type, and so cause the rest.
                blocker = blocker or body.first_error
            if is_settled:
                if body.first_error:
                    raise blocker or body.first_error
                return body
        raise source.error(
            source.tree,
            "the types of these variables depend on each other through too many "
            "steps; cast their first values, as in `x = kb.f32(0)`",
        )

    def helper(self, function: Any, arguments: dict[str, Value]) -> Helper:
        source = self.source_of(function)
        if function in self._callers:
            raise Refusal(f"`{source.name}` is recursive; write it as a loop")
        if len(self._callers) == MAX_CALL_DEPTH:
            raise Excess(
                f"helpers call each other more than {MAX_CALL_DEPTH} deep; "
                "merge some of them"
            )
        key = function, summary(tuple(arguments.values()))
        if key not in self._helpers:
            if len(self._helpers) >= MAX_HELPERS:
                raise Excess(
                    f"helpers are called with more than {MAX_HELPERS:,} different "
                    "constants and types; write repeated code as a loop"
                )
            self._callers.append(function)
            outcome: Helper | CompileError
            try:
                outcome = self._translate_helper(source, arguments)
            except CompileError as error:
                outcome = error
            finally:
                self._callers.pop()
            # Holding the arguments keeps the ids in the key from being reused.
            self._helpers[key] = outcome, arguments
        outcome = self._helpers[key][0]
        if isinstance(outcome, CompileError):
            raise outcome
        return outcome

    def _translate_helper(self, source: Source, arguments: dict[str, Value]) -> Helper:
        parameters: list[Moving | Array] = []

        def receive(leaf: Leaf) -> Value:
            if not _is_passed(leaf):
                return leaf
            assert isinstance(leaf, Moving | Array)
            parameter = renamed(leaf, {leaf.ssa: f"%arg{len(parameters)}"})
            assert isinstance(parameter, Moving | Array)
            parameters.append(parameter)
            return parameter

        received = {name: map_leaves(x, receive) for name, x in arguments.items()}
        streams = [name for name, x in received.items() if isinstance(x, Stream)]
        body = self.settle(source, lambda body: body.run(received, streams))
        builder = body.builder
        returned = moving_leaves(body.result) + body.final_streams
        builder.emit(f"func.return{typed_list(returned)}")
        outputs = {
            leaf.ssa: leaf
            for leaf in leaves(body.result)
            if isinstance(leaf, Array) and leaf.ssa in builder.prologue
        }
        for output in outputs.values():
            del builder.prologue[output.ssa]
            builder.local_bytes -= math.prod(_extents(output)) * output.type.size
        symbol = f"{symbol_for(source.name)}.{len(self._helpers)}"
        declared = ", ".join(
            f"{value.ssa}: {value.mlir}" for value in [*parameters, *outputs.values()]
        )
        header = f"func.func private @{symbol}({declared}) -> ({type_list(returned)})"
        text = builder.function(header)
        return Helper(
            symbol,
            body,
            text,
            parameters,
            list(outputs.values()),
            body.result,
            returned,
        )


def _is_passed(leaf: Leaf) -> bool:
    return isinstance(leaf, Moving) or (
        isinstance(leaf, Array) and leaf.storage != "table"
    )


def _extents(array: Array) -> list[int]:
    return [extent for extent in array.shape if extent is not None]


class Body(Statements):
    """One pass over one function."""

    def __init__(self, program: Program, source: Source, inference: Inference) -> None:
        super().__init__(program, source, inference)
        self.program = program
        self.callees: dict[Helper, None] = {}
        self.result: Value = NONE
        self.final_streams: list[Moving] = []

    def run(self, arguments: dict[str, Value], borrowed_streams: list[str]) -> None:
        for parameter in self.source.parameters:
            self.node, name = parameter, parameter.arg
            # Until it is assigned to, a parameter can stay a Python number.
            if name in self.source.assigned:
                self.assign(name, arguments[name])
            else:
                self.variables[name] = arguments[name]
        self.node = self.source.tree
        self.borrowed_streams = borrowed_streams
        self.block(self.source.body)
        if Exit.NEXT in self.paths:
            self._fall_off_the_end()
        final = self.paths[Exit.RETURN].variables if self.paths else arguments
        self.result = final.get(RESULT, NONE)
        if isinstance(self.result, Unusable):
            self.node = self.last_return or self.node
            raise Refusal(f"the result has no single type: {self.result.reason}")
        self.final_streams = moving_leaves(tuple(final[x] for x in borrowed_streams))

    def _fall_off_the_end(self) -> None:
        returned = self.paths.get(Exit.RETURN)
        promised = hints.annotation_of(self.source.function, "return")
        if (returned and summary(returned.variables[RESULT]) != summary(NONE)) or (
            hints.is_value(promised)
        ):
            self.node = self.source.body[-1]
            raise Refusal(
                f"`{self.source.name}` can reach its end without returning a value; "
                "add a `return` after this"
            )
        if returned:
            self.unless_jumped(lambda: self.leave(NONE))
        else:
            self.leave(NONE)

    def _complete(self, function: Any, given: dict[str, Value]) -> dict[str, Value]:
        """Adds defaults, and applies the annotations."""
        arguments = {}
        signature = self.unit.source_of(function).signature
        for name, parameter in signature.parameters.items():
            if name in given:
                value = given[name]
            else:
                self.unit.captures.defaults(function)
                value = import_value(self.builder, parameter.default, name)
            if isinstance(value, Stream):
                value = self.current(value)
            annotation = hints.annotation_of(function, name)
            place = f"the parameter `{name}` of `{function.__name__}`"
            arguments[name] = hints.enforce(self.builder, value, annotation, place)
        return arguments

    def call_helper(self, function: Any, arguments: dict[str, Value]) -> Value:
        arguments = self._complete(function, arguments)
        streams = [value for value in arguments.values() if isinstance(value, Stream)]
        lent = [stream.variable for stream in streams if stream.variable]
        if len(set(lent)) != len(lent):
            raise Refusal("a stream cannot be passed twice; derive one with `fold_in`")
        try:
            helper = self.program.helper(function, arguments)
        except CompileError as error:
            if self.node is self.source.tree:
                raise
            note = self.source.point_at(self.node, "called from here")
            raise CompileError(f"{error}\n{note}") from None

        builder = self.builder
        self.callees[helper] = None
        builder.grow(helper.body.builder.size, helper.body.builder.local_bytes)
        operands = [
            leaf
            for leaf in leaves(tuple(arguments.values()))
            if _is_passed(leaf) and isinstance(leaf, Moving | Array)
        ]
        operands += [
            arrays.allocate(builder, output.type, _extents(output), output.name)
            for output in helper.outputs
        ]
        results = [builder.fresh() for _ in helper.returned]
        builder.emit(
            f"func.call @{helper.symbol}({', '.join(x.ssa for x in operands)}) "
            f": ({type_list(operands)}) -> ({type_list(helper.returned)})",
            results=results,
        )
        for stream, ssa in zip(reversed(streams), reversed(results), strict=False):
            self.advance(stream, Stream(ssa))
        inner = [*helper.parameters, *helper.outputs]
        names = {x.ssa: y.ssa for x, y in zip(inner, operands, strict=True)}
        names |= {x.ssa: y for x, y in zip(helper.returned, results, strict=True)}
        return renamed(helper.result, names)

    def helpers(self) -> Iterator[Helper]:
        """All that this function calls, directly or not."""
        found = list(self.callees)
        seen = set(found)
        for helper in found:
            yield helper
            found += [callee for callee in helper.body.callees if callee not in seen]
            seen.update(helper.body.callees)
