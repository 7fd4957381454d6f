"""The stream that a kernel draws from."""

from __future__ import annotations

from typing import Any

from numpy.typing import DTypeLike

from kybos import _draws
from kybos._types import only_in_kernels


class Rng(_draws.Rng):
    """An item's own random stream: annotate a kernel parameter to be given one.

    A float draw has the type of its typed parameters, else `dtype`, else the kernel's
    `default_float`. A parameter out of its range fails the launch.

    Example:
        >>> @kb.kernel
        ... def draw(rng: kb.Rng):
        ...     return rng.normal() + rng.poisson(3.0)
    """

    def __init__(self) -> None:
        raise TypeError(
            "a launch gives each item its Rng; outside kernels, use kb.Generator, or "
            "k.sample(...).rng(i) for the stream of one item"
        )

    def fold_in(self, x: Any) -> Rng:
        """Derives a new stream from this one and an integer, and draws nothing.

        Args:
            x: An integer, which picks one of many independent streams.

        Example:
            >>> @kb.kernel
            ... def draw(rng: kb.Rng):
            ...     other = rng.fold_in(7)
            ...     return other.random()
        """
        only_in_kernels("Rng.fold_in")

    def clone(self) -> Rng:
        """A stream that repeats the draws that follow in this one.

        Example:
            >>> @kb.kernel
            ... def draw(rng: kb.Rng):
            ...     twin = rng.clone()
            ...     return rng.random() - twin.random()
            >>> draw.sum(100)
            0.0
        """
        only_in_kernels("Rng.clone")

    def round(self, x: Any, dtype: DTypeLike) -> Any:
        """Rounds to `kb.f16` or `kb.bf16` at random, without bias, and gives an f32.

        It draws 32 bits for each element.

        Args:
            x: An f32 or an f64, or an array of them.
            dtype: `kb.f16` or `kb.bf16`.

        Example:
            >>> @kb.kernel
            ... def draw(rng: kb.Rng):
            ...     return rng.round(kb.f32(0.1), kb.f16)
        """
        only_in_kernels("Rng.round")

    def brownian(self, times: Any) -> Any:
        """A local array of a standard Brownian motion's values at rising `times`.

        It takes one normal for each time: for the path's end first, and then for ever
        finer detail. The path is f32 if the times are, and otherwise f64.

        Args:
            times: An array of finite times, from 0 up and in order.

        Example:
            >>> @kb.kernel
            ... def draw(rng: kb.Rng):
            ...     return rng.brownian(np.array([0.25, 0.5, 1.0]))
        """
        only_in_kernels("Rng.brownian")
