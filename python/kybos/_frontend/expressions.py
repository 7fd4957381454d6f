"""Translates expressions, left to right."""

from __future__ import annotations

import abc
import ast
import functools
from collections.abc import Mapping, Sequence

from kybos._frontend import arrays, operators
from kybos._frontend.captures import MAX_ELEMENTS, MISSING, import_value
from kybos._frontend.conversions import truth
from kybos._frontend.errors import Excess, Refusal
from kybos._frontend.frame import Frame
from kybos._frontend.unsupported import refuse_syntax
from kybos._frontend.values import (
    Array,
    Literal,
    Number,
    Static,
    Stream,
    Value,
    as_number,
    describe,
    fields_of,
    summary,
)


def name_of(node: ast.expr) -> str:
    """What messages call the value of an expression."""
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else "tuple"


class Expressions(Frame, abc.ABC):
    @abc.abstractmethod
    def call(self, node: ast.Call) -> Value: ...

    def evaluate(self, node: ast.expr) -> Value:
        outer, self.node = self.node, node
        self.unit.module.count_work()
        value = self._dispatch(node)
        self.node = outer
        return value

    def number(self, node: ast.expr) -> Number:
        outer, value = self.node, self.evaluate(node)
        self.node = node
        number = as_number(value)
        self.node = outer
        return number

    def condition(self, node: ast.expr) -> Number:
        """A bool. Here the operands of `and` and `or` need no common type."""
        if isinstance(node, ast.BoolOp):
            return as_number(self._short_circuit(node, as_bool=True))
        return truth(self.builder, self.number(node))

    def _dispatch(self, node: ast.expr) -> Value:
        builder = self.builder
        match node:
            case ast.Name():
                return self.read(node.id)
            case ast.Constant(bool() | int() | float() as number):
                return operators.literal(number)
            case ast.Constant(complex()):
                raise Refusal("kernels have no complex numbers; use a pair of floats")
            case ast.Constant():
                return Static(node.value)
            case ast.BinOp():
                return self._arithmetic(node)
            case ast.Call():
                return self.call(node)
            case ast.Attribute():
                return self.attribute(self.evaluate(node.value), node.attr)
            case ast.Subscript():
                return self._subscript(node)
            case ast.Compare():
                return self._chain(self.evaluate(node.left), node.ops, node.comparators)
            case ast.UnaryOp(ast.Not()):
                return operators.negate(builder, self.condition(node.operand))
            case ast.UnaryOp():
                return operators.unary(
                    builder, type(node.op), self.number(node.operand)
                )
            case ast.BoolOp():
                return self._short_circuit(node, as_bool=False)
            case ast.IfExp():
                return self.choose(
                    self.condition(node.test),
                    lambda: self.evaluate(node.body),
                    lambda: self.evaluate(node.orelse),
                )
            case ast.Tuple():
                return self._tuple(node)
        raise refuse_syntax(node)

    def _arithmetic(self, node: ast.BinOp) -> Number:
        # A long sum is a deep tree, which a loop walks without running out of stack.
        spine = [node]
        while isinstance(spine[-1].left, ast.BinOp):
            spine.append(spine[-1].left)
        value = self.number(spine[-1].left)
        for step in reversed(spine):
            self.node = step
            right = self.number(step.right)
            value = operators.binary(self.builder, type(step.op), value, right)
        return value

    def _short_circuit(self, node: ast.BoolOp, as_bool: bool) -> Value:
        evaluate = self.condition if as_bool else self.number
        value: Value = evaluate(node.values[0])
        for operand in node.values[1:]:
            sides = [
                functools.partial(evaluate, operand),
                functools.partial(as_number, value),
            ]
            if isinstance(node.op, ast.Or):
                sides.reverse()
            value = self.choose(truth(self.builder, value), *sides)
        return value

    def _chain(
        self, left: Value, ops: Sequence[ast.cmpop], operands: Sequence[ast.expr]
    ) -> Value:
        right = self.evaluate(operands[0])
        holds = self._compare(ops[0], left, right)
        if len(ops) == 1:
            return holds
        return self.choose(
            holds,
            lambda: self._chain(right, ops[1:], operands[1:]),
            lambda: Literal(False),
        )

    def _compare(self, op: ast.cmpop, left: Value, right: Value) -> Number:
        statics = [side.value for side in (left, right) if isinstance(side, Static)]
        is_same = summary(left) == summary(right)
        if isinstance(op, ast.In | ast.NotIn):
            raise Refusal("kernels have no `in`; write `x == a or x == b`")
        if isinstance(op, ast.Is | ast.IsNot):
            if len(statics) < 2 and not any(static is None for static in statics):
                raise Refusal("`is` cannot compare numbers or arrays; write `==`")
            return Literal(is_same == isinstance(op, ast.Is))
        if len(statics) == 2 and isinstance(op, ast.Eq | ast.NotEq):
            return Literal(bool(statics[0] == statics[1]) == isinstance(op, ast.Eq))
        return operators.compare(
            self.builder, type(op), as_number(left), as_number(right)
        )

    def _tuple(self, node: ast.Tuple) -> Value:
        elements = tuple(self.evaluate(element) for element in node.elts)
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

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Array):
            return arrays.attribute(self.builder, owner, name)
        if isinstance(owner, tuple) and name in fields_of(owner):
            return owner[fields_of(owner).index(name)]
        if isinstance(owner, Stream):
            raise Refusal(f"a kb.Rng has only methods; call one, as in `rng.{name}()`")
        if isinstance(owner, Static):
            found = self.unit.captures.attribute(owner.value, name)
            if found is not MISSING:
                return import_value(self.builder, found, name)
        raise Refusal(f"{describe(owner)} has no attribute `{name}` in a kernel")

    def _subscript(self, node: ast.Subscript) -> Value:
        owner, index = self.evaluate(node.value), self.evaluate(node.slice)
        if isinstance(owner, Array):
            return arrays.Element(self.builder, owner, index).load()
        if isinstance(owner, tuple):
            return arrays.tuple_element(self.builder, owner, index, name_of(node.value))
        if isinstance(owner, Static) and isinstance(owner.value, Mapping):
            if not isinstance(index, Static | Literal):
                raise Refusal("a dictionary needs a constant key; use an array instead")
            found = self.unit.captures.entry(owner.value, index.value)
            if found is MISSING:
                raise Refusal(f"this dictionary has no key {index.value!r}")
            return import_value(self.builder, found, str(index.value))
        raise Refusal(
            f"{describe(owner)} cannot be indexed; "
            "pass an array as a parameter annotated `kb.Array[dtype]`"
        )


def _count_parts(value: Value) -> int:
    return 1 + sum(map(_count_parts, value)) if isinstance(value, tuple) else 1
