"""A sample's histograms and quantiles, and the memory that those take."""

import math
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

os.environ["KYBOS_NUM_THREADS"] = "1"

import numpy as np
from timing import HEADER, compare

import kybos as kb

ITEMS = 20_000_000
MANY_ITEMS, MAX_MEGABYTES = 10**9, 200


@kb.kernel(default_float=kb.f64)
def normal(rng: kb.Rng) -> Any:
    return rng.normal()


@kb.kernel(default_float=kb.f32)
def uniform(rng: kb.Rng) -> Any:
    return rng.random()


@kb.kernel(default_float=kb.f64)
def call_option(rng: kb.Rng) -> Any:
    return max(math.exp(0.2 * rng.normal()) - 1.1, 0.0)


def time_quantile(name: str, kernel: Any, q: Any, must: float | None = 1 / 2.5) -> None:
    sample = kernel.sample(ITEMS, generator=kb.Generator(1))
    expected = np.quantile(np.asarray(sample.to_array()), q, method="inverted_cdf")
    compare(
        name,
        must,
        lambda: sample.quantile(q),
        {"its mean": sample.mean},
        lambda x: isinstance(x, kb.Estimate) or np.array_equal(x, expected),
    )


def time_histogram(bins: int) -> None:
    sample = normal.sample(ITEMS, generator=kb.Generator(1))
    stored = np.asarray(sample.to_array())
    expected, _ = np.histogram(stored, bins, (-4, 4))
    compare(
        f"histogram of f64 normals, {bins:,} bins",
        None,
        lambda: sample.histogram(bins, (-4, 4)),
        {"NumPy, of stored values": lambda: np.histogram(stored, bins, (-4, 4))},
        lambda x: np.array_equal(x[0], expected),
    )


def measure_memory() -> None:
    """In a process of its own, which has stored nothing else."""
    quantiles = normal.sample(MANY_ITEMS, generator=kb.Generator(1)).quantile(
        [0.5, 0.999]
    )
    if not np.allclose(quantiles, [0, 3.090232], atol=2e-3):
        raise SystemExit("the quantiles of the normal distribution are wrong")
    # getrusage would count the memory of the process that this one was forked from.
    status = Path("/proc/self/status").read_text()
    megabytes = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    missed = "" if megabytes < MAX_MEGABYTES else ", missed"
    print(
        f"\nTwo quantiles of {MANY_ITEMS:,} items: {megabytes:.0f} MB resident "
        f"(goal: under {MAX_MEGABYTES}{missed})"
    )


def main() -> None:
    print(HEADER)
    time_quantile("median of f64 normals", normal, 0.5)
    time_quantile("99.9% quantile of f64 normals", normal, 0.999)
    time_quantile("median of f32 uniforms", uniform, 0.5)
    time_quantile("median of payoffs that are mostly 0", call_option, 0.5)
    time_quantile("5 quantiles of f64 normals", normal, np.linspace(0.1, 0.9, 5), None)
    time_quantile(
        "99 percentiles of f64 normals", normal, np.arange(1, 100) / 100, None
    )
    time_histogram(100)
    time_histogram(10_000)
    subprocess.run([sys.executable, __file__, "memory"], check=True)


if __name__ == "__main__":
    measure_memory() if sys.argv[1:] == ["memory"] else main()
