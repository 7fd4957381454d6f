"""What an earlier attempt to resolve a function has found out about its joins.

A first attempt takes each variable to hold one array, one captured record or one kind
of number on all paths. Nothing is copied then, and a variable that is not read again
may change freely.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

from kybos._frontend.routine import CHOSEN, Array, Slot, Term
from kybos._frontend.source import Node
from kybos._frontend.values import Complex, Static, Value, leaves
from kybos._records import is_record
from kybos._types import CompileError

_Result = TypeVar("_Result")


class Replan(Exception):
    """The plan has changed, so the function must be resolved again."""


def _mixed_slots(values: Sequence[Value], slot: Slot) -> Iterator[Slot]:
    """Those that hold a real number on one path, and a complex one on another."""
    rows = [value for value in values if isinstance(value, tuple)]
    if len(rows) == len(values):
        for number, column in enumerate(zip(*rows, strict=False)):
            yield from _mixed_slots(column, (*slot, number))
    elif any(isinstance(x, Term) for x in values) and Complex in map(type, values):
        yield slot


def _owner(name: str, place: Node) -> Hashable:
    """Each conditional expression is a variable of its own."""
    return place if name == CHOSEN else name


class Plan:
    def __init__(self) -> None:
        self.joins_arrays = False
        self.changing: set[tuple[ast.stmt, Slot]] = set()
        """Where a loop replaces an array."""
        self.pending: set[tuple[ast.stmt, Slot]] = set()
        """Those that this attempt has come to."""
        self.opened: set[str] = set()
        """The variables that hold a captured dataclass as its fields."""
        self._complex: set[tuple[Hashable, Slot]] = set()
        self._saw_complex: set[tuple[Hashable, Slot]] = set()
        self._saw_arrays = False
        self._saw_records: set[str] = set()

    def complex_slots(self, name: str, place: Node) -> list[Slot]:
        """The parts of a variable that make any real number a complex one."""
        return [slot for owner, slot in self._complex if owner == _owner(name, place)]

    def note_failed_join(self, name: str, values: Sequence[Value], place: Node) -> None:
        self._saw_complex |= {
            (_owner(name, place), x) for x in _mixed_slots(values, ())
        }
        for _, leaf in leaves(tuple(values)):
            self._saw_arrays |= isinstance(leaf, Array)
            if isinstance(leaf, Static) and is_record(type(leaf.value)):
                self._saw_records.add(name)

    def confirm_loops(self) -> None:
        if not self.pending <= self.changing:
            self.changing |= self.pending
            raise Replan

    def revise(self) -> bool:
        """Says whether another attempt may get further."""
        before = self.joins_arrays, len(self.opened), len(self._complex)
        self._complex |= self._saw_complex
        self.joins_arrays |= self._saw_arrays
        self.opened |= self._saw_records
        return before != (self.joins_arrays, len(self.opened), len(self._complex))


def attempt(resolve: Callable[[Plan], _Result]) -> _Result:
    plan = Plan()
    while True:
        try:
            return resolve(plan)
        except Replan:
            continue
        except CompileError:
            if not plan.revise():
                raise
