"""Prices a put that may be exercised early, by least squares on simulated paths.

    KYBOS_DEVICE=gpu,cpu python examples/american_put.py [PATHS]

The method is that of F. A. Longstaff and E. S. Schwartz, "Valuing American options by
simulation: a simple least-squares approach" (2001), and the prices to check are the
finite-difference ones in its table 1. The regression's sums are exact and its
equations are solved in fractions, so the rule of exercise has the same bits on every
device. The picture goes to american_put.png.
"""

import math
import sys
from fractions import Fraction

import matplotlib.pyplot as plt
import numpy as np

import kybos as kb

STRIKE, RATE, VOLATILITY = 40.0, 0.06, 0.2
DATES = 50
DT = 1 / DATES
TERMS = 6
PUBLISHED = {36.0: 4.478, 40.0: 2.314, 44.0: 1.110}
# A fitted rule is a little worse than the best one, which lowers the price.
BIAS = 0.005


@kb.func
def advanced(rng, price):
    drift = (RATE - VOLATILITY * VOLATILITY / 2) * DT
    return price * math.exp(drift + VOLATILITY * math.sqrt(DT) * rng.normal())


@kb.func
def payoff(price, date):
    """In today's money. Date 0 is the first after today."""
    return max(STRIKE - price, 0) * math.exp(-RATE * DT * (date + 1))


@kb.func
def basis(price):
    powers = np.ones(TERMS)
    for k in range(1, TERMS):
        powers[k] = powers[k - 1] * (1 - price / STRIKE)
    return powers


@kb.func
def exercises(price, date, rule):
    """`rule[date]` estimates what it is worth to wait."""
    return price < STRIKE and payoff(price, date) > basis(price) @ rule[date]


@kb.kernel(default_float=kb.f64)
def simulate(rng: kb.Rng):
    # Paths that start far apart give one rule for all of today's prices.
    price = rng.uniform(30, 44)
    path = np.empty(DATES)
    for date in range(DATES):
        price = path[date] = advanced(rng, price)
    return path, payoff(price, DATES - 1)


@kb.kernel
def normal_equations(
    i: kb.Index, date: int, paths: kb.Array[float, 2], cash: kb.Array[float]
):
    # Only a path in the money has a choice to make.
    x = basis(paths[i, date]) * (paths[i, date] < STRIKE)
    return np.outer(x, x), x * cash[i]


@kb.kernel
def exercise(
    i: kb.Index,
    date: int,
    rule: kb.Array[float, 2],
    paths: kb.Array[float, 2],
    cash: kb.Array[float],
):
    if exercises(paths[i, date], date, rule):
        cash[i] = payoff(paths[i, date], date)


@kb.kernel(default_float=kb.f64)
def follow(rng: kb.Rng, price: float, rule: kb.Array[float, 2]):
    for date in range(DATES):
        price = advanced(rng, price)
        if exercises(price, date, rule):
            return payoff(price, date)
    return 0.0


def solve(matrix: np.ndarray, right: np.ndarray) -> list[float]:
    """Gauss and Jordan's elimination, which rounds only its answer."""
    rows = np.vectorize(Fraction, [object])(np.column_stack([matrix, right]))
    for k in range(len(rows)):
        pivot = rows[k] / rows[k, k]
        rows -= np.outer(rows[:, k], pivot)
        rows[k] = pivot
    return [float(x) for x in rows[:, -1]]


def fit(count: int, generator: kb.Generator) -> np.ndarray:
    paths, cash = simulate.map(count, generator=generator)
    # Nothing is gained by waiting on the last date, so its row stays zero.
    rule = np.zeros((DATES, TERMS))
    for date in reversed(range(DATES - 1)):
        rule[date] = solve(*normal_equations.sum(count, date, paths, cash))
        exercise.launch(count, date, rule, paths, cash).wait()
    return rule


def draw(rule: np.ndarray) -> None:
    years, prices = DT * np.arange(1, DATES + 1), np.linspace(30, STRIKE, 201)
    # Helpers can be called from Python too.
    chosen = [[exercises(x, date, rule) for date in range(DATES)] for x in prices]
    figure, axes = plt.subplots(figsize=(7, 3), layout="constrained")
    axes.pcolormesh(years, prices, chosen, cmap="Oranges", vmax=4)
    axes.text(0.5, 31, "exercise", horizontalalignment="center")
    axes.axhline(STRIKE, color="black", linewidth=0.8)
    for path in np.asarray(simulate.map(8, generator=kb.Generator(3))[0]):
        stops = (d for d in range(DATES) if exercises(path[d], d, rule))
        last = next(stops, DATES - 1)
        axes.plot(years[: last + 1], path[: last + 1], "-o", markevery=[last])
    axes.set(xlabel="years", ylabel="price of the stock", ylim=(30, 50))
    figure.savefig("american_put.png")
    plt.close(figure)


def main(paths: int = 200_000) -> None:
    generator = kb.Generator(2001)
    rule = fit(paths, generator)
    print("spot  estimate  std error  published")
    for spot, published in PUBLISHED.items():
        # New paths, since a rule does too well on those that it was fitted to.
        price = follow.mean(paths, spot, rule, generator=generator)
        print(f"{spot:4.0f}{price.value:10.4f}{price.stderr:11.4f}{published:11.3f}")
        if not abs(price.value - published) < 4 * price.stderr + BIAS:
            sys.exit("that is more than four standard errors from the published price")
    draw(rule)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
