"""The option, and the two programs whose first calls are timed too.

Each imports its library itself, so that a process need load only one.
"""

import math
from typing import Any

import numpy as np
from timing import Call

SPOT = STRIKE = 2.0
RATE, VOLATILITY, PRICE = 0.05, 0.5, 0.2464156905
STEPS = 64
DRIFT = (RATE - VOLATILITY**2 / 2) / STEPS
SHOCK = VOLATILITY / math.sqrt(STEPS)


def is_the_price(payoffs: Any) -> bool:
    values = np.asarray(payoffs, np.float64) * math.exp(-RATE)
    return bool(abs(values.mean() - PRICE) < 5 * values.std() / math.sqrt(len(values)))


def payoff_kernel(dtype: Any, precision: Any = "exact") -> Any:
    import kybos as kb

    def payoff(rng: kb.Rng, spot: Any, drift: Any, shock: Any, steps: int) -> Any:
        price = spot
        total = 0.0
        for _ in range(steps):
            price *= math.exp(drift + shock * rng.normal(dtype=dtype))
            total += price
        return max((total + 0.5 * (spot - price)) / steps - STRIKE, 0.0)

    payoff.__annotations__ |= dict.fromkeys(("spot", "drift", "shock", "return"), dtype)
    return kb.kernel(precision=precision)(payoff)


def by_kybos(paths: int, dtype: Any) -> Call:
    import kybos as kb

    kernel, generator = payoff_kernel(dtype), kb.Generator(1)
    return lambda: np.asarray(
        kernel.map(paths, SPOT, DRIFT, SHOCK, STEPS, generator=generator)
    )


def by_jax(paths: int, dtype: Any, generator: str) -> Call:
    import jax
    import jax.numpy as jnp

    def step(state: Any, key: Any) -> Any:
        normals = jax.random.normal(key, (paths,), dtype)
        price = state[0] * jnp.exp(DRIFT + SHOCK * normals)
        return (price, state[1] + price), None

    def payoffs(seed: int) -> Any:
        keys = jax.random.split(jax.random.key(seed, impl=generator), STEPS)
        start = jnp.full(paths, SPOT, dtype), jnp.zeros(paths, dtype)
        (price, total), _ = jax.lax.scan(step, start, keys)
        return jnp.maximum((total + 0.5 * (SPOT - price)) / STEPS - STRIKE, 0)

    compiled = jax.jit(payoffs)
    return lambda: compiled(1).block_until_ready()
