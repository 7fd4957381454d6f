"""Resolves expressions, left to right."""

from __future__ import annotations

import ast
import functools
from collections.abc import Sequence

from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, operators
from kybos._frontend.resolve import (
    calls,
    closures,
    dispatch,
    displays,
    iterables,
    objects,
    records,
    reductions,
)
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.resolve.unsupported import refuse_syntax
from kybos._frontend.routine import Array, Literal, Resource, Stream, Term
from kybos._frontend.values import Complex, Composite, Slice, Static, Value, as_number


def evaluate(frame: Frame, node: ast.expr) -> Value:
    code = frame.code
    outer, code.place = code.place, node
    frame.program.budget.spend(1)
    value = _dispatch(frame, node)
    code.place = outer
    return value


def number(frame: Frame, node: ast.expr) -> Term:
    value = evaluate(frame, node)
    if not isinstance(value, Term):
        frame.code.place = node
    return as_number(value)


def condition(frame: Frame, node: ast.expr) -> Term:
    """A bool. Here the operands of `and` and `or` need no common type."""
    if isinstance(node, ast.BoolOp):
        return as_number(_short_circuit(frame, node, as_bool=True))
    return operators.truth(frame.code, number(frame, node))


def _function_or_value(frame: Frame, node: ast.expr) -> Value:
    """Only here may a nested function be one that reads the variables round it."""
    outer, frame.code.place = frame.code.place, node
    if isinstance(node, ast.Name) and frame.is_local(node.id):
        value = frame.read(node.id)
    elif isinstance(node, ast.Lambda):
        value = Static(closures.define(frame, node, functools.partial(evaluate, frame)))
    else:
        value = evaluate(frame, node)
    frame.code.place = outer
    return value


def _argument(frame: Frame, node: ast.expr) -> Value:
    """Of the library or of a `for`, which change no list and so need none made."""
    if not isinstance(node, ast.List | ast.JoinedStr):
        return evaluate(frame, node)
    outer, frame.code.place = frame.code.place, node
    value: Value
    if isinstance(node, ast.List):
        value = displays.tuple_of(frame, node, functools.partial(_argument, frame))
    else:
        value = displays.text_of(node, functools.partial(evaluate, frame))
    frame.code.place = outer
    return value


def iterable(frame: Frame, node: ast.expr) -> Value:
    """In the form that `iterables` works on."""
    read, callee = (
        functools.partial(x, frame) for x in (_argument, _function_or_value)
    )
    return iterables.read(frame.code, node, read, callee)


def operand(frame: Frame, node: ast.expr) -> Value:
    """Refuses, at its own place, what no operator takes."""
    value = evaluate(frame, node)
    if isinstance(value, Stream | Static) and not records.kind_of(value):
        frame.code.place = node
        as_number(value)
    return value


def _dispatch(frame: Frame, node: ast.expr) -> Value:
    code, value_of = frame.code, functools.partial(evaluate, frame)
    match node:
        case ast.Name():
            return closures.as_value(frame.read(node.id))
        case ast.Lambda():
            return closures.as_value(_function_or_value(frame, node))
        case ast.NamedExpr():
            return _named(frame, node)
        case ast.Constant(bool() | int() | float() as constant):
            return operators.literal(constant)
        case ast.Constant(complex() as constant):
            return Complex(Literal(constant.real), Literal(constant.imag))
        case ast.Constant():
            return Static(node.value)
        case ast.BinOp():
            return _binary(frame, node)
        case ast.Call():
            return _call(frame, node)
        case ast.Attribute():
            return dispatch.attribute(frame, evaluate(frame, node.value), node.attr)
        case ast.Subscript():
            return _subscript(frame, node)
        case ast.Compare():
            return _chain(frame, evaluate(frame, node.left), node.ops, node.comparators)
        case ast.UnaryOp(ast.Not()):
            return operators.negate(code, condition(frame, node.operand))
        case ast.UnaryOp():
            return dispatch.unary(frame, type(node.op), operand(frame, node.operand))
        case ast.BoolOp():
            return _short_circuit(frame, node, as_bool=False)
        case ast.IfExp():
            return frame.choose(
                condition(frame, node.test),
                lambda: evaluate(frame, node.body),
                lambda: evaluate(frame, node.orelse),
            )
        case ast.Tuple():
            return displays.tuple_of(frame, node, value_of)
        case ast.List():
            return displays.list_of(frame, node, value_of)
        case ast.ListComp():
            items = functools.partial(iterable, frame)
            return displays.comprehension(frame, node, value_of, items)
        case ast.Slice():
            return displays.slice_of(node, value_of)
    raise refuse_syntax(node)


def _named(frame: Frame, node: ast.NamedExpr) -> Value:
    value = evaluate(frame, node.value)
    if isinstance(value, Stream):
        raise Refusal("`:=` cannot name a stream; assign it in a statement of its own")
    frame.assign(node.target.id, value)
    return frame.read(node.target.id)


