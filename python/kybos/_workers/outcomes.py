"""How a rank's call ended, and which of several failures is to blame."""

from __future__ import annotations

import contextlib
import pickle
import signal
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from kybos._workers.collectives import dumps
from kybos._workers.errors import CollectiveError, RankError


class Outcome(NamedTuple):
    pickled: bytes = b""
    """The result, or else the exception if it pickles."""
    failure: str | None = None
    """Completes "rank 1 ..."."""
    absent_rank: int | None = None
    """The rank whose end brought this failure about."""
    signal: int | None = None


def of_call(call: Callable[[], object]) -> Outcome:
    action = "raised an exception"
    try:
        result = call()
        action = "returned a value that cannot be pickled"
        return Outcome(dumps(result))
    except BaseException as error:
        import traceback

        # Pickling waits for a launch, and so may be the first to see it fail.
        if action.startswith("returned") and hasattr(error, "item"):
            action = "returned the result of a launch that failed"
        if error.__traceback__:
            error.__traceback__ = error.__traceback__.tb_next
        text = "".join(traceback.format_exception(error)).rstrip()
        pickled = b""
        with contextlib.suppress(Exception):
            pickled = dumps(error)
        absent = error.absent_rank if isinstance(error, CollectiveError) else None
        return Outcome(pickled, f"{action}:\n\n{text}", absent)


def of_exit(status: int) -> Outcome:
    """For a process that ended without a report. A signal is negative."""
    if status >= 0:
        return Outcome(failure=f"exited with status {status} before it returned")
    name = next((s.name for s in signal.Signals if s == -status), f"signal {-status}")
    return Outcome(
        failure=f"was killed by {name} ({signal.strsignal(-status)})", signal=-status
    )


def find_blame(outcomes: Mapping[int, Outcome], *, is_final: bool) -> RankError | None:
    """Nothing if no rank has failed, or if the real cause is still to be reported."""
    failed = [pair for pair in sorted(outcomes.items()) if pair[1].failure]
    for rank, outcome in failed:
        if outcome.absent_rank is None:
            return _error(rank, outcome)
    for rank, outcome in failed:
        absent = outcome.absent_rank
        if absent is not None and absent in outcomes and not outcomes[absent].failure:
            return RankError(
                f"rank {absent} returned while rank {rank} was waiting for it in a "
                f"collective, so rank {rank} {outcome.failure}",
                absent,
            )
    return _error(*failed[0]) if failed and is_final else None


def _error(rank: int, outcome: Outcome) -> RankError:
    error = RankError(f"rank {rank} {outcome.failure}", rank, outcome.signal)
    # Many exceptions pickle, and then cannot be made again.
    with contextlib.suppress(Exception):
        error.__cause__ = pickle.loads(outcome.pickled)
    return error


def results(outcomes: Mapping[int, Outcome]) -> list[Any]:
    if error := find_blame(outcomes, is_final=True):
        raise error
    return [_load(rank, outcomes[rank].pickled) for rank in range(len(outcomes))]


def _load(rank: int, result: bytes) -> Any:
    try:
        return pickle.loads(result)
    except Exception as error:
        problem = f"returned a value that cannot be unpickled: {error!r}"
        raise RankError(f"rank {rank} {problem}", rank) from error
