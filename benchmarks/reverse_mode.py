"""The price of a call and its derivatives by the 1,000 inputs of a local-volatility
surface, beside the price alone and beside JAX and Dr.Jit, on one core."""

import math
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
import rivals
from timing import HEADER, Call, compare, cpu_seconds

import kybos as kb

TIMES, KNOTS = 20, 50
LOWEST, HIGHEST = -1.0, 1.0
"""The logarithms of the price over the spot at the first knot and the last."""
DENSITY = (KNOTS - 1) / (HIGHEST - LOWEST)
PLACES = np.linspace(LOWEST, HIGHEST, KNOTS)
SURFACE = 0.2 + 0.1 * PLACES**2 - 0.05 * np.outer(np.linspace(1, 0.5, TIMES), PLACES)
SPOT = STRIKE = 100.0
PATH_STEPS = 2**22
"""Paths times steps, in every row."""
MOST_OVERHEAD, LEAST_LEAD = 4, 5

Surface: TypeAlias = kb.Array[kb.f64, Literal[2]]


@kb.func
def along(row: Any, x: Any) -> Any:
    place = min(max((x - LOWEST) * DENSITY, 0.0), KNOTS - 1.0)
    knot = min(int(kb.stop_gradient(place)), KNOTS - 2)
    return row[knot] + (place - knot) * (row[knot + 1] - row[knot])


