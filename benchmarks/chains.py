"""One long item that loops over arrays, beside the same function in Numba."""

import math
from typing import Any

import numba
import numpy as np
from timing import HEADER, compare

import kybos as kb

GOAL = 0.8


def regression(rng: Any, x: Any, y: Any) -> Any:
    """A logistic regression by Metropolis, with its likelihood in a loop."""
    b, old, total = np.zeros(3), -math.inf, 0.0
    for _ in range(3000):
        c, new = b + 0.08 * rng.standard_normal(3), 0.0
        for j in range(len(y)):
            z = x[j, 0] * c[0] + x[j, 1] * c[1] + x[j, 2] * c[2]
            new += y[j] * z - math.log1p(math.exp(z))
        if math.log(rng.random()) < new - old:
            b, old = c, new
        total += b[0]
    return total / 3000


def location(rng: Any, x: Any, y: Any) -> Any:
    """The centre of Student's t by Metropolis, with its likelihood in NumPy."""
    centre, old, total = 0.0, -math.inf, 0.0
    for _ in range(6000):
        c = centre + 0.05 * rng.standard_normal()
        new = -2.5 * np.sum(np.log(1 + (y - c) ** 2 / 4))
        if math.log(rng.random()) < new - old:
            centre, old = c, new
        total += centre
    return total / 6000


def field(rng: Any, x: Any, y: Any) -> Any:
    """A stochastic reaction-diffusion equation, in slices."""
    u = np.ones(1000)
    for _ in range(5000):
        drift = 0.2 * (u[2:] - 2 * u[1:-1] + u[:-2]) + 0.01 * (u[1:-1] - u[1:-1] ** 3)
        u[1:-1] += drift + 0.01 * rng.standard_normal(998)
    return u.mean()


def bodies(rng: Any, x: Any, y: Any) -> Any:
    """A hundred bodies under gravity and noise."""
    p, v = x[:100].copy(), np.zeros((100, 3))
    for _ in range(300):
        for i in range(100):
            for j in range(100):
                dx, dy, dz = p[j, 0] - p[i, 0], p[j, 1] - p[i, 1], p[j, 2] - p[i, 2]
                pull = 1e-5 / (dx * dx + dy * dy + dz * dz + 0.01) ** 1.5
                v[i, 0] += pull * dx
                v[i, 1] += pull * dy
                v[i, 2] += pull * dz
        p += 0.01 * v + 1e-3 * rng.standard_normal((100, 3))
    return p.std()


def particles(rng: Any, x: Any, y: Any) -> Any:
    """A particle filter that resamples by `searchsorted`."""
    state, likelihood = rng.standard_normal(2000), 0.0
    for t in range(500):
        state = 0.9 * state + 0.5 * rng.standard_normal(2000)
        weights = np.exp(-0.5 * (x[t, 0] - state) ** 2)
        likelihood += math.log(weights.mean())
        edges = np.cumsum(weights / weights.sum())
        picked = np.searchsorted(edges, (rng.random() + np.arange(2000)) / 2000)
        state = state[np.minimum(picked, 1999)]
    return likelihood


def gibbs(rng: Any, x: Any, y: Any) -> Any:
    """A Gibbs sampler of a gamma and a normal."""
    b = total = 0.0
    for _ in range(10**6):
        a = rng.gamma(3.0, 1 / (b * b + 4))
        b = rng.normal(1 / (a + 1), 1 / math.sqrt(2 * (a + 1)))
        total += a
    return total / 10**6


def short_sums(rng: Any, x: Any, y: Any) -> Any:
    """Sums of one to four products."""
    total = 0.0
    for step in range(4 * 10**6):
        first = step % 900
        for j in range(first, first + 1 + step % 4):
            total += y[j] * x[j, 0]
    return total


def race(model: Any, x: Any, y: Any) -> None:
    jitted = numba.njit(model)

    @kb.kernel(default_float=kb.f64)
    def chain(rng: kb.Rng, x: kb.Array[float, 2], y: kb.Array[float]) -> Any:
        return jitted(rng, x, y)

    def theirs() -> Any:
        return jitted(np.random.Generator(np.random.SFC64(1)), x, y)

    def run(engine: Any) -> Any:
        return lambda: chain.map(1, x, y, generator=kb.Generator(1, engine=engine))[0]

    expected = theirs()
    for engine in ("sfc64", "philox"):
        ours = run(engine)
        # Narrow code is compiled once launches have taken long enough.
        for _ in range(5):
            ours()
        compare(
            f"{model.__doc__[:-1]}, {engine}",
            GOAL,
            ours,
            {"Numba": theirs},
            lambda found: math.isclose(found, expected, rel_tol=0.05),
        )


def main() -> None:
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 3))
    y = 1.0 * (random.logistic(size=1000) < x @ [1, -0.5, 0])
    print(f"{kb.get_current_queue().targets[0]}\n{HEADER}")
    for model in (regression, location, field, bodies, particles, gibbs, short_sums):
        race(model, x, y)


if __name__ == "__main__":
    main()
