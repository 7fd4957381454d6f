"""How much sooner Sobol points price the Asian option to a standard error of 1e-5.

    KYBOS_NUM_THREADS=1 python benchmarks/sobol.py [--plot docs/sobol.svg]

Plain draws need over a billion paths for that. Their error falls as the square root
of the count, so their time is scaled up from a shorter run unless `--whole` is given.
"""

import argparse
import functools
import math
import statistics
from collections.abc import Callable
from typing import Any

import numpy as np
from option import (
    DRIFT,
    PRICE,
    RATE,
    SHOCK,
    SPOT,
    STEPS,
    STRIKE,
    VOLATILITY,
    payoff_kernel,
)
from timing import HEADER, Row, cpu_seconds

import kybos as kb

GOAL, TARGET_ERROR = 200, 1e-5
# The trapezoidal rule's price is this near to the continuous one.
BIAS = 3e-5
SEEDS = range(8)
DISCOUNT = math.exp(-RATE)

Pricer = Callable[[int, Any], kb.Estimate]


def by_steps(dtype: Any) -> Pricer:
    kernel = payoff_kernel(dtype)
    return lambda paths, generator: kernel.mean(
        paths, SPOT, DRIFT, SHOCK, STEPS, generator=generator
    )


def by_bridge(dtype: Any) -> Pricer:
    times = np.arange(1, STEPS + 1, dtype=dtype) / STEPS

    @kb.kernel
    def payoff(rng: kb.Rng) -> Any:
        path = rng.brownian(times)
        price = total = dtype(0)
        for j in range(STEPS):
            price = SPOT * math.exp(DRIFT * STEPS * times[j] + VOLATILITY * path[j])
            total += price
        return max((total + 0.5 * (SPOT - price)) / STEPS - STRIKE, 0.0)

    return lambda paths, generator: payoff.mean(paths, generator=generator)


def error_of(pricer: Pricer, paths: int, make: Callable[[int], Any]) -> float:
    """The root mean square over several seeds, so that no lucky one decides."""
    means = [pricer(paths, make(seed)) for seed in SEEDS]
    error = DISCOUNT * math.sqrt(statistics.fmean(x.stderr**2 for x in means))
    price = DISCOUNT * statistics.fmean(x.value for x in means)
    if abs(price - PRICE) > BIAS + 3 * error:
        raise SystemExit(f"the price from {paths} paths is wrong: {price}")
    return error


def race(dtype: Any, is_whole: bool) -> Row:
    steps, bridge = by_steps(dtype), by_bridge(dtype)
    paths = 2**14
    while error_of(bridge, paths, kb.Sobol) > TARGET_ERROR:
        paths *= 2
    short = 2**20
    needed = round(
        short * (error_of(steps, short // 8, kb.Generator) / TARGET_ERROR) ** 2 / 8
    )
    timed = needed if is_whole else short

    def plain_seconds(engine: Any) -> float:
        generator = kb.Generator(1, engine=engine)
        steps(1, generator)
        return cpu_seconds(lambda: steps(timed, generator)) * needed / timed

    fastest = min(("philox", "sfc64"), key=plain_seconds)
    pairs = [
        (
            cpu_seconds(functools.partial(bridge, paths, kb.Sobol(seed))),
            plain_seconds(fastest),
        )
        for seed in range(1 if is_whole else 5)
    ]
    return Row(
        f"Asian option to 1e-5, {np.dtype(dtype)}, {paths} Sobol points",
        f"{needed:.2g} paths from {fastest}",
        GOAL,
        *map(list, zip(*pairs, strict=True)),
    )


def plot(file: str) -> None:
    import matplotlib as mpl
    from matplotlib.figure import Figure

    steps, bridge = by_steps(kb.f32), by_bridge(kb.f32)
    counts = [2**power for power in range(8, 23, 2)]
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    lines: list[tuple[str, Pricer, Callable[[int], Any]]] = [
        ("Plain draws", steps, kb.Generator),
        ("Sobol points, step by step", steps, kb.Sobol),
        ("Sobol points and rng.brownian", bridge, kb.Sobol),
    ]
    for (label, pricer, make), marker in zip(lines, "os^", strict=True):
        errors = [error_of(pricer, paths, make) for paths in counts]
        axes.loglog(counts, errors, marker=marker, markersize=4, label=label)
    axes.set(xlabel="Paths", ylabel="Standard error of the price")
    axes.set_title(f"An Asian option with {STEPS} dates")
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(frameon=False, loc="lower left")
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "kybos"}):
        figure.savefig(file, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--plot", metavar="FILE", help="draw the errors instead")
    parser.add_argument("--whole", action="store_true", help="run every plain path")
    options = parser.parse_args()
    if options.plot:
        plot(options.plot)
        return
    print(HEADER)
    for dtype in (kb.f32, kb.f64):
        print(race(dtype, options.whole), flush=True)


if __name__ == "__main__":
    main()
