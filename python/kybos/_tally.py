"""`Tally`: bins that kernels add to exactly."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from kybos import _native
from kybos._native import Device, Queue

_ONLY_IN_KERNELS = (
    "only a kernel can index a tally, as in `tally[i] += weight`; outside one, read "
    "`tally.total[i]`"
)


class Tally(_native.TallyBase):
    """Bins that a kernel adds to, as in `dose[ring, layer] += weight`.

    Nothing is rounded until a bin is read, so the result has the same bits on every
    device and under any split of the items. It accumulates over launches, and one that
    fails or is cancelled leaves it as it was.

    Args:
        shape: The number of bins along each axis.
        batches: With these, item `i` belongs to batch `i % batches`, and `stderr` comes
            from the scatter of the batches.
        device: Where its launches run. Left out, launches on any device may use it.

    Example:
        >>> @kb.kernel
        ... def add(i: kb.Index, bins: kb.Tally):
        ...     bins[i % 2] += i
        >>> bins = kb.Tally(2)
        >>> done = add.launch(6, bins)
        >>> bins.total.tolist()
        [6.0, 9.0]
    """

    def __init__(
        self,
        shape: int | Sequence[int],
        *,
        batches: int | None = None,
        device: str | Device | Queue | None = None,
    ) -> None:
        super().__init__(shape, batches, device)

    def merge(self, other: Tally) -> Self:
        """A new tally that holds what was added to both, exactly.

        Args:
            other: A tally with the same shape and batches.

        Example:
            >>> kb.Tally(4).merge(kb.Tally(4)).shape
            (4,)
        """
        if not isinstance(other, Tally):
            raise TypeError(
                f"a tally merges with another tally, not {type(other).__name__}"
            )
        merged = type(self).__new__(type(self))
        _native.TallyBase.__init__(merged, self, other)
        return merged

    def plot(self, edges: Any = None, *, ax: Any = None, **style: Any) -> Any:
        """Draws `mean` with matplotlib, and returns the axes.

        One axis of bins gives steps, with error bars if there are batches. Two give an
        image.

        Args:
            edges: Those of the bins along the first axis.
            ax: The matplotlib axes to draw on. Left out, the current ones.
            style: Passed on to matplotlib.
        """
        from kybos._plots import plot_bins

        if len(self.shape) not in (1, 2):
            raise ValueError(
                f"a tally of shape {self.shape} cannot be plotted, as it needs one "
                "axis or two; plot a slice of its `mean` instead"
            )
        errors = self.stderr if self.batches and len(self.shape) == 1 else None
        return plot_bins(self.mean, errors, edges, ax=ax, **style)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a tally of shape () has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: Any) -> Any:
        raise TypeError(_ONLY_IN_KERNELS)

    def __setitem__(self, index: Any, value: Any) -> None:
        raise TypeError(_ONLY_IN_KERNELS)

    def __repr__(self) -> str:
        batches = f", batches={self.batches}" if self.batches else ""
        device = f", device={self.device.filter_string!r}" if self.device else ""
        return f"Tally({self.shape}{batches}{device})"
