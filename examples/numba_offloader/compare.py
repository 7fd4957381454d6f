"""Runs kernels under Numba, and checks their bits against Kybos's own."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from kybos_numba import NumbaProvider

import kybos as kb

LIMIT = 200


@kb.func
def step(x: float, y: float, real: float, imaginary: float) -> tuple[float, float]:
    return x * x - y * y + real, 2 * x * y + imaginary


@kb.kernel
def escape(i: kb.Index, side: int) -> tuple[int, float]:
    real = 3 * (i % side) / side - 2
    imaginary = 3 * (i // side) / side - 1.5
    x, y, steps = 0.0, 0.0, 0
    while steps < LIMIT and x * x + y * y < 4:
        x, y = step(x, y, real, imaginary)
        steps += 1
    return steps, math.sqrt(x * x + y * y)


@kb.kernel
def decay(i: kb.Index, side: int) -> tuple[int, float]:
    return i, math.exp(-i / side)


class Announced(NumbaProvider):
    def offer(
        self, request: kb.LaunchRequest
    ) -> kb.Decline | Callable[[kb.Launch], Any]:
        offer = super().offer(request)
        if isinstance(offer, kb.Decline):
            print(f"Numba declines {request.name}: {offer.reason}")
        else:
            print(f"Numba runs {request.name}")
        return offer


def main(side: int = 300) -> None:
    provider = Announced()
    kb.nested_context_factories.append(lambda queue: provider)
    for kernel in (escape, decay):
        expected = kernel.map(side * side, side)
        with kb.device_context("native"):
            found = kernel.map(side * side, side)
        if not all(map(np.array_equal, found, expected)):
            sys.exit(f"{kernel.__name__} gave wrong results")
    print("the results are Kybos's own")


if __name__ == "__main__":
    main()
