"""Finds what a call means: a function of the library, a method, a helper or a class."""

from __future__ import annotations

import dataclasses
import functools
import importlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from kybos._complex import part_type
from kybos._frontend.errors import Refusal
from kybos._frontend.library import functions, registry
from kybos._frontend.resolve import hints, records
from kybos._frontend.resolve.captures import MISSING
from kybos._frontend.resolve.closures import Closure
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.resolve.helpers import call_helper
from kybos._frontend.resolve.unsupported import refuse_call
from kybos._frontend.routine import Array, Literal, Stream
from kybos._frontend.source import Nested
from kybos._frontend.values import (
    Complex,
    ComplexArray,
    Record,
    Static,
    Value,
    describe,
)
from kybos._records import field_names, is_record

_UNNAMED_STREAM = ".stream"
_SPECIAL_METHODS: dict[Any, str] = {abs: "__abs__", len: "__len__"}

registry.function(dataclasses.replace)(records.replace)
registry.method(Record, "_replace")(records.replace)


class Callee(NamedTuple):
    signature: inspect.Signature
    call: Callable[[inspect.BoundArguments], Value]
    is_library: bool = False
    """If so it takes f-strings, and list displays as tuples."""
    takes_closures: bool = False


def invoke(
    callee: Callee,
    positional: Sequence[Value],
    named: Mapping[str, Value],
    spelling: str,
) -> Value:
    try:
        bound = callee.signature.bind(*positional, **named)
    except TypeError as error:
        names = ", ".join(
            "..." if x.kind is x.VAR_POSITIONAL else x.name
            for x in callee.signature.parameters.values()
        )
        raise Refusal(f"{error}; in a kernel, write `{spelling}({names})`") from None
    return callee.call(bound)


def _is_jitted(function: Any) -> bool:
    """Whether it is a function of Numba's, which keeps the Python that it came from."""
    is_numbas = type(function).__module__.startswith("numba.")
    return is_numbas and inspect.isfunction(getattr(function, "py_func", None))


def _is_helper(function: Any) -> bool:
    return inspect.isfunction(function) and hasattr(function, "_kybos_helper")


def helper_of(frame: Frame, function: Any) -> Callee:
    source = frame.program.source_of(function)
    return Callee(
        source.signature,
        lambda bound: call_helper(frame, function, bound.arguments),
        source.is_library,
        takes_closures=not source.is_library,
    )


def implemented_by(frame: Frame, implementation: registry.Implementation) -> Callee:
    if _is_helper(implementation):
        return helper_of(frame, implementation)
    signature = registry.signature_of(implementation)
    return Callee(
        signature, lambda x: implementation(frame.code, *x.args, **x.kwargs), True
    )


def _bound_to(callee: Callee, first: Value) -> Callee:
    def call(bound: inspect.BoundArguments) -> Value:
        return callee.call(callee.signature.bind(first, *bound.args, **bound.kwargs))

    return callee._replace(
        signature=registry.without_first(callee.signature), call=call
    )


def _over_arrays(frame: Frame, callee: Callee, takes_tuples: bool) -> Callee:
    """A function of numbers, which is mapped over any arguments that are arrays."""
    kinds = (Array, ComplexArray, *[tuple] * takes_tuples)

    def call(bound: inspect.BoundArguments) -> Value:
        names = [name for name, x in bound.arguments.items() if isinstance(x, kinds)]
        if not names:
            return callee.call(bound)
        from kybos._frontend.library.elementwise import elementwise

        def on_numbers(*numbers: Value) -> Value:
            bound.arguments.update(zip(names, numbers, strict=True))
            return callee.call(bound)

        operands = [bound.arguments[name] for name in names]
        result: Value = elementwise(frame.code, on_numbers, *operands)
        return result

    return callee._replace(call=call)


def _is_complex(value: Value) -> bool:
    if isinstance(value, tuple):
        return any(map(_is_complex, value))
    is_type = isinstance(value, Static) and part_type(value.value) is not None
    return is_type or isinstance(value, Complex)


def _or_complex_form(frame: Frame, callee: Callee, function: Any) -> Callee:
    def call(bound: inspect.BoundArguments) -> Value:
        if _is_complex(tuple(bound.arguments.values())) and (
            form := registry.find_complex_form(function)
        ):
            other = implemented_by(frame, form)
            return invoke(other, bound.args, bound.kwargs, function.__name__)
        return callee.call(bound)

    return callee._replace(call=call)


def _or_special_method(frame: Frame, callee: Callee, name: str) -> Callee:
    def call(bound: inspect.BoundArguments) -> Value:
        if records.is_written(records.member_of(frame.code, bound.args[0], name)):
            return call_method(frame, bound.args[0], name, (), {})
        return callee.call(bound)

    return callee._replace(call=call)