@kb.func
def even_knots(surface: Any, step: Any, steps: Any, x: Any) -> Any:
    return along(surface[step * TIMES // steps], x)


@kb.func
def any_knots(surface: Any, step: Any, steps: Any, x: Any) -> Any:
    return np.interp(x, PLACES, surface[step * TIMES // steps])


@kb.func
def bilinear(surface: Any, step: Any, steps: Any, x: Any) -> Any:
    time = (step + 0.5) * (TIMES - 1) / steps
    row = int(time)
    early, late = along(surface[row], x), along(surface[row + 1], x)
    return early + (time - row) * (late - early)


def kernel_with(volatility: Any) -> Any:
    @kb.kernel(default_float=kb.f64)
    def call(rng: kb.Rng, surface: Surface, steps: int) -> float:
        x, dt = 0.0, 1 / steps
        for step in range(steps):
            vol = volatility(surface, step, steps, x)
            x += vol * (math.sqrt(dt) * rng.normal() - 0.5 * dt * vol)
        return max(SPOT * math.exp(x) - STRIKE, 0.0)

    return call


def by_kybos(volatility: Any, steps: int, engine: Any) -> tuple[Call, Call]:
    """The price with its gradient, and the price alone."""
    kernel, generator = kernel_with(volatility), kb.Generator(1, engine=engine)

    def sample() -> Any:
        return kernel.sample(PATH_STEPS // steps, SURFACE, steps, generator=generator)

    def both() -> Any:
        price, gradients = sample().value_and_grad("surface")
        return price.value, gradients["surface"].value

    return both, lambda: (sample().mean().value, None)


def by_jax(steps: int, engine: str, block: int) -> Call:
    """Blocks of paths keep what the backward pass needs in the cache."""
    import jax
    import jax.numpy as jnp

    dt, rows = 1 / steps, np.arange(steps) * TIMES // steps

    def price(surface: Any, key: Any) -> Any:
        def advance(x: Any, given: Any) -> Any:
            row, normal = given
            place = jnp.clip((x - LOWEST) * DENSITY, 0, KNOTS - 1)
            knot = jnp.minimum(place.astype(jnp.int32), KNOTS - 2)
            vol = row[knot] + (place - knot) * (row[knot + 1] - row[knot])
            return x + vol * (math.sqrt(dt) * normal - 0.5 * dt * vol), None

        normals = jax.random.normal(key, (steps, block), jnp.float64)
        x, _ = jax.lax.scan(advance, jnp.zeros(block), (surface[rows], normals))
        return jnp.maximum(SPOT * jnp.exp(x) - STRIKE, 0).mean()

    def both(surface: Any, key: Any) -> Any:
        keys = jax.random.split(key, PATH_STEPS // steps // block)
        parts = jax.lax.map(lambda k: jax.value_and_grad(price)(surface, k), keys)
        return parts[0].mean(), parts[1].mean(axis=0)

    compiled, key = jax.jit(both), jax.random.key(1, impl=engine)
    return lambda: jax.block_until_ready(compiled(jnp.asarray(SURFACE), key))


def by_drjit(steps: int, is_symbolic: bool) -> Call:
    """A symbolic loop needs a bound for its tape. The other kind is traced anew in
    each call, unless it is frozen."""
    import drjit as dr
    from drjit.llvm.ad import PCG32, Float64, UInt32

    paths, dt = PATH_STEPS // steps, 1 / steps

    def both(surface: Any) -> Any:
        def advance(step: Any, rng: Any, x: Any) -> Any:
            place = dr.clip((x - LOWEST) * DENSITY, 0, KNOTS - 1)
            knot = dr.minimum(UInt32(dr.detach(place)), KNOTS - 2)
            first = step * TIMES // steps * KNOTS + knot
            low, high = (dr.gather(Float64, surface, first + k) for k in (0, 1))
            vol = low + (place - Float64(knot)) * (high - low)
            normal = rng.next_float_normal(Float64)
            return step + 1, rng, x + vol * (math.sqrt(dt) * normal - 0.5 * dt * vol)

        dr.enable_grad(surface)
        state = 0, PCG32(paths), dr.zeros(Float64, paths)
        if is_symbolic:
            state = dr.while_loop(
                (dr.zeros(UInt32, paths), *state[1:]),
                lambda step, *_: step < steps,
                advance,
                max_iterations=steps,
            )
        else:
            for _ in range(steps):
                state = advance(*state)
        price = dr.mean(dr.maximum(SPOT * dr.exp(state[2]) - STRIKE, 0))
        dr.backward(price)
        return dr.detach(price), dr.grad(surface)

    run: Callable[[Any], Any] = both if is_symbolic else dr.freeze(both)

    def call() -> Any:
        price, gradient = run(Float64(SURFACE.ravel()))
        return price[0], gradient.numpy().reshape(SURFACE.shape)

    return call


def is_right(result: Any) -> bool:
    """Near the money the surface is 0.2, for which Black and Scholes give a price of
    7.97 and a vega of 39.7. The errors are those of the fewest paths."""
    price, gradient = result
    return bool(
        abs(price - 8) < 1.2 and (gradient is None or abs(np.sum(gradient) - 39.7) < 7)
    )


def print_overheads() -> None:
    print("| Workload | Value, ms | With the gradient, ms | Ratio | Goal |")
    print("|---|---|---|---|---|")
    for name, volatility, steps, engine in [
        ("even knots", even_knots, 100, "philox"),
        ("even knots", even_knots, 100, "sfc64"),
        ("np.interp", any_knots, 100, "philox"),
        ("bilinear", bilinear, 100, "philox"),
        ("even knots", even_knots, 365, "philox"),
        ("even knots", even_knots, 2000, "philox"),
    ]:
        title = f"1,000 inputs, {name}, {steps:,} steps, {engine}"
        both, alone = by_kybos(volatility, steps, engine)
        if not (is_right(both()) and is_right(alone())):
            raise SystemExit(f"{title}: the result is wrong")
        pairs = np.array([(cpu_seconds(alone), cpu_seconds(both)) for _ in range(9)])
        short, long = 1e3 * np.median(pairs, axis=0)
        ratio = np.median(pairs[:, 1] / pairs[:, 0])
        goal = f"at most {MOST_OVERHEAD}x" + ", missed" * int(ratio > MOST_OVERHEAD)
        print(f"| {title} | {short:.1f} | {long:.1f} | {ratio:.2f}x | {goal} |")


def race(steps: int = 64) -> None:
    import jax

    jax.config.update("jax_enable_x64", True)
    with_jax = {
        f"JAX, {engine}, blocks of {block:,}": by_jax(steps, engine, block)
        for engine in ("threefry2x32", "rbg")
        for block in (2**9, 2**12)
    }
    with_drjit = {
        "Dr.Jit, symbolic loop": by_drjit(steps, True),
        "Dr.Jit, unrolled and frozen": by_drjit(steps, False),
    }
    print(HEADER)
    for engine in ("philox", "sfc64"):
        title = f"1,000 inputs, even knots, {steps} steps, {engine}"
        ours = by_kybos(even_knots, steps, engine)[0]
        for others in with_jax, with_drjit:
            compare(title, LEAST_LEAD, ours, others, is_right, rounds=5)


def main() -> None:
    rivals.prepare("jax", "drjit")
    print_overheads()
    print()
    race()


if __name__ == "__main__":
    main()
