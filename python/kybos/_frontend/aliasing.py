"""Refuses a kernel that could tell that an array was copied where paths join.

In Python the variable would name the original. So once the copy is written, the
original is *stale*, and the other way round. This follows every path through the
kernel and its helpers, and looks for a read of what may be stale.
"""

from __future__ import annotations

import collections
import itertools
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from kybos._frontend.routine import (
    Allocate,
    Apply,
    Array,
    Block,
    Call,
    Exit,
    Handle,
    If,
    Jump,
    Loop,
    Place,
    Routine,
    Step,
    Transfer,
    Unreachable,
)
from kybos._frontend.source import Node, Source
from kybos._frontend.values import describe
from kybos._types import CompileError

_Trail: TypeAlias = tuple[tuple[Source, Node], ...]
"""The calls that lead to a step, outermost first, and then the step."""


class _State(NamedTuple):
    pairs: frozenset[tuple[Array, Array]] = frozenset()
    """The arrays that Python may take for one, in both orders."""
    stale: frozenset[Array] = frozenset()


def _either(states: Iterable[_State | None]) -> _State | None:
    reached = [state for state in states if state is not None]
    if not reached[1:]:
        return reached[0] if reached else None
    return _State(
        frozenset().union(*(x.pairs for x in reached)),
        frozenset().union(*(x.stale for x in reached)),
    )


class _Walk:
    """Of one call of a routine."""

    def __init__(
        self,
        routine: Routine,
        outer: dict[Handle, Handle],
        calls: _Trail,
        writes: dict[Array, tuple[Array, _Trail]],
    ) -> None:
        self._source, self._outer, self._calls = routine.source, outer, calls
        self._writes = writes
        """For each stale array, the other that was written, and where."""
        self._jumps: dict[Exit, list[_State | None]] = collections.defaultdict(list)
        self._starts: dict[Loop, _State | None] = {}
        self._body = routine.body

    def run(self, state: _State | None) -> _State | None:
        return _either([self._block(self._body, state), *self._jumps[Exit.RETURN]])

    def _own(self, array: Handle) -> Array:
        array = self._outer.get(array, array)
        assert isinstance(array, Array)
        return array

    def _block(self, block: Block, state: _State | None) -> _State | None:
        for step in block:
            if state is None:
                break
            state = self._step(step, state)
        return state

    def _step(self, step: Step, state: _State) -> _State | None:
        match step:
            case Apply(operands=[Place() as place, *_]) if step.results:
                self.read(self._own(place.array), state)
            case Apply(operands=[Place() as place, *_]):
                return self._write(self._own(place.array), step.place, state)
            case Allocate():
                array = self._own(step.array)
                pairs = frozenset(pair for pair in state.pairs if array not in pair)
                return _State(pairs, state.stale - {array})
            case Transfer():
                return self._transfer(step, state)
            case If():
                return _either(self._block(x, state) for x in (step.first, step.second))
            case Loop():
                return self._loop(step, state)
            case Jump():
                self._jumps[step.exit].append(state)
                return None
            case Unreachable():
                return None
            case Call():
                callee = step.term.routine
                given = [self._outer.get(x, x) for x in (*step.operands, *step.outputs)]
                outer = zip([*callee.parameters, *callee.outputs], given, strict=True)
                calls = (*self._calls, (self._source, step.place))
                return _Walk(callee, dict(outer), calls, self._writes).run(state)
        return state

    def read(self, array: Array, state: _State) -> None:
        if array not in state.stale:
            return
        written, trail = self._writes[array]
        source, place = trail[-1]
        error = source.error(
            place,
            f"this changes {describe(written)}, which may be {describe(array)} on some "
            "path, but a variable that may hold either of two arrays holds a copy; "
            "assign it a `.copy()` to keep them apart, or change it with `[:] =` "
            "in place of assigning to it",
        )
        for source, place in reversed(trail[:-1]):
            error = source.error_in_call(place, error)
        raise CompileError(str(error))

    def _write(self, array: Array, place: Node, state: _State) -> _State:
        others = {other for one, other in state.pairs if one is array}
        for other in others - state.stale:
            self._writes[other] = array, (*self._calls, (self._source, place))
        return _State(state.pairs, state.stale | others) if others else state

    def _transfer(self, step: Transfer, state: _State) -> _State:
        moved = {self._own(x): self._own(y) for x, y in step.sources.items()}
        known = {*moved.values(), *(one for one, _ in state.pairs), *state.stale}
        origins = {array: array for array in known} | moved
        pairs = frozenset(
            (one, other)
            for one, other in itertools.permutations(origins, 2)
            if origins[one] is origins[other]
            or (origins[one], origins[other]) in state.pairs
        )
        stale = frozenset(x for x, origin in origins.items() if origin in state.stale)
        self._writes.update({x: self._writes[origins[x]] for x in stale})
        return _State(pairs, stale)

    def _loop(self, loop: Loop, state: _State) -> _State | None:
        jumps, kinds = self._jumps, (Exit.BREAK, Exit.CONTINUE)
        outer = {kind: jumps.pop(kind, []) for kind in kinds}
        # Starting from what an earlier visit found keeps nested loops cheap.
        start, before = _either([state, self._starts.get(loop)]), None
        while start != before:
            before, tested = start, self._block(loop.test, start)
            end = self._block(loop.body, tested)
            start = _either([start, end, *jumps.pop(Exit.CONTINUE, [])])
        self._starts[loop] = start
        ran_out = self._block(loop.orelse, tested) if loop.may_run_out else None
        after = _either([ran_out, *jumps.pop(Exit.BREAK, [])])
        jumps.update(outer)
        return after


def check(kernel: Routine) -> None:
    walk = _Walk(kernel, {}, (), {})
    if state := walk.run(_State()):
        for array in sorted(state.stale, key=lambda array: array.name):
            if array.storage != "local" or array in kernel.outputs:
                walk.read(array, state)
