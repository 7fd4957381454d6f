"""The types that the front end has found for a function's variables."""

from __future__ import annotations

import collections
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from kybos._complex import ComplexParts
from kybos._debugging.halves import half_of
from kybos._debugging.records import joined
from kybos._frontend.routine import CHOSEN, RESULT, Read
from kybos._frontend.solve.solution import Solution
from kybos._frontend.source import Node
from kybos._frontend.types import Type
from kybos._records import build
from kybos._samples.forms import parts_of

Site: TypeAlias = tuple[str | int | None, ...]
"""Names one place in a function's text, and can be a constant in its code."""
_Way: TypeAlias = tuple[str | int, ...]


def site_of(name: str, node: Node) -> Site:
    """Of a read of a variable, of what is `CHOSEN`, of a `RESULT` or of a call."""
    if name.startswith("."):
        return name, node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
    return name, node.lineno, node.col_offset


CALL = ".call"


def _with_nested(solutions: list[Solution]) -> list[Solution]:
    """A nested function may have been passed on, so any helper may be its caller."""
    reached, seen = list(solutions), set(solutions)
    for solution in reached:
        new = [x for x in dict.fromkeys(solution.callees.values()) if x not in seen]
        reached += new
        seen.update(new)
    functions = {x.routine.source.function for x in solutions}
    return solutions + [
        x
        for x in reached
        if x.routine.source.depth and x.routine.source.function in functions
    ]


class Solved:
    """One function, with those that are nested in it, as one call finds it."""

    def __init__(self, solutions: Iterable[Solution]) -> None:
        self._types: dict[Site, dict[_Way, set[Type]]] = collections.defaultdict(dict)
        self._callees: list[tuple[Site, Solution]] = []
        for solution in _with_nested(list(dict.fromkeys(solutions))):
            self._read(solution)
            for call, callee in solution.callees.items():
                if not callee.routine.source.depth:
                    self._callees.append((site_of(CALL, call.place), callee))

    def _read(self, solution: Solution) -> None:
        routine = solution.routine
        uses = [
            (term.slot, term.place, solution.type_of(term))
            for term in routine.terms
            if isinstance(term, Read) and term.slot[0] != RESULT
        ]
        returned = zip(routine.returned, solution.results, strict=False)
        uses += [(slot, routine.source.tree, type_) for slot, type_ in returned]
        for (name, *way), place, type_ in uses:
            if name in (RESULT, CHOSEN) or not str(name).startswith("."):
                ways = self._types[site_of(str(name), place)]
                ways.setdefault(tuple(way), set()).add(type_)

    def callee(self, function: Any, site: Site) -> Solved:
        """A call from the debugger's prompt has no site, and any other's will do."""
        own = [x for x in self._callees if x[1].routine.source.function is function]
        return Solved([x for at, x in own if at == site] or [x for _, x in own])

    def conform(self, value: Any, site: Site) -> Any:
        """Gives the numbers in a value the types that they have at that place."""
        ways = self._types.get(site)
        return _conform(value, ways, ()) if ways else value


def _conform(value: Any, ways: dict[_Way, set[Type]], way: _Way) -> Any:
    if isinstance(value, int | float | complex | np.generic):
        if (*way, 0) in ways:
            pair = [
                _conform(x, ways, (*way, j))
                for j, x in enumerate((value.real, value.imag))
            ]
            is_typed = isinstance(pair[0], np.generic)
            return joined(ComplexParts(*pair)) if is_typed else complex(*pair)
        types = ways.get(way, ())
        # A nested function that is called with several types keeps what it is given.
        if len(types) != 1 or (type_ := next(iter(types))).is_weak:
            return value
        return value if half_of(value) else type_.dtype.type(value)
    if (parts := parts_of(value)) is None:
        return value
    return build(
        type(value), [_conform(x, ways, (*way, j)) for j, x in enumerate(parts)]
    )
