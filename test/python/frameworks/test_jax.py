"""`kybos.jax.op`, and gradients of samples against JAX's."""

import importlib
import math

import numpy as np
import pytest

import kybos as kb


@pytest.fixture
def jax(need):
    return need("jax")


@pytest.fixture
def op(jax):
    return importlib.import_module("kybos.jax").op


def spaced(jax, *shape, dtype="float32"):
    return jax.numpy.asarray(
        np.linspace(0.1, 2, math.prod(shape)).reshape(shape), dtype
    )


def assert_same_gradients(jax, ours, theirs, *inputs, tolerance=1e-5):
    def both(function):
        y, pull_back = jax.vjp(function, *inputs)
        return y, *pull_back(spaced(jax, *y.shape, dtype=y.dtype))

    for found, expected in zip(
        jax.jit(lambda: both(ours))(), both(theirs), strict=True
    ):
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        found, expected = np.asarray(found, float), np.asarray(expected, float)
        np.testing.assert_allclose(found, expected, tolerance, tolerance)


def test_a_key_is_a_seed(jax, op, kernels):
    noise = op(kernels.noise)
    expected = kernels.noise.map(range(3, 9), generator=kb.Generator(7))
    for key in (jax.random.key(7), jax.random.PRNGKey(7)):
        assert np.array_equal(noise(range(3, 9), key=key), expected)
    first, second = (noise(6, key=x) for x in jax.random.split(jax.random.key(7)))
    assert not np.array_equal(first, second)


def test_xla_calls_no_python(jax, op, kernels):
    dropout, key = op(kernels.dropout), jax.random.key(1)
    step = jax.jit(jax.value_and_grad(lambda x: dropout(x, 0.25, key=key).sum()))
    text = step.lower(spaced(jax, 8)).as_text()
    assert text.count("custom_call @kybos_operator") == 2 and "callback" not in text


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_the_backward_pass_draws_the_same_mask(jax, op, kernels, dtype):
    dropout, x = op(kernels.dropout), spaced(jax, 20, 50, dtype=dtype)

    @jax.checkpoint
    def ours(x):
        return dropout(x, 0.25, key=jax.random.key(1))

    y, pull_back = jax.vjp(jax.jit(ours), x)
    (gradient,) = pull_back(x)
    kept, exact = np.asarray(y != 0), np.asarray(x, float)
    assert 700 < kept.sum() < 800
    # XLA's own tanh is several ulps off, so the reference is NumPy's in f64.
    references = np.tanh(exact), exact / np.cosh(exact) ** 2
    tolerance = 4 * float(jax.numpy.finfo(dtype).eps)
    for found, expected in zip((y, gradient), references, strict=True):
        assert found.dtype == x.dtype
        np.testing.assert_allclose(
            np.asarray(found, float), expected * kept / 0.75, tolerance, tolerance
        )


@pytest.mark.parametrize("scale", [1.5, np.float32(1.5)], ids=["weak", "typed"])
def test_broadcast_operands(jax, op, kernels, scale):
    affine = op(kernels.affine)
    inputs = spaced(jax, 5, 3), scale, spaced(jax, 3)
    assert_same_gradients(
        jax, lambda *x: affine(*x)[0], lambda x, a, b: x * a + b, *inputs
    )


def test_shared_parameters_get_the_sum_over_items(jax, op, kernels):
    walk, key = op(kernels.walk), jax.random.key(2)
    draws = op(kernels.noise)(100, key=key)
    assert_same_gradients(
        jax,
        lambda spot, vols: walk(100, kernels.Market(spot, 4), vols, key=key),
        lambda spot, vols: (spot + draws @ jax.numpy.tile(vols, 2)) ** 2,
        np.float32(0.5),
        spaced(jax, 2),
        tolerance=1e-4,
    )


def test_vmap_over_keys_and_operands(jax, op, kernels):
    dropout, x = op(kernels.dropout), spaced(jax, 2, 30)
    keys = jax.random.split(jax.random.key(3), 3)

    def ours(x):
        over_rows = jax.vmap(lambda row, key: dropout(row, 0.25, key=key), (0, None))
        return jax.vmap(over_rows, (None, 0))(x, keys)

    expected = np.array([[dropout(row, 0.25, key=key) for row in x] for key in keys])
    assert np.array_equal(ours(x), expected)
    kept = expected != 0
    assert_same_gradients(jax, ours, lambda x: jax.numpy.tanh(x) * kept / 0.75, x)


@pytest.mark.parametrize("axes", [(0, 0, 0), (0, None, None), (None, 0, 0)], ids=str)
@pytest.mark.parametrize("shape", [(), (3,)], ids=str)
def test_vmap_of_a_function_that_does_not_draw(jax, op, kernels, axes, shape):
    """Some of these batches run as one launch."""
    affine = op(kernels.affine)
    inputs = [
        spaced(jax, *[4] * (axis == 0), *shape) + j for j, axis in enumerate(axes)
    ]
    ours = jax.vmap(lambda *x: affine(*x)[0], axes)
    assert_same_gradients(jax, ours, jax.vmap(lambda x, a, b: x * a + b, axes), *inputs)
    slopes = jax.vmap(jax.grad(lambda x: affine(x, x, 1.0)[0].sum()))(inputs[0].ravel())
    np.testing.assert_allclose(slopes, 2 * inputs[0].ravel())


