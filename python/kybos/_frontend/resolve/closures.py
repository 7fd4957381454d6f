"""Nested functions, which are helpers that are also passed the variables they read.

Those are read at each call, as Python's cells are. The hidden parameter for the
variable `x` of the function at depth 0 is `x@0`, so no inner name can hide it.

No helper can assign its caller's variables. So a function that is passed to one takes
their values along, and they stay right for as long as that helper runs.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable
from inspect import Parameter, Signature

from kybos._frontend.errors import Refusal
from kybos._frontend.resolve import hints
from kybos._frontend.resolve.captures import MISSING
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.resolve.objects import object_of
from kybos._frontend.routine import Stream
from kybos._frontend.source import Nested
from kybos._frontend.values import Composite, Static, Value


class Closure(Composite):
    """A nested function that has been passed on, with what it reads."""

    def __init__(self, nested: Nested, shared: dict[str, Value]) -> None:
        self.nested, self._keys = nested, tuple(shared)
        self.parts = tuple(shared.values())
        self.phrase = nested.phrase

    @property
    def form(self) -> Hashable:
        return self.nested, self._keys

    @property
    def shared(self) -> dict[str, Value]:
        return dict(zip(self._keys, self.parts, strict=True))


def _signature(
    arguments: ast.arguments, evaluate: Callable[[ast.expr], Value]
) -> Signature:
    groups = (
        (arguments.posonlyargs, Parameter.POSITIONAL_ONLY),
        (arguments.args, Parameter.POSITIONAL_OR_KEYWORD),
        (arguments.kwonlyargs, Parameter.KEYWORD_ONLY),
    )
    parameters = [Parameter(x.arg, kind) for nodes, kind in groups for x in nodes]
    defaults = [*arguments.defaults, *arguments.kw_defaults]
    for number, node in enumerate(defaults, len(parameters) - len(defaults)):
        if node is None:
            continue
        if (default := object_of(evaluate(node))) is MISSING:
            raise Refusal(
                "a nested function's default must be a Python constant; "
                f"pass `{parameters[number].name}` at each call"
            )
        parameters[number] = parameters[number].replace(default=default)
    return Signature(parameters)


def define(
    frame: Frame,
    tree: ast.FunctionDef | ast.Lambda,
    evaluate: Callable[[ast.expr], Value],
) -> Nested:
    if getattr(tree, "decorator_list", None):
        raise Refusal("a nested function is a helper already; drop its decorator")
    nested = Nested(frame.source, tree)
    nested.signature = _signature(tree.args, evaluate)
    written = {x.arg: x.annotation for x in nested.parameters}
    written["return"] = getattr(tree, "returns", None)
    for name, node in written.items():
        if node:
            nested.annotations[name] = hints.local_annotation(frame, node)
    for name in frame.program.names_of(nested).free:
        # The names that start with a dot are those of a reduction's own arguments.
        if frame.is_local(name) and not name.startswith("."):
            nested.shared[name] = frame.shared.get(name, f"{name}@{frame.source.depth}")
    return nested


def shared_values(frame: Frame, nested: Nested) -> dict[str, Value]:
    """The hidden arguments of a call, with those of the functions that it may call."""
    values: dict[str, Value] = {}
    pending = list(nested.shared.values())
    for key in pending:
        if key not in values:
            name, _, depth = key.partition("@")
            value = frame.read(name if int(depth) == frame.source.depth else key)
            values[key] = value
            if isinstance(value, Static) and isinstance(value.value, Nested):
                pending += value.value.shared.values()
    return values


def nested_of(value: Value) -> Nested | None:
    if isinstance(value, Closure):
        return value.nested
    function = value.value if isinstance(value, Static) else None
    return function if isinstance(function, Nested) else None


def enclosed(frame: Frame, value: Value) -> Value:
    """An argument, as a helper receives it."""
    nested = nested_of(value)
    if isinstance(value, Closure) or not nested or not nested.shared:
        return value
    shared = shared_values(frame, nested)
    for key, part in shared.items():
        if isinstance(part, Stream):
            raise Refusal(
                f"`{nested.name}` draws from `{key.partition('@')[0]}`, so it cannot "
                "be passed on; make the stream its parameter, and pass that too"
            )
    return Closure(nested, shared)


def _parted(nested: Nested) -> Refusal:
    return Refusal(
        f"`{nested.name}` reads `{next(iter(nested.shared))}` from the function round "
        "it, so it can only be called or be a helper's argument; make that a parameter"
    )


def as_value(value: Value) -> Value:
    """Refuses a function that would be parted from the variables that it reads."""
    if isinstance(value, Static) and (nested := nested_of(value)) and nested.shared:
        raise _parted(nested)
    return value


def refuse_escape(result: Value) -> None:
    """Once a helper has returned, the variables that a closure read may change."""
    if isinstance(result, Closure):
        raise _parted(result.nested)
    for part in result if isinstance(result, tuple) else ():
        refuse_escape(part)
