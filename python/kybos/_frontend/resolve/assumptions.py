"""What a loop's body may assume of a variable, before it has all been read."""

from __future__ import annotations

from collections.abc import Iterable

from kybos._frontend.errors import Refusal
from kybos._frontend.source import Node


class Refuted(Refusal):
    """Earlier code has relied on what is not so."""

    def __init__(self, message: str, place: Node) -> None:
        super().__init__(message)
        self.place = place


class Assumption:
    """That a value has the same form on every path, such as one array or one helper.

    If the end of a loop shows otherwise, the first use of the value is the error. So
    the body is never read again, and a value that nothing uses may change freely.
    """

    def __init__(self, reason: str | None = None) -> None:
        self.reason = reason
        """Why it is false, if it is."""
        self._use: tuple[str, Node] | None = None
        self._followers: list[Assumption] = []

    def rely(self, complaint: str, place: Node) -> None:
        if self.reason:
            raise Refusal(f"{complaint}: {self.reason}")
        self._use = self._use or (complaint, place)

    def follow(self, other: Assumption | None) -> None:
        """Makes this false if another is, now or later."""
        if other and other.reason:
            self.refute(other.reason)
        elif other:
            other._followers.append(self)

    def refute(self, reason: str) -> None:
        pending = [self]
        for assumption in pending:
            if assumption.reason is None:
                if assumption._use:
                    complaint, place = assumption._use
                    raise Refuted(f"{complaint}: {reason}", place)
                assumption.reason = reason
                pending += assumption._followers


def all_of(assumptions: Iterable[Assumption | None]) -> Assumption | None:
    distinct = list(dict.fromkeys(filter(None, assumptions)))
    if len(distinct) < 2:
        return distinct[0] if distinct else None
    combined = Assumption()
    for assumption in distinct:
        combined.follow(assumption)
    return combined
