"""`across=` an executor: keeps its workers busy until a job's items are done."""

from __future__ import annotations

import queue
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

from kybos import _native
from kybos._native import Device, Queue
from kybos._scopes import is_in_device_context
from kybos._workers.chunking import Chunker, Pace
from kybos._workers.couriers import Courier, Load, Shipment, Worker, courier_for
from kybos._workers.errands import Errand, Reply, without_repeats

_Deliver: TypeAlias = Callable[[int, int, bytes], int]
"""Takes a chunk's ends and outcome, and gives the end of the items still needed."""

_MOST_LOSSES = 3
_SECONDS_BETWEEN_CHECKS = 1.0


class _Task(NamedTuple):
    shipment: Shipment
    losses: int = 0


class _Vacancy(NamedTuple):
    """What is known of a slot whose chunk has just ended."""

    pace: Pace | None = None
    worker: Worker | None = None


class _Run:
    """Has one chunk out for each worker, so a chunk goes to the one that is free."""

    def __init__(self, errand: Errand, items: range, deliver: _Deliver) -> None:
        self._errand, self._deliver = errand, deliver
        self._chunker, self._needed_end = Chunker(items), items.stop
        self._returned: list[_Task] = []
        self._out: dict[Any, _Task] = {}
        self.has_submitted = False

    def finish(self, courier: Courier, arrays: list[NDArray[Any]]) -> None:
        """If it raises, it can be called again for the items that are left."""
        load = Load(arrays, courier.copies_arrays)
        done = queue.SimpleQueue[Any]()
        vacancy = _Vacancy()
        try:
            while self._chunker or any(map(self._is_needed, self._unfinished())):
                slots = courier.count_slots()
                while len(self._out) < slots and (self._returned or self._chunker):
                    if not self._returned:
                        self._returned.append(self._fill(vacancy, slots))
                    self._submit(courier, load).add_done_callback(done.put)
                    vacancy = _Vacancy()
                try:
                    future = done.get(timeout=_SECONDS_BETWEEN_CHECKS)
                except queue.Empty:
                    continue
                vacancy = self._receive(courier, load, future)
        finally:
            self._returned = self._unfinished()
            abandoned, self._out = self._out, {}
            for future in abandoned:
                future.cancel()

    def _unfinished(self) -> list[_Task]:
        return [*self._out.values(), *self._returned]

    def _is_needed(self, task: _Task) -> bool:
        return task.shipment.chunk.start < self._needed_end

    def _fill(self, vacancy: _Vacancy, slots: int) -> _Task:
        """The next chunk stays on the worker, unless that has its share already."""
        pace, worker = vacancy
        if worker:
            held = sum(task.shipment.worker == worker for task in self._out.values())
            worker = worker if held < worker.slots else None
        return _Task(Shipment(self._chunker.take(slots, pace), worker=worker))

    def _submit(self, courier: Courier, load: Load) -> Any:
        future = courier.submit(self._errand, load, self._returned[-1].shipment)
        self._out[future] = self._returned.pop()
        self.has_submitted = True
        return future

    def _receive(self, courier: Courier, load: Load, future: Any) -> _Vacancy:
        shipment, losses = self._out.pop(future)
        chunk = shipment.chunk
        try:
            reply: Reply = future.result()
        except Exception as error:
            self._returned.append(_Task(Shipment(chunk), losses + 1))
            if losses == _MOST_LOSSES or not courier.may_retry(error):
                raise
            return _Vacancy()
        if isinstance(reply.outcome, Exception):
            raise reply.outcome
        # Another worker may look idle only because its request is still unread.
        worker = courier.find_worker(future) if load.large else None
        if reply.outcome is None:
            answer = Shipment(chunk, encloses_arrays=True, worker=worker)
            self._returned.append(_Task(answer, losses))
            return _Vacancy()
        self._needed_end = self._deliver(chunk.start, chunk.stop, reply.outcome)
        self._chunker.stop_at(self._needed_end)
        return _Vacancy(Pace(len(chunk), reply.seconds), worker)


class Delegate:
    """Runs the jobs of one call, or of one sample."""

    def __init__(self, across: object, device: str | Device | Queue | None) -> None:
        self._courier = courier_for(across)
        self._has_worked = False
        # An executor counts on a task's using one core.
        self._threads = device.threads if isinstance(device, Queue) else 1
        if device is None and is_in_device_context():
            device = _native.get_current_queue()
        if isinstance(device, Queue):
            device = device.device
        # A worker's devices have other numbers.
        if isinstance(device, Device):
            device = f"{device.backend}:{device.device_type}"
        self._device = device

    def __call__(
        self,
        name: str,
        text: bytes,
        call: bytes,
        arrays: list[NDArray[Any]],
        first: int,
        end: int,
        deliver: _Deliver,
    ) -> None:
        shapes = [array.shape for array in arrays]
        arrays = list(map(without_repeats, arrays))
        errand = Errand(
            _native.version(), name, text, call, shapes, self._device, self._threads
        )
        run = _Run(errand, range(first, end), deliver)
        try:
            run.finish(self._courier, arrays)
        except BrokenProcessPool:
            if not (self._has_worked or run.has_submitted):
                raise
            warnings.warn(
                "a worker has died, which ends a process pool for good, so threads of "
                "this process run the items that are left; make a new pool for later "
                "calls",
                RuntimeWarning,
                stacklevel=2,
            )
            with ThreadPoolExecutor(self._courier.count_slots()) as threads:
                run.finish(Courier(threads), arrays)
        self._has_worked = True
