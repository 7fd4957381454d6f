"""Draws the README's chart."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from timing import Row


def draw(rows: Sequence[Row], processor: str, path: Path) -> None:
    # Text stays text, and the same figures give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "kybos"})
    figure = Figure(figsize=(9, 0.33 * len(rows) + 1), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(range(len(rows)), [row.ratio for row in rows], color="#2f6fb3")
    labels = [f"{row.ratio:.1f}x {row.rival.split(',')[0]}" for row in rows]
    axes.bar_label(bars, labels, padding=4)
    axes.set_yticks(range(len(rows)), [row.workload for row in rows])
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.margins(x=0.2, y=0.02)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel(f"Speed over the fastest rival, on one core of an {processor}")
    figure.savefig(path, metadata={"Date": None, "Creator": None})
