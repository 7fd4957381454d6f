"""Finds the Greeks of an Asian, a barrier and a digital call, each in the way that
suits its payoff, and checks them against published values and closed forms.

    KYBOS_DEVICE=gpu,cpu python examples/greeks.py [PATHS]
"""

import math
import statistics
import sys
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

import kybos as kb

# The fifth case of V. Linetsky, "Spectral Expansions for Asian (Average Price)
# Options" (2004). Every option lasts one year.
MARKET = {"spot": 2.0, "vol": 0.5, "rate": 0.05}
STRIKE, BARRIER, STEPS = 2.0, 1.5, 64
GREEKS = {"spot": "delta", "vol": "vega", "rate": "rho"}
# From a numerical inversion of Geman and Yor's transform of that price.
ASIAN_GREEKS = {"spot": 0.5660494294, "vol": 0.4359355779, "rate": 0.3517048918}


@kb.kernel
def asian(rng: kb.Rng, spot: float, vol: float, rate: float) -> float:
    """The payoff has a kink but no jump, so it needs no care."""
    drift, shock = (rate - 0.5 * vol * vol) / STEPS, vol / math.sqrt(STEPS)
    price, total = spot, 0.0
    for _ in range(STEPS):
        price *= math.exp(drift + shock * rng.normal())
        total += price
    average = (total + 0.5 * (spot - price)) / STEPS
    return math.exp(-rate) * max(average - STRIKE, 0.0)


@kb.kernel
def barrier(rng: kb.Rng, spot: float, vol: float, rate: float) -> float:
    """Void once the price touches the barrier. Testing each date would be a jump, so
    a path is weighted by its chance of staying clear between dates."""
    drift, shock = (rate - 0.5 * vol * vol) / STEPS, vol / math.sqrt(STEPS)
    height, survival = math.log(spot / BARRIER), 1.0
    for _ in range(STEPS):
        before = max(height, 0.0)
        height += drift + shock * rng.normal()
        survival *= -math.expm1(-2 * before * max(height, 0.0) / (shock * shock))
    return math.exp(-rate) * survival * max(BARRIER * math.exp(height) - STRIKE, 0.0)


@kb.kernel
def digital(rng: kb.Rng, spot: float, vol: float, rate: float) -> float:
    """The payoff jumps, so the inputs reach it only through a draw, for scores."""
    price = rng.lognormal(math.log(spot) + rate - 0.5 * vol * vol, vol)
    return math.exp(-rate) if price > STRIKE else 0.0


def exact_digital(spot: float, vol: float, rate: float) -> float:
    distance = (math.log(spot / STRIKE) + rate) / vol - 0.5 * vol
    return math.exp(-rate) * statistics.NormalDist().cdf(distance)


def exact_call(spot: float, vol: float, rate: float) -> float:
    share = math.exp(rate) * exact_digital(spot * math.exp(vol * vol), vol, rate)
    return spot * share - STRIKE * exact_digital(spot, vol, rate)


def exact_barrier(spot: float, vol: float, rate: float) -> float:
    image = exact_call(BARRIER**2 / spot, vol, rate)
    weight: float = (BARRIER / spot) ** (2 * rate / vol**2 - 1)
    return exact_call(spot, vol, rate) - weight * image


def slope(price: Callable[..., float], name: str, market: dict[str, float]) -> float:
    up, down = (price(**market | {name: market[name] + x}) for x in (1e-5, -1e-5))
    return (up - down) / 2e-5


OPTIONS: dict[str, Any] = {
    "Asian": (asian, "pathwise", None),
    "barrier": (barrier, "pathwise", exact_barrier),
    "digital": (digital, "score", exact_digital),
}


def greeks(option: str, paths: int, market: dict[str, float]) -> dict[str, Any]:
    kernel, method, _ = OPTIONS[option]
    sample = kernel.sample(paths, *market.values(), generator=kb.Generator(2004))
    found: dict[str, Any] = sample.grad(*GREEKS, method=method)
    return found


def draw(paths: int) -> None:
    figure, plots = plt.subplots(1, 3, figsize=(9, 3), layout="constrained")
    spots = np.linspace(1.55, 3.05, 11).tolist()
    markets = [MARKET | {"spot": spot} for spot in spots]
    for option, (_, _, exact) in OPTIONS.items():
        rows = [greeks(option, paths, market) for market in markets]
        for plot, name in zip(plots, GREEKS, strict=True):
            values, errors = zip(
                *((row[name].value, row[name].stderr) for row in rows), strict=True
            )
            plot.errorbar(spots, values, errors, fmt=".", label=option)
            if exact:
                line = [slope(exact, name, market) for market in markets]
                plot.plot(spots, line, color="black", linewidth=0.8)
            plot.set(xlabel="spot", title=GREEKS[name])
    plots[0].legend()
    figure.savefig("greeks.png")
    plt.close(figure)


def main(paths: int = 1_000_000) -> None:
    print(f"{'':14}{'estimate':>10}{'std error':>11}{'exact':>10}")
    for option, (_, _, exact) in OPTIONS.items():
        for name, found in greeks(option, paths, MARKET).items():
            known = slope(exact, name, MARKET) if exact else ASIAN_GREEKS[name]
            title = f"{option} {GREEKS[name]}"
            print(f"{title:14}{found.value:10.5f}{found.stderr:11.5f}{known:10.5f}")
            if not abs(found.value - known) < 4 * found.stderr:
                sys.exit("that is more than four standard errors from the exact value")
    draw(paths // 10)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
