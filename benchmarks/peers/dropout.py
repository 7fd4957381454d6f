"""Dropout of f32 values, into memory that is already there where the library can."""

import math
from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numba
import numpy as np
import torch
import warp as wp
from timing import Call, Calls, Row, compare

import kybos as kb

COUNT = 2**24
RATE = 0.25
GAIN = 1 / (1 - RATE)
X = np.linspace(1, 2, COUNT, dtype=np.float32)
OUT = np.empty_like(X)


@kb.kernel
def dropout(
    i: kb.Index, rng: kb.Rng, x: kb.Array[kb.f32], out: kb.Array[kb.f32]
) -> None:
    out[i] = 0 if rng.bernoulli(RATE) else x[i] * GAIN


def filling(call: Call) -> Call:
    def run() -> Any:
        call()
        return OUT

    return run


def by_numpy() -> Call:
    generator, size = np.random.SFC64(1), 2**14

    def run() -> None:
        for x, out in zip(X.reshape(-1, size), OUT.reshape(-1, size), strict=True):
            words = generator.random_raw(size // 2).view(np.uint32)
            np.multiply(x, words >= int(RATE * 2**32), out=out)
            out *= GAIN

    return filling(run)


def by_numba() -> Call:
    def run(generator: Any, x: Any, out: Any) -> None:
        for i in range(COUNT):
            is_kept = generator.random(dtype=np.float32) >= RATE
            out[i] = x[i] * np.float32(GAIN) * np.float32(is_kept)

    compiled = numba.njit(fastmath=True)(run)
    generator = np.random.Generator(np.random.SFC64(1))
    return filling(lambda: compiled(generator, X, OUT))


def by_jax(generator: str) -> Call:
    def run(seed: int, x: Any, _donated: Any) -> Any:
        key = jax.random.key(seed, impl=generator)
        return jnp.where(jax.random.bernoulli(key, RATE, x.shape), 0, x * GAIN)

    compiled = jax.jit(run, donate_argnums=2, keep_unused=True)
    x, last = jnp.array(X), [jnp.array(X)]

    def call() -> Any:
        last[0] = compiled(1, x, last[0]).block_until_ready()
        return last[0]

    return call


def by_torch() -> Calls:
    x, out = torch.from_numpy(X), torch.from_numpy(OUT)
    compiled = torch.compile(lambda: out.copy_(torch.dropout(x, RATE, True)))
    return {
        "PyTorch": filling(lambda: out.bernoulli_(1 - RATE).mul_(x).mul_(GAIN)),
        "PyTorch, compiled": filling(compiled),
    }


def by_warp() -> Call:
    def run(x: Any, out: Any) -> None:
        i = wp.tid()
        state = wp.rand_init(1, i)
        out[i] = x[i] * wp.where(wp.randf(state) < RATE, 0.0, GAIN)

    run.__annotations__ = dict.fromkeys(("x", "out"), wp.array(dtype=wp.float32))
    kernel = wp.kernel(module="unique", module_options={"fast_math": True})(run)
    arrays = [wp.array(a, device="cpu", copy=False) for a in (X, OUT)]
    return filling(lambda: wp.launch(kernel, COUNT, arrays, device="cpu"))


def is_dropout(result: Any) -> bool:
    y = np.array(result)
    kept = y != 0
    OUT.fill(np.nan)
    margin = 5 * math.sqrt(RATE * (1 - RATE) / COUNT)
    return bool(abs(1 - kept.mean() - RATE) < margin) and np.allclose(
        y, X * GAIN * kept
    )


def rows() -> Iterator[Row]:
    rivals = {
        "NumPy": by_numpy(),
        "Numba": by_numba(),
        "JAX, threefry": by_jax("threefry2x32"),
        "JAX, rbg": by_jax("rbg"),
        **by_torch(),
        "Warp": by_warp(),
    }
    generator = kb.Generator(1)
    ours = filling(lambda: dropout.launch(COUNT, X, OUT, generator=generator))
    yield compare("Dropout of 2^24 values", 2, ours, rivals, is_dropout)
    # No dropout can be faster than reading and writing the values.
    copying = {"NumPy's `x * gain`": lambda: np.multiply(X, GAIN, out=OUT)}
    yield compare("The same, beside its memory traffic", None, ours, copying)
