"""Cuts items into chunks whose sizes follow each worker's speed."""

from __future__ import annotations

import time
from typing import NamedTuple

_LARGEST_FIRST_CHUNK = 1 << 16
_MOST_GROWTH = 16
# A chunk's time must dwarf that of sending it, and yet be little to lose.
_BRIEFEST_SECONDS, _USUAL_SECONDS, _LONGEST_SECONDS = 0.05, 1.0, 10.0


class Pace(NamedTuple):
    """That of the chunk which a worker has just finished."""

    items: int
    seconds: float


class Chunker:
    """Hands out the items in order, so that a failure spares all the later ones."""

    def __init__(self, items: range) -> None:
        self._rest = items
        self._count = len(items)
        self._began = time.monotonic()

    def __bool__(self) -> bool:
        return bool(self._rest)

    def stop_at(self, end: int) -> None:
        self._rest = range(self._rest.start, min(end, self._rest.stop))

    def take(self, slots: int, pace: Pace | None) -> range:
        """The next chunk, for one of so many workers."""
        if pace is None:
            size = min(self._count // (16 * slots), _LARGEST_FIRST_CHUNK)
        else:
            size = self._size_after(pace, slots)
        chunk = self._rest[: max(size, 1)]
        self._rest = self._rest[len(chunk) :]
        return chunk

    def _size_after(self, pace: Pace, slots: int) -> int:
        rate = pace.items / max(pace.seconds, 1e-6)
        elapsed = time.monotonic() - self._began
        seconds = min(max(elapsed / 8, _USUAL_SECONDS), _LONGEST_SECONDS)
        # A slow chunk never shrinks the next, as its cost may have been a fixed one.
        size = min(max(rate * seconds, pace.items), _MOST_GROWTH * pace.items)
        # The last chunks are short, so that the workers end together.
        shortest = max(rate * _BRIEFEST_SECONDS, self._count / (128 * slots))
        return int(min(size, max(len(self._rest) / (2 * slots), shortest)))
