"""Races Kybos with cuRAND on an NVIDIA GPU. It needs `nvcc` on the path.

    ./dev bench cuda [SELECTOR]

Each call is timed by the wall clock, until its result is complete on the device.
The rivals write into Kybos's arrays.
"""

import ctypes
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from option import DRIFT, SHOCK, SPOT, STEPS, STRIKE, is_the_price, payoff_kernel
from timing import HEADER, Call, compare, wall_seconds

import kybos as kb

race = partial(compare, rounds=21, measure=wall_seconds)
# A draw's name and type, and its mean and standard deviation.
FILLS = [
    ("bits", "uint32", 2**31, 2**32 / math.sqrt(12)),
    ("random", "float32", 0.5, 1 / math.sqrt(12)),
    ("random", "float64", 0.5, 1 / math.sqrt(12)),
    ("normal", "float32", 0, 1),
    ("normal", "float64", 0, 1),
]
CHECKED = 2**20


def build(*flags: str) -> ctypes.CDLL:
    with tempfile.NamedTemporaryFile(suffix=".so") as library:
        source = Path(__file__).with_name("curand_calls.cu")
        common = "-O3 -std=c++17 -arch=native -shared -Xcompiler=-fPIC -lcurand"
        command = ["nvcc", *common.split(), *flags, str(source), "-o", library.name]
        subprocess.run(command, check=True)
        return ctypes.CDLL(library.name)


def writing(out: kb.Array[Any], function: Callable[..., int], *before: Any) -> Call:
    """A rival's call, which takes the array's address and length last."""
    with out.device.default_queue.native(writes=[out]) as native:
        address = ctypes.c_void_p(native.writes[0]["address"])

    def call() -> Any:
        if status := function(*before, address, ctypes.c_ulonglong(len(out))):
            raise RuntimeError(f"CUDA or cuRAND reported error {status}")
        return out

    return call


def waiting(start: Callable[[], kb.Array[Any]]) -> Call:
    def call() -> Any:
        result = start()
        result.wait()
        return result

    return call


def take_end(array: kb.Array[Any]) -> Any:
    """Clears what it reads, so that the next contender cannot pass on it."""
    values = np.array(array[-CHECKED:])
    array[-CHECKED:] = np.zeros_like(values)
    return values


def has_moments(mean: float, deviation: float, array: kb.Array[Any]) -> bool:
    z = (take_end(array).astype(np.float64) - mean) / deviation
    return bool(max(abs(z.mean()), abs(z.std() - 1)) < 5 / math.sqrt(len(z)))


def race_fills(device: kb.Device, library: ctypes.CDLL, power: int) -> None:
    generator = kb.Generator(1)
    for name, dtype, mean, deviation in FILLS:
        out = kb.empty(2**power, dtype, device=kb.Device("cuda"))
        ours = kb.empty(2**power, dtype, device=device)
        fill = partial(writing, out, library.run_fill)
        key = f"{name} {dtype}".encode()
        race(
            f"2^{power} of {name}(), {dtype}",
            1,
            waiting(partial(getattr(generator, name), out=ours)),
            {"cuRAND, Philox": fill(True, key), "cuRAND, XORWOW": fill(False, key)},
            partial(has_moments, mean, deviation),
        )


def race_paths(device: kb.Device, libraries: dict[str, ctypes.CDLL]) -> None:
    paths, generator = 2**24, kb.Generator(1)
    out = kb.empty(paths, kb.f32, device=kb.Device("cuda"))
    terms = *map(ctypes.c_float, (SPOT, STRIKE, DRIFT, SHOCK)), STEPS

    def run(mode: Callable[..., Any]) -> Any:
        arguments = paths, SPOT, DRIFT, SHOCK, STEPS
        return mode(*arguments, generator=generator, device=device)

    exact, fast = payoff_kernel(kb.f32), payoff_kernel(kb.f32, "fast")
    for flags, library in libraries.items():
        for kernel, name, goal in (fast, "fast", 1), (exact, "exact", 1 / 1.5):
            race(
                f"Asian option, 2^24 paths of {STEPS} steps, {name}",
                round(goal, 2),
                waiting(partial(run, kernel.map)),
                {f"CUDA, {flags}": writing(out, library.run_asian, *terms)},
                lambda payoffs: is_the_price(take_end(payoffs)),
            )
    own = {"its own `map`": waiting(partial(run, exact.map))}
    race("The same, `sum`", None, partial(run, exact.sum), own)
    race("The same, `mean`", None, partial(run, exact.mean), own)


def main(selector: str = "cuda") -> None:
    device = kb.Device(selector)
    print(f"{device.name}, {device.properties['details']['driver']}")
    print("After a row come the other rivals' milliseconds.\n\n" + HEADER)
    plain = build()
    for power in 28, 22:
        race_fills(device, plain, power)
    race_paths(device, {"`-O3`": plain, "`-use_fast_math`": build("-use_fast_math")})


if __name__ == "__main__":
    main(*sys.argv[1:])
