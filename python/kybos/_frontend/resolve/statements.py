"""Resolves statements."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from kybos._frontend.errors import Refusal
from kybos._frontend.library import assertions
from kybos._frontend.library.arrays import Element
from kybos._frontend.resolve import hints
from kybos._frontend.resolve.expressions import arithmetic, condition, evaluate, number
from kybos._frontend.resolve.frame import Frame, Jumps
from kybos._frontend.resolve.unsupported import refuse_syntax
from kybos._frontend.resolve.variables import moving_slots
from kybos._frontend.routine import (
    RESULT,
    Array,
    Counter,
    Exit,
    Jump,
    Known,
    Literal,
    Loop,
    Slot,
    Stream,
    Term,
    Unreachable,
    exits_of,
)
from kybos._frontend.types import I64
from kybos._frontend.values import NONE, Static, Value, describe, known_integer


def block(frame: Frame, statements: Sequence[ast.stmt]) -> None:
    code, variables = frame.code, frame.variables
    outer = code.place
    for node in statements:
        if not variables.is_reachable:
            break
        code.place = node
        _execute(frame, node)
        if node in frame.names.deaths:
            variables.forget(frame.names.deaths[node])
    code.place = outer


def _execute(frame: Frame, node: ast.stmt) -> None:
    code, variables = frame.code, frame.variables
    match node:
        case ast.Assign():
            value = _evaluate_for(frame, node.targets[0], node.value)
            for target in node.targets:
                _store(frame, target, value)
                if isinstance(value, Stream) and isinstance(target, ast.Name):
                    value = frame.read(target.id)
        case ast.AugAssign():
            _update(frame, node)
        case ast.AnnAssign():
            _declare(frame, node)
        case ast.If():
            variables.branch(
                condition(frame, node.test),
                lambda: block(frame, node.body),
                lambda: block(frame, node.orelse),
            )
        case ast.For() | ast.While():
            _loop(frame, node)
        case ast.Return():
            value = evaluate(frame, node.value) if node.value else NONE
            code.place = code.routine.last_return = node.value or node
            leave(frame, value)
        case ast.Break():
            code.add(Jump(Exit.BREAK))
            frame.loops[-1].breaks.append(variables.leave())
        case ast.Continue():
            code.add(Jump(Exit.CONTINUE))
            frame.loops[-1].continues.append(variables.leave())
        case ast.Assert():
            _assert(frame, node)
        case ast.Expr():
            evaluate(frame, node.value)
        case ast.Pass():
            pass
        case _:
            raise refuse_syntax(node)


def _evaluate_for(frame: Frame, target: ast.expr, node: ast.expr) -> Value:
    if isinstance(target, ast.Name) and isinstance(node, ast.Call):
        frame.code.target_name = target.id
    value = evaluate(frame, node)
    frame.code.target_name = "local"
    return value


def _store(frame: Frame, target: ast.expr, value: Value) -> None:
    outer, frame.code.place = frame.code.place, target
    match target:
        case ast.Name():
            frame.assign(target.id, value)
        case ast.Subscript():
            _element(frame, target).store(value)
        case ast.Tuple() | ast.List():
            count = len(target.elts)
            for part in target.elts:
                if isinstance(part, ast.Starred):
                    raise refuse_syntax(part)
            if not isinstance(value, tuple) or len(value) != count:
                raise Refusal(f"expected a tuple of {count}, not {describe(value)}")
            for part, element in zip(target.elts, value, strict=True):
                _store(frame, part, element)
        case _:
            raise Refusal(
                "a kernel cannot set an attribute; assign to a variable, or to an "
                "element of an array"
            )
    frame.code.place = outer


def _element(frame: Frame, target: ast.Subscript) -> Element:
    array = evaluate(frame, target.value)
    if not isinstance(array, Array):
        raise Refusal(
            f"{describe(array)} cannot be changed; "
            "use an array parameter, or `kb.local(n, dtype)`"
        )
    return Element(frame.code, array, evaluate(frame, target.slice))


def _update(frame: Frame, node: ast.AugAssign) -> None:
    target = node.target
    if not isinstance(target, ast.Subscript):
        old = number(frame, target)
        _store(
            frame, target, arithmetic(frame, node.op, old, number(frame, node.value))
        )
        return
    element = _element(frame, target)
    old = element.load_for_update()
    element.store(arithmetic(frame, node.op, old, number(frame, node.value)))


def _declare(frame: Frame, node: ast.AnnAssign) -> None:
    if not isinstance(node.target, ast.Name):
        raise Refusal("only a variable can be annotated; drop the annotation")
    frame.declared[node.target.id] = hints.local_annotation(frame, node.annotation)
    if node.value:
        _store(frame, node.target, _evaluate_for(frame, node.target, node.value))


def leave(frame: Frame, value: Value) -> None:
    """Returns from the function."""
    if isinstance(value, Stream) and value.variable in frame.borrowed_streams:
        raise Refusal("a helper advances its caller's stream, so it need not return it")
    annotation = hints.annotation_of(frame.program.captures, frame.source, "return")
    hand_back(frame, hints.enforce(frame.code, value, annotation, "the result"))


def hand_back(frame: Frame, value: Value) -> None:
    held = frame.variables.store(RESULT, value)
    frame.returns.append((value, held))
    streams: list[Slot] = [(name,) for name in frame.borrowed_streams]
    frame.code.add(Jump(Exit.RETURN, streams + moving_slots(held, (RESULT,))))
    frame.variables.leave()


def _counter(frame: Frame, node: ast.expr) -> Counter:
    code = frame.code
    outer, code.place = code.place, node
    callee = evaluate(frame, node.func) if isinstance(node, ast.Call) else None
    if not (isinstance(callee, Static) and callee.value is range):
        raise Refusal(
            "a kernel loops only over `range`; "
            "write `for j in range(len(a))` and use `a[j]`"
        )
    assert isinstance(node, ast.Call)
    if node.keywords or not 1 <= len(node.args) <= 3:
        raise Refusal("write `range(stop)` or `range(start, stop[, step])`")
    counter = Counter([number(frame, x) for x in node.args], code.term(I64), node)
    known = [x for x in map(known_integer, counter.bounds) if x is not None]
    if len(known) == len(node.args) and known[2:] != [0]:
        numbers = range(*known)[:2]
        counter.number.known = Known(numbers[0], I64) if len(numbers) == 1 else None
    code.place = outer
    return counter


def _loop(frame: Frame, node: ast.For | ast.While) -> None:
    if node.orelse:
        raise Refusal("a loop in a kernel has no `else`; set a flag before `break`")
    code, variables = frame.code, frame.variables
    loop = Loop(_counter(frame, node.iter) if isinstance(node, ast.For) else None, {})
    starts = variables.enter_loop(frame.names.in_loops[node], loop.carried)
    mark = variables.mark()
    if isinstance(node, ast.While):
        with code.inside(loop.test):
            loop.condition = condition(frame, node.test)
    constant = loop.condition.value if isinstance(loop.condition, Literal) else None

    jumps = Jumps([], [])
    if loop.counter or constant is not True:
        jumps.breaks.append(dict(variables.bindings))
    if constant is not False:
        frame.loops.append(jumps)
        with code.inside(loop.body):
            if isinstance(node, ast.For) and loop.counter:
                _store(frame, node.target, loop.counter.number)
            block(frame, node.body)
        frame.loops.pop()
        ends = [variables.bindings] if variables.is_reachable else []
        variables.join(ends + jumps.continues, mark)
        variables.end_iteration(starts)
    loop.exits = exits_of(loop.body) & {Exit.RETURN}
    code.add(loop)
    variables.join(jumps.breaks, mark)


def _assert(frame: Frame, node: ast.Assert) -> None:
    holds = condition(frame, node.test)
    if isinstance(node.msg, ast.JoinedStr):
        # What the message shows is evaluated only for an item that fails.
        frame.variables.branch(
            holds,
            lambda: None,
            lambda: assertions.check(frame.code, Literal(False), _message(frame, node)),
        )
    else:
        assertions.check(frame.code, holds, _message(frame, node))
    if isinstance(holds, Literal) and not holds.value:
        frame.code.add(Unreachable())
        frame.variables.leave()


def _message(frame: Frame, node: ast.Assert) -> list[str | Term] | None:
    if node.msg is None:
        return None
    parts: list[str | Term] = []
    for part in node.msg.values if isinstance(node.msg, ast.JoinedStr) else [node.msg]:
        if isinstance(part, ast.FormattedValue):
            parts.append(number(frame, part.value))
            if part.conversion != -1 or part.format_spec:
                raise assertions.refuse_message()
            continue
        value = evaluate(frame, part)
        if not (isinstance(value, Static) and isinstance(value.value, str)):
            raise assertions.refuse_message()
        parts.append(value.value)
    return parts
