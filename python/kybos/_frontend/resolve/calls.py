"""Resolves calls: of built-in functions, of a stream's methods and of helpers."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, draws, functions
from kybos._frontend.resolve import closures, hints
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.resolve.unsupported import refuse_call
from kybos._frontend.routine import (
    Array,
    Call,
    Called,
    Handle,
    Returned,
    Slot,
    Stream,
    Term,
)
from kybos._frontend.source import Nested
from kybos._frontend.values import (
    Leaf,
    Static,
    Value,
    describe,
    is_computed,
    leaves,
    map_leaves,
)
from kybos._types import CompileError


class Callee(NamedTuple):
    signature: inspect.Signature
    call: Callable[[inspect.BoundArguments], Value]


def _is_jitted(function: Any) -> bool:
    """Whether it is a function of Numba's, which keeps the Python that it came from."""
    is_numbas = type(function).__module__.startswith("numba.")
    return is_numbas and inspect.isfunction(getattr(function, "py_func", None))


def function_of(frame: Frame, value: Value, node: ast.expr) -> Callee:
    if not isinstance(value, Static):
        raise Refusal(f"{describe(value)} cannot be called")
    function = value.value
    is_helper = inspect.isfunction(function) and hasattr(function, "_kybos_helper")
    if _is_jitted(function):
        function, is_helper = (
            frame.program.captures.attribute(function, "py_func"),
            True,
        )
    if is_helper or isinstance(function, Nested):
        signature = frame.program.source_of(function).signature
        return Callee(signature, lambda x: call_helper(frame, function, x.arguments))
    builtin = functions.find(function)
    if builtin is None:
        type_ = hints.scalar_type(hints.unaliased(function))
        if type_ is None:
            raise refuse_call(function, ast.unparse(node))
        builtin = functions.caster(type_)
    signature = functions.signature_of(builtin)
    return Callee(signature, lambda x: builtin(frame.code, *x.args, **x.kwargs))


def method_of(frame: Frame, stream: Stream, method: str) -> Callee:
    def call(bound: inspect.BoundArguments) -> Value:
        current = frame.variables.current(stream)
        if method == "fold_in":
            return draws.fold_in(frame.code, current, *bound.arguments.values())
        sample, following = draws.draw(
            frame.code, current, method, bound.arguments, frame.program.default_float
        )
        frame.variables.advance(stream, following)
        return sample

    return Callee(draws.signature_of(method), call)


def is_passed(leaf: Value) -> bool:
    """Whether it is an operand of a call. The others are compiled into the helper."""
    if isinstance(leaf, Array):
        return leaf.storage != "table"
    return is_computed(leaf) or isinstance(leaf, Stream)


def _complete(frame: Frame, function: Any, given: dict[str, Value]) -> dict[str, Value]:
    """Adds defaults, and applies the annotations."""
    captures, source = frame.program.captures, frame.program.source_of(function)
    arguments = {}
    for name, parameter in source.signature.parameters.items():
        if name in given:
            value = given[name]
        else:
            if function is not source:
                captures.defaults(function)
            value = captures.value_of(parameter.default, name)
        annotation = hints.annotation_of(captures, source, name)
        owner = source.name if function is source else function.__name__
        place = f"the parameter `{name}` of `{owner}`"
        arguments[name] = hints.enforce(frame.code, value, annotation, place)
    return arguments


def call_helper(
    frame: Frame,
    function: Any,
    given: dict[str, Value],
    hidden: dict[str, Value] | None = None,
) -> Value:
    """`given` may leave out the arguments that have defaults.

    `hidden` has those that are not in the function's signature.
    """
    code, variables = frame.code, frame.variables
    arguments = _complete(frame, function, given) | (hidden or {})
    if isinstance(function, Nested):
        arguments |= closures.shared_values(frame, function)
    streams = [value for value in arguments.values() if isinstance(value, Stream)]
    lent = [stream.variable for stream in streams if stream.variable]
    if len(set(lent)) != len(lent):
        raise Refusal("a stream cannot be passed twice; derive one with `fold_in`")
    try:
        routine, result = frame.program.helper(function, arguments)
    except CompileError as error:
        raise frame.source.error_in_call(code.place, error) from None

    operands: list[Handle] = [
        variables.current(leaf) if isinstance(leaf, Stream) else leaf
        for _, leaf in leaves(tuple(arguments.values()))
        if isinstance(leaf, Handle) and is_passed(leaf)
    ]
    outputs = [arrays.allocate(code, output.copy()) for output in routine.outputs]
    ours = dict(
        zip([*routine.parameters, *routine.outputs], [*operands, *outputs], strict=True)
    )
    term = code.depend(Called(routine), [x for x in operands if isinstance(x, Term)])
    results: list[Handle] = []

    def receive(_: Slot, leaf: Leaf) -> Value:
        if isinstance(leaf, Array):
            array = ours.get(leaf, leaf)
            assert isinstance(array, Array)
            return array
        if isinstance(leaf, Stream):
            results.append(leaf := Stream())
        elif isinstance(leaf, Term) and is_computed(leaf):
            returned = code.depend(Returned(len(results)), [term])
            returned.known = leaf.known
            results.append(leaf := returned)
        return leaf

    value = map_leaves(result, receive)
    # A helper that always fails hands nothing back.
    following = [Stream() for _ in routine.returned[len(results) :]]
    code.add(Call(term, operands, outputs, [*results, *following]))
    for stream, position in zip(streams, following, strict=False):
        variables.advance(stream, position)
    return value
