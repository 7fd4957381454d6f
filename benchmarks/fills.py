"""Fills, a permutation and the sampler on one core, beside NumPy and PyTorch.

Each round times every contender once, and a ratio compares times of one round.
They are CPU times of the whole process, so that other programs disturb them less.
PyTorch's rows are left out unless it is installed.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import kybos as kb

COUNT = 2**22
BIT_GENERATORS = ("PCG64", "PCG64DXSM", "SFC64", "Philox", "MT19937")
# A method, its parameters, the samples' type and the ratio to reach.
FILLS: list[tuple[str, tuple[float, ...], str, float | None]] = [
    ("random", (), "float32", 3),
    ("random", (), "float64", None),
    ("normal", (), "float64", None),
    ("gamma", (2.5,), "float32", 1.5),
    ("gamma", (2.5,), "float64", 1.5),
    ("gamma", (0.5,), "float64", 1.5),
    ("poisson", (4,), "int64", 1.5),
    ("poisson", (100,), "int64", 1.5),
    ("integers", (1000,), "int32", 1.5),
    ("integers", (1000,), "int64", 1.5),
    ("integers", (10**12,), "int64", 1.5),
]

Call = Callable[[], Any]


def time_in_turns(calls: dict[str, Call], rounds: int) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    # The first round compiles, and touches the memory.
    for _ in range(rounds + 1):
        for name, call in calls.items():
            start = time.process_time()
            call()
            seconds[name].append(time.process_time() - start)
    return {name: times[1:] for name, times in seconds.items()}


def compare(
    title: str,
    goal: float | None,
    ours: Call,
    rivals: dict[str, Call],
    count: int = COUNT,
    rounds: int = 9,
) -> None:
    trial = time_in_turns(rivals, 2)
    rival = min(trial, key=lambda name: min(trial[name]))
    seconds = time_in_turns({"ours": ours, rival: rivals[rival]}, rounds)
    ratios = np.divide(seconds[rival], seconds["ours"])
    own, other = (count / statistics.median(x) / 1e6 for x in seconds.values())
    print(
        f"{title:30}{own:9.4g}{other:9.4g}  {rival:16}{np.median(ratios):6.2f}x "
        f"({min(ratios):.2f} to {max(ratios):.2f})"
        + (f", goal {goal}x" if goal else ""),
        flush=True,
    )


def by_numpy(draw: Callable[[np.random.Generator], Any]) -> dict[str, Call]:
    def bind(name: str) -> Call:
        generator = np.random.Generator(getattr(np.random, name)(1))
        return lambda: draw(generator)

    return {f"NumPy {name}": bind(name) for name in BIT_GENERATORS}


def compare_fill(
    ours: kb.Generator,
    name: str,
    parameters: tuple[float, ...],
    dtype: str,
    goal: float | None,
) -> None:
    out = np.empty(COUNT, dtype)
    theirs = f"standard_{name}" if name in ("normal", "gamma") else name
    # NumPy's integers and counts have no `out`, so it allocates theirs.
    options: dict[str, Any] = {"out": out} if out.dtype.kind == "f" else {"size": COUNT}
    if name != "poisson":
        options["dtype"] = dtype
    compare(
        f"{name}({', '.join(f'{x:g}' for x in parameters)}), {dtype}",
        goal,
        lambda: getattr(ours, name)(*parameters, out=out),
        by_numpy(lambda other: getattr(other, theirs)(*parameters, **options)),
    )


def compare_with_numpy(ours: kb.Generator) -> None:
    for fill in FILLS:
        compare_fill(ours, *fill)

    def scalars(generator: Any) -> Any:
        return [generator.normal() for _ in range(10_000)]

    compare("one normal a call", None, lambda: scalars(ours), by_numpy(scalars), 10_000)


def compare_with_torch(ours: kb.Generator) -> None:
    try:
        import torch
    except ImportError:
        print("PyTorch is not installed, so its rows are left out", file=sys.stderr)
        return
    torch.set_num_threads(1)
    out = np.empty(COUNT, np.float32)
    rival = {"PyTorch": torch.from_numpy(out).normal_}
    compare("normal(), float32", 2.5, lambda: ours.normal(out=out), rival)
    n = 10**7
    rival = {"PyTorch": lambda: torch.randperm(n)}
    compare("permutation of 10^7", 5, lambda: ours.permutation(n).wait(), rival, n)


def peak_kilobytes(rows: int) -> int:
    """Of a process that takes the first index."""
    script = (
        f"import kybos; next(iter(kybos.DistributedSampler({rows}, 8, 0)));"
        "print(open('/proc/self/status').read().partition('VmHWM:')[2].split()[0])"
    )
    return int(subprocess.check_output([sys.executable, "-c", script]))


def compare_samplers() -> None:
    def first_indices(rows: int) -> Call:
        return lambda: [
            next(iter(kb.DistributedSampler(rows, 8, 0, seed=seed)))
            for seed in range(2000)
        ]

    few = {"10^3 rows": first_indices(10**3)}
    compare("sampler's start, 10^12 rows", 1, first_indices(10**12), few, 2000)
    for power in (12, 3):
        print(f"Peak memory with 10^{power} rows: {peak_kilobytes(10**power)} kB")


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    generator = kb.Generator(1, device=kb.Queue("native", threads=1))
    print(f"{'Millions a second':30}{'Kybos':>9}{'rival':>9}")
    compare_with_numpy(generator)
    compare_with_torch(generator)
    compare_samplers()
