"""Resolves whole functions: a helper once for each set of constant arguments."""

from __future__ import annotations

import contextlib
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from kybos._frontend.errors import TOO_DEEP, Refusal
from kybos._frontend.limits import MAX_CALL_DEPTH, Budget, Excess, limit_helpers
from kybos._frontend.resolve import calls, closures, dispatch, hints, joins, statements
from kybos._frontend.resolve.assumptions import Refuted
from kybos._frontend.resolve.captures import Captures
from kybos._frontend.resolve.extents import Extents
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.resolve.helpers import is_passed
from kybos._frontend.resolve.names import Names
from kybos._frontend.resolve.plans import Plan, attempt
from kybos._frontend.resolve.variables import moving_slots
from kybos._frontend.routine import (
    RESULT,
    Array,
    Literal,
    Read,
    Resource,
    Routine,
    Slot,
    Stream,
    Term,
    complaint_about,
)
from kybos._frontend.source import Nested, Source
from kybos._frontend.types import Type
from kybos._frontend.values import (
    NONE,
    Complex,
    Composite,
    Leaf,
    Value,
    is_none,
    leaves,
    map_leaves,
    rebuilt,
    summary,
)


class Resolved(NamedTuple):
    routine: Routine
    result: Value
    """Its numbers and streams are in the routine's `returned` slots, in order."""


def _functions_among(values: tuple[Value, ...]) -> list[int]:
    found = [closures.nested_of(x) or getattr(x, "value", None) for x in values]
    return [id(x) for x in found if isinstance(x, Nested) or callable(x)]


class Program:
    """What the functions of one kernel share while they are resolved."""

    # The library reaches these through its recorder, since they come to call it.
    call = staticmethod(calls.call)
    call_method = staticmethod(calls.call_method)
    operate = staticmethod(dispatch.operate)

    def __init__(self, default_float: Type, extents: Extents) -> None:
        self.default_float = default_float
        self.extents = extents
        self.has_transfers = False
        self.captures = Captures()
        self.budget = Budget()
        self._sources: dict[Any, Source] = {}
        self._names: dict[Source, Names] = {}
        self._helpers: dict[Hashable, tuple[Resolved, object]] = {}
        self._callers: list[Any] = []

    def source_of(self, function: Any) -> Source:
        if isinstance(function, closures.Closure):
            return function.nested
        if isinstance(function, Nested):
            return function
        if function not in self._sources:
            self._sources[function] = Source(function)
            self.captures.attribute(function, "__code__")
        return self._sources[function]

    def names_of(self, source: Source) -> Names:
        if source not in self._names:
            self._names[source] = Names(source.body, source.parameters)
        return self._names[source]

    def helper(self, function: Any, arguments: dict[str, Value]) -> Resolved:
        source = self.source_of(function)
        values = tuple(arguments.values())
        arrays = [leaf for _, leaf in leaves(values) if isinstance(leaf, Array)]
        key = function, summary(values), tuple(map(arrays.index, arrays))
        # The library's functions may call themselves for an array of fewer axes.
        # Others may be reached again with other functions, as in a double integral.
        caller = key if source.is_library else (function, *_functions_among(values))
        is_too_deep = len(self._callers) == MAX_CALL_DEPTH
        is_open = not source.is_library and any(x[0] is function for x in self._callers)
        if caller in self._callers or (is_too_deep and is_open):
            raise Refusal(f"`{source.name}` is recursive; write it as a loop")
        if is_too_deep:
            raise Excess(
                f"helpers call each other more than {MAX_CALL_DEPTH} deep; "
                "merge some of them"
            )
        if key not in self._helpers:
            limit_helpers(len(self._helpers) + 1)
            self._callers.append(caller)
            try:
                resolved = attempt(lambda x: self._resolve_helper(source, arguments, x))
            finally:
                self._callers.pop()
            # Holding the arguments keeps the ids in the key from being reused.
            self._helpers[key] = resolved, arguments
        return self._helpers[key][0]

    def _resolve_helper(
        self, source: Source, arguments: dict[str, Value], plan: Plan
    ) -> Resolved:
        frame = Frame(self, source, plan)
        shared: dict[Leaf, Leaf] = {}

        def receive(_: Slot, leaf: Leaf) -> Value:
            if not is_passed(leaf) or leaf in shared:
                return shared.get(leaf, leaf)
            parameter: Term | Stream | Array | Resource
            if isinstance(leaf, Term):
                parameter = Term()
                parameter.known, parameter.sources = leaf.known, [leaf]
            elif isinstance(leaf, Array):
                parameter = shared[leaf] = leaf.like(
                    leaf.element if leaf.type else Term()
                )
            elif isinstance(leaf, Resource):
                parameter = shared[leaf] = leaf
            else:
                parameter = Stream()
            frame.code.routine.parameters.append(parameter)
            return parameter

        received = {name: map_leaves(x, receive) for name, x in arguments.items()}
        streams = [name for name, x in received.items() if isinstance(x, Stream)]
        with placing_faults(frame):
            return resolve_body(frame, received, streams)


