"""`spawn`: in this process, under a launcher, or in new interpreters."""

from __future__ import annotations

import contextlib
import operator
import pickle
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from kybos import _fork, _native
from kybos._generator import Generator
from kybos._native import Device, GeneratorBase
from kybos._scopes import device_context
from kybos._workers.collectives import World, world
from kybos._workers.errors import CollectiveError

_Result = TypeVar("_Result")

_SECONDS_TO_WAIT_AFTER_FAILING = 2.0

is_in_rank = False
"""Whether the world's ranks are already in a `spawn`."""

_displaced: dict[object, GeneratorBase] = {}
"""The default generator that each call in this process has replaced, oldest first."""


def spawn(
    fn: Callable[..., _Result], args: Iterable[Any] = (), nprocs: int | None = None
) -> list[_Result]:
    """Calls `fn(rank, *args)` on each rank, and returns the results by rank.

    One rank is a plain call in this process. More are new interpreters, which do not
    run the script's top level. Under `mpirun`, `srun` or `torchrun` nothing is started,
    and the launcher's ranks make the call.

    Args:
        fn: The function. It may be a closure or a lambda, or come from a notebook.
        args: Its arguments after the rank. Each new interpreter gets a copy.
        nprocs: How many ranks there are. Left out, there is one for each device of the
            current backend and type. A launcher's count overrides it, with a warning.

    Returns:
        A list of what `fn` returned on each rank.

    Raises:
        RankError: One of several ranks raised or was killed. The others are ended.

    Example:
        >>> kb.spawn(lambda rank, step: rank * step, args=(10,), nprocs=2)
        [0, 10]
    """
    if not callable(fn):
        raise TypeError(f"spawn needs a function, not {type(fn).__name__}")
    if isinstance(args, str | bytes) or not isinstance(args, Iterable):
        raise TypeError(
            f"args must be a tuple of arguments, not {type(args).__name__}; "
            "for one argument, write args=(x,)"
        )
    args = tuple(args)
    if nprocs is not None and (nprocs := operator.index(nprocs)) < 1:
        raise ValueError(f"nprocs must be at least 1, not {nprocs}")

    ranks = world()
    if ranks.size > 1:
        return _call_on_launched_ranks(ranks, fn, args, nprocs)
    if nprocs is None:
        nprocs = len(_devices_in_turn())
    if nprocs == 1:
        with _default_generator_of(ranks):
            return [fn(0, *args)]
    with _fork.delay:
        from kybos._workers import processes

    return processes.run(fn, args, nprocs, _devices_in_turn())


def _devices_in_turn() -> list[Device]:
    """The current device, and then the others of its backend and type."""
    current = _native.get_current_queue().device
    peers = _native.devices(f"{current.backend}:{current.device_type}")
    start = peers.index(current)
    return peers[start:] + peers[:start]


@contextlib.contextmanager
def _default_generator_of(ranks: World) -> Iterator[None]:
    """Gives a rank in this process the generator that a new one would have."""
    own = Generator(0)._with_state(_native.spawn_rank_states(ranks.size)[ranks.rank])
    call = object()
    _displaced[call] = _native.exchange_default_generator(own)
    try:
        yield
    finally:
        # The calls of several threads may end in any order.
        calls = list(_displaced)
        before = _displaced.pop(call)
        if later := calls[calls.index(call) + 1 :]:
            _displaced[later[0]] = before
        else:
            _native.exchange_default_generator(before)


def _call_on_launched_ranks(
    ranks: World, fn: Callable[..., _Result], args: tuple[Any, ...], nprocs: int | None
) -> list[_Result]:
    global is_in_rank
    with _fork.delay:
        from kybos._workers import outcomes

    if is_in_rank:
        raise RuntimeError(
            f"spawn cannot be called from rank {ranks.rank} of another spawn. If an "
            'imported module calls it, put the call under `if __name__ == "__main__"`'
        )
    if nprocs not in (None, ranks.size) and ranks.rank == 0:
        warnings.warn(
            f"spawn uses the launcher's {ranks.size} ranks, not nprocs={nprocs}",
            RuntimeWarning,
            stacklevel=3,
        )
    devices = _devices_in_turn()
    turn = _native.find_rank()[2] % len(devices)
    scope = device_context(devices[turn]) if turn else contextlib.nullcontext()

    def call() -> _Result:
        with _default_generator_of(ranks), scope:
            return fn(ranks.rank, *args)

    is_in_rank = True
    try:
        own = outcomes.of_call(call)
    finally:
        is_in_rank = False
    own_error = outcomes.find_blame({ranks.rank: own}, is_final=True)
    deadline = time.monotonic() + _SECONDS_TO_WAIT_AFTER_FAILING

    def give_up_if_failed() -> None:
        # The others cannot be stopped from here, but this rank's exit ends them.
        if own_error and time.monotonic() > deadline:
            raise own_error

    try:
        reports = _native.world_finish(ranks, pickle.dumps(own), give_up_if_failed)
    except CollectiveError as error:
        if own_error:
            raise own_error from error
        raise
    return outcomes.results(dict(enumerate(map(pickle.loads, reports))))
