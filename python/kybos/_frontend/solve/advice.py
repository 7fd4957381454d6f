"""Advises an f64 draw where a cast would only hide an f32 one."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from kybos._frontend.routine import Called, Drawn, Returned, Term, deciding_terms
from kybos._frontend.types import F32, F64, UNKNOWN_FLOAT

if TYPE_CHECKING:
    from kybos._frontend.solve.solution import Solution


def _sources(solution: Solution, term: Term) -> list[tuple[Solution, Term]]:
    """What a term has its type from, which may be in another function."""
    if isinstance(term, Returned):
        callee = solution.enter(term.inputs[0])
        return [(callee, callee.routine.results[term.position])]
    if term in solution.meets and (typed := solution.meets[term].source):
        return [(solution, typed)]
    numbers = deciding_terms(solution.routine.parameters)
    if solution.caller and term in numbers:
        caller, call = solution.caller
        return [(caller, call.inputs[numbers.index(term)])]
    return [(solution, x) for x in term.inputs]


def _origins(
    solution: Solution, terms: Iterable[Term]
) -> Iterator[tuple[Solution, Term]]:
    """The draws, and the values that are f32 of themselves, that make terms f32."""
    pending = [(solution, term) for term in terms]
    seen = set(pending)
    for owner, term in pending:
        if isinstance(term, Called):
            continue
        is_single = owner.type_of(term) is F32
        is_clash = term in owner.faults or term in owner.conflicts
        if not (is_single or is_clash or owner.type_of(term) is UNKNOWN_FLOAT):
            continue
        sources = _sources(owner, term)
        if is_single and (isinstance(term, Drawn) or not sources):
            yield owner, term
        pending += [x for x in dict.fromkeys(sources) if x not in seen]
        seen.update(sources)


def _in_f64(call: ast.Call) -> str:
    keywords = [x for x in call.keywords if x.arg != "dtype"]
    keywords.append(ast.keyword("dtype", ast.Name(F64.cast)))
    return ast.unparse(ast.Call(call.func, call.args, keywords))


def advise_on_draws(solution: Solution, message: str, operands: Iterable[Term]) -> str:
    """Replaces a message's advice if that is to widen what comes from an f32 draw."""
    fact, _, advice = message.rpartition("; ")
    if f"`{F64.cast}(...)`" not in advice:
        return message
    origins = list(_origins(solution, operands))
    draws = {
        term.place: owner.routine.source
        for owner, term in origins
        if isinstance(term, Drawn)
        and isinstance(term.place, ast.Call)
        and not owner.routine.source.is_library
    }
    if not draws:
        return message
    remedies = [
        f"`{_in_f64(call)}` on line {call.lineno}"
        + (f" of {source.file}" if source.file != solution.routine.source.file else "")
        for call, source in draws.items()
    ]
    others = ""
    if not all(isinstance(term, Drawn) for _, term in origins):
        others = ", and cast the f32 values that are not drawn to f64"
    return (
        f"{fact}; the f32 is drawn, so write {' and '.join(remedies)}{others}; "
        "a cast of a draw would keep only its 24 random bits"
    )
