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
    """The ranks that run this program together. `kb.world()` gives it.

    Pass it to a launch as `across=`, and the ranks share the items. Its methods are
    collectives: every rank makes the same calls in the same order. If they differ, or
    one rank's arguments are wrong, all of them raise.

    Example:
        >>> def work(rank):
        ...     world = kb.world()
        ...     return world.rank, world.size
        >>> kb.spawn(work, nprocs=2)
        [(0, 2), (1, 2)]
    """

    def broadcast(self, x: _Value, root: int = 0) -> _Value:
        """Gives one rank's value to all of them.

        Args:
            x: On the root, any object that pickles. The other ranks' is ignored.
            root: The rank that sends.

        Returns:
            The root's `x`.

        Example:
            >>> kb.spawn(lambda rank: kb.world().broadcast(f"from {rank}"), nprocs=2)
            ['from 0', 'from 0']
        """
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
        """Gives every rank's value to all of them.

        Args:
            x: Any object that pickles.

        Returns:
            A list of each rank's `x`, in the order of the ranks.

        Example:
            >>> kb.spawn(lambda rank: kb.world().all_gather(10 * rank), nprocs=2)
            [[0, 10], [0, 10]]
        """
        return self._gather(x, "all_gather")

    def all_reduce(
        self, x: Any, op: Literal["sum", "prod", "min", "max"] = "sum"
    ) -> Any:
        """Combines numbers, or arrays element by element, over the ranks.

        A float sum is exact and rounded once, so the order of the ranks cannot matter.

        Args:
            x: A number, or an array of the same shape and dtype on every rank.
            op: `"sum"`, `"prod"`, `"min"` or `"max"`.

        Returns:
            The same value on every rank. An `Array` gives an `Array`, and any other
            array a NumPy one. The dtype is kept, except that bools sum to int64.

        Example:
            >>> kb.spawn(lambda rank: kb.world().all_reduce(rank + 0.5), nprocs=2)
            [2.0, 2.0]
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
    """The ranks of this `spawn`, `mpirun`, `srun` or `torchrun`.

    In a process that none of those started, it is a world of one rank. So a program
    that passes `across=kb.world()` runs unchanged on its own and on a cluster.

    Returns:
        The `World`, which is equal at every call.

    Raises:
        CollectiveError: A launcher started this process, but its other ranks cannot be
            reached. Under `torchrun`, initialise `torch.distributed` first.

    Example:
        >>> kb.world()
        <World rank 0 of 1>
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
