"""Resolves expressions, left to right."""

from __future__ import annotations

import ast
import functools
from collections.abc import Sequence

from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, operators
from kybos._frontend.limits import MAX_ELEMENTS, Excess
from kybos._frontend.resolve import calls, closures, iterables, objects, reductions
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.resolve.unsupported import refuse_syntax
from kybos._frontend.routine import Array, Literal, Stream, Term
from kybos._frontend.values import Static, Value, as_number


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


def _callee(frame: Frame, node: ast.expr) -> Value:
    """Only here may a nested function be one that reads the variables round it."""
    if isinstance(node, ast.Name) and frame.is_local(node.id):
        outer, frame.code.place = frame.code.place, node
        value = frame.read(node.id)
        frame.code.place = outer
        return value
    return evaluate(frame, node)


def iterable(frame: Frame, node: ast.expr) -> Value:
    """In the form that `iterables` works on."""
    return iterables.read(
        node, functools.partial(evaluate, frame), functools.partial(_callee, frame)
    )


def arithmetic(frame: Frame, op: ast.operator, left: Term, right: Term) -> Value:
    result = objects.overloaded(frame.code, op, left, right)
    return (
        operators.binary(frame.code, type(op), left, right)
        if result is None
        else result
    )


def _dispatch(frame: Frame, node: ast.expr) -> Value:
    code = frame.code
    match node:
        case ast.Name():
            return closures.as_value(frame.read(node.id))
        case ast.NamedExpr():
            return _named(frame, node)
        case ast.Constant(bool() | int() | float() as constant):
            return operators.literal(constant)
        case ast.Constant(complex()):
            raise Refusal("kernels have no complex numbers; use a pair of floats")
        case ast.Constant():
            return Static(node.value)
        case ast.BinOp():
            return _binary(frame, node)
        case ast.Call():
            return _call(frame, node)
        case ast.Attribute():
            return _attribute(frame, evaluate(frame, node.value), node.attr)
        case ast.Subscript():
            return _subscript(frame, node)
        case ast.Compare():
            return _chain(frame, evaluate(frame, node.left), node.ops, node.comparators)
        case ast.UnaryOp(ast.Not()):
            return operators.negate(code, condition(frame, node.operand))
        case ast.UnaryOp():
            operand = number(frame, node.operand)
            result = objects.overloaded(code, node.op, operand)
            return (
                operators.unary(code, type(node.op), operand)
                if result is None
                else result
            )
        case ast.BoolOp():
            return _short_circuit(frame, node, as_bool=False)
        case ast.IfExp():
            return frame.choose(
                condition(frame, node.test),
                lambda: evaluate(frame, node.body),
                lambda: evaluate(frame, node.orelse),
            )
        case ast.Tuple():
            return _tuple(frame, node)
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
    value: Value = number(frame, spine[-1].left)
    for step in reversed(spine):
        frame.code.place = step
        value = arithmetic(frame, step.op, as_number(value), number(frame, step.right))
    return value


def _short_circuit(frame: Frame, node: ast.BoolOp, as_bool: bool) -> Value:
    read = condition if as_bool else number
    value: Value = read(frame, node.values[0])
    for operand in node.values[1:]:
        sides = [
            functools.partial(read, frame, operand),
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
    holds = _compare(frame, ops[0], left, right)
    if len(ops) == 1:
        return holds
    return frame.choose(
        operators.truth(frame.code, as_number(holds)),
        lambda: _chain(frame, right, ops[1:], operands[1:]),
        lambda: Literal(False),
    )


def _compare(frame: Frame, op: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(op, ast.In | ast.NotIn):
        raise Refusal("kernels have no `in`; write `x == a or x == b`")
    if isinstance(op, ast.Is | ast.IsNot):
        return Literal(objects.is_identical(left, right) == isinstance(op, ast.Is))
    if answer := objects.compare(frame.code, op, left, right):
        return answer
    numbers = as_number(left), as_number(right)
    result = objects.overloaded(frame.code, op, *numbers)
    return (
        operators.compare(frame.code, type(op), *numbers) if result is None else result
    )


def _count_parts(value: Value) -> int:
    return 1 + sum(map(_count_parts, value)) if isinstance(value, tuple) else 1


def _tuple(frame: Frame, node: ast.Tuple) -> Value:
    elements = tuple(evaluate(frame, element) for element in node.elts)
    if any(isinstance(element, Stream) for element in elements):
        raise Refusal(
            "a tuple cannot hold a kb.Rng; pass it on its own, as a helper "
            "advances its caller's stream"
        )
    if _count_parts(elements) > MAX_ELEMENTS:
        raise Excess(
            f"a tuple may hold at most {MAX_ELEMENTS:,} values; use `kb.local`"
        )
    return elements


def _attribute(frame: Frame, owner: Value, name: str) -> Value:
    if isinstance(owner, Array):
        return arrays.attribute(frame.code, owner, name)
    if isinstance(owner, Stream):
        raise Refusal(f"a kb.Rng has only methods; call one, as in `rng.{name}()`")
    return objects.attribute(frame.code, owner, name)


def _subscript(frame: Frame, node: ast.Subscript) -> Value:
    code, variables, whole = frame.code, frame.variables, node.value
    name = getattr(whole, "id", getattr(whole, "attr", "tuple"))
    # Of a variable's tuple, only what is used is fetched.
    is_variable = isinstance(whole, ast.Name) and name in variables.bindings
    is_variable &= name not in frame.names.named_in_expressions
    code.place = whole
    owner = variables.look_up(name) if is_variable else evaluate(frame, whole)
    code.place = node
    index = evaluate(frame, node.slice)
    if isinstance(owner, Array):
        return arrays.Element(code, owner, index).load()
    if not isinstance(owner, tuple):
        return objects.entry(code, owner, index)
    position = arrays.constant_index(code, len(owner), index)
    if position is not None:
        part = owner[position]
        return variables.fetch(part, (name, position)) if is_variable else part
    elements = variables.fetch(owner, (name,)) if is_variable else owner
    assert isinstance(elements, tuple)
    return arrays.pick(code, elements, index, name)


def _call(frame: Frame, node: ast.Call) -> Value:
    value_of = functools.partial(evaluate, frame)
    callee = None
    if not isinstance(node.func, ast.Attribute):
        function = _callee(frame, node.func)
    elif isinstance(function := value_of(node.func.value), Stream):
        callee = calls.method_of(frame, function, node.func.attr)
    else:
        function = _attribute(frame, function, node.func.attr)
    if isinstance(function, Static) and reductions.is_reduction(function, node):
        items = functools.partial(iterable, frame)
        return reductions.reduce(frame, function.value, node, value_of, items)
    callee = callee or calls.function_of(frame, function, node.func)

    positional = iterables.spread(node.args, value_of)
    named = {}
    for keyword in node.keywords:
        if keyword.arg is None:
            raise Refusal("kernels have no `**` unpacking; name each argument")
        named[keyword.arg] = evaluate(frame, keyword.value)
    try:
        bound = callee.signature.bind(*positional, **named)
    except TypeError as error:
        raise Refusal(
            f"{error}; in a kernel, write "
            f"`{ast.unparse(node.func)}({', '.join(callee.signature.parameters)})`"
        ) from None
    return callee.call(bound)
