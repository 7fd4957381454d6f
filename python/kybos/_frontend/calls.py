"""Translates calls."""

from __future__ import annotations

import abc
import ast
import inspect
from typing import Any

from kybos._frontend import arrays, draws, hints, intrinsics
from kybos._frontend.errors import Refusal
from kybos._frontend.expressions import Expressions
from kybos._frontend.formulas import FORMULAS
from kybos._frontend.unsupported import refuse_call
from kybos._frontend.values import (
    Scalar,
    Static,
    Stream,
    Value,
    describe,
)
from kybos._types import local


class Calls(Expressions):
    target_name = "local"
    """The variable being assigned, which gives a new local array its name."""

    @abc.abstractmethod
    def call_helper(self, function: Any, arguments: dict[str, Value]) -> Value:
        """`arguments` leaves out those that have defaults."""

    def _bind(
        self, node: ast.Call, signature: inspect.Signature
    ) -> inspect.BoundArguments:
        positional = [self.evaluate(argument) for argument in node.args]
        named = {}
        for keyword in node.keywords:
            if keyword.arg is None:
                raise Refusal("kernels have no `**` unpacking; name each argument")
            named[keyword.arg] = self.evaluate(keyword.value)
        try:
            return signature.bind(*positional, **named)
        except TypeError as error:
            raise Refusal(
                f"{error}; in a kernel, write "
                f"`{ast.unparse(node.func)}({', '.join(signature.parameters)})`"
            ) from None

    def call(self, node: ast.Call) -> Value:
        if isinstance(node.func, ast.Attribute):
            owner = self.evaluate(node.func.value)
            if isinstance(owner, Stream):
                return self._draw(node, owner, node.func.attr)
            callee = self.attribute(owner, node.func.attr)
        else:
            callee = self.evaluate(node.func)
        if not isinstance(callee, Static):
            raise Refusal(f"{describe(callee)} cannot be called")
        function = callee.value

        if inspect.isfunction(function) and hasattr(function, "_kybos_helper"):
            signature = self.unit.source_of(function).signature
            return self.call_helper(function, self._bind(node, signature).arguments)
        if function is local:
            n, dtype = self._bind(node, inspect.signature(local)).args
            return arrays.local(self.builder, n, dtype, self.target_name)
        if formula := FORMULAS.get(id(function)):
            return self._apply_formula(node, formula)
        intrinsic = intrinsics.find(function)
        if type_ := hints.scalar_type(function):
            intrinsic = intrinsics.caster(type_)
        if intrinsic is None:
            raise refuse_call(function, ast.unparse(node.func))
        bound = self._bind(node, intrinsics.signature_of(intrinsic))
        return intrinsic(self.builder, *bound.args, **bound.kwargs)

    def _apply_formula(self, node: ast.Call, formula: Any) -> Value:
        arguments = self._bind(node, inspect.signature(formula)).arguments
        floats = intrinsics.as_floats(self.builder, *arguments.values())
        type_ = floats[0].type
        typed: list[Value] = [Scalar(type_.settled, number.ssa) for number in floats]
        result = self.call_helper(formula, dict(zip(arguments, typed, strict=True)))
        assert isinstance(result, Scalar)
        return Scalar(type_, result.ssa)

    def _draw(self, node: ast.Call, stream: Stream, method: str) -> Value:
        arguments = self._bind(node, draws.signature_of(method)).arguments
        stream = self.current(stream)
        if method == "fold_in":
            return draws.fold_in(self.builder, stream, arguments["x"])
        sample, following = draws.draw(self.builder, stream, method, arguments)
        self.advance(stream, following)
        return sample
