"""What a first call and a small launch cost.

As a script, it prints the seconds of one library's first call.
"""

import functools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import option
from timing import Call, Row, compare

LAUNCHES = 1000


def time_first_call(library: str) -> float:
    """From the program's definition to its result. Importing is left out."""
    __import__(library)
    start = time.process_time()
    if library == "jax":
        payoffs = option.by_jax(1024, np.float32, "threefry2x32")()
    else:
        payoffs = option.by_kybos(1024, np.float32)()
    seconds = time.process_time() - start
    if not option.is_the_price(payoffs):
        sys.exit(f"the result of {library} is wrong")
    return seconds


def first_call(library: str) -> Call:
    def run() -> float:
        with tempfile.TemporaryDirectory() as cache:
            # An installed package has its bytecode, so a checkout must keep its own.
            settings = os.environ | {
                "KYBOS_CACHE_DIR": cache,
                "PYTHONDONTWRITEBYTECODE": "",
            }
            command = [sys.executable, __file__, library]
            return float(subprocess.check_output(command, env=settings))

    return run


def launches() -> Iterator[Row]:
    import warp as wp

    import kybos as kb

    @kb.kernel
    def count(i: kb.Index, out: kb.Array[kb.f32], x: kb.f32) -> None:
        out[i] += x

    @kb.kernel
    def count_in_loop(out: kb.Array[kb.f32], x: kb.f32) -> None:
        for j in range(len(out)):
            out[j] = out[j] + x

    def count_in_warp(out: Any, x: float) -> None:
        out[wp.tid()] = out[wp.tid()] + x

    count_in_warp.__annotations__ = {"out": wp.array(dtype=wp.float32), "x": float}
    theirs = wp.kernel(module="unique")(count_in_warp)

    def by_kybos(kernel: kb.Kernel) -> Any:
        out = kb.zeros(1, kb.f32)
        for _ in range(LAUNCHES):
            kernel.launch(1, out, 1.0).wait()
        return np.asarray(out)[0]

    def by_warp() -> Any:
        out = wp.zeros(1, dtype=wp.float32, device="cpu")
        for _ in range(LAUNCHES):
            # On Warp's CPU device, a launch returns when it is done.
            wp.launch(theirs, 1, [out, 1.0], device="cpu")
        return out.numpy()[0]

    for title, must, kernel in [
        (f"{LAUNCHES:,} launches of one item, each waited for", 3, count),
        ("The same, of a kernel with a loop", None, count_in_loop),
    ]:
        ours = functools.partial(by_kybos, kernel)
        yield compare(title, must, ours, {"Warp": by_warp}, lambda n: n == LAUNCHES)


def rows() -> Iterator[Row]:
    yield compare(
        "First call of the Asian option, empty cache",
        3,
        first_call("kybos"),
        {"JAX": first_call("jax")},
        rounds=5,
        measure=lambda call: float(call()),
    )
    yield from launches()


if __name__ == "__main__":
    print(time_first_call(sys.argv[1]))
