"""Times kernels written in Python against the same kernels written in MLIR.

KYBOS_NUM_THREADS=1 ./dev bench python_against_mlir
"""

import dataclasses
import pathlib
import runpy
import sys

import numpy as np
from timing import HEADER, Call, compare

import kybos as kb
from kybos._frontend import translate_kernel
from kybos._kernel import Launchable

HERE = pathlib.Path(__file__)
ASIAN = HERE.parents[1] / "examples" / "asian_option"
GOAL = 0.95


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


@kb.kernel(default_float=kb.f32)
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
    translation = translate_kernel(kernel.__wrapped__, default_float=kb.f32)
    replaced = dataclasses.replace(translation, text=path.read_text())
    return Launchable(kernel.__name__, lambda: replaced)


def race(kernel: kb.Kernel, path: pathlib.Path, items: int, *args: object) -> None:
    kernels = kernel, twin(kernel, path)
    state = kb.Generator(1).get_state()
    ours, theirs = (np.asarray(k.map(items, *args, generator=state)) for k in kernels)
    if ours.tobytes() != theirs.tobytes():
        sys.exit(f"the two forms of {kernel.__name__} give different results")

    def run(which: Launchable) -> Call:
        return lambda: which.map(items, *args, generator=state).wait()

    rivals = {"MLIR": run(kernels[1])}
    compare(kernel.__name__, GOAL, run(kernel), rivals, rounds=101)


def main() -> None:
    print(kb.get_current_queue())
    print(HEADER)
    payoff = runpy.run_path(str(ASIAN.with_suffix(".py")))["payoff"]
    race(payoff, ASIAN.with_suffix(".mlir"), 2**16, 2.0, 2.0, -0.001, 0.06, 64)
    twins = HERE.with_suffix(".mlir")
    x = kb.asarray(np.linspace(0, 1, 2**20, dtype=kb.f32))
    race(saxpy, twins, len(x), 2.0, x, x.copy())
    race(first_passage, twins, 2**14, 10.0, 256)
    race(escape_time, twins, 2**15, 256)


if __name__ == "__main__":
    main()
