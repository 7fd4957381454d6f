"""What launching from Python costs.

Warp's launch is timed beside it if `warp-lang` is installed.
"""

import math
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import kybos as kb

Cases = dict[str, Callable[[], Any]]


def best_seconds(cases: Cases, calls: int, rounds: int = 25) -> dict[str, float]:
    """Takes the cases in turns, so that a busy moment cannot favour one."""
    best = dict.fromkeys(cases, math.inf)
    for _ in range(rounds):
        for name, case in cases.items():
            start = time.perf_counter()
            for _ in range(calls):
                case()
            best[name] = min(best[name], (time.perf_counter() - start) / calls)
    return best


@kb.kernel
def store(i: kb.Index, out: kb.Array[kb.f32], x: kb.f32) -> None:
    out[i] = x


@kb.kernel
def store_in_loop(out: kb.Array[kb.f32], x: kb.f32) -> None:
    for j in range(len(out)):
        out[j] = x


@kb.kernel
def echo(x: kb.f32) -> kb.f32:
    return x


def warp_launch() -> Cases:
    try:
        import warp as wp
    except ImportError:
        print("warp-lang is not installed, so Warp is left out", file=sys.stderr)
        return {}

    @wp.kernel  # type: ignore[untyped-decorator]
    def warp_store(out: wp.array[wp.float32], x: float):  # type: ignore[no-untyped-def]
        out[wp.tid()] = x

    out = wp.zeros(1, dtype=wp.float32, device="cpu")
    # A launch on Warp's CPU device returns when it is done.
    return {"Warp": lambda: wp.launch(warp_store, 1, [out, 1.0], device="cpu")}


def main() -> None:
    out, on_host = kb.zeros(1, kb.f32), np.zeros(1, np.float32)
    cases: Cases = {
        "launch and wait": lambda: store.launch(1, out, 1.0).wait(),
        "launch on a NumPy array": lambda: store.launch(1, on_host, 1.0),
        "launch and wait, with a loop": lambda: store_in_loop.launch(
            1, out, 1.0
        ).wait(),
        "map": lambda: echo.map(1, 1.0),
        "sum": lambda: echo.sum(1, 1.0),
    }
    best = best_seconds(cases | warp_launch(), calls=1000)
    print("One item, in microseconds")
    for name, seconds in best.items():
        ratio = f"{best['Warp'] / seconds:6.1f}x" if "Warp" in best else ""
        print(f"  {name:30} {seconds * 1e6:6.2f} {ratio}")


if __name__ == "__main__":
    main()
