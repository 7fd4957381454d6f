"""The stream that a kernel draws from."""

from __future__ import annotations

from typing import Any

from numpy.typing import DTypeLike

from kybos import _draws
from kybos._types import only_in_kernels


class Rng(_draws.Rng):
    """An item's own random stream: annotate a kernel parameter to be given one.

    A float draw has the type of its typed parameters, else `dtype`, else f32.
    A parameter out of its range fails the launch.
    """

    def __init__(self) -> None:
        raise TypeError(
            "a launch gives each item its Rng; outside kernels, use kb.Generator, or "
            "k.sample(...).rng(i) for the stream of one item"
        )

    def fold_in(self, x: Any) -> Rng:
        """Derives a new stream from this one and an integer, and draws nothing."""
        only_in_kernels("Rng.fold_in")

    def clone(self) -> Rng:
        """A stream that repeats the draws that follow in this one."""
        only_in_kernels("Rng.clone")

    def round(self, x: Any, dtype: DTypeLike) -> Any:
        """Rounds to `kb.f16` or `kb.bf16` at random, without bias, and gives an f32.

        It draws 32 bits for each element.
        """
        only_in_kernels("Rng.round")

    def brownian(self, times: Any) -> Any:
        """A local array of a standard Brownian motion's values at rising `times`.

        It takes one normal for each time: for the path's end first, and then for ever
        finer detail. The path is f32 if the times are, and otherwise f64.
        """
        only_in_kernels("Rng.brownian")
