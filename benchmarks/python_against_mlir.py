"""Times kernels written in Python against the same kernels written in MLIR.

    KYBOS_NUM_THREADS=1 ./dev bench python_against_mlir

The two take turns, and the ratio is the median over those pairs of launches. The
goal is at most 1.05.
"""

import dataclasses
import pathlib
import runpy
import statistics
import sys
import time

import numpy as np

import kybos as kb
from kybos._frontend import translate_kernel
from kybos._kernel import Launchable

HERE = pathlib.Path(__file__)
ASIAN = HERE.parents[1] / "examples" / "asian_option"
PAIRS = 101


@kb.kernel
def saxpy(i: kb.Index, a: kb.f32, x: kb.Array[kb.f32], y: kb.Array[kb.f32]) -> kb.f32:
    return kb.f32(a * x[i] + y[i])


@kb.kernel
def first_passage(rng: kb.Rng, barrier: kb.f32, limit: int) -> int:
    x = 0.0
    for step in range(limit):
        x += rng.normal()
        if x > barrier:
            return step
    return limit


@kb.kernel
def escape_time(rng: kb.Rng, limit: kb.i32) -> kb.i32:
    cx, cy = -rng.random(), rng.random()
    x = y = 0.0
    n = kb.i32(0)
    for _ in range(limit):
        if x * x + y * y > 4:
            break
        x, y = x * x - y * y + cx, 2 * x * y + cy
        n += 1
    return n


def twin(kernel: kb.Kernel, path: pathlib.Path) -> Launchable:
    """The kernel of the same name in an MLIR file, launched in the same way."""
    translation = translate_kernel(kernel.__wrapped__)
    replaced = dataclasses.replace(translation, text=path.read_text())
    return Launchable(kernel.__name__, lambda: replaced)


def compare(kernel: kb.Kernel, path: pathlib.Path, items: int, *args: object) -> None:
    kernels = kernel, twin(kernel, path)
    state = kb.Generator(1).get_state()
    ours, theirs = (np.asarray(k.map(items, *args, generator=state)) for k in kernels)
    if ours.tobytes() != theirs.tobytes():
        sys.exit(f"the two forms of {kernel.__name__} give different results")

    seconds: tuple[list[float], list[float]] = ([], [])
    for pair in range(PAIRS):
        for side in (pair % 2, 1 - pair % 2):
            start = time.perf_counter()
            kernels[side].map(items, *args, generator=state).wait()
            seconds[side].append(time.perf_counter() - start)
    ratio = statistics.median(x / y for x, y in zip(*seconds, strict=True))
    python, mlir = (1e3 * statistics.median(times) for times in seconds)
    print(f"{kernel.__name__:16}{python:10.3f}{mlir:10.3f}{ratio:8.3f}")


def main() -> None:
    print(kb.get_current_queue())
    print(f"{'':16}{'Python ms':>10}{'MLIR ms':>10}{'ratio':>8}")
    payoff = runpy.run_path(str(ASIAN.with_suffix(".py")))["payoff"]
    compare(payoff, ASIAN.with_suffix(".mlir"), 2**16, 2.0, 2.0, -0.001, 0.06, 64)
    twins = HERE.with_suffix(".mlir")
    x = kb.asarray(np.linspace(0, 1, 2**20, dtype=kb.f32))
    compare(saxpy, twins, len(x), 2.0, x, x.copy())
    compare(first_passage, twins, 2**14, 10.0, 256)
    compare(escape_time, twins, 2**15, 256)


if __name__ == "__main__":
    main()
