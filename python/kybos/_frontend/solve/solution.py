"""The types of one routine, for the types of its parameters."""

from __future__ import annotations

import collections
from collections.abc import Iterable

from kybos._frontend.errors import Mismatch, Refusal
from kybos._frontend.limits import Budget, Excess
from kybos._frontend.routine import (
    CHOSEN,
    RESULT,
    Assigned,
    Called,
    Carried,
    Handle,
    Merged,
    Read,
    Returned,
    Routine,
    Slot,
    Term,
    complaint_about,
    deciding_terms,
)
from kybos._frontend.solve.advice import advise_on_draws
from kybos._frontend.solve.circles import Circles, Variable
from kybos._frontend.types import (
    UNKNOWN_FLOAT,
    UNKNOWN_INT,
    Firmness,
    Type,
    promote,
    promote_all,
)
from kybos._types import CompileError


class Solver:
    """Solves each routine of a kernel once for each set of parameter types."""

    def __init__(self) -> None:
        self._solutions: dict[tuple[Routine, tuple[Type, ...]], Solution] = {}
        self._budget = Budget()

    def solve(self, routine: Routine, types: tuple[Type, ...]) -> Solution:
        """`types` has one for each of the parameters' `deciding_terms`."""
        if (routine, types) not in self._solutions:
            try:
                self._budget.spend(len(routine.terms) + 1)
            except Excess as excess:
                raise routine.source.error(routine.source.tree, str(excess)) from None
            self._solutions[routine, types] = Solution(self, routine, types)
        return self._solutions[routine, types]


