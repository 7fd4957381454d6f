"""A sample's histogram. NumPy itself works out the edges."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kybos._operands import refuse_missing


class Histogram(NamedTuple):
    """What `np.histogram` gives: the count in each bin, and the bins' edges."""

    counts: NDArray[np.int64]
    edges: NDArray[Any]

    def plot(self, ax: Any = None, **style: Any) -> Any:
        """Draws the counts with matplotlib, and returns the axes.

        The error bars are the square roots of the counts.

        Args:
            ax: The axes to draw on. Left out, the current ones.
            style: Passed on to `ax.stairs`.
        """
        from kybos._plots import plot_bins

        return plot_bins(self.counts, np.sqrt(self.counts), self.edges, ax, **style)


def needs_extremes(bins: Any, limits: Any) -> bool:
    if isinstance(bins, str):
        raise ValueError(
            f"bins={bins!r} would need the stored values; give a number of bins or "
            "their edges"
        )
    return limits is None and np.ndim(bins) == 0


def find_edges(extremes: NDArray[Any], bins: Any, limits: Any) -> NDArray[Any]:
    """`extremes` has the values' type, and is empty if they do not matter."""
    if not np.isfinite(extremes).all():
        raise ValueError(
            "the sample has an infinity or a NaN, so its histogram needs a `range`; "
            "find_nonfinite() gives the item"
        )
    refuse_missing(bins)
    refuse_missing(limits)
    values = extremes.astype(np.uint8) if extremes.dtype == bool else extremes
    return np.histogram_bin_edges(values, bins, limits)
