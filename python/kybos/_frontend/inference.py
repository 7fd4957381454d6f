"""Types that depend on later code, found by translating a function again."""

from __future__ import annotations

import ast
from typing import TypeAlias

from kybos._frontend.conversions import promote
from kybos._frontend.values import GUESSED_FLOAT, GUESSED_INT, Type, Value

MAX_ROUNDS = 64

Slot: TypeAlias = tuple[str | int, ...]
"""A variable's name, then the way into its tuples."""


class Inference:
    """What the earlier translations of one function have shown."""

    def __init__(self) -> None:
        self.defaulted: dict[Slot, Type] = {}
        """The variables that are only ever assigned Python numbers."""
        self.loop_forms: dict[tuple[ast.stmt, str], Value] = {}
        """The variables that a loop's body makes wider than they entered."""
        self.is_at_impasse = False
        self._learned: dict[Slot, Type] = {}
        self._first_assigned: dict[Slot, Type] = {}
        self._guessed: dict[Slot, Type] = {}
        self._untyped_results: set[Slot] = set()
        self._widened: ast.stmt | None = None

    def note_typed(self, slot: Slot, type_: Type) -> None:
        self._first_assigned.setdefault(slot, type_)

    def type_for_variable(self, slot: Slot, weak: Type) -> Type:
        """The type that a Python number takes when it is assigned."""
        if known := self.defaulted.get(slot) or self._learned.get(slot):
            return promote(weak, known)
        guess = GUESSED_FLOAT if weak.is_float else GUESSED_INT
        self._guessed[slot] = promote(guess, self._guessed.get(slot, guess))
        return guess

    def type_for_result(self, slot: Slot, weak: Type) -> Type:
        """Likewise when it is returned, except that it may stay a Python number."""
        if slot in self._learned:
            return promote(weak, self._learned[slot])
        self._untyped_results.add(slot)
        return weak

    def widen(self, loop: ast.stmt, name: str, form: Value) -> None:
        """Believes one loop a round, since what follows it saw its old types.

        Those can give a wider result than the new: a bool times 2 is an i64.
        """
        if self._widened is None:
            self._widened = loop
            self.loop_forms = {
                key: known
                for key, known in self.loop_forms.items()
                if key[0].lineno <= loop.lineno
            }
        if self._widened is loop:
            self.loop_forms[loop, name] = form

    def is_settled(self) -> bool:
        """Ends a round, and says whether its code is right."""
        guessed, self._guessed = self._guessed, {}
        results, self._untyped_results = self._untyped_results, set()
        assigned, self._first_assigned = self._first_assigned, {}
        widened, self._widened = self._widened, None
        found = {
            slot: assigned[slot] for slot in (guessed or results) if slot in assigned
        }
        self.is_at_impasse = bool(guessed) and not found
        if self.is_at_impasse:
            self.defaulted |= {slot: type_.settled for slot, type_ in guessed.items()}
            # What was learned took these variables for Python numbers.
            self._learned.clear()
        self._learned |= found
        if guessed:
            self.loop_forms.clear()
        return not (guessed or found or widened)
