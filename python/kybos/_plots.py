"""Pictures of binned results. Only this needs matplotlib."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def _current_axes() -> Any:
    try:
        return importlib.import_module("matplotlib.pyplot").gca()
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "plot() needs matplotlib: pip install matplotlib", name=error.name
        ) from None


def plot_bins(
    values: ArrayLike,
    errors: ArrayLike | None,
    edges: ArrayLike | None = None,
    ax: Any = None,
    **style: Any,
) -> Any:
    """Draws one axis as steps with error bars, or two as an image. Gives the axes.

    `edges` are those of the bins on the first axis; without them, bin j lies round j.
    """
    heights = np.asarray(values, dtype=float)
    if heights.ndim not in (1, 2):
        raise ValueError(
            f"plot() draws one axis or two, not {heights.ndim}; "
            "draw a slice or a sum of the values with matplotlib"
        )
    ends = np.arange(len(heights) + 1) - 0.5 if edges is None else np.asarray(edges)
    if ends.shape != (len(heights) + 1,):
        raise ValueError(
            f"{len(heights)} bins have {len(heights) + 1} edges, not {ends.size}"
        )
    ax = _current_axes() if ax is None else ax
    if heights.ndim == 2:
        image = ax.pcolormesh(
            np.arange(heights.shape[1] + 1) - 0.5, ends, heights, **style
        )
        ax.figure.colorbar(image, ax=ax)
        return ax
    steps = ax.stairs(heights, ends, **style)
    if errors is not None:
        color = steps.get_facecolor() if steps.get_fill() else steps.get_edgecolor()
        middles = ends[:-1] / 2 + ends[1:] / 2
        ax.errorbar(middles, heights, yerr=errors, fmt="none", ecolor=color)
    return ax
