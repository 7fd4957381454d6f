"""Draws the gallery's pictures for the examples that save none of their own.

python utils/gallery.py docs/pictures
"""

import math
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import kybos as kb

EXAMPLES = Path(__file__).parents[1] / "examples"


def asian_option(example: Any, figure: Figure) -> None:
    axes, generator = figure.subplots(), kb.Generator(2004)
    for case, (spot, rate, volatility, years, price) in enumerate(example.CASES, 1):
        dt = years / example.STEPS
        step = (rate - volatility**2 / 2) * dt, volatility * math.sqrt(dt)
        mean = example.payoff.mean(
            10**6, spot, example.STRIKE, *step, example.STEPS, generator=generator
        )
        discount = math.exp(-rate * years)
        gap, error = discount * mean.value - price, discount * mean.stderr
        axes.errorbar(case, gap, 2 * error, fmt="C0o")
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set(xlabel="case", ylabel="estimate less published price")


def basket_option(example: Any, figure: Figure) -> None:
    returns = kb.Generator(7).multivariate_normal(
        example.MEAN, example.COVARIANCE, 10**5, dtype=kb.f32
    )
    strikes = np.linspace(70, 150, 17).tolist()
    means = [example.payoffs.mean(len(returns), returns, x) for x in strikes]
    axes = figure.subplots()
    formula = [example.expected_geometric_payoff(x) for x in strikes]
    axes.plot(strikes, formula, "k", linewidth=0.8, label="geometric, by its formula")
    axes.plot(strikes, [a.value for a, _ in means], ".", label="geometric")
    axes.plot(strikes, [a.value + b.value for a, b in means], ".", label="arithmetic")
    axes.set(xlabel="strike", ylabel="mean payoff")
    axes.legend()


def draw_counts(figure: Figure, counts: Any, mean: float, label: str) -> None:
    axes, cells = figure.subplots(), np.bincount(counts)
    axes.bar(np.arange(len(cells)), cells / cells.sum())
    axes.axvline(mean, color="black", linewidth=0.8, label="exact mean")
    axes.set(xlabel=label, ylabel="share of the cells")
    axes.legend()


def gillespie(example: Any, figure: Figure) -> None:
    results = example.moments.map(10**5, example.DURATION, generator=kb.Generator(1))
    draw_counts(figure, np.asarray(results[1]), example.PROTEIN, "proteins in a cell")


def reaction_network(example: Any, figure: Figure) -> None:
    reactions, start, exact = example.CASES[1]
    network = example.parse(list(exact), reactions)
    counts = example.simulate.map(
        10**5, network, np.array(start), example.DURATION, generator=kb.Generator(1)
    )
    draw_counts(figure, np.asarray(counts)[:, 1], exact["dimer"], "dimers in a cell")


def ising(example: Any, figure: Figure) -> None:
    generator = kb.Generator(1944)
    for axes, temperature in zip(figure.subplots(1, 3), (2.0, 2.4, 3.0), strict=True):
        spins = np.ones((1, example.SIDE, example.SIDE), kb.i32)
        for sweep in range(1000):
            example.heat_bath.launch(
                spins.size // 2, spins, sweep % 2, 1 / temperature, generator=generator
            )
        axes.imshow(spins[0], cmap="Blues", vmin=-1, vmax=1.5)
        axes.set(title=f"T = {temperature}", xticks=[], yticks=[])


def dropout(example: Any, figure: Figure) -> None:
    x, state = np.linspace(0.1, 2, 80, dtype=kb.f32), kb.Generator(1).get_state()
    y = example.forward.map(len(x), x, example.RATE, generator=state)
    slope = example.backward.map(len(x), x, x / x, example.RATE, generator=state)
    axes = figure.subplots()
    axes.plot(x, np.asarray(y), "o", fillstyle="none", label="output")
    axes.plot(x, np.asarray(slope), ".", label="gradient")
    axes.set(xlabel="input")
    axes.legend()


def main(folder: Path) -> None:
    for draw in (
        asian_option,
        basket_option,
        gillespie,
        reaction_network,
        ising,
        dropout,
    ):
        names = runpy.run_path(str(EXAMPLES / f"{draw.__name__}.py"))
        figure = Figure(figsize=(7, 2.8), layout="constrained")
        draw(SimpleNamespace(**names), figure)
        figure.savefig(folder / f"{draw.__name__}.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
