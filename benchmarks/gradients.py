"""Times three Greeks of an Asian option, beside its value alone and beside JAX and
Dr.Jit, on one core. Each contender gives the mean of the payoff and of each Greek."""

import math
import statistics
from typing import Any

import numpy as np
import rivals
from option import PRICE, RATE, SPOT, STEPS, STRIKE, VOLATILITY
from timing import HEADER, Call, compare, cpu_seconds

PATHS = 2**17
POINT = SPOT, VOLATILITY, RATE
# The price, delta, vega and rho.
EXACT = PRICE, 0.5660494294, 0.4359355779, 0.3517048918
MOST_OVERHEAD, LEAST_LEAD = 1.5, 5


def is_right(means: Any) -> bool:
    # No path's term has a standard deviation above 1.2.
    return bool(np.allclose(means, EXACT, rtol=0, atol=6 / math.sqrt(PATHS)))


def by_kybos(dtype: Any, engine: Any) -> tuple[Call, Call]:
    import kybos as kb

    def payoff(rng: kb.Rng, spot: Any, vol: Any, rate: Any) -> Any:
        drift, shock = (rate - 0.5 * vol * vol) / STEPS, vol * STEPS**-0.5
        price, total = spot, 0.0
        for _ in range(STEPS):
            price *= math.exp(drift + shock * rng.normal(dtype=dtype))
            total += price
        average = (total + 0.5 * (spot - price)) / STEPS
        return math.exp(-rate) * max(average - STRIKE, 0.0)

    payoff.__annotations__ |= dict.fromkeys(("spot", "vol", "rate", "return"), dtype)
    generator = kb.Generator(1, engine=engine)
    sample = kb.kernel(payoff).sample(PATHS, *POINT, generator=generator)

    def greeks() -> list[float]:
        value, gradient = sample.value_and_grad("spot", "vol", "rate")
        return [estimate.value for estimate in (value, *gradient.values())]

    return sample.mean, greeks


def by_jax(dtype: Any, generator: str) -> dict[str, Call]:
    import jax
    import jax.numpy as jnp

    def price_of(point: Any) -> Any:
        spot, vol, rate = point
        drift, shock = (rate - 0.5 * vol * vol) / STEPS, vol * STEPS**-0.5

        def step(state: Any, key: Any) -> Any:
            normals = jax.random.normal(key, (PATHS,), dtype)
            price = state[0] * jnp.exp(drift + shock * normals)
            return (price, state[1] + price), None

        keys = jax.random.split(jax.random.key(1, impl=generator), STEPS)
        start = jnp.full(PATHS, spot), jnp.zeros(PATHS, dtype)
        (price, total), _ = jax.lax.scan(step, start, keys)
        average = (total + 0.5 * (spot - price)) / STEPS
        mean = jnp.exp(-rate) * jnp.maximum(average - STRIKE, 0).mean()
        return mean, mean

    def run(mode: Any) -> Call:
        compiled, point = jax.jit(mode(price_of, has_aux=True)), jnp.array(POINT, dtype)
        return lambda: np.hstack(compiled(point)[::-1])

    return {
        f"JAX forward, {generator}": run(jax.jacfwd),
        f"JAX reverse, {generator}": run(jax.grad),
    }


def by_drjit(dtype: Any) -> dict[str, Call]:
    import drjit as dr
    from drjit.llvm import ad

    real = ad.Float if dtype is np.float32 else ad.Float64

    def payoffs(point: list[Any], is_symbolic: bool) -> Any:
        spot, vol, rate = point
        drift, shock = (rate - 0.5 * vol * vol) / STEPS, vol * STEPS**-0.5

        def step(count: Any, rng: Any, price: Any, total: Any) -> Any:
            price = price * dr.exp(drift + shock * rng.next_float_normal(real))
            return count + 1, rng, price, total + price

        zeros = dr.zeros(real, PATHS)
        state = dr.zeros(ad.UInt32, PATHS), ad.PCG32(PATHS), spot + zeros, zeros
        if is_symbolic:
            state = dr.while_loop(state, lambda count, *_: count < STEPS, step)
        else:
            for _ in range(STEPS):
                state = step(*state)
        average = (state[3] + 0.5 * (spot - state[2])) / STEPS
        return dr.exp(-rate) * dr.maximum(average - STRIKE, 0)

    def inputs() -> list[Any]:
        return [dr.opaque(real, x) for x in POINT]

    def forward() -> list[float]:
        columns = []
        for axis in range(len(POINT)):
            point = inputs()
            dr.enable_grad(point[axis])
            dr.set_grad(point[axis], 1)
            values = payoffs(point, is_symbolic=True)
            columns.append(dr.forward_to(values))
        dr.eval(values, columns)
        return [dr.mean(dr.detach(x))[0] for x in (values, *columns)]

    def reverse() -> list[float]:
        """Its reverse mode takes only a loop that is unrolled or has a bound."""
        point = [x + dr.zeros(real, PATHS) for x in inputs()]
        dr.enable_grad(point)
        values = payoffs(point, is_symbolic=False)
        dr.backward(values)
        columns = [dr.detach(values), *map(dr.grad, point)]
        dr.eval(columns)
        return [dr.mean(x)[0] for x in columns]

    return {"Dr.Jit forward": forward, "Dr.Jit reverse, unrolled": reverse}


def main() -> None:
    rivals.prepare("jax", "drjit")
    import jax

    jax.config.update("jax_enable_x64", True)
    overheads = []
    print(HEADER)
    for dtype in (np.float32, np.float64):
        by_others = (
            by_jax(dtype, "threefry2x32") | by_jax(dtype, "rbg"),
            by_drjit(dtype),
        )
        for engine in ("philox", "sfc64"):
            title = f"Asian option and three Greeks, f{8 * dtype().itemsize}, {engine}"
            value, greeks = by_kybos(dtype, engine)
            for others in by_others:
                compare(title, LEAST_LEAD, greeks, others, is_right, rounds=3)
            value()
            ratios = [cpu_seconds(greeks) / cpu_seconds(value) for _ in range(9)]
            overheads.append((title, statistics.median(ratios)))
    print("\n| Workload | Over the value's time | Goal |\n|---|---|---|")
    for title, ratio in overheads:
        missed = ", missed" if ratio > MOST_OVERHEAD else ""
        print(f"| {title} | {ratio:.2f}x | at most {MOST_OVERHEAD}x{missed} |")


if __name__ == "__main__":
    main()
