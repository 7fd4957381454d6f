"""Looks at a kernel that leaves the type of its float draws to Kybos."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from kybos._frontend.routine import (
    Allocate,
    Apply,
    Call,
    Carried,
    Drawn,
    Handle,
    Merged,
    Read,
    Routine,
    Set,
    Term,
    steps_in,
)
from kybos._frontend.solve import Solution
from kybos._frontend.source import Node, Source
from kybos._frontend.types import F32


class Caution(NamedTuple):
    """A `PrecisionWarning`, and the place in the user's code that it is about."""

    text: str
    file: str
    line: int
    module: str


def _handles(kernel: Routine) -> Iterator[Handle]:
    """All that a kernel and its helpers take and compute."""
    routines, seen = [kernel], {kernel}
    for routine in routines:
        yield from routine.parameters
        for step in steps_in(routine.body):
            if isinstance(step, Apply | Call):
                yield from (*step.operands, *step.results)
            elif isinstance(step, Set):
                yield step.value
            elif isinstance(step, Allocate):
                yield step.array
            if isinstance(step, Call) and step.term.routine not in seen:
                seen.add(step.term.routine)
                routines.append(step.term.routine)


def only_draws_can_be_f32(kernel: Routine) -> bool:
    """Whether it has a draw with no `dtype=`, and no step of it names f32."""
    handles = list(_handles(kernel))
    return any(isinstance(x, Drawn) and x.type is None for x in handles) and not any(
        getattr(x, "type", None) is F32 for x in handles
    )


def _carried_f32(solution: Solution) -> tuple[str, Node] | None:
    """A variable that a loop hands on, unless nothing reads what it hands on."""
    seen: set[Term] = set()
    for read in solution.routine.terms:
        if isinstance(read, Read) and solution.type_of(read) is F32:
            pending: list[Term] = [read.inputs[0]]
            for term in pending:
                if isinstance(term, Carried) and term.inputs[1:]:
                    return str(read.slot[0]).lstrip("."), term.place
                if isinstance(term, Merged | Carried):
                    pending += [x for x in term.inputs if x not in seen]
                    seen.update(term.inputs)
    return None


def _caution(source: Source, place: Node, risk: str) -> Caution:
    text = (
        f"this kernel draws in f32, and {risk}; write "
        "`@kb.kernel(default_float=kb.f64)` to draw in f64, or "
        "`@kb.kernel(default_float=kb.f32)` to keep these results"
    )
    module = str(source.function.__globals__.get("__name__"))
    return Caution(text, source.file, place.lineno, module)


def find_risk(kernel: Solution, widening: tuple[Source, Node] | None) -> Caution | None:
    """For a kernel in which every f32 comes from a draw."""
    if widening:
        return _caution(*widening, "an f64 made here has only those 24 random bits")
    solutions = [kernel]
    # The user's own call that leads to each.
    calls = {kernel: (kernel.routine.source, kernel.routine.last_return)}
    for solution in solutions:
        source = solution.routine.source
        if carried := _carried_f32(solution):
            name, place = carried
            if source.is_library:
                risk = "so this call loops in f32, where rounding adds up"
                return _caution(*calls[solution], risk)
            risk = f"so this loop carries `{name}` in f32, where rounding adds up"
            return _caution(source, place, risk)
        for call, callee in solution.callees.items():
            if callee not in calls:
                own = source, call.place
                calls[callee] = calls[solution] if source.is_library else own
                solutions.append(callee)
    return None
