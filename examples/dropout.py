"""Fuses tanh with dropout, and stores no mask for the backward pass.

    KYBOS_DEVICE=gpu,cpu python examples/dropout.py [ELEMENTS]

Item i draws the same numbers whenever a launch starts from the same generator
state, so the backward pass needs only that state to make the mask again.
"""

import math
import sys

import numpy as np

import kybos as kb

RATE = 0.25


@kb.func
def dropout(rng: kb.Rng, x, rate):
    return 0 if rng.bernoulli(rate) else x / (1 - rate)


@kb.kernel
def forward(i: kb.Index, rng: kb.Rng, x: kb.Array[kb.f32], rate: kb.f32) -> kb.f32:
    return dropout(rng, math.tanh(x[i]), rate)


@kb.kernel
def backward(
    i: kb.Index,
    rng: kb.Rng,
    x: kb.Array[kb.f32],
    upstream: kb.Array[kb.f32],
    rate: kb.f32,
) -> kb.f32:
    return dropout(rng, upstream[i] / math.cosh(x[i]) ** 2, rate)


def check(claim: str, holds: bool) -> None:
    print(f"{claim}: {'yes' if holds else 'no'}")
    if not holds:
        sys.exit("the result is wrong")


def main(elements: int = 10_000_000) -> None:
    x = np.linspace(0.1, 2, elements, dtype=kb.f32)
    upstream = 3 - x

    generator = kb.Generator(2014)
    state = generator.get_state()
    y = np.asarray(forward.map(elements, x, RATE, generator=generator))
    next_y = np.asarray(forward.map(elements, x, RATE, generator=generator))
    gradient = np.asarray(backward.map(elements, x, upstream, RATE, generator=state))

    kept, tanh = y != 0, np.tanh(x.astype(kb.f64))
    scale = kept / (1 - RATE)
    margin = 4 * math.sqrt(0.25 / elements)
    print(f"dropped {np.count_nonzero(~kept)} of {elements}")
    check(f"the rate is {RATE}", abs(np.mean(~kept) - RATE) < margin)
    both = np.mean(~kept & (next_y == 0))
    check("the next mask is independent", abs(both - RATE**2) < margin)
    check("the output is NumPy's", np.allclose(y, scale * tanh, rtol=1e-6, atol=0))
    expected = scale * upstream * (1 - tanh**2)
    check("the gradient is NumPy's", np.allclose(gradient, expected, rtol=1e-6, atol=0))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
