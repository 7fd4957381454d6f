"""How chunks and large arrays reach the workers of each kind of executor."""

from __future__ import annotations

import concurrent.futures
import hashlib
import sys
import time
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kybos._workers import linux
from kybos._workers.errands import Errand, Parcel, run_chunk

_LARGE_BYTES = 1 << 16
_SECONDS_BETWEEN_COUNTS = 2.0


def _digest_of(array: NDArray[Any]) -> str:
    digest = hashlib.sha256(f"{array.dtype}{array.shape}".encode())
    digest.update(np.ravel(array).view(np.uint8).data)
    return digest.hexdigest()


class Load:
    """A job's arrays, of which the large ones are known by their digests."""

    def __init__(self, arrays: list[NDArray[Any]], is_copied: bool) -> None:
        self.parcels: list[Parcel] = list(arrays)
        self.large: dict[str, NDArray[Any]] = {}
        for place, array in enumerate(arrays):
            if is_copied and array.nbytes >= _LARGE_BYTES:
                digest = self.parcels[place] = _digest_of(array)
                self.large[digest] = array


class Worker(NamedTuple):
    address: str
    slots: int


class Shipment(NamedTuple):
    chunk: range
    encloses_arrays: bool = False
    worker: Worker | None = None
    """Where it should run. None leaves that to the executor."""


class Courier:
    """For any `Executor`. A large array goes along only when a worker lacks it."""

    def __init__(self, executor: Any) -> None:
        self._executor = executor
        self.copies_arrays = not isinstance(executor, ThreadPoolExecutor)

    def count_slots(self) -> int:
        """How many chunks can run at once."""
        # The interface does not tell, but pools agree on this name.
        stated = getattr(self._executor, "_max_workers", None)
        return stated or linux.count_usable_cores()

    def find_worker(self, future: Any) -> Worker | None:
        """The one that ran a finished future, if chunks can be sent to it."""
        return None

    def submit(self, errand: Errand, load: Load, shipment: Shipment) -> Any:
        enclosed = load.large if shipment.encloses_arrays else {}
        ends = shipment.chunk.start, shipment.chunk.stop
        return self._executor.submit(run_chunk, errand, ends, load.parcels, enclosed)

    def may_retry(self, error: Exception) -> bool:
        """Whether a future's error may come of a lost worker."""
        return not isinstance(error, concurrent.futures.CancelledError)


class DaskCourier(Courier):
    """A large array is scattered once, and a worker that lacks it asks its peers.

    Other chunks do not depend on it. If they did, the scheduler would crowd them onto
    the workers that have the array, and leave idle any that has joined since.
    """

    def __init__(self, client: Any) -> None:
        if client.asynchronous:
            raise TypeError(
                "a launch waits for its result, so `across` cannot be an asynchronous "
                "Dask client; make one without `asynchronous=True`"
            )
        super().__init__(client)
        self._scattered: dict[str, Any] = {}
        self._slots: dict[str, int] = {}
        self._counted_at = -_SECONDS_BETWEEN_COUNTS

    def count_slots(self) -> int:
        if time.monotonic() - self._counted_at >= _SECONDS_BETWEEN_COUNTS:
            self._slots = self._executor.nthreads()
            self._counted_at = time.monotonic()
        # A cluster that adapts starts workers only once it has a task.
        return max(sum(self._slots.values()), 1)

    def find_worker(self, future: Any) -> Worker | None:
        for address in self._executor.who_has([future])[future.key]:
            return Worker(address, self._slots.get(address, 1))
        return None

    def submit(self, errand: Errand, load: Load, shipment: Shipment) -> Any:
        chunk, encloses_arrays, worker = shipment
        enclosed, placement = {}, {}
        if encloses_arrays:
            enclosed = {x: self._scatter(x, array) for x, array in load.large.items()}
        if worker:
            placement = {"workers": [worker.address], "allow_other_workers": True}
        call = errand, (chunk.start, chunk.stop), load.parcels, enclosed
        return self._executor.submit(run_chunk, *call, pure=False, **placement)

    def _scatter(self, digest: str, array: NDArray[Any]) -> Any:
        held = self._scattered.get(digest)
        if held is None or held.status != "finished":
            [held] = self._executor.scatter([array], hash=False)
            self._scattered[digest] = held
        return held

    def may_retry(self, error: Exception) -> bool:
        """Dask runs a lost task again itself, but cancels one whose array is lost."""
        return isinstance(error, concurrent.futures.CancelledError) and any(
            held.status != "finished" for held in self._scattered.values()
        )


def courier_for(across: object) -> Courier:
    if isinstance(across, Executor):
        return Courier(across)
    # Whoever has a client has imported its library.
    dask = sys.modules.get("distributed")
    if dask and isinstance(across, dask.Client):
        return DaskCourier(across)
    raise TypeError(
        "across must be kybos.world(), a concurrent.futures.Executor or a Dask Client, "
        f"not {type(across).__name__}"
    )
