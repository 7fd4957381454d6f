"""Finds the worst losses of a book of loans, without storing a single scenario.

    KYBOS_DEVICE=gpu,cpu python examples/credit_portfolio.py [SCENARIOS]

A borrower defaults if its assets, which follow the market in part, fall too low.
Given the market, defaults are independent. So the exact distribution of the loss,
to check against, is an integral of convolutions. The picture goes to
credit_portfolio.png.
"""

import math
import sys
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import kybos as kb

LEVEL = 0.999


class Loan(NamedTuple):
    exposure: int
    """What a default loses."""
    threshold: float
    """The borrower defaults if its assets, a standard normal, lie below this."""
    loading: float
    """The correlation of those assets with the market."""


@kb.kernel(default_float=kb.f64)
def loss(rng: kb.Rng, book: kb.Array[Loan]):
    market = rng.normal()
    total = 0
    for loan in book:
        assets = loan.loading * market + math.sqrt(1 - loan.loading**2) * rng.normal()
        if assets < loan.threshold:
            total += loan.exposure
    return total


def make_book() -> np.ndarray:
    """A hundred loans, of 20 sizes and five ratings."""
    ratings = [(0.001, 0.6), (0.004, 0.55), (0.01, 0.5), (0.03, 0.45), (0.08, 0.4)]
    loans = [
        Loan(exposure, round(stats.norm.ppf(chance), 4), loading)
        for chance, loading in ratings
        for exposure in range(1, 21)
    ]
    return np.array(loans, list(Loan.__annotations__.items()))


def exact_chances(book: np.ndarray) -> np.ndarray:
    """The chance of each loss, from 0 to the whole book."""
    markets, step = np.linspace(-8, 8, 161, retstep=True)
    chances = np.zeros((book["exposure"].sum() + 1, len(markets)))
    chances[0] = 1
    for exposure, threshold, loading in book:
        p = stats.norm.cdf(threshold, loading * markets, math.sqrt(1 - loading**2))
        chances = (1 - p) * chances + p * np.roll(chances, exposure, axis=0)
    return chances @ stats.norm.pdf(markets) * step


def draw(losses: kb.Sample, chances: np.ndarray, marks: dict[str, float]) -> None:
    width, bins = 10, 50
    counts, edges = losses.histogram(bins, (-0.5, width * bins - 0.5))
    exact = chances[: width * bins].reshape(bins, width).sum(axis=1)
    figure, axes = plt.subplots(figsize=(7, 3), layout="constrained")
    axes.stairs(counts / len(losses), edges, fill=True, alpha=0.5, label="simulated")
    axes.plot(edges[:-1] + width / 2, exact, "k.", markersize=4, label="exact")
    for (name, value), style in zip(marks.items(), ["--", ":"], strict=True):
        axes.axvline(value, color="C3", linestyle=style, label=f"{LEVEL:.1%} {name}")
    axes.set(xlabel="loss", ylabel="chance", yscale="log")
    axes.legend()
    figure.savefig("credit_portfolio.png")
    plt.close(figure)


def main(scenarios: int = 10_000_000) -> None:
    book = make_book()
    losses = loss.sample(scenarios, book, generator=kb.Generator(1987))
    at_risk, shortfall = int(losses.quantile(LEVEL)), float(losses.tail_mean(LEVEL))

    chances = exact_chances(book)
    exact = stats.rv_discrete(values=(range(len(chances)), chances))
    exact_at_risk = int(exact.ppf(LEVEL))
    exact_shortfall = exact.expect(lb=exact_at_risk, conditional=True)
    print(f"{LEVEL:<20.1%}{'estimate':>10}{'exact':>10}")
    print(f"{'value at risk':20}{at_risk:10}{exact_at_risk:10}")
    print(f"{'expected shortfall':20}{shortfall:10.2f}{exact_shortfall:10.2f}")

    # The share of scenarios below any loss is binomial, which bounds the quantile.
    margin = 4 * math.sqrt(LEVEL * (1 - LEVEL) / scenarios)
    if not exact.cdf(at_risk - 1) - margin < LEVEL < exact.cdf(at_risk) + margin:
        sys.exit("the value at risk is more than four standard errors out")
    tail = chances[at_risk:]
    beyond = stats.rv_discrete(values=(range(at_risk, len(chances)), tail / tail.sum()))
    error = beyond.std() / math.sqrt(scenarios * tail.sum())
    if not abs(shortfall - beyond.mean()) < 4 * error:
        sys.exit("the expected shortfall is more than four standard errors out")
    draw(losses, chances, {"value at risk": at_risk, "expected shortfall": shortfall})


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