class Solution:
    """A fault does not stop the solving, as the types may only be a caller's trial.

    A term whose rule fails is left unknown, which contradicts nothing. So only the
    cause of a fault is reported, and not what follows from it.
    """

    def __init__(self, solver: Solver, routine: Routine, types: Iterable[Type]) -> None:
        self._solver = solver
        self.routine = routine
        self.types = dict(zip(deciding_terms(routine.parameters), types, strict=True))
        self.callees: dict[Term, Solution] = {}
        self.caller: tuple[Solution, Term] | None = None
        """The call by which a fault is being looked for here."""
        self.faults: dict[Term, Refusal] = {}
        self.lacks_information = any(
            type_.firmness is Firmness.UNKNOWN for type_ in self.types.values()
        )
        """Whether a type may be unknown because a parameter's is, or by a fault."""
        self.variables: dict[Slot, Variable] = collections.defaultdict(Variable)
        self.meets: dict[Term, Variable] = {}
        """The variable whose type each assigned Python number meets."""

        if waiting := self._solve_in_order():
            Circles(self, waiting).solve()
        self.results = [self.type_of(term) for term in routine.results]
        self.conflicts = self._find_conflicts()
        """Why each join that has no single type has none."""
        self._culprit = self._find_culprit()

    def type_of(self, term: Term) -> Type:
        return term.type or self.types[term]

    def evaluate(self, term: Term) -> bool:
        """Works out a type from its inputs', and says whether it has changed."""
        if isinstance(term, Returned):
            type_ = self.callees[term.inputs[0]].results[term.position]
        elif isinstance(term, Called):
            return self._evaluate_call(term)
        else:
            inputs = [x.type or self.types[x] for x in term.inputs]
            if term in self.meets:
                type_ = promote(inputs[0], self.types[self.meets[term]])
            elif isinstance(term, Read | Assigned):
                type_ = inputs[0]
            else:
                type_ = self._apply_rule(term, inputs)
        has_changed = self.types.get(term) is not type_
        self.types[term] = type_
        return has_changed

    def _apply_rule(self, term: Term, inputs: list[Type]) -> Type:
        self.faults.pop(term, None)
        try:
            return (promote_all if isinstance(term, Merged) else term.rule)(*inputs)
        except Refusal as refusal:
            self.faults[term] = refusal
            return UNKNOWN_FLOAT if any(x.is_float for x in inputs) else UNKNOWN_INT

    def _evaluate_call(self, term: Called) -> bool:
        before = self.callees.get(term)
        types = tuple(map(self.type_of, term.inputs))
        callee = self.callees[term] = self._solver.solve(term.routine, types)
        return before is None or before.results != callee.results

    def has_failed(self, term: Term) -> bool:
        """A join that has no single type is no fault unless it is read."""
        if term in self.callees:
            return self.callees[term]._culprit is not None
        return term in self.faults and not isinstance(term, Merged)

    def _solve_in_order(self) -> dict[Term, None]:
        """Gives the terms that have to wait for later code.

        Even of those, this finds out which are Python numbers.
        """
        waiting: dict[Term, None] = {}
        for term in self.routine.terms:
            if isinstance(term, Assigned):
                variable = self.variables[term.slot]
                value = self.type_of(term.inputs[0])
                if value.is_weak:
                    self.meets[term] = variable
                    variable.is_float |= value.is_float
                    variable.is_result = term.slot[0] == RESULT
                else:
                    variable.values.append(term)
            if isinstance(term, Carried) or term in self.meets:
                self.types[term] = UNKNOWN_INT
                waiting[term] = None
                continue
            self.evaluate(term)
            if waiting and not waiting.keys().isdisjoint(term.inputs):
                if term in self.callees or not self.types[term].is_weak:
                    waiting[term] = None
            elif self.has_failed(term):
                self.lacks_information = True
        return waiting

    def _find_conflicts(self) -> dict[Term, str]:
        conflicts: dict[Term, str] = {}
        followers = collections.defaultdict(list)
        for term in self.routine.terms:
            if not isinstance(term, Merged | Carried):
                continue
            for source in term.inputs:
                followers[source].append(term)
            if term in self.faults:
                conflicts[term] = str(self.faults.pop(term))
            elif isinstance(term, Carried):
                try:
                    promote_all(*map(self.type_of, (term, *term.inputs)))
                except Mismatch as mismatch:
                    conflicts[term] = f"the loop changes it, and {mismatch}"
        pending = list(conflicts)
        for term in pending:
            for follower in followers[term]:
                if follower not in conflicts:
                    conflicts[follower] = conflicts[term]
                    pending.append(follower)
        return conflicts

    def _find_culprit(self) -> Term | None:
        for term in self.routine.terms:
            if isinstance(term, Read) and term.inputs[0] in self.conflicts:
                reason = self.conflicts[term.inputs[0]]
                self.faults[term] = Mismatch(f"{complaint_about(term.slot)}: {reason}")
            if self.has_failed(term):
                return term
        return None

    def enter(self, call: Term) -> Solution:
        """The callee, whose messages can then look at this call's arguments."""
        self.callees[call].caller = self, call
        return self.callees[call]

    def error(self) -> CompileError | None:
        """The first fault in the text."""
        term, source = self._culprit, self.routine.source
        if term is None:
            return None
        if term in self.callees and (inner := self.enter(term).error()):
            return source.error_in_call(term.place, inner)
        return source.error(term.place, self.explain(self.faults[term], [term]))

    def explain(self, refusal: Refusal, operands: Iterable[Handle]) -> str:
        """Adds why a variable has a type that nothing in the text names."""
        pending = [x for x in operands if isinstance(x, Term)]
        message = advise_on_draws(self, str(refusal), pending)
        seen = set(pending)
        for term in pending if isinstance(refusal, Mismatch) else ():
            if isinstance(term, Read) and term.slot[0] not in (RESULT, CHOSEN):
                if (
                    self.variables[term.slot].is_defaulted
                    and self.variables[term.slot] in self.meets.values()
                ):
                    type_ = self.types[self.variables[term.slot]]
                    return (
                        f"{message} (`{term.slot[0]}` is {type_.name} because only "
                        "Python numbers are assigned to it; cast its first value to "
                        "change that)"
                    )
            else:
                pending += [x for x in term.inputs if x not in seen]
                seen.update(term.inputs)
        return message
