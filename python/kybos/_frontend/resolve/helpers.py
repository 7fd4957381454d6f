"""Calls a helper: what it is passed, and what comes back."""

from __future__ import annotations

from typing import Any

from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays
from kybos._frontend.resolve import closures, hints
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.routine import (
    Array,
    Call,
    Called,
    Handle,
    Resource,
    Returned,
    Slot,
    Stream,
    Term,
    deciding_terms,
)
from kybos._frontend.source import Nested
from kybos._frontend.values import Leaf, Value, is_computed, leaves, map_leaves
from kybos._types import CompileError


def is_passed(leaf: Value) -> bool:
    """Whether it is an operand of a call. The others are compiled into the helper."""
    if isinstance(leaf, Array):
        return leaf.storage != "table"
    return is_computed(leaf) or isinstance(leaf, Stream | Resource)


def passed_leaves(arguments: dict[str, Value]) -> list[Handle]:
    """An array is passed once, so that the helper knows which of its views overlap."""
    found: list[Handle] = []
    for _, leaf in leaves(tuple(arguments.values())):
        is_repeated = isinstance(leaf, Array | Resource) and leaf in found
        if isinstance(leaf, Handle) and is_passed(leaf) and not is_repeated:
            found.append(leaf)
    return found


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
    shared = {}
    if isinstance(function, closures.Closure):
        function, shared = function.nested, function.shared
    elif isinstance(function, Nested):
        shared = closures.shared_values(frame, function)
    given = {name: closures.enclosed(frame, x) for name, x in given.items()}
    arguments = _complete(frame, function, given) | (hidden or {}) | shared
    streams = [value for value in arguments.values() if isinstance(value, Stream)]
    lent = [stream.variable for stream in streams if stream.variable]
    if len(set(lent)) != len(lent):
        raise Refusal("a stream cannot be passed twice; derive one with `fold_in`")
    try:
        routine, result = frame.program.helper(function, arguments)
    except CompileError as error:
        raise frame.source.error_in_call(code.place, error) from None

    operands = [
        variables.current(x) if isinstance(x, Stream) else x
        for x in passed_leaves(arguments)
    ]
    term = code.depend(Called(routine), deciding_terms(operands))
    outputs = []
    first = len(routine.results) - len(routine.outputs)
    for position, output in enumerate(routine.outputs, first):
        element = output.element
        if not output.type:
            element = code.depend(Returned(position), [term])
        outputs.append(arrays.allocate(code, output.like(element)))
        if routine.source.is_library:
            outputs[-1].name = code.target_name
    ours = dict(
        zip([*routine.parameters, *routine.outputs], [*operands, *outputs], strict=True)
    )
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
            returned.known, returned.sources = leaf.known, [leaf]
            results.append(leaf := returned)
        return leaf

    value = map_leaves(result, receive)
    # A helper that always fails hands nothing back.
    following = [Stream() for _ in routine.returned[len(results) :]]
    code.add(Call(term, operands, outputs, [*results, *following]))
    for stream, position_ in zip(streams, following, strict=False):
        variables.advance(stream, position_)
    return value