def _of_object(frame: Frame, function: Any) -> Callee | None:
    captures = frame.program.captures
    if _is_jitted(function):
        return helper_of(frame, captures.attribute(function, "py_func"))
    if _is_helper(function) or isinstance(function, Nested):
        return helper_of(frame, function)
    if inspect.ismethod(function) and _is_helper(function.__func__):
        owner = captures.value_of(function.__self__, "self")
        return _bound_to(helper_of(frame, function.__func__), owner)
    if is_record(function):
        build = functools.partial(records.build, frame.code, function)
        return Callee(records.constructor_of(function), lambda x: build(x.arguments))
    if type_ := hints.scalar_type(hints.unaliased(function)):
        cast = implemented_by(frame, functions.caster(type_))
        is_pythons = any(function is kind for kind in (bool, int, float))
        return cast if is_pythons else _over_arrays(frame, cast, False)
    if (entry := registry.find_function(function)) is None:
        return None
    callee = implemented_by(frame, entry.implementation)
    callee = _or_complex_form(frame, callee, function)
    if entry.is_elementwise:
        is_pythons = getattr(function, "__module__", "") in ("math", "builtins")
        callee = _over_arrays(frame, callee, not is_pythons)
    if function is abs or function is len:
        callee = _or_special_method(frame, callee, _SPECIAL_METHODS[function])
    return callee


def function_of(frame: Frame, value: Value, spelling: str) -> Callee:
    if isinstance(value, Closure):
        return helper_of(frame, value)
    if isinstance(value, Static) and not records.kind_of(value):
        if callee := _of_object(frame, value.value):
            return callee
        raise refuse_call(value.value, spelling)
    if callee := method_of(frame, value, "__call__"):
        return callee
    raise Refusal(f"{describe(value)} cannot be called")


def _of_stream(frame: Frame, stream: Stream, name: str) -> Callee:
    # It registers the draws, so finding one does not import the rest of the library.
    importlib.import_module("kybos._frontend.library.draws")
    if (found := registry.find_method(stream, name)) is None:
        known = ", ".join(registry.members_of(stream))
        raise Refusal(f"a kb.Rng has no `{name}`; it has {known}")
    callee = implemented_by(frame, found)
    if stream.variable:
        return _bound_to(callee, stream)

    # Only a stream that has a name can be drawn from twice.
    def call(bound: inspect.BoundArguments) -> Value:
        frame.variables.assign(_UNNAMED_STREAM, stream)
        result = _bound_to(callee, Stream(_UNNAMED_STREAM)).call(bound)
        frame.variables.forget([_UNNAMED_STREAM])
        return result

    return _bound_to(callee, stream)._replace(call=call)


def _of_record(frame: Frame, owner: Value, name: str) -> Callee | None:
    """`owner` is a record, or the class of one."""
    is_class = isinstance(owner, Static) and is_record(owner.value)
    instance = (
        Record.of((), owner.value) if isinstance(owner, Static) and is_class else owner
    )
    found = records.member_of(frame.code, instance, name)
    function = (
        found.__func__ if isinstance(found, staticmethod | classmethod) else found
    )
    if found is MISSING or not records.is_written(function):
        return None
    callee = helper_of(frame, function)
    if isinstance(found, classmethod):
        return _bound_to(callee, Static(records.kind_of(instance)))
    is_unbound = is_class or isinstance(found, staticmethod)
    return callee if is_unbound else _bound_to(callee, owner)


def method_of(frame: Frame, owner: Value, name: str) -> Callee | None:
    """None also where the attribute is a captured object's, or a record's field."""
    if isinstance(owner, Stream):
        return _of_stream(frame, owner, name)
    if callee := _of_record(frame, owner, name):
        return callee
    is_captured = isinstance(owner, Literal) and owner.origin is not None
    kind = records.kind_of(owner)
    is_field = is_record(kind) and name in field_names(kind)
    if isinstance(owner, Static) or is_captured or is_field:
        return None
    found = registry.find_method(owner, name)
    return found and _bound_to(implemented_by(frame, found), owner)


def call(
    frame: Frame, function: Any, values: Sequence[Value], named: Mapping[str, Value]
) -> Value:
    spelling = str(getattr(function, "__name__", function))
    callee = function_of(frame, Static(function), spelling)
    return invoke(callee, values, named, spelling)


def call_method(
    frame: Frame,
    owner: Value,
    name: str,
    values: Sequence[Value],
    named: Mapping[str, Value],
) -> Value:
    if (callee := method_of(frame, owner, name)) is None:
        raise Refusal(f"{describe(owner)} has no method `{name}` in a kernel")
    return invoke(callee, values, named, name)
