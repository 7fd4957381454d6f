"""Forward mode against JAX's derivatives, on the same draws."""

import math

import numpy as np

import kybos as kb

ITEMS, STEPS = 200, 16


def test_hestons_greeks(need):
    jax = need("jax")
    jnp = jax.numpy

    @kb.kernel(default_float=kb.f64)
    def draws(rng: kb.Rng):
        return np.array([(rng.normal(), rng.normal()) for _ in range(STEPS)])

    @kb.kernel
    def heston(rng: kb.Rng, spot: float, v: float, xi: float, rho: float):
        for _ in range(STEPS):
            z, w = rng.normal(), rng.normal()
            shock = math.sqrt(max(v, 0.0) / STEPS)
            spot *= math.exp(shock * z - shock**2 / 2)
            v += (0.04 - v) / STEPS + xi * shock * (rho * z + math.sqrt(1 - rho**2) * w)
        return max(spot - 1, 0.0)

    def price(spot, v, xi, rho):
        for z, w in normals.transpose(1, 2, 0):
            # JAX needs both of these choices to keep a NaN out.
            shock = jnp.where(v > 0, jnp.sqrt(jnp.where(v > 0, v, 1) / STEPS), 0)
            spot *= jnp.exp(shock * z - shock**2 / 2)
            v += (0.04 - v) / STEPS + xi * shock * (rho * z + jnp.sqrt(1 - rho**2) * w)
        return jnp.maximum(spot - 1, 0).mean()

    normals = np.asarray(draws.map(ITEMS, generator=kb.Generator(1)))
    # With so large a `xi`, many paths' variance falls below 0.
    point = 1.0, 0.04, 0.6, -0.7
    sample = heston.sample(ITEMS, *point, generator=kb.Generator(1))
    found = [x.value for x in sample.grad("spot", "v", "xi", "rho").values()]
    with jax.enable_x64():
        expected = np.array(jax.grad(price, range(4))(*point))
    np.testing.assert_allclose(found, expected, rtol=1e-9)


def test_a_gamma_draws_implicit_derivative(need):
    jax = need("jax")

    @kb.kernel
    def logarithm(rng: kb.Rng, shape: float):
        return math.log(rng.gamma(shape))

    for shape in (0.3, 4.5, 250.0):
        sample = logarithm.sample(ITEMS, shape, generator=kb.Generator(1))
        x = np.exp(sample.to_array())
        with jax.enable_x64():
            slopes = np.asarray(jax.lax.random_gamma_grad(np.full(ITEMS, shape), x))
        found = sample.grad("shape")["shape"].value
        np.testing.assert_allclose(found, np.mean(slopes / x), rtol=1e-9)
