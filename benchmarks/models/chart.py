"""Draws the README's chart."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from heats import Result
from matplotlib.figure import Figure

BARS = [("sfc64", "Kybos with sfc64", "#2f6fb3"), ("philox", "with Philox", "#9dbfe3")]


def draw(results: Sequence[Result], machine: str, path: Path) -> None:
    # Text stays text, and the same figures give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "kybos"})
    figure = Figure(figsize=(9, 0.42 * len(results) + 1), layout="constrained")
    axes, rows = figure.subplots(), np.arange(len(results))
    for shift, (engine, label, colour) in zip((-0.2, 0.2), BARS, strict=True):
        speeds = [result.speed("Numba", [engine]) for result in results]
        bars = axes.barh(rows + shift, speeds, 0.4, color=colour, label=label)
        axes.bar_label(bars, fmt="%.1fx", padding=4, fontsize=8)
    fastest = [x.seconds["Numba"] / x.seconds[x.fastest_rival] for x in results]
    axes.vlines(fastest, rows - 0.4, rows + 0.4, "#d1495b", label="the fastest rival")
    axes.set_yticks(rows, [result.title for result in results])
    axes.invert_yaxis()
    axes.margins(x=0.08, y=0.02)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel(f"Speed over Numba's, in f64 on one core ({machine})")
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
