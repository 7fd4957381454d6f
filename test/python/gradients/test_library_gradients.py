"""Library functions that compare floats, yet are continuous, have derivatives."""

import numpy as np
import pytest
from scipy import special

import kybos as kb

X = np.array([0.7, -1.3, 2.1, 0.2])
KNOTS = np.array([-2.0, 0.0, 1.0, 3.0])


@kb.func
def continuous(x):
    matrix = np.array([[x[3], 2 + x[0]], [x[2], x[1]]])
    lower = np.linalg.cholesky(np.array([[3 + x[0], x[3]], [x[3], x[2]]]))
    return np.array(
        [
            np.interp(x[0], KNOTS, x),
            np.interp(0.5, KNOTS + x / 10, KNOTS**2),
            np.interp(10 * x[2], KNOTS, x),
            np.logaddexp(x[0], x[1]),
            np.logaddexp(x[0], x[0]),
            np.sort(x)[1],
            np.median(x),
            np.quantile(x, x[3]),
            np.linalg.solve(matrix, x[:2])[0],
            lower[1, 1],
            np.clip(x, -1, 1).sum() + np.fmax(x[0], x[2]) + np.ptp(x) + np.std(x),
            np.linalg.norm(x),
            np.linalg.inv(matrix)[0, 1],
            np.cov(x, x**2)[0, 1] + np.corrcoef(x, KNOTS)[0, 1],
            np.polyval(x, x[0]) + np.convolve(x, x)[2] + np.trapezoid(x, KNOTS + x / 9),
            np.maximum.accumulate(x).sum() + np.bincount((0, 1, 1, 0), x, 2)[1],
            np.nansum(x) + np.nanmean(x**2) + np.nanmax(x),
        ]
    )


def test_functions_agree_with_numpys_differences():
    @kb.kernel
    def kernel(x: kb.Array[kb.f64]):
        return continuous(x)

    steps = 1e-6 * np.eye(len(X))
    expected = [(continuous(X + h) - continuous(X - h)) / 2e-6 for h in steps]
    found = kernel.sample(1, X).grad("x", mode="forward")["x"].value
    np.testing.assert_allclose(found, np.transpose(expected), atol=1e-8)


def test_interp_has_the_next_slope_at_a_knot():
    @kb.kernel
    def kernel(at: float):
        return np.interp(at, KNOTS, X)

    slopes = [kernel.sample(1, at).grad("at")["at"].value for at in KNOTS]
    assert slopes == pytest.approx([*(np.diff(X) / np.diff(KNOTS)), 0])


@kb.func
def trapezoid(f):
    return (f(0.0) + f(1.0)) / 2


@pytest.mark.parametrize("mode", ["forward", "reverse"])
def test_what_a_passed_function_reads_has_derivatives(mode):
    @kb.kernel
    def kernel(rate: float, x: kb.Array[kb.f64]):
        return trapezoid(lambda t: x[0] * np.exp(-rate * t) + x[2] * t)

    found = kernel.sample(1, 0.5, X).grad("rate", "x", mode=mode)
    assert found["rate"].value == pytest.approx(-X[0] * np.exp(-0.5) / 2)
    assert found["x"].value == pytest.approx([(1 + np.exp(-0.5)) / 2, 0, 0.5, 0])


def test_a_search_is_still_a_jump():
    @kb.kernel
    def kernel(at: float, x: kb.Array[kb.f64]):
        return np.searchsorted(KNOTS, at) + np.argsort(x)[0]

    for name in ("at", "x"):
        with pytest.raises(kb.CompileError, match="return np.searchsorted"):
            kernel.sample(1, 0.5, X).grad(name)


def test_a_determinant_has_no_derivative():
    @kb.kernel
    def kernel(x: kb.Array[kb.f64]):
        return np.linalg.det(x.reshape(2, 2))

    with pytest.raises(kb.CompileError, match=r"return np\.linalg\.det"):
        kernel.sample(1, X).grad("x")


def assert_near(estimate, expected):
    assert np.all(np.abs(estimate.value - expected) <= 5 * estimate.stderr + 1e-12)
    assert np.all(estimate.stderr < 0.03)


def test_vector_draws():
    @kb.kernel(default_float=kb.f64)
    def kernel(rng: kb.Rng, t: float):
        pair = rng.multivariate_normal((0.0, t), np.array([[1.0, t], [t, 2.0]]))
        path = rng.brownian((t, 2 * t, 3.0))
        share = rng.dirichlet((t, 2.0))[0]
        count = rng.multinomial(3, (t, 0.25, 0.75 - t))[0]
        return np.array([pair[0] * pair[1], path[1] ** 2, share, count])

    s = kernel.sample(400_000, 0.5, generator=kb.Generator(1))
    assert_near(s.grad("t")["t"], [1, 2, 2 / 2.5**2, 3])


@pytest.mark.parametrize("mode", ["forward", "reverse"])
def test_choices_add_their_scores(mode):
    @kb.kernel
    def kernel(rng: kb.Rng, logits: kb.Array[kb.f64]):
        p = np.exp(logits) / np.exp(logits).sum()
        pair = rng.categorical(logits, size=2)
        chosen = rng.choice(KNOTS, p=p) + rng.choice(KNOTS, size=1, p=p)[0]
        return KNOTS[rng.categorical(logits)] + KNOTS[pair[1]] + chosen

    p = special.softmax(X)
    s = kernel.sample(200_000, X, generator=kb.Generator(1))
    assert_near(s.grad("logits", mode=mode)["logits"], 4 * p * (KNOTS - p @ KNOTS))
