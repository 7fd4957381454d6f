"""What an earlier attempt to resolve a function has found out about its joins.

A first attempt takes each variable to hold one array, or one captured record, on all
paths. Nothing is copied then, and a variable that is not read again may change freely.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from typing import TypeVar

from kybos._frontend.routine import Array, Slot
from kybos._frontend.values import Static, Value, leaves
from kybos._records import is_record
from kybos._types import CompileError

_Result = TypeVar("_Result")


class Replan(Exception):
    """The plan has changed, so the function must be resolved again."""


class Plan:
    def __init__(self) -> None:
        self.joins_arrays = False
        self.changing: set[tuple[ast.stmt, Slot]] = set()
        """Where a loop replaces an array."""
        self.pending: set[tuple[ast.stmt, Slot]] = set()
        """Those that this attempt has come to."""
        self.opened: set[str] = set()
        """The variables that hold a captured dataclass as its fields."""
        self._saw_arrays = False
        self._saw_records: set[str] = set()

    def note_failed_join(self, name: str, values: Iterable[Value]) -> None:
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
        before = self.joins_arrays, len(self.opened)
        self.joins_arrays |= self._saw_arrays
        self.opened |= self._saw_records
        return before != (self.joins_arrays, len(self.opened))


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
