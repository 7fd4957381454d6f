"""Times `kb.matmul` beside NumPy's OpenBLAS, both on one core.

    ./dev bench matmul

OpenBLAS takes an old kernel for a processor that it does not know, so each one
that the processor runs is tried, in a process of its own, and the best counts.
The two libraries take turns, and a ratio is the median over those rounds. The
goals are 0.8 for "fast" and 0.45 for "exact".
"""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from timing import wall_seconds

import kybos as kb

CASES = [(dtype, size) for dtype in ("float32", "float64") for size in (512, 1024)]
ROUNDS = 15
# OpenBLAS's names for the kernels that suit each of our targets.
KERNELS = {"x86_64-avx512": ["SkylakeX", "Haswell"], "x86_64-avx2": ["Haswell"]}


def measure(dtype: str, size: int) -> list[float]:
    """OpenBLAS's GFLOP/s, and our fast and exact speeds as shares of that."""
    a, b, out = np.random.default_rng(0).random((3, size, size)).astype(dtype)
    rivals: list[Callable[[], object]] = [
        partial(np.matmul, a, b, out=out),
        partial(kb.matmul, a, b, "fast", out=out),
        partial(kb.matmul, a, b, "exact", out=out),
    ]
    for rival in rivals:
        out.fill(0)
        rival()
        np.testing.assert_allclose(out[-1], a[-1] @ b, rtol=1e-4)
    rounds = [list(map(wall_seconds, rivals)) for _ in range(ROUNDS)]
    theirs, *ours = np.array(rounds).T
    ratios = [statistics.median(theirs / times) for times in ours]
    return [2e-9 * size**3 / statistics.median(theirs), *ratios]


def measure_all(kernel: str) -> list[list[float]]:
    settings = {"OPENBLAS_NUM_THREADS": "1", "KYBOS_NUM_THREADS": "1"}
    if kernel != "default":
        settings["OPENBLAS_CORETYPE"] = kernel
    output = subprocess.check_output(
        [sys.executable, __file__, "--measure"],
        env=os.environ | settings | {"KYBOS_DEVICE": "native"},
    )
    return list(json.loads(output))


def main() -> None:
    cpu = kb.Device("native")
    target = cpu.default_queue.targets[0]
    kernels = KERNELS.get(target, [])
    # Under KYBOS_SIMD, its own choice could be wider than ours.
    if "KYBOS_SIMD" not in os.environ or not kernels:
        kernels = ["default", *kernels]
    results = {kernel: measure_all(kernel) for kernel in kernels}
    print(f"{cpu.name}, {target}, NumPy {np.__version__}")
    print("type     size  OpenBLAS kernel  GFLOP/s   fast  exact")
    for i, (dtype, size) in enumerate(CASES):
        (speed, fast, exact), kernel = max((results[k][i], k) for k in kernels)
        print(
            f"{dtype}  {size:4}  {kernel:15}  {speed:7.1f}  {fast:5.2f}  {exact:5.2f}"
        )


if __name__ == "__main__":
    if sys.argv[1:] == ["--measure"]:
        print(json.dumps([measure(*case) for case in CASES]))
    else:
        main()
