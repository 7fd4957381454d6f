"""Scrambled Sobol points, as a generator for launches."""

from __future__ import annotations

import sys
import warnings
from types import FrameType
from typing import SupportsIndex

from kybos import _native
from kybos._generator import Generator
from kybos._types import f32


class Sobol(Generator):
    """Gives a kernel's items scrambled Sobol points in place of random draws.

    Pass it as `generator=`. Item `i` is point `i // replicates` of the replicate
    `i % replicates`, and its `k`th draw that can be inverted takes dimension `k`.
    Other draws are pseudo-random. The replicates are scrambled independently, and
    an estimate's error comes from their spread.

    The points are most even if the count of items is `replicates` times a power of
    two, and any other count warns. Each launch advances the position by 1, and so
    scrambles anew. It has no draws of its own on the host.

    Args:
        seed: An integer in [0, 2**64). Left out, the operating system gives one.
        replicates: The number of independently scrambled copies, from 1 to 4096.

    Example:
        >>> @kb.kernel
        ... def draw(rng: kb.Rng):
        ...     return rng.random()
        >>> draw.mean(2**12, generator=kb.Sobol(1)).stderr < 1e-4
        True
    """

    def __init__(
        self, seed: SupportsIndex | None = None, *, replicates: SupportsIndex = 16
    ) -> None:
        _native.GeneratorBase.__init__(self, seed, 0, "sobol", replicates)
        self._placement, self._default_float = None, f32

    @property
    def replicates(self) -> int:
        """The number of independently scrambled copies."""
        return self.get_state().replicates

    def __repr__(self) -> str:
        state = self.get_state()
        return (
            f"<Sobol seed={state.seed}, stream={state.stream}, "
            f"position={state.position}, replicates={state.replicates}>"
        )


def _level_of_user() -> int:
    """The `stacklevel`, for the caller, of the first frame outside Kybos."""
    frame: FrameType | None = sys._getframe(1)
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("kybos."):
        frame, level = frame.f_back, level + 1
    return level


def warn_if_unbalanced(count: int, replicates: int) -> None:
    """For a count of items. A `range` may be one chunk of a balanced whole."""
    points, spare = divmod(count, replicates)
    if not spare and points.bit_count() <= 1:
        return
    above = replicates << points.bit_length()
    choices = f"{above // 2} or {above}" if points else str(above)
    warnings.warn(
        f"{count} items leave {replicates} replicates of Sobol points unbalanced, "
        "which can make the error much larger; use the replicates times a power of "
        f"two, such as {choices}",
        stacklevel=_level_of_user(),
    )
