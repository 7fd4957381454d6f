"""The ranks of `torch.distributed`, which carries their bytes."""

from __future__ import annotations

import datetime
import functools
import importlib
import itertools
import time
from collections.abc import Callable
from typing import Any

from kybos._workers.errors import CollectiveError

# Ranks may wait long for one whose share is slower, and notice if it ends.
_PATIENCE = datetime.timedelta(days=30)
_LONGEST_NAP = 0.001


class Exchange:
    """Sends each rank its bytes, and gives what each sent."""

    def __init__(self) -> None:
        self._torch: Any = importlib.import_module("torch")

    @functools.cached_property
    def _group(self) -> Any:
        """One that takes the host's memory, and never meets the program's messages."""
        return self._torch.distributed.new_group(backend="gloo", timeout=_PATIENCE)

    def __call__(self, outgoing: list[bytes], poll: Callable[[], None]) -> list[bytes]:
        torch, sizes = self._torch, list(map(len, outgoing))
        sent = torch.tensor(sizes, device="cpu")
        expected = torch.empty_like(sent)
        self._swap(poll, expected, sent)
        lengths = expected.tolist()
        sent = torch.frombuffer(bytearray().join(outgoing), dtype=torch.uint8)
        received = sent.new_empty(sum(lengths))
        self._swap(poll, received, sent, lengths, sizes)
        ends = itertools.pairwise(itertools.accumulate(lengths, initial=0))
        return [received.numpy()[begin:end].tobytes() for begin, end in ends]

    def _swap(self, poll: Callable[[], None], *arguments: Any) -> None:
        work = self._torch.distributed.all_to_all_single(
            *arguments, group=self._group, async_op=True
        )
        # PyTorch's own wait cannot be interrupted.
        began = time.monotonic()
        while not work.is_completed():
            poll()
            time.sleep(min((time.monotonic() - began) / 8, _LONGEST_NAP))
        try:
            work.wait()
        except RuntimeError as error:
            raise CollectiveError(f"torch.distributed failed: {error}") from error