def test_a_loop_differentiates_only_what_moves(jax, op, kernels):
    dropout = op(kernels.dropout)

    def last(x, rate):
        keys = jax.random.split(jax.random.key(4), 2)
        return jax.lax.scan(lambda x, key: (dropout(x, rate, key=key), None), x, keys)[
            0
        ]

    x = spaced(jax, 40)
    kept, tanh = last(x, 0.25) != 0, jax.numpy.tanh
    ours = jax.jit(last)
    assert_same_gradients(
        jax, lambda x: ours(x, 0.25), lambda x: tanh(tanh(x) / 0.75) / 0.75 * kept, x
    )


def test_numbers_alone_take_jaxs_float(jax, op, kernels):
    affine = op(kernels.affine)
    value, slope = jax.value_and_grad(lambda x: affine(x, 3.0, 1)[0])(2.0)
    assert (value.dtype, value, slope) == (np.float32, 7, 3)


def test_sharded_arrays(jax, run_python):
    run_python("""
        import jax
        from jax import P

        import kybos as kb
        import kybos.jax

        @kybos.jax.op
        @kb.vectorize
        def scaled_square(x, scale):
            return scale * x * x

        jax.config.update("jax_platforms", "cpu")
        jax.config.update("jax_num_cpu_devices", 2)
        jax.set_mesh(jax.make_mesh((2,), ("rows",)))
        x = jax.device_put(jax.numpy.arange(4.0), P("rows"))
        apart = jax.shard_map(scaled_square, out_specs=P("rows"))
        for function in (scaled_square, apart):
            slopes = jax.jit(jax.grad(lambda *x: function(*x).sum(), (0, 1)))
            by_x, by_scale = slopes(x, jax.numpy.float32(3))
            assert (by_x.tolist(), by_scale) == ([0, 6, 12, 18], 14)
    """)


def test_bad_calls_are_refused(jax, op, kernels):
    @kb.kernel
    def wide(x: float):
        return x

    x, noise = spaced(jax, 3), op(kernels.noise)
    keys = jax.random.split(jax.random.key(0))
    for kind, message, call in [
        (TypeError, "pass `key=", lambda: noise(3)),
        (TypeError, "one JAX key", lambda: noise(3, key=keys)),
        (TypeError, "cannot be traced", lambda: jax.jit(noise)(3, key=keys[0])),
        (TypeError, "jax_enable_x64", lambda: op(wide)(3, 1.0)),
        (TypeError, "`matrix`.*rank 2", lambda: op(kernels.rows)(3, x, x)),
        (Exception, "in item 1", lambda: op(kernels.rows)(3, x[None], x).sum().item()),
    ]:
        with pytest.raises(kind, match=message):
            call()
    with jax.enable_x64():
        assert op(wide)(1, 0.1).tolist() == [0.1]


STEPS = 12
KNOTS = np.linspace(60.0, 140.0, 5)


@pytest.mark.parametrize("mode", ["forward", "reverse"])
def test_a_samples_gradient_is_jaxs(jax, mode):
    @kb.kernel(default_float=kb.f64)
    def draws(rng: kb.Rng):
        return rng.normal(size=STEPS)

    @kb.kernel(default_float=kb.f64)
    def asian(rng: kb.Rng, spot: float, rate: float, vols: kb.Array[kb.f64]):
        total, dt = 0.0, 1 / STEPS
        for _ in range(STEPS):
            vol = np.interp(spot, KNOTS, vols)
            spot *= math.exp((rate - vol**2 / 2) * dt + vol * dt**0.5 * rng.normal())
            total += spot
        return math.exp(-rate) * max(total / STEPS - 100, 0.0)

    def price(spot, rate, vols):
        jnp, dt = jax.numpy, 1 / STEPS

        def step(spot, z):
            vol = jnp.interp(spot, KNOTS, vols)
            spot *= jnp.exp((rate - vol**2 / 2) * dt + vol * dt**0.5 * z)
            return spot, spot

        _, path = jax.lax.scan(step, jnp.full(500, spot), normals.T)
        return jnp.exp(-rate) * jnp.maximum(path.mean(0) - 100, 0).mean()

    normals = np.asarray(draws.map(500, generator=kb.Generator(5)))
    inputs = 101.0, 0.03, np.array([0.4, 0.3, 0.2, 0.25, 0.3])
    s = asian.sample(500, *inputs, generator=kb.Generator(5))
    ours = s.grad("spot", "rate", "vols", mode=mode)
    with jax.enable_x64():
        theirs = jax.jit(jax.grad(price, (0, 1, 2)))(*inputs)
    for found, expected in zip(ours.values(), theirs, strict=True):
        np.testing.assert_allclose(found.value, expected, rtol=1e-11)
