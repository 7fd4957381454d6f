"""Solves the types that depend on later code, and perhaps on themselves.

A depth-first search finds the *circles*, which are the strongly connected components
of the graph of dependencies. Each is solved once all that it depends on is final, by
the rules under "Types that depend on each other" in docs/language.md:

1. Types rise from those that enter the circle. That finds each variable's first
   typed value, and which terms are bools, integers and floats.
2. The widths from the first pass may rest on a kind that has risen since, as the f64
   of `n / 2` does. So they are forgotten, and rise again with the kinds fixed.
3. Any width that nothing gives is the one from the first pass.

Every circle goes through a variable or a loop's start, and within a pass those only
rise, a few steps at most. A term is looked at again only when an input has changed,
so the time is proportional to the number of terms.
"""

from __future__ import annotations

import collections
import heapq
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from kybos._frontend.errors import Mismatch
from kybos._frontend.routine import Assigned, Carried, Term
from kybos._frontend.types import (
    BOOL,
    F64,
    I64,
    OPEN_INT,
    UNKNOWN_FLOAT,
    UNKNOWN_INT,
    WEAK_INT,
    Firmness,
    Type,
    promote,
)

if TYPE_CHECKING:
    from kybos._frontend.solve.solution import Solution


class Variable(Term):
    """Has the type that the Python numbers assigned to one slot meet.

    Its inputs are the values that the search has come to so far.
    """

    inputs: list[Term]

    def __init__(self) -> None:
        self.inputs = []
        self.values: list[Term] = []
        """What is assigned to it other than Python numbers, in the text's order."""
        self.source: Term | None = None
        """The first typed value."""
        self.is_float = False
        """Whether any Python number, or any value that is passed over, is a float."""
        self.is_result = False
        self.is_defaulted = False

    @property
    def is_open(self) -> bool:
        return self.source is None and not self.is_defaulted


