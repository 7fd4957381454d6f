"""Translates statements."""

from __future__ import annotations

import ast
import collections
from collections.abc import Sequence

from kybos._frontend import hints, operators
from kybos._frontend.arrays import Element
from kybos._frontend.conversions import cast
from kybos._frontend.errors import Excess, Refusal
from kybos._frontend.frame import RESULT
from kybos._frontend.loops import Loops
from kybos._frontend.paths import Exit, Path
from kybos._frontend.unsupported import refuse_syntax
from kybos._frontend.values import (
    BOOL,
    I64,
    NONE,
    U64,
    Array,
    Literal,
    Number,
    Scalar,
    Static,
    Stream,
    Value,
    describe,
)
from kybos._types import CompileError

_MAX_DETAILS = 2


def _escape_braces(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


class Statements(Loops):
    first_error: CompileError | None = None
    """Translation goes on after an error, which may be due to a guessed type."""
    last_return: ast.stmt | ast.expr | None = None

    def block(self, statements: Sequence[ast.stmt]) -> None:
        rest = collections.deque(statements)

        def run_to_jump() -> None:
            while rest and len(self.paths) == 1 and Exit.NEXT in self.paths:
                self._statement(rest.popleft())

        run_to_jump()
        while rest and Exit.NEXT in self.paths:
            self.unless_jumped(run_to_jump)

    def _statement(self, node: ast.stmt) -> None:
        outer, self.node, variables = self.node, node, self.variables
        try:
            self._execute(node)
        except Excess:
            raise
        except (Refusal, CompileError) as error:
            if self.first_error is None:
                self.first_error = (
                    self.error(error, node) if isinstance(error, Refusal) else error
                )
            self.paths = {Exit.NEXT: Path(variables)}
        for name in self.source.deaths.get(node, ()):
            for path in self.paths.values():
                path.variables.pop(name, None)
        self.node = outer

    def _execute(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign():
                value = self._evaluate_for(node.targets[0], node.value)
                for target in node.targets:
                    self.store(target, value)
                    if isinstance(value, Stream) and isinstance(target, ast.Name):
                        value = self.read(target.id)
            case ast.AugAssign():
                self._update(node)
            case ast.AnnAssign():
                self._declare(node)
            case ast.If():
                self.branch(
                    self.condition(node.test),
                    lambda: self.block(node.body),
                    lambda: self.block(node.orelse),
                )
            case ast.For() | ast.While():
                self.loop(node)
            case ast.Return():
                value = self.evaluate(node.value) if node.value else NONE
                self.node = self.last_return = node.value or node
                self.leave(value)
            case ast.Break():
                self.jump(Exit.BREAK)
            case ast.Continue():
                self.jump(Exit.CONTINUE)
            case ast.Assert():
                self._assert(node)
            case ast.Expr():
                self.evaluate(node.value)
            case ast.Pass():
                pass
            case _:
                raise refuse_syntax(node)

    def _evaluate_for(self, target: ast.expr, node: ast.expr) -> Value:
        is_named = isinstance(target, ast.Name) and isinstance(node, ast.Call)
        self.target_name = ast.unparse(target) if is_named else "local"
        value = self.evaluate(node)
        self.target_name = "local"
        return value

    def store(self, target: ast.expr, value: Value) -> None:
        outer, self.node = self.node, target
        match target:
            case ast.Name():
                self.assign(target.id, value)
            case ast.Subscript():
                self._element(target).store(value)
            case ast.Tuple() | ast.List():
                count = len(target.elts)
                for part in target.elts:
                    if isinstance(part, ast.Starred):
                        raise refuse_syntax(part)
                if not isinstance(value, tuple) or len(value) != count:
                    raise Refusal(f"expected a tuple of {count}, not {describe(value)}")
                for part, element in zip(target.elts, value, strict=True):
                    self.store(part, element)
            case _:
                raise Refusal(
                    "a kernel cannot set an attribute; assign to a variable, or to an "
                    "element of an array"
                )
        self.node = outer

    def _element(self, target: ast.Subscript) -> Element:
        array = self.evaluate(target.value)
        if not isinstance(array, Array):
            raise Refusal(
                f"{describe(array)} cannot be changed; "
                "use an array parameter, or `kb.local(n, dtype)`"
            )
        return Element(self.builder, array, self.evaluate(target.slice))

    def _update(self, node: ast.AugAssign) -> None:
        target, op = node.target, type(node.op)
        if not isinstance(target, ast.Subscript):
            old = self.number(target)
            new = operators.binary(self.builder, op, old, self.number(node.value))
            return self.store(target, new)
        element = self._element(target)
        if element.array.storage == "argument":
            self._require_ownership(element)
        old = element.load()
        element.store(operators.binary(self.builder, op, old, self.number(node.value)))

    def _require_ownership(self, element: Element) -> None:
        name, ways = element.array.name, element.ownerships()
        ways &= self.unit.ownerships.get(name, ways)
        if not ways:
            raise Refusal(
                f"other items may update this element of `{name}` at the same time; "
                f"write `kb.atomic_add({name}, index, value)`, or index `{name}` by "
                "the kb.Index parameter, on the same axis in every update"
            )
        self.unit.ownerships[name] = ways

    def _declare(self, node: ast.AnnAssign) -> None:
        if not isinstance(node.target, ast.Name):
            raise Refusal("only a variable can be annotated; drop the annotation")
        text = ast.unparse(node.annotation)
        self.declared[node.target.id] = hints.evaluate(self.source.function, text)
        if node.value:
            self.store(node.target, self._evaluate_for(node.target, node.value))

    def leave(self, value: Value) -> None:
        """Returns from the function."""
        if isinstance(value, Stream) and value.variable in self.borrowed_streams:
            raise Refusal(
                "a helper advances its caller's stream, so it need not return it"
            )
        annotation = hints.annotation_of(self.source.function, "return")
        value = hints.enforce(self.builder, value, annotation, "the result")
        kept = {name: self.variables[name] for name in self.borrowed_streams}
        kept[RESULT] = self.give_types((RESULT,), value, self.inference.type_for_result)
        self.paths = {Exit.RETURN: Path(kept)}

    def _assert(self, node: ast.Assert) -> None:
        holds = self.condition(node.test)

        def check(condition: Number) -> None:
            message, details = self._message(node)
            flag = cast(self.builder, condition, BOOL)
            self.builder.check(flag, "assertion", message, *details)

        if isinstance(node.msg, ast.JoinedStr):
            self.branch(holds, lambda: None, lambda: check(Literal(False)))
        else:
            check(holds)
        if isinstance(holds, Literal) and not holds.value:
            self.paths = {}

    def _message(self, node: ast.Assert) -> tuple[str, list[Scalar]]:
        if node.msg is None:
            return "assertion failed", []
        text = "assertion failed: "
        details: list[Scalar] = []
        for part in (
            node.msg.values if isinstance(node.msg, ast.JoinedStr) else [node.msg]
        ):
            if isinstance(part, ast.FormattedValue):
                number = self.number(part.value)
                is_plain = part.conversion == -1 and part.format_spec is None
                if is_plain and isinstance(number, Literal):
                    text += str(number.value)
                    continue
                is_shown = number.type.is_integer and number.type is not U64
                if is_plain and is_shown and len(details) < _MAX_DETAILS:
                    text += "{}"
                    details.append(cast(self.builder, number, I64))
                    continue
            else:
                value = self.evaluate(part)
                if isinstance(value, Static) and isinstance(value.value, str):
                    text += _escape_braces(value.value)
                    continue
            raise Refusal(
                "an assertion's message is a string, or an f-string that shows up to "
                f"{_MAX_DETAILS} integers other than u64, as in f'step {{j}}'"
            )
        return text, details
