"""`world()`. The runtime moves bytes and arrays; Python's objects are added here."""

from __future__ import annotations

import contextlib
import math
import operator
import pickle
import sys
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, TypeVar

import numpy as np

from kybos import _fork, _native
from kybos._native import Array
from kybos._workers.errors import CollectiveError

_Value = TypeVar("_Value")

_ON_INTEGERS: dict[str, Callable[[Iterable[int]], int]] = {
    "sum": sum,
    "prod": math.prod,
    "min": min,
    "max": max,
}


def dumps(value: object) -> bytes:
    """Pickles for another rank."""
    with _fork.delay:
        from kybos._workers import pickling

    return pickling.dumps(value)


class World(_native.WorldBase):
    """The ranks that run this program together.

    Every rank makes the same collective calls in the same order. If they differ,
    or one rank's arguments are wrong, all of them raise.
    """

    def broadcast(self, x: _Value, root: int = 0) -> _Value:
        """The root's `x`, which may be any object that pickles."""
        with self._raising_on_all_ranks():
            root = operator.index(root)
            if not 0 <= root < self.size:
                raise ValueError(
                    f"the root must be a rank from 0 to {self.size - 1}, not {root}"
                )
            data = dumps(x) if self.rank == root and self.size > 1 else b""
        data = _native.world_broadcast(self, data, root)
        return x if self.rank == root else pickle.loads(data)

    def all_gather(self, x: _Value) -> list[_Value]:
        """Each rank's `x`, by rank. It may be any object that pickles."""
        return self._gather(x, "all_gather")

    def all_reduce(
        self, x: Any, op: Literal["sum", "prod", "min", "max"] = "sum"
    ) -> Any:
        """Combines numbers, or arrays element by element, over the ranks.

        A float sum is exact and rounded once. An `Array` gives an `Array`, and any
        other array a NumPy one, of the same dtype; a sum of bools is int64.
        """
        is_number = isinstance(x, int | float) and not isinstance(x, np.generic)
        with self._raising_on_all_ranks():
            _native.check_reduce_op(str(op))
            array = None if is_number else _to_array(x)
        if array is None:
            return self._reduce_number(x, op)
        reduced = _native.world_all_reduce(self, array, op)
        if isinstance(x, Array):
            return reduced
        elements = np.array(reduced)
        return elements[()] if isinstance(x, np.generic) else elements

    def _reduce_number(self, x: float, op: str) -> float:
        # Integers have no limit, and one rank's 0 may meet another's 0.5.
        numbers: list[Any] = self._gather(x, f"all_reduce({op}) of a Python number")
        if all(isinstance(number, int) for number in numbers):
            return _ON_INTEGERS[op](numbers)
        own = np.array(numbers, np.float64)[self.rank]
        return float(_native.world_all_reduce(self, _to_array(own), op))

    def _gather(self, x: _Value, name: str) -> list[_Value]:
        with self._raising_on_all_ranks():
            data = dumps(x) if self.size > 1 else b""
        return [
            x if rank == self.rank else pickle.loads(other)
            for rank, other in enumerate(_native.world_all_gather(self, data, name))
        ]

    @contextlib.contextmanager
    def _raising_on_all_ranks(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            _native.world_refuse(self, repr(error))
            raise

    def __reduce__(self) -> Any:
        return world, ()

    def __repr__(self) -> str:
        return f"<World rank {self.rank} of {self.size}>"


def _to_array(x: object) -> Array:
    if isinstance(x, Array):
        return x
    # Not the current device: the host does the arithmetic.
    return _native.asarray(x, device="native" if _native.devices("native") else None)


_under_torchrun: tuple[weakref.ref[Any], World] | None = None
"""PyTorch's default group, and the world that was made for it."""


def world() -> World:
    """The ranks of this `spawn`, `mpirun`, `srun` or `torchrun`; else this one alone.

    Under `torchrun`, `torch.distributed` must be initialised. Under a launcher whose
    other ranks cannot be reached, it raises `CollectiveError`.
    """
    global _under_torchrun
    # Whoever has initialised it has imported it.
    torch = sys.modules.get("torch.distributed")
    if not (torch and torch.is_available() and torch.is_initialized()):
        return World()
    if _under_torchrun and _under_torchrun[0]() is torch.group.WORLD:
        return _under_torchrun[1]
    with contextlib.suppress(CollectiveError):
        return World()
    with _fork.delay:
        from kybos._workers.torch_ranks import Exchange

    ranks = World(torch.get_rank(), torch.get_world_size(), Exchange())
    _under_torchrun = weakref.ref(torch.group.WORLD), ranks
    return ranks


def world_of(across: Any, device: Any) -> _native.WorldBase | None:
    """What `across=` stands for. An executor's is one rank, which has it run all."""
    if across is None or isinstance(across, _native.WorldBase):
        return across
    with _fork.delay:
        from kybos._workers.executors import Delegate

    return _native.world_over(Delegate(across, device))
