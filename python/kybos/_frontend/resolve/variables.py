"""What each local name holds, along the paths through a function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kybos._frontend.errors import Refusal
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve import joins
from kybos._frontend.resolve.assumptions import Assumption, all_of
from kybos._frontend.resolve.plans import Plan
from kybos._frontend.routine import (
    CHOSEN,
    Assigned,
    Block,
    Carrying,
    Forget,
    Get,
    If,
    Known,
    Literal,
    Read,
    Set,
    Slot,
    Stream,
    Term,
    complaint_about,
)
from kybos._frontend.values import NONE, Leaf, Value, is_computed, leaves, map_leaves

if TYPE_CHECKING:
    from kybos._frontend.resolve.transfers import Moves


class Binding(NamedTuple):
    value: Value
    """Its numbers stand for the contents of the variable's slots."""
    assumption: Assumption | None = None


class Bindings(dict[str, Binding]):
    block: Block
    """Where the path ends, once it has."""


def moving_slots(value: Value, slot: Slot) -> list[Slot]:
    """Those that hold something as the kernel runs."""
    parts = leaves(value, slot)
    return [x for x, leaf in parts if is_computed(leaf) or isinstance(leaf, Stream)]


class Variables:
    def __init__(self, code: Recorder, plan: Plan) -> None:
        self._code, self._plan = code, plan
        self.bindings = Bindings()
        self.is_reachable = True
        self._touched: list[str] = []
        """Each name that has been bound or forgotten, so a branch costs only those."""
        self._carried: list[tuple[Assumption, list[Slot], Carrying]] = []

    def look_up(self, name: str) -> Value:
        """The form of a variable. `fetch` makes any part of that usable."""
        value, assumption = self.bindings[name]
        if assumption:
            assumption.rely(complaint_about((name,)), self._code.place)
        return value

    def fetch(self, value: Value, slot: Slot) -> Value:
        def get(slot: Slot, leaf: Leaf) -> Value:
            if not isinstance(leaf, Term) or isinstance(leaf, Literal):
                return leaf
            term = self._code.depend(Read(slot), [leaf])
            term.known = leaf.known
            self._code.add(Get(slot, term))
            return term

        return map_leaves(value, get, slot)

    def current(self, stream: Stream) -> Stream:
        """A stream after any draws that were made since it was named."""
        if stream.variable is None:
            return stream
        latest = Stream()
        self._code.add(Get((stream.variable,), latest))
        return latest

    def advance(self, stream: Stream, following: Stream) -> None:
        if stream.variable:
            self._code.add(Set((stream.variable,), following))

    def store(self, name: str, value: Value) -> Value:
        """Fills a variable's slots, and gives the form that it then has."""
        code = self._code

        def put(slot: Slot, leaf: Leaf) -> Value:
            if isinstance(leaf, Stream):
                code.add(Set(slot, self.current(leaf)))
                return Stream(name)
            if not isinstance(leaf, Term):
                return leaf
            if name == CHOSEN:
                code.add(Set(slot, leaf))
                return leaf
            held = code.depend(Assigned(slot), [leaf])
            if leaf.known:
                held.known = Known(leaf.known.value, leaf.known.type.settled)
            code.add(Set(slot, leaf, held))
            return held

        return map_leaves(value, put, (name,))

    def assign(self, name: str, value: Value) -> None:
        form = self.store(name, value)
        self.bindings[name] = Binding(form)
        self._touched.append(name)

    def forget(self, names: list[str]) -> None:
        self._touched += names
        slots = [
            slot
            for name in names
            if (binding := self.bindings.pop(name, None))
            for slot in moving_slots(binding.value, (name,))
        ]
        if slots:
            self._code.add(Forget(slots))

    def leave(self) -> Bindings:
        """Ends the path, and gives what the variables held."""
        bindings, self.bindings, self.is_reachable = self.bindings, Bindings(), False
        bindings.block = self._code.block
        return bindings

    def mark(self) -> int:
        return len(self._touched)

    def join(self, paths: Sequence[Bindings], mark: int) -> None:
        """Goes on from where paths meet that were one when `mark()` gave that."""
        self.is_reachable = bool(paths)
        self.bindings = joined = Bindings(paths[0] if paths else {})
        moves: list[Moves] = [[] for _ in paths]
        self._touched[mark:] = touched = list(dict.fromkeys(self._touched[mark:]))
        for name in touched:
            if name not in joined or all(x.get(name) is joined[name] for x in paths):
                continue
            if not all(name in path for path in paths):
                del joined[name]
                continue
            values, assumptions = zip(*(path[name] for path in paths), strict=True)
            assumption = all_of(assumptions)
            if assumption and assumption.reason:
                joined[name] = Binding(NONE, assumption)
                continue
            try:
                joined[name] = Binding(self.merge(name, values, moves), assumption)
            except Refusal as refusal:
                joined[name] = Binding(NONE, Assumption(str(refusal)))
        self.transfer(paths, moves)

    def merge(self, name: str, values: Sequence[Value], moves: list[Moves]) -> Value:
        """What is one of the values on each path, once those have made their moves."""
        try:
            if self._plan.joins_arrays:
                from kybos._frontend.resolve import transfers

                values = transfers.unite(self._code, name, values, moves)
            return joins.merge(self._code, values)
        except Refusal:
            self._plan.note_failed_join(name, values, self._code.place)
            raise

    def transfer(self, paths: Sequence[Bindings], moves: list[Moves]) -> None:
        if any(moves):
            from kybos._frontend.resolve import transfers

            for path, own in zip(paths, moves, strict=True):
                transfers.perform(self._code, path.block, own)

    def branch(
        self, condition: Term, first: Callable[[], object], second: Callable[[], object]
    ) -> None:
        if isinstance(condition, Literal):
            (first if condition.value else second)()
            return
        before, mark, paths = self.bindings, self.mark(), []
        blocks: tuple[Block, Block] = ([], [])
        for block, resolve in zip(blocks, (first, second), strict=True):
            self.bindings, self.is_reachable = Bindings(before), True
            with self._code.inside(block):
                resolve()
            if self.is_reachable:
                self.bindings.block = block
                paths.append(self.bindings)
        self._code.add(If(condition, *blocks))
        self.join(paths, mark)

    def enter_loop(self, mentions: dict[str, bool], carried: Carrying) -> Bindings:
        """Gives the variables that the loop may change, as an iteration finds them."""
        starts = Bindings()
        for name, is_assigned in mentions.items():
            binding = self.bindings.get(name)
            if binding and (is_assigned or isinstance(binding.value, Stream)):
                assumption = Assumption()
                assumption.follow(binding.assumption)
                value = joins.enter_loop(self._code, binding.value, (name,), carried)
                starts[name] = Binding(value, assumption)
                self._carried.append(
                    (assumption, moving_slots(value, (name,)), carried)
                )
        self.bindings.update(starts)
        self._touched += starts
        return starts

    def end_iteration(self, starts: Bindings) -> None:
        for name, (start, assumption) in starts.items() if self.is_reachable else ():
            assert assumption
            end = self.bindings[name]
            assumption.follow(end.assumption)
            try:
                joins.require_same_forms(start, end.value)
            except Refusal as refusal:
                self._plan.note_failed_join(name, (start, end.value), self._code.place)
                assumption.refute(f"the loop changes it, and {refusal}")
            else:
                joins.go_round(start, end.value)

    def finish(self) -> None:
        """No loop carries a variable whose form has turned out to change."""
        for assumption, slots, carried in self._carried:
            for slot in slots if assumption.reason else ():
                del carried[slot]
