"""The payoffs of Linetsky's fifth Asian option, as each library's expert would
compute them."""

import math
from collections.abc import Iterator
from typing import Any

import jax
import numba
import numpy as np
import torch
import warp as wp
from mkl_asian import by_mkl
from option import DRIFT, SHOCK, SPOT, STEPS, STRIKE, by_jax, by_kybos, is_the_price
from timing import Call, Calls, Row, compare

PATHS = 2**17
# A block's arrays stay in the second-level cache.
BLOCK = 2**14


def by_numpy(dtype: Any) -> Call:
    generator = np.random.Generator(np.random.SFC64(1))
    growth = np.empty(BLOCK, dtype)

    def block() -> Any:
        price, total = np.full(BLOCK, SPOT, dtype), np.zeros(BLOCK, dtype)
        for _ in range(STEPS):
            generator.standard_normal(out=growth, dtype=dtype)
            np.multiply(growth, SHOCK, out=growth)
            np.add(growth, DRIFT, out=growth)
            price *= np.exp(growth, out=growth)
            total += price
        return np.maximum((total + 0.5 * (SPOT - price)) / STEPS - STRIKE, 0)

    return lambda: np.concatenate([block() for _ in range(PATHS // BLOCK)])


def by_numba(dtype: Any) -> Call:
    def payoffs(generator: Any) -> Any:
        out = np.empty(PATHS, dtype)
        for path in range(PATHS):
            price, total = dtype(SPOT), dtype(0)
            for _ in range(STEPS):
                normal = dtype(generator.standard_normal())
                price *= math.exp(dtype(DRIFT) + dtype(SHOCK) * normal)
                total += price
            out[path] = max((total + 0.5 * (SPOT - price)) / STEPS - STRIKE, 0)
        return out

    compiled = numba.njit(fastmath=True)(payoffs)
    generator = np.random.Generator(np.random.SFC64(1))
    return lambda: compiled(generator)


def by_torch(dtype: Any) -> Calls:
    kind = getattr(torch, np.dtype(dtype).name)

    def eager() -> Any:
        price, total = torch.full((BLOCK,), SPOT, dtype=kind), 0
        growth = torch.empty(BLOCK, dtype=kind)
        for _ in range(STEPS):
            total += price.mul_(growth.normal_(DRIFT, SHOCK).exp_())
        return ((total + 0.5 * (SPOT - price)) / STEPS - STRIKE).clamp(min=0)

    def step(price: Any, total: Any) -> None:
        price *= torch.exp(DRIFT + SHOCK * torch.randn_like(price))
        total += price

    compiled_step = torch.compile(step)

    def compiled() -> Any:
        price = torch.full((PATHS,), SPOT, dtype=kind)
        total = torch.zeros(PATHS, dtype=kind)
        for _ in range(STEPS):
            compiled_step(price, total)
        return ((total + 0.5 * (SPOT - price)) / STEPS - STRIKE).clamp(min=0)

    return {
        "PyTorch": lambda: torch.cat([eager() for _ in range(PATHS // BLOCK)]),
        "PyTorch, compiled": compiled,
    }


def by_warp(dtype: Any) -> Call:
    real = wp.dtype_from_numpy(np.dtype(dtype))

    def payoffs(out: Any) -> None:
        state = wp.rand_init(1, wp.tid())
        price = real(SPOT)
        total = real(0.0)
        for _step in range(STEPS):
            # Warp has only f32 normals.
            price *= wp.exp(real(DRIFT) + real(SHOCK) * real(wp.randn(state)))
            total += price
        average = (total + real(0.5) * (real(SPOT) - price)) / real(STEPS)
        out[wp.tid()] = wp.max(average - real(STRIKE), real(0.0))

    payoffs.__annotations__ = {"out": wp.array(dtype=real)}
    kernel = wp.kernel(module="unique", module_options={"fast_math": True})(payoffs)
    out = wp.empty(PATHS, dtype=real, device="cpu")

    def run() -> Any:
        wp.launch(kernel, PATHS, [out], device="cpu")
        return out.numpy()

    return run


def python_peers(dtype: Any) -> Calls:
    return {
        "NumPy": by_numpy(dtype),
        "Numba": by_numba(dtype),
        "JAX, threefry": by_jax(PATHS, dtype, "threefry2x32"),
        "JAX, rbg": by_jax(PATHS, dtype, "rbg"),
        **by_torch(dtype),
        "Warp": by_warp(dtype),
    }


def rows() -> Iterator[Row]:
    single, double = by_kybos(PATHS, np.float32), by_kybos(PATHS, np.float64)
    title = "Asian option, 2^17 paths of 64 steps, "
    yield compare(title + "f32", 4, single, python_peers(np.float32), is_the_price)
    if mkl := by_mkl(PATHS):
        yield compare(title + "f32", 1, single, mkl, is_the_price)
    with jax.enable_x64():
        yield compare(title + "f64", 2, double, python_peers(np.float64), is_the_price)
