"""Prices seven continuously averaged Asian calls, and checks them against table 3
of V. Linetsky, "Spectral Expansions for Asian (Average Price) Options" (2004).

    KYBOS_DEVICE=gpu,cpu python examples/asian_option.py [PATHS]
"""

import math
import sys

import kybos as kb

STRIKE = 2.0
# The trapezoidal rule's bias is then below a fifth of the error of 10^7 paths.
STEPS = 64
# Spot, interest rate, volatility, years and the published price.
CASES = [
    (2.0, 0.02, 0.10, 1.0, 0.0559860415),
    (2.0, 0.18, 0.30, 1.0, 0.2183875466),
    (2.0, 0.0125, 0.25, 2.0, 0.1722687410),
    (1.9, 0.05, 0.50, 1.0, 0.1931737903),
    (2.0, 0.05, 0.50, 1.0, 0.2464156905),
    (2.1, 0.05, 0.50, 1.0, 0.3062203648),
    (2.0, 0.05, 0.50, 2.0, 0.3500952190),
]


@kb.kernel
def payoff(
    rng: kb.Rng,
    spot: kb.f32,
    strike: kb.f32,
    drift: kb.f32,
    shock: kb.f32,
    steps: kb.i32,
) -> kb.f32:
    """One path of geometric Brownian motion, given one step's drift and shock."""
    price = spot
    total = 0.0
    for _ in range(steps):
        price *= math.exp(drift + shock * rng.normal())
        total += price
    # The trapezoidal rule gives the first and the last price half a weight each.
    average = (total + 0.5 * (spot - price)) / steps
    return max(average - strike, 0.0)


def main(paths: int = 10_000_000) -> None:
    generator = kb.Generator(2004)
    print("spot  rate    vol   years  estimate    std error   published")
    for spot, rate, volatility, years, published in CASES:
        dt = years / STEPS
        drift = (rate - 0.5 * volatility * volatility) * dt
        shock = volatility * math.sqrt(dt)
        mean = payoff.mean(
            paths, spot, STRIKE, drift, shock, STEPS, generator=generator
        )
        growth = math.exp(rate * years)
        price, error = mean.value / growth, mean.stderr / growth
        print(
            f"{spot:.1f}   {rate:.4f}  {volatility:.2f}  {years:.0f}      "
            f"{price:.8f}  {error:.8f}  {published:.8f}"
        )
        if not abs(price - published) < 4 * error:
            sys.exit("that is more than four standard errors from the published price")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