def _binary(frame: Frame, node: ast.BinOp) -> Value:
    # A long sum is a deep tree, which a loop walks without running out of stack.
    spine = [node]
    while isinstance(spine[-1].left, ast.BinOp):
        spine.append(spine[-1].left)
    value = operand(frame, spine[-1].left)
    for step in reversed(spine):
        frame.code.place = step
        value = dispatch.operate(
            frame, type(step.op), value, operand(frame, step.right)
        )
    return value


def _short_circuit(frame: Frame, node: ast.BoolOp, as_bool: bool) -> Value:
    read = condition if as_bool else number
    value: Value = read(frame, node.values[0])
    for part in node.values[1:]:
        sides = [
            functools.partial(read, frame, part),
            functools.partial(as_number, value),
        ]
        if isinstance(node.op, ast.Or):
            sides.reverse()
        value = frame.choose(operators.truth(frame.code, as_number(value)), *sides)
    return value


def _chain(
    frame: Frame, left: Value, ops: Sequence[ast.cmpop], operands: Sequence[ast.expr]
) -> Value:
    right = evaluate(frame, operands[0])
    holds = compare(frame, ops[0], left, right)
    if len(ops) == 1:
        return holds
    return frame.choose(
        operators.truth(frame.code, as_number(holds)),
        lambda: _chain(frame, right, ops[1:], operands[1:]),
        lambda: Literal(False),
    )


def compare(frame: Frame, op: ast.cmpop, left: Value, right: Value) -> Value:
    code = frame.code
    if isinstance(op, ast.In | ast.NotIn):
        if not calls.method_of(frame, right, "__contains__"):
            raise Refusal("`in` takes a tuple or an array; write `x == a or x == b`")
        found = code.call_method(right, "__contains__", left)
        holds = operators.truth(code, as_number(found))
        return holds if isinstance(op, ast.In) else operators.negate(code, holds)
    if isinstance(op, ast.Is | ast.IsNot):
        return Literal(objects.is_identical(left, right) == isinstance(op, ast.Is))
    if answer := objects.compare(code, op, left, right):
        return answer
    return dispatch.operate(frame, type(op), left, right)


def _of_tuple(frame: Frame, owner: tuple[Value, ...], index: Value, name: str) -> Value:
    """At an index that is not a constant number."""
    if isinstance(index, Slice):
        return frame.code.call_method(owner, "__getitem__", index)
    if isinstance(index, Term) and not all(isinstance(x, Term) for x in owner):
        return iterables.of_tuple(frame.code, owner).at(index)
    return arrays.pick(frame.code, owner, index, name)


def _subscript(frame: Frame, node: ast.Subscript) -> Value:
    code, variables, whole = frame.code, frame.variables, node.value
    name = getattr(whole, "id", getattr(whole, "attr", "tuple"))
    # Of a variable's tuple, only what is used is fetched.
    is_variable = isinstance(whole, ast.Name) and name in variables.bindings
    is_variable &= name not in frame.names.named_in_expressions
    is_variable = is_variable and isinstance(variables.bindings[name].value, tuple)
    code.place = whole
    owner = variables.look_up(name) if is_variable else evaluate(frame, whole)
    code.place = node
    index = evaluate(frame, node.slice)
    is_pythons = isinstance(owner, Static) and isinstance(owner.value, tuple)
    if not is_pythons and records.is_written(
        records.member_of(code, owner, "__getitem__")
    ):
        owner = variables.fetch(owner, (name,)) if is_variable else owner
        return code.call_method(owner, "__getitem__", index)
    if isinstance(owner, Array | Composite | Resource):
        return iterables.item_at(code, owner, index)
    if not isinstance(owner, tuple):
        return objects.entry(code, owner, index)
    position = (
        None
        if isinstance(index, Slice)
        else arrays.constant_index(code, len(owner), index)
    )
    if position is not None:
        part = owner[position]
        return variables.fetch(part, (name, position)) if is_variable else part
    elements = variables.fetch(owner, (name,)) if is_variable else owner
    assert isinstance(elements, tuple)
    return _of_tuple(frame, elements, index, name)


def _call(frame: Frame, node: ast.Call) -> Value:
    value_of = functools.partial(evaluate, frame)
    spelling, callee = ast.unparse(node.func), None
    if not isinstance(node.func, ast.Attribute):
        function = _function_or_value(frame, node.func)
    else:
        function = value_of(node.func.value)
        if not (callee := calls.method_of(frame, function, node.func.attr)):
            function = dispatch.attribute(frame, function, node.func.attr)
    if isinstance(function, Static) and reductions.is_reduction(function, node):
        items = functools.partial(iterable, frame)
        return reductions.reduce(frame, function.value, node, value_of, items)
    is_list = isinstance(function, Static) and function.value is list
    if is_list and len(node.args) == 1 and not node.keywords:
        return evaluate(frame, displays.listing(node, node.args[0]))
    callee = callee or calls.function_of(frame, function, spelling)

    reader = _function_or_value if callee.takes_closures else evaluate
    read = functools.partial(_argument if callee.is_library else reader, frame)
    positional = iterables.spread(frame.code, node.args, read)
    named = {}
    for keyword in node.keywords:
        if keyword.arg is None:
            raise Refusal("kernels have no `**` unpacking; name each argument")
        named[keyword.arg] = read(keyword.value)
    return calls.invoke(callee, positional, named, spelling)