@contextlib.contextmanager
def placing_faults(frame: Frame) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        place = refusal.place if isinstance(refusal, Refuted) else frame.code.place
        raise frame.source.error(place, str(refusal)) from None
    except RecursionError:
        raise frame.source.error(frame.code.place, TOO_DEEP) from None


def resolve_body(
    frame: Frame, arguments: dict[str, Value], borrowed_streams: list[str]
) -> Resolved:
    source, code = frame.source, frame.code
    places = {parameter.arg: parameter for parameter in source.parameters}
    for name in arguments:
        code.place = places.get(name, source.tree)
        if name in frame.names.assigned or isinstance(arguments[name], Stream):
            frame.assign(name, arguments[name])
        else:
            frame.fixed[name] = arguments[name]
    code.place = source.tree
    frame.borrowed_streams = borrowed_streams
    statements.block(frame, source.body)
    if frame.variables.is_reachable:
        _fall_off_the_end(frame)
    return finish(frame)


def _fall_off_the_end(frame: Frame) -> None:
    source = frame.source
    promised = hints.annotation_of(frame.program.captures, source, "return")
    if hints.is_value(promised) or not all(is_none(x.given) for x in frame.returns):
        frame.code.place = source.body[-1]
        raise Refusal(
            f"`{source.name}` can reach its end without returning a value; "
            "add a `return` after this"
        )
    statements.leave(frame, NONE)


def _without_arrays(value: Value) -> Value:
    if isinstance(value, tuple):
        return rebuilt(value, map(_without_arrays, value))
    is_whole = isinstance(value, Array | Composite) and type(value) is not Complex
    return NONE if is_whole else value


def finish(frame: Frame) -> Resolved:
    """Joins what the function returns, once no path goes on."""
    code, routine = frame.code, frame.code.routine
    frame.variables.finish()
    if not frame.returns:
        return Resolved(routine, NONE)
    code.place = routine.last_return
    moves: list[Any] = [[] for _ in frame.returns]
    try:
        held = frame.variables.merge(RESULT, [x.held for x in frame.returns], moves)
        given = joins.merge(code, [_without_arrays(x.given) for x in frame.returns])
    except Refusal as refusal:
        raise Refusal(f"{complaint_about((RESULT,))}: {refusal}") from None
    frame.variables.transfer([x.path for x in frame.returns], moves)
    constants = {x: y for x, y in leaves(given, (RESULT,)) if isinstance(y, Literal)}

    def hand_over(slot: Slot, leaf: Leaf) -> Value:
        if slot in constants:
            return constants[slot]
        if isinstance(leaf, Term):
            routine.results.append(code.depend(Read(slot), [leaf]))
            routine.results[-1].known = leaf.known
            return routine.results[-1]
        return leaf

    result = map_leaves(held, hand_over, (RESULT,))
    arrays = [leaf for _, leaf in leaves(result) if isinstance(leaf, Array)]
    own = [x for x in arrays if x.storage == "local" and x not in routine.parameters]
    routine.outputs = list(dict.fromkeys(own))
    routine.results += [output.element for output in routine.outputs]
    routine.returned = moving_slots(result, (RESULT,))
    routine.returned += [(name,) for name in frame.borrowed_streams]
    return Resolved(routine, result)
