"""What ranks and executors gain and cost. It needs two idle cores."""

import contextlib
import importlib
import importlib.util
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from timing import wall_seconds

import kybos as kb

PATHS = 8_000_000
EXECUTOR_PATHS = 80_000_000
STEPS = 64

Clock = Callable[[], float]


@kb.kernel
def payoff(rng: kb.Rng, spot: kb.f32, steps: kb.i32) -> Any:
    total = kb.f32(0)
    for _ in range(steps):
        spot *= math.exp(0.0005 + 0.025 * rng.normal())
        total += spot
    return max(total / steps - 100.0, 0.0)


def price(paths: int) -> float:
    queue = kb.Queue("native", threads=1)
    total: float = payoff.sum(
        paths, 100.0, STEPS, generator=kb.Generator(1), device=queue, across=kb.world()
    )
    return total


def alternate(rounds: int, *runs: Callable[[], float]) -> list[float]:
    """The median of each, taken in turns so that noise meets all alike."""
    table = [[run() for run in runs] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*table, strict=True)]


def time_long_work(rank: int, clock: Clock) -> float:
    price(1000)
    return wall_seconds(lambda: price(PATHS), clock)


def compare_long_work(label: str, clock: Clock) -> None:
    one, two = alternate(
        5,
        lambda: max(kb.spawn(time_long_work, (clock,), nprocs=1)),
        lambda: max(kb.spawn(time_long_work, (clock,), nprocs=2)),
    )
    print(
        f"{PATHS:,} paths, {label}: 1 rank {one:.3f} s, 2 ranks {two:.3f} s, "
        f"{one / two:.2f}x (goal: at least 1.8x)"
    )


@contextlib.contextmanager
def dask_client(workers: int) -> Iterator[Any]:
    distributed = importlib.import_module("distributed")
    cluster = distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, distributed.Client(cluster) as client:
        yield client


def compare_executors(label: str, make: Callable[[int], Any]) -> None:
    def seconds(across: Any, paths: int = EXECUTOR_PATHS) -> float:
        options = {"generator": kb.Generator(1), "across": across}
        return wall_seconds(lambda: payoff.sum(paths, 100.0, STEPS, **options))

    with make(1) as single, make(2) as pair:
        for executor in single, pair:
            seconds(executor, PATHS)
        one, two = alternate(3, lambda: seconds(single), lambda: seconds(pair))
    print(
        f"{EXECUTOR_PATHS:,} paths, {label}: 1 worker {one:.3f} s, 2 workers "
        f"{two:.3f} s, {one / two:.2f}x (goal: at least 1.8x)"
    )


def count_bytes(rank: int, paths: int) -> int:
    price(paths)
    return kb.world().bytes_sent


def start_interpreters() -> None:
    # With the pool that a rank gets: NumPy's import starts its threads.
    threads = str(max(len(os.sched_getaffinity(0)) // 2, 1))
    environment = {"OPENBLAS_NUM_THREADS": threads} | dict(os.environ)
    command = [sys.executable, "-c", "import numpy"]
    for process in [subprocess.Popen(command, env=environment) for _ in range(2)]:
        process.wait()


def main() -> None:
    # An installed package has its bytecode, as NumPy does.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    print(f"load average before: {os.getloadavg()[0]:.2f}")
    compare_long_work("elapsed", time.perf_counter)
    # Other work on the machine disturbs this one far less.
    compare_long_work("the busiest rank's CPU time", time.process_time)
    compare_executors("a process pool", ProcessPoolExecutor)
    if importlib.util.find_spec("distributed"):
        compare_executors("Dask", dask_client)
    else:
        print("Dask is left out; ./dev test --full installs it")
    for paths in (10, 10**3, 10**6):
        sent = max(kb.spawn(count_bytes, (paths,), nprocs=2))
        print(f"a rank sends {sent} bytes for a sum of {paths:,} items")
    bare, spawned = alternate(
        15,
        lambda: wall_seconds(start_interpreters),
        lambda: wall_seconds(lambda: kb.spawn(lambda rank: None, nprocs=2)),
    )
    print(
        f"2 interpreters with NumPy {bare * 1e3:.0f} ms, an empty spawn "
        f"{spawned * 1e3:.0f} ms, {spawned / bare:.2f}x (goal: at most 1.5x)"
    )


if __name__ == "__main__":
    main()
