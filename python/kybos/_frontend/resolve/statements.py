"""Resolves statements."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from kybos._frontend.errors import Refusal
from kybos._frontend.library import registry
from kybos._frontend.library.arrays import Element, is_element
from kybos._frontend.resolve import (
    closures,
    dispatch,
    hints,
    iterables,
    loops,
    results,
)
from kybos._frontend.resolve.expressions import condition, evaluate, number, operand
from kybos._frontend.resolve.frame import Frame, Return
from kybos._frontend.resolve.names import named_function
from kybos._frontend.resolve.unsupported import refuse_syntax
from kybos._frontend.resolve.variables import moving_slots
from kybos._frontend.routine import (
    RESULT,
    Array,
    Exit,
    Jump,
    Slot,
    Stream,
)
from kybos._frontend.values import NONE, UNNAMED, ComplexArray, Static, Value, describe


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
        case _ if named := named_function(node):
            name, function = named
            defined = closures.define(frame, function, lambda x: evaluate(frame, x))
            frame.assign(name, Static(defined))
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
        case ast.Match():
            from kybos._frontend.resolve import patterns

            patterns.resolve(frame, node, block)
        case ast.For() | ast.While():
            loops.resolve(frame, node, block, _store)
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
        case ast.Assert() | ast.Raise():
            from kybos._frontend.resolve import failures

            failures.resolve(frame, node)
        case ast.Expr():
            evaluate(frame, node.value)
        case ast.Pass():
            pass
        case _:
            raise refuse_syntax(node)


def _evaluate_for(frame: Frame, target: ast.expr, node: ast.expr) -> Value:
    if isinstance(target, ast.Name):
        frame.code.target_name = target.id
    value = evaluate(frame, node)
    frame.code.target_name = UNNAMED
    return value


def _store(frame: Frame, target: ast.expr, value: Value) -> None:
    outer, frame.code.place = frame.code.place, target
    match target:
        case ast.Name():
            frame.assign(target.id, value)
        case ast.Subscript():
            _store_item(frame, target, value)
        case ast.Tuple() | ast.List():
            count = len(target.elts)
            for part in target.elts:
                if isinstance(part, ast.Starred):
                    raise refuse_syntax(part)
            value = iterables.unpacked(frame.code, value, count)
            if not isinstance(value, tuple) or len(value) != count:
                raise Refusal(f"expected a tuple of {count}, not {describe(value)}")
            for part, element in zip(target.elts, value, strict=True):
                _store(frame, part, element)
        case _:
            raise Refusal(
                "a kernel cannot set an attribute; assign to a variable, or to an "
                "element of an array, or make a new record with `_replace` or "
                "`dataclasses.replace`"
            )
    frame.code.place = outer


def _item(frame: Frame, target: ast.Subscript, method: str) -> tuple[Value, Value]:
    owner = evaluate(frame, target.value)
    if not isinstance(owner, Array) and not registry.find_method(owner, method):
        raise Refusal(
            f"{describe(owner)} cannot be changed; "
            "use a kb.Array or kb.Tally parameter, or a local array such as "
            "`np.zeros(3)`"
        )
    return owner, evaluate(frame, target.slice)


def _store_item(frame: Frame, target: ast.Subscript, value: Value) -> None:
    owner, index = _item(frame, target, "__setitem__")
    if isinstance(owner, Array) and is_element(owner, index):
        Element(frame.code, owner, index).store(value)
    else:
        frame.code.call_method(owner, "__setitem__", index, value)


def _update(frame: Frame, node: ast.AugAssign) -> None:
    target, op = node.target, type(node.op)
    if not isinstance(target, ast.Subscript):
        old = operand(frame, target)
        new = dispatch.update(frame, op, old, operand(frame, node.value))
        if not (isinstance(old, Array | ComplexArray) and isinstance(target, ast.Name)):
            _store(frame, target, new)
        return
    owner, index = _item(frame, target, "update_item")
    if isinstance(owner, Array) and is_element(owner, index):
        element = Element(frame.code, owner, index)
        old = element.load_for_update()
        element.store(dispatch.operate(frame, op, old, number(frame, node.value)))
    elif update := registry.find_method(owner, "update_item"):
        update(frame.code, owner, index, op, lambda: operand(frame, node.value))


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
    closures.refuse_escape(value)
    annotation = hints.annotation_of(frame.program.captures, frame.source, "return")
    value = frame.joinable(RESULT, value)
    if frame.is_kernel:
        value = results.storable(frame.code, value)
    hand_back(frame, hints.enforce(frame.code, value, annotation, "the result"))


def hand_back(frame: Frame, value: Value) -> None:
    held = frame.variables.store(RESULT, value)
    streams: list[Slot] = [(name,) for name in frame.borrowed_streams]
    frame.code.add(Jump(Exit.RETURN, streams + moving_slots(held, (RESULT,))))
    frame.returns.append(Return(value, held, frame.variables.leave()))
