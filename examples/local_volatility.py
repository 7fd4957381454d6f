"""Fits a local-volatility surface to the prices of options, with SciPy's optimiser.

    python examples/local_volatility.py [PATHS]

The misfit is a function of many prices, and each price of the whole surface. Its
gradient is that of one portfolio, which holds each option in proportion to its
error. So one run backwards gives it, however many options and knots there are.

The quotes come from a model whose prices and local volatility are known exactly.
"""

import math
import sys

import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize, stats

import kybos as kb

DATES, STEPS_A_DATE = 4, 12
DT = 1 / (DATES * STEPS_A_DATE)
YEARS = np.arange(1, DATES + 1) / DATES
STRIKES = np.linspace(0.8, 1.2, 9)
"""As shares of the spot."""
KNOTS = np.linspace(-0.6, 0.6, 25)
"""The logarithms of the prices at which the surface is given, in each period."""
SMOOTHING = 0.3

# In the market, the price plus SHIFT is lognormal.
SHIFT, MARKET_VOLS = 1.5, np.array([0.11, 0.095, 0.085, 0.08])
TRUTH = np.outer(MARKET_VOLS, 1 + SHIFT * np.exp(-KNOTS))


@kb.func
def payoffs(rng: kb.Rng, surface):
    """Of a put at each strike below the spot, and of a call at the others."""
    paid, x = np.zeros((DATES, len(STRIKES))), 0.0
    for date in range(DATES):
        for _ in range(STEPS_A_DATE):
            vol = np.interp(x, KNOTS, surface[date])
            x += vol * (math.sqrt(DT) * rng.normal() - 0.5 * DT * vol)
        price = math.exp(x)
        for k in range(len(STRIKES)):
            gain = STRIKES[k] - price if STRIKES[k] < 1 else price - STRIKES[k]
            paid[date, k] = max(gain, 0.0)
    return paid


@kb.kernel(default_float=kb.f64)
def options(rng: kb.Rng, surface: kb.Array[float, 2]):
    return payoffs(rng, surface)


@kb.kernel(default_float=kb.f64)
def portfolio(rng: kb.Rng, surface: kb.Array[float, 2], held: kb.Array[float, 2]):
    return np.sum(held * payoffs(rng, surface))


def market() -> tuple[np.ndarray, np.ndarray]:
    """The quotes, and how much each moves with the volatility near the money."""
    spread = np.sqrt(np.cumsum(MARKET_VOLS**2) / DATES)[:, None]
    d = np.log((1 + SHIFT) / (STRIKES + SHIFT)) / spread + spread / 2
    cdf = stats.norm.cdf
    calls = (1 + SHIFT) * cdf(d) - (STRIKES + SHIFT) * cdf(d - spread)
    vegas = np.sqrt(YEARS)[:, None] * stats.norm.pdf(d)
    return calls - np.maximum(1 - STRIKES, 0), vegas


def calibrate(paths: int) -> optimize.OptimizeResult:
    quotes, vegas = market()
    bend = np.diff(np.eye(len(KNOTS)), 2)

    def misfit(flat: np.ndarray) -> tuple[float, np.ndarray]:
        surface = flat.reshape(TRUTH.shape)
        # The same seed gives the same paths, so the misfit has no noise.
        prices = options.mean(paths, surface, generator=kb.Sobol(1)).value
        errors, bends = (prices - quotes) / vegas, surface @ bend
        held = 2 * errors / vegas
        sample = portfolio.sample(paths, surface, held, generator=kb.Sobol(1))
        gradient = sample.grad("surface")["surface"].value
        gradient = gradient + 2 * SMOOTHING * bends @ bend.T
        return np.sum(errors**2) + SMOOTHING * np.sum(bends**2), gradient.ravel()

    return optimize.minimize(
        misfit,
        np.full(TRUTH.size, 0.2),
        jac=True,
        method="L-BFGS-B",
        bounds=[(0.01, 1)] * TRUTH.size,
        options={"ftol": 1e-7},
    )


def draw(surface: np.ndarray) -> None:
    figure, axes = plt.subplots(figsize=(7, 3), layout="constrained")
    axes.axvspan(STRIKES[0], STRIKES[-1], color="0.93", label="quoted strikes")
    for year, fitted, true in zip(YEARS, surface, TRUTH, strict=True):
        (line,) = axes.plot(np.exp(KNOTS), true, linewidth=0.8)
        label = f"until {12 * year:.0f} months"
        axes.plot(np.exp(KNOTS), fitted, "o", color=line.get_color(), label=label)
    axes.set(xlabel="price over the spot", ylabel="local volatility")
    axes.set(xlim=(0.7, 1.4), ylim=(0.15, 0.37))
    axes.legend(ncols=2, fontsize="small")
    figure.savefig("local_volatility.png")
    plt.close(figure)


def main(paths: int = 2**14) -> None:
    fit = calibrate(paths)
    surface = fit.x.reshape(TRUTH.shape)
    print(f"{surface.size} volatilities, fitted in {fit.nfev} evaluations")
    is_quoted = (np.exp(KNOTS) > STRIKES[0]) & (np.exp(KNOTS) < STRIKES[-1])
    errors = np.abs(surface - TRUTH)[:, is_quoted].max(axis=1)
    print("months  largest error among the quoted strikes")
    for year, error in zip(YEARS, errors, strict=True):
        print(f"{12 * year:6.0f}{error:9.4f}")
    draw(surface)
    if not errors.max() < 0.005 + 2 / math.sqrt(paths):
        sys.exit("the fitted surface is wrong")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