class Circles:
    def __init__(self, solution: Solution, waiting: dict[Term, None]) -> None:
        self._solution = solution
        self._types = solution.types
        self._unsolved = waiting | dict.fromkeys(solution.meets.values())

        # Gabow's path-based search, which lets a circle gain edges before it closes.
        self._stack: list[Term] = []
        self._positions: dict[Term, int] = {}
        self._starts: list[int] = []
        """Where each circle that may still grow starts on the stack."""
        self._unseen: list[Term] = []
        """What has joined the stack, or gained an input, since types last rose."""
        self._searching: list[Variable] = []
        self._assigned: list[Assigned] = []
        """The assignments on the stack that may yet lend their variable's type."""
        self._lent: set[Term] = set()

        self._users: dict[Term, list[Term]] = collections.defaultdict(list)
        self._heap: list[int] = []
        self._queued: set[int] = set()
        self._variables: dict[Variable, list[Term]] = collections.defaultdict(list)
        """Those with inputs that have changed, and which."""
        self._loops: dict[Term, None] = {}

    def solve(self) -> None:
        for term in list(self._unsolved):
            if term in self._unsolved:
                self._search(term)

    def _search(self, root: Term) -> None:
        path = [(root, self._enter(root))]
        while path:
            term, inputs = path[-1]
            if following := next(inputs, None):
                if following not in self._unsolved:
                    continue
                if following not in self._positions:
                    path.append((following, self._enter(following)))
                    continue
                while self._starts[-1] > self._positions[following]:
                    self._starts.pop()
            elif self._starts[-1] != self._positions[term]:
                path.pop()
            elif further := self._grow(self._starts[-1]):
                path[-1] = term, iter(further)
            else:
                self._close(self._starts.pop())
                path.pop()

    def _enter(self, term: Term) -> Iterator[Term]:
        self._positions[term] = len(self._stack)
        self._starts.append(len(self._stack))
        self._stack.append(term)
        self._unseen.append(term)
        if isinstance(term, Variable):
            term.inputs = term.values[:1]
            self._searching.append(term)
            self._types[term] = OPEN_INT
        elif isinstance(term, Carried):
            self._types[term] = WEAK_INT
        elif isinstance(term, Assigned) and term not in self._solution.meets:
            self._assigned.append(term)
        return iter(self._inputs_of(term))

    def _inputs_of(self, term: Term) -> Iterable[Term]:
        if isinstance(term, Variable):
            return term.inputs[-1:]
        variable = self._solution.meets.get(term)
        return [*term.inputs, variable] if variable else term.inputs

    def _grow(self, start: int) -> list[Term]:
        """What else the circle turns out to depend on, before it can close."""
        return self._advance(start) or self._lend(start)

    def _advance(self, start: int) -> list[Term]:
        """Does the first pass, and gives the values that open variables go on to."""
        while self._unseen and self._positions[self._unseen[-1]] >= start:
            term = self._unseen.pop()
            for source in self._inputs_of(term):
                self._users[source].append(term)
            self._look_at(term)
        self._rise()

        advancing = []
        while self._searching and self._positions[self._searching[-1]] >= start:
            variable = self._searching.pop()
            if variable.is_open and len(variable.inputs) < len(variable.values):
                variable.inputs.append(variable.values[len(variable.inputs)])
                advancing.append(variable)
        self._unseen += advancing
        self._searching += advancing
        return [variable.inputs[-1] for variable in advancing]

    def _lend(self, start: int) -> list[Term]:
        """Lets what still counts as a Python number meet the variable that it is given.

        This is the last resort of a circle whose own variables have run out of values.
        """
        variables: list[Term] = []
        while self._assigned and self._positions[self._assigned[-1]] >= start:
            term = self._assigned.pop()
            if self._types[term].is_weak:
                variable = self._solution.variables[term.slot]
                self._solution.meets[term] = variable
                if variable not in self._types:
                    self._unsolved[variable] = None
                self._lent.add(term)
                self._unseen.append(term)
                variables.append(variable)
        return variables

    def _close(self, start: int) -> None:
        circle = self._stack[start:]
        del self._stack[start:]
        for term in filter(self._lent.__contains__, circle):
            del self._solution.meets[term]
            self._look_at(term)
        variables = [term for term in circle if isinstance(term, Variable)]
        # A float may give its type to a variable that has seen only integers.
        for default in (F64, I64):
            for variable in variables:
                if variable.is_open and (variable.is_float or default is I64):
                    variable.is_defaulted = True
                    self._set(variable, WEAK_INT if variable.is_result else default)
            self._rise()
        rising: list[Term] = [x for x in circle if isinstance(x, Carried)]
        rising += [x for x in variables if x.source]
        first = {term: self._types[term] for term in rising if len(circle) > 1}
        # The widths of floats can depend on those of integers, but not the reverse.
        self._narrow(circle, {x: t for x, t in first.items() if t.is_integer})
        self._narrow(circle, {x: t for x, t in first.items() if t.is_float})
        for term in circle:
            del self._unsolved[term]
            self._users.pop(term, None)
            self._solution.lacks_information |= self._solution.has_failed(term)

    def _narrow(self, circle: list[Term], first: dict[Term, Type]) -> None:
        """Does the second and third passes for the terms that have `first` types."""
        if not first:
            return
        solution, types = self._solution, self._types
        for term, type_ in first.items():
            if type_.is_float:
                types[term] = UNKNOWN_FLOAT
            elif isinstance(term, Carried) and solution.type_of(term.inputs[0]) is BOOL:
                types[term] = UNKNOWN_INT
            else:
                # A helper takes this for a Python number.
                types[term] = OPEN_INT
        for term in circle:
            self._look_at(term)
        self._rise()

        may_settle = not solution.lacks_information
        may_settle &= not any(map(solution.has_failed, circle))
        for term, type_ in first.items():
            if not types[term].is_firm:
                is_lacking = type_.firmness is Firmness.UNKNOWN and not may_settle
                self._set(term, type_ if is_lacking else type_.settled)
        self._rise()

    def _look_at(self, term: Term) -> None:
        if isinstance(term, Variable):
            self._variables[term] += term.inputs[-1:]
            return
        if isinstance(term, Carried):
            self._loops[term] = None
        if term.order not in self._queued:
            self._queued.add(term.order)
            heapq.heappush(self._heap, term.order)

    def _rise(self) -> None:
        """Follows the text as far as it leads, then variables, and only then loops."""
        solution = self._solution
        while self._heap or self._variables or self._loops:
            if self._heap:
                term = solution.routine.terms[heapq.heappop(self._heap)]
                self._queued.remove(term.order)
                if isinstance(term, Carried):
                    self._widen(term, term.inputs[:1])
                elif solution.evaluate(term):
                    self._notify(term)
            elif self._variables:
                changed, self._variables = (
                    self._variables,
                    collections.defaultdict(list),
                )
                for variable, values in changed.items():
                    self._consider(variable, values)
            else:
                loops, self._loops = self._loops, {}
                for term in loops:
                    self._widen(term, term.inputs[1:])

    def _consider(self, variable: Variable, values: list[Term]) -> None:
        if variable.is_open:
            types = {value: self._types[value] for value in values}
            variable.is_float |= any(type_.is_float for type_ in types.values())
            if typed := [value for value in values if not types[value].is_weak]:
                variable.source = min(typed, key=lambda value: value.order)
                self._set(variable, types[variable.source])
        elif variable.source:
            self._widen(variable, [variable.source])

    def _widen(self, term: Term, sources: Iterable[Term]) -> None:
        type_ = self._types[term]
        for other in map(self._solution.type_of, sources):
            try:
                type_ = other if type_ is WEAK_INT else promote(type_, other)
            except Mismatch:
                # If that is so of the final types too, the solution reports it.
                continue
        self._set(term, type_)

    def _set(self, term: Term, type_: Type) -> None:
        if self._types[term] is not type_:
            self._types[term] = type_
            self._notify(term)

    def _notify(self, term: Term) -> None:
        for user in self._users[term]:
            if isinstance(user, Variable):
                self._variables[user].append(term)
            elif isinstance(user, Carried) and term is not user.inputs[0]:
                self._loops[user] = None
            else:
                self._look_at(user)
