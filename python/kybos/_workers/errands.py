"""What an executor's worker is asked to do, and what it replies."""

from __future__ import annotations

import functools
import threading
import time
import weakref
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kybos import _native
from kybos._native import Device, Queue

Parcel: TypeAlias = NDArray[Any] | str
"""An array's elements, or the digest of some that the worker may have kept."""

_REMEMBERED_ERRANDS = 4
_MOST_SPARE_BYTES = 1 << 28


class Errand(NamedTuple):
    """All of a job but the elements of its arrays."""

    version: str
    name: str
    text: bytes
    call: bytes
    shapes: list[tuple[int, ...]]
    """The arrays are sent without their repeats, and broadcast to these."""
    device: str | None
    threads: int


class Reply(NamedTuple):
    outcome: bytes | Exception | None
    """None if the worker lacks an array."""
    seconds: float = 0.0


class _Store:
    """Large arrays, for as long as one of the latest errands has used them."""

    def __init__(self) -> None:
        self._arrays = weakref.WeakValueDictionary[str, NDArray[Any]]()
        self._users: dict[tuple[str, ...], list[NDArray[Any]]] = {}
        self._lock = threading.Lock()

    def open(
        self, parcels: list[Parcel], enclosed: dict[str, NDArray[Any]]
    ) -> list[NDArray[Any]] | None:
        digests = tuple(x for x in parcels if isinstance(x, str))
        if not digests:
            return [x for x in parcels if not isinstance(x, str)]
        with self._lock:
            kept = {x: y for x in digests if (y := self._arrays.get(x)) is not None}
            # A worker in the caller's own process is given the caller's memory.
            kept |= {x: y.copy() for x, y in enclosed.items() if x not in kept}
            if not kept.keys() >= set(digests):
                return None
            self._arrays.update(kept)
            self._users.pop(digests, None)
            self._users[digests] = list(kept.values())
            while (
                len(self._users) > _REMEMBERED_ERRANDS
                or self._count_bytes_beside(digests) > _MOST_SPARE_BYTES
            ):
                del self._users[next(iter(self._users))]
        return [kept[x] if isinstance(x, str) else x for x in parcels]

    def _count_bytes_beside(self, needed: tuple[str, ...]) -> int:
        spare = {x for user in self._users for x in user}.difference(needed)
        return sum(self._arrays[x].nbytes for x in spare)


_store = _Store()
_parse = functools.lru_cache(maxsize=16)(_native.SentProgram)


def _make_queue(errand: Errand) -> Queue:
    """One of its own, so that the chunks of a worker's threads run side by side."""
    current = _native.get_current_queue
    device = Device(errand.device) if errand.device else current().device
    return Queue(device, threads=errand.threads if device.backend == "native" else None)


def run_chunk(
    errand: Errand,
    chunk: tuple[int, int],
    parcels: list[Parcel],
    enclosed: dict[str, NDArray[Any]],
) -> Reply:
    """It returns its errors, so that one which is raised means a lost worker."""
    try:
        if errand.version != _native.version():
            raise RuntimeError(
                f"the caller has Kybos {errand.version}, but a worker has "
                f"{_native.version()}; install the same release on both"
            )
        if (arrays := _store.open(parcels, enclosed)) is None:
            return Reply(None)
        program, queue = _parse(errand.name, errand.text), _make_queue(errand)
        began = time.perf_counter()
        operands = [
            _native.as_operand(array).broadcast_to(shape)
            for array, shape in zip(arrays, errand.shapes, strict=True)
        ]
        outcome = program.run_chunk(errand.call, operands, *chunk, queue)
        return Reply(outcome, time.perf_counter() - began)
    except Exception as error:
        error.add_note(f"on the worker that was to run the items in {range(*chunk)}")
        return Reply(error)


def without_repeats(array: NDArray[Any]) -> NDArray[Any]:
    """A pickle of a broadcast view would hold every repeat."""
    once = (slice(1 if stride == 0 else None) for stride in array.strides)
    return np.asarray(array[*once, ...])
