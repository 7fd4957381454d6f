"""Resolves `match`, as the `if` and `elif` that it stands for."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Sequence

from kybos._frontend.errors import Refusal
from kybos._frontend.library import operators
from kybos._frontend.resolve import dispatch, iterables, objects, records
from kybos._frontend.resolve.expressions import compare, condition, evaluate
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.routine import Array, Literal, Term
from kybos._frontend.types import BOOL
from kybos._frontend.values import NONE, Value, as_number
from kybos._records import is_record


class _Test:
    """One case's pattern. A class or a length is tested as the kernel compiles."""

    def __init__(self, frame: Frame) -> None:
        self._frame, self._code = frame, frame.code
        self._captured: dict[str, Value] = {}

    def bind(self) -> None:
        for name, value in self._captured.items():
            self._frame.assign(name, value)

    def matches(self, subject: Value, pattern: ast.pattern) -> Term:
        frame, code = self._frame, self._code
        match pattern:
            case ast.MatchValue(value):
                return self._holds(subject, ast.Eq(), evaluate(frame, value))
            case ast.MatchSingleton(None):
                return self._holds(subject, ast.Is(), NONE)
            case ast.MatchSingleton(truth) if isinstance(subject, Term):
                flag = operators.convert(code, subject, BOOL, f"`case {truth}`")
                return flag if truth else operators.negate(code, flag)
            case ast.MatchSingleton():
                return Literal(False)
            case ast.MatchAs(inner, name):
                self._captured |= {name: subject} if name else {}
                return self.matches(subject, inner) if inner else Literal(True)
            case ast.MatchOr(choices) if not any(map(_has_name, choices)):
                tests = (self.matches(subject, x) for x in choices)
                either = functools.partial(operators.binary, code, ast.BitOr)
                return functools.reduce(either, tests)
            case ast.MatchSequence(parts) if ast.MatchStar not in map(type, parts):
                return self._sequence(subject, parts)
            case ast.MatchClass():
                return self._record(subject, pattern)
        raise Refusal(
            "a pattern in a kernel has no `*`, no dictionary and no name inside `|`; "
            "write several cases, or `if` and `elif`"
        )

    def _holds(self, left: Value, op: ast.cmpop, right: Value) -> Term:
        return as_number(compare(self._frame, op, left, right))

    def _all(self, parts: Sequence[Value], patterns: Sequence[ast.pattern]) -> Term:
        holds: Term = Literal(True)
        for pair in zip(parts, patterns, strict=True):
            test = self.matches(*pair)
            if isinstance(test, Literal) and not test.value:
                return test
            holds = operators.binary(self._code, ast.BitAnd, holds, test)
        return holds

    def _sequence(self, subject: Value, patterns: Sequence[ast.pattern]) -> Term:
        if isinstance(subject, Array):
            subject = (
                iterables.unpacked(self._code, subject) if subject.is_list else subject
            )
            if not isinstance(subject, tuple):
                raise Refusal("a pattern takes no array; match `tuple(...)` of it")
        is_sequence = issubclass(records.kind_of(subject) or tuple, tuple | list)
        if is_sequence and isinstance(subject, tuple) and len(subject) == len(patterns):
            return self._all(subject, patterns)
        return Literal(False)

    def _record(self, subject: Value, pattern: ast.MatchClass) -> Term:
        given = evaluate(self._frame, pattern.cls)
        kind = objects.object_of(given)
        if not is_record(kind):
            raise Refusal("a pattern's class must be a record's; test it in an `if`")
        names = getattr(kind, "__match_args__", ())[: len(pattern.patterns)]
        if len(names) < len(pattern.patterns):
            raise Refusal(
                f"a pattern of {kind.__name__} takes at most {len(names)} parts"
            )
        if not objects.object_of(self._code.apply(isinstance, subject, given)):
            return Literal(False)
        fields = [
            dispatch.attribute(self._frame, subject, name)
            for name in (*names, *pattern.kwd_attrs)
        ]
        return self._all(fields, [*pattern.patterns, *pattern.kwd_patterns])


def _has_name(pattern: ast.pattern) -> bool:
    return any(isinstance(x, ast.MatchAs) and x.name for x in ast.walk(pattern))


def resolve(
    frame: Frame, node: ast.Match, block: Callable[[Frame, Sequence[ast.stmt]], None]
) -> None:
    subject = evaluate(frame, node.subject)

    def try_cases(first: int) -> None:
        if first == len(node.cases):
            return
        case, test = node.cases[first], _Test(frame)

        def guard(expression: ast.expr) -> Term:
            test.bind()
            return condition(frame, expression)

        def body() -> None:
            test.bind()
            block(frame, case.body)

        frame.code.place = case.pattern
        holds = test.matches(subject, case.pattern)
        if case.guard:
            guarded = functools.partial(guard, case.guard)
            holds = as_number(frame.choose(holds, guarded, lambda: Literal(False)))
        frame.variables.branch(holds, body, lambda: try_cases(first + 1))

    try_cases(0)
