"""Prices calls on a basket of five correlated stocks. A call on their geometric
mean has a formula, which checks the simulation and then serves as its control.

    KYBOS_DEVICE=gpu,cpu python examples/basket_option.py [PATHS]
"""

import math
import statistics
import sys

import numpy as np

import kybos as kb

SPOT, RATE, YEARS, CORRELATION = 100.0, 0.03, 1.0, 0.4
VOLATILITIES = np.array([0.15, 0.20, 0.25, 0.30, 0.35])
STOCKS = len(VOLATILITIES)
# The mean and the covariance of the stocks' log returns.
MEAN = (RATE - 0.5 * VOLATILITIES**2) * YEARS
COVARIANCE = np.outer(VOLATILITIES, VOLATILITIES) * YEARS
COVARIANCE[~np.eye(STOCKS, dtype=bool)] *= CORRELATION


@kb.kernel
def payoffs(
    path: kb.Index, returns: kb.Array[kb.f32, 2], strike: kb.f32
) -> tuple[kb.f32, kb.f32]:
    """The geometric call's payoff, and what the arithmetic one pays on top."""
    prices = logarithms = 0.0
    for stock in range(STOCKS):
        growth = returns[path, stock]
        prices += SPOT * math.exp(growth)
        logarithms += growth
    geometric = max(SPOT * math.exp(logarithms / STOCKS) - strike, 0.0)
    return geometric, max(prices / STOCKS - strike, 0.0) - geometric


def expected_geometric_payoff(strike: float) -> float:
    """Black's formula, as a geometric mean of lognormals is lognormal."""
    spread = math.sqrt(COVARIANCE.mean())
    forward = SPOT * math.exp(MEAN.mean() + 0.5 * spread**2)
    above = math.log(forward / strike) / spread + 0.5 * spread
    cdf = statistics.NormalDist().cdf
    return forward * cdf(above) - strike * cdf(above - spread)


def main(paths: int = 2_000_000) -> None:
    # One matrix product correlates the normals of all the paths.
    returns = kb.Generator(7).multivariate_normal(MEAN, COVARIANCE, paths, dtype=kb.f32)
    discount = math.exp(-RATE * YEARS)
    print("strike  geometric  std error  formula  arithmetic  std error")
    for strike in (80.0, 90.0, 100.0, 110.0, 120.0):
        geometric, excess = payoffs.mean(paths, returns, strike)
        formula = expected_geometric_payoff(strike)
        print(
            f"{strike:6.0f}  {discount * geometric.value:9.4f}  "
            f"{discount * geometric.stderr:9.4f}  {discount * formula:7.4f}  "
            f"{discount * (formula + excess.value):10.4f}  "
            f"{discount * excess.stderr:9.4f}"
        )
        if not abs(geometric.value - formula) < 4 * geometric.stderr:
            sys.exit("that is more than four standard errors from the formula")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
