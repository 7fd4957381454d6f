"""Resolves `assert` and `raise`."""

from __future__ import annotations

import ast

from kybos._frontend.errors import Refusal
from kybos._frontend.library import assertions
from kybos._frontend.resolve import displays
from kybos._frontend.resolve.expressions import condition, evaluate
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.routine import Literal, Unreachable
from kybos._frontend.values import Static, Value


def resolve(frame: Frame, node: ast.Assert | ast.Raise) -> None:
    if isinstance(node, ast.Assert):
        _assert(frame, node)
    else:
        _raise(frame, node)


def _assert(frame: Frame, node: ast.Assert) -> None:
    holds = condition(frame, node.test)
    if isinstance(node.msg, ast.JoinedStr):
        # What the message shows is evaluated only for an item that fails.
        frame.variables.branch(
            holds,
            lambda: None,
            lambda: assertions.check(
                frame.code, Literal(False), _assertion_message(frame, node)
            ),
        )
    else:
        assertions.check(frame.code, holds, _assertion_message(frame, node))
    if isinstance(holds, Literal) and not holds.value:
        frame.code.add(Unreachable())
        frame.variables.leave()


def _raise(frame: Frame, node: ast.Raise) -> None:
    call = node.exc if isinstance(node.exc, ast.Call) else None
    named = call.func if call else node.exc
    if not named or node.cause or (call and (call.args[1:] or call.keywords)):
        raise Refusal("in a kernel, write `raise ValueError('message')`")
    kind = assertions.kind_of(evaluate(frame, named))
    message = _message(frame, call.args[0]) if call and call.args else "raised"
    assertions.check(frame.code, Literal(False), [message], kind)
    frame.code.add(Unreachable())
    frame.variables.leave()


def _assertion_message(frame: Frame, node: ast.Assert) -> list[str | Value]:
    if node.msg is None:
        return ["assertion failed"]
    return ["assertion failed: ", _message(frame, node.msg)]


def _message(frame: Frame, node: ast.expr) -> Value:
    if isinstance(node, ast.JoinedStr):
        return displays.text_of(node, lambda part: evaluate(frame, part))
    value = evaluate(frame, node)
    if not (isinstance(value, Static) and isinstance(value.value, str)):
        raise assertions.refuse_message()
    return value
