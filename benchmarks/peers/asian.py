"""The payoffs of Linetsky's fifth Asian option, as each library's expert would
compute them."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import drjit as dr
import jax
import numba
import numpy as np
import randompack
import torch
import warp as wp
from mkl_asian import by_mkl
from option import (
    DRIFT,
    SHOCK,
    SPOT,
    STEPS,
    STRIKE,
    by_jax,
    is_the_price,
    payoff_kernel,
)
from timing import Call, Calls, Row, compare

import kybos as kb

PATHS = 2**17
# A block's arrays stay in the second-level cache.
BLOCK = 2**14


def by_numpy(dtype: Any, normals: Any) -> Call:
    growth = np.empty(BLOCK, dtype)

    def block() -> Any:
        price, total = np.full(BLOCK, SPOT, dtype), np.zeros(BLOCK, dtype)
        for _ in range(STEPS):
            normals(out=growth)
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


def by_drjit(real: Any) -> Any:
    rng, step = dr.llvm.PCG32(PATHS), dr.llvm.UInt32(0)
    price, total = real(SPOT), real(0)
    while step < STEPS:
        price *= dr.exp(DRIFT + SHOCK * rng.next_float_normal(real))
        total += price
        step += 1
    return dr.maximum((total + 0.5 * (SPOT - price)) / STEPS - STRIKE, 0).numpy()


def python_peers(dtype: Any) -> Calls:
    normals = np.random.Generator(np.random.SFC64(1)).standard_normal
    return {
        "NumPy": by_numpy(dtype, functools.partial(normals, dtype=dtype)),
        "Numba": by_numba(dtype),
        "JAX, threefry": by_jax(PATHS, dtype, "threefry2x32"),
        "JAX, rbg": by_jax(PATHS, dtype, "rbg"),
        **by_torch(dtype),
        "Warp": by_warp(dtype),
    }


def vectorised_peers(dtype: Any) -> Calls:
    """Those that also make their draws in vectors."""
    real = dr.llvm.Float32 if dtype == np.float32 else dr.llvm.Float64
    return {
        "Dr.Jit": functools.partial(dr.syntax(by_drjit), real),
        "NumPy, randompack": by_numpy(dtype, randompack.Rng("x256++simd").normal),
    }


def by_kybos(dtype: Any, engine: Any) -> Call:
    kernel, generator = payoff_kernel(dtype), kb.Generator(1, engine=engine)
    return lambda: np.asarray(
        kernel.map(PATHS, SPOT, DRIFT, SHOCK, STEPS, generator=generator)
    )


def race(dtype: Any, rivals: Calls, **goals: float) -> Iterator[Row]:
    """`goals` has the least ratio of each engine."""
    for engine, must in goals.items():
        kind = f"f{8 * np.dtype(dtype).itemsize}"
        title = f"Asian option, 2^17 paths of 64 steps, {kind}, {engine}"
        yield compare(title, must, by_kybos(dtype, engine), rivals, is_the_price)


def rows() -> Iterator[Row]:
    is_wide = kb.Device("native").properties["targets"][0].endswith("avx512")
    single = python_peers(np.float32)
    yield from race(np.float32, single, philox=4, sfc64=7 if is_wide else 5)
    if mkl := by_mkl(PATHS):
        yield from race(np.float32, mkl, philox=1, sfc64=1)
    with jax.enable_x64():
        yield from race(np.float64, python_peers(np.float64), philox=2, sfc64=4)
    for dtype in np.float32, np.float64:
        yield from race(dtype, vectorised_peers(dtype), sfc64=1.2)
