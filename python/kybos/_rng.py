"""The stream that a kernel draws from."""

from __future__ import annotations

from typing import Any

from numpy.typing import DTypeLike

from kybos._types import i64, only_in_kernels, u32


class Rng:
    """An item's own random stream: annotate a kernel parameter to be given one.

    A float draw has the type of its typed parameters, else `dtype`, else f32.
    A parameter out of its range fails the launch.
    """

    def __init__(self) -> None:
        raise TypeError(
            "a launch gives each item its Rng; outside kernels, use kb.Generator"
        )

    def bits(self, *, dtype: DTypeLike = u32) -> Any:
        """Draws a u32 or u64 whose bits are all random."""
        only_in_kernels("Rng.bits")

    def random(self, *, dtype: DTypeLike | None = None) -> Any:
        """Draws uniformly from [0, 1)."""
        only_in_kernels("Rng.random")

    def uniform(
        self, low: Any = 0.0, high: Any = 1.0, *, dtype: DTypeLike | None = None
    ) -> Any:
        """Draws uniformly from [low, high)."""
        only_in_kernels("Rng.uniform")

    def normal(
        self, loc: Any = 0.0, scale: Any = 1.0, *, dtype: DTypeLike | None = None
    ) -> Any:
        """Draws a normal with mean `loc` and standard deviation `scale`."""
        only_in_kernels("Rng.normal")

    def exponential(self, scale: Any = 1.0, *, dtype: DTypeLike | None = None) -> Any:
        """Draws an exponential with mean `scale`."""
        only_in_kernels("Rng.exponential")

    def integers(self, low: Any, high: Any = None, *, dtype: DTypeLike = i64) -> Any:
        """Draws an integer from [low, high), or from [0, low), without bias."""
        only_in_kernels("Rng.integers")

    def bernoulli(self, p: Any = 0.5) -> Any:
        """Draws a bool that is true with probability `p`."""
        only_in_kernels("Rng.bernoulli")

    def gamma(
        self, shape: Any, scale: Any = 1.0, *, dtype: DTypeLike | None = None
    ) -> Any:
        """Draws from the gamma distribution with mean `shape * scale`."""
        only_in_kernels("Rng.gamma")

    def beta(self, a: Any, b: Any, *, dtype: DTypeLike | None = None) -> Any:
        """Draws from the beta distribution with mean `a / (a + b)`."""
        only_in_kernels("Rng.beta")

    def poisson(self, lam: Any = 1.0) -> Any:
        """Draws an i64 from the Poisson distribution with mean `lam`."""
        only_in_kernels("Rng.poisson")

    def binomial(self, n: Any, p: Any) -> Any:
        """Draws an i64 count of successes in `n` trials of probability `p`."""
        only_in_kernels("Rng.binomial")

    def fold_in(self, x: Any) -> Rng:
        """Derives a new stream from this one and an integer, and draws nothing."""
        only_in_kernels("Rng.fold_in")
