import math

import mpmath
import numpy as np
import pytest
from scipy import stats

import kybos as kb

MEAN = np.array([1.0, -2.0, 30.0])
COV = np.array([[2.0, 0.7, -0.3], [0.7, 1.1, 0.2], [-0.3, 0.2, 0.5]])


def row_by_row_factor(cov):
    """The textbook's loops, which subtract in the same order."""
    factor = np.zeros_like(cov)
    for i, j in zip(*np.tril_indices(len(cov)), strict=True):
        rest = cov[i, j]
        for k in range(j):
            rest -= factor[i, k] * factor[j, k]
        factor[i, j] = math.sqrt(rest) if i == j else rest / factor[j, j]
    return factor


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_bits_are_those_of_the_definition(dtype):
    root = np.random.default_rng(0).standard_normal((12, 20))
    mean, cov = root[:, 0], root @ root.T
    factor = row_by_row_factor(cov).astype(dtype)
    normals = np.asarray(kb.Generator(1).normal(size=(50, 12), dtype=dtype))
    terms = (normals[:, k, None] * factor[:, k] for k in range(12))
    samples = kb.Generator(1).multivariate_normal(mean, cov, 50, dtype=dtype)
    np.testing.assert_array_equal(samples, sum(terms) + mean.astype(dtype))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_distribution_is_scipys(dtype):
    draw = kb.Generator(2).multivariate_normal
    centered = np.asarray(draw(MEAN, COV, 100_000, dtype=dtype)) - MEAN
    distances = np.sum(centered @ np.linalg.inv(COV) * centered, axis=1)
    assert stats.kstest(distances, stats.chi2(3).cdf).pvalue > 1e-3
    for direction in np.array([[1, 0, 0], [1, 1, 0], [1, -2, 3]]):
        along = stats.norm(scale=math.sqrt(direction @ COV @ direction))
        assert stats.kstest(centered @ direction, along.cdf).pvalue > 1e-3


def test_another_device_gives_the_same_bits(other_device):
    here = kb.Generator(3).multivariate_normal(MEAN, COV, 99)
    there = kb.Generator(3, device=other_device).multivariate_normal(MEAN, COV, 99)
    assert there.device == other_device
    np.testing.assert_array_equal(there, here)


def test_shapes_types_and_positions():
    generator = kb.Generator(4)
    parts = [generator.multivariate_normal(MEAN, COV, n) for n in (None, 0, (2, 2))]
    assert [part.shape for part in parts] == [(3,), (0, 3), (2, 2, 3)]
    assert generator.get_state().position == 15
    whole = kb.Generator(4).multivariate_normal(MEAN, COV, 5)
    np.testing.assert_array_equal(np.concatenate(parts, None), np.ravel(whole))
    assert whole.dtype == np.float64
    assert generator.multivariate_normal([0], [[1.0]]).dtype == np.float32
    assert generator.multivariate_normal([], np.ones((0, 0)), 2).shape == (2, 0)


def test_a_singular_covariance_gives_dependent_axes():
    root = np.array([[0.3, 0.1], [0.6, 0.2], [0, 0], [1e-9, 7e-9], [0.7, -0.9]])
    draw = kb.Generator(5).multivariate_normal
    samples = np.asarray(draw(np.zeros(5), root @ root.T, 20_000))
    np.testing.assert_allclose(samples[:, 1], 2 * samples[:, 0], rtol=1e-12)
    np.testing.assert_allclose(samples.var(0), (root**2).sum(1), rtol=0.05)


@pytest.mark.parametrize(
    ("points", "length"), [(15, 0.5), (20, 1.0), (50, 0.1), (100, 0.07)]
)
def test_a_smooth_covariance_has_its_variances_raised(points, length):
    grid = np.linspace(0, 1, points)
    # NumPy's last bit depends on the processor, and decides whether the plain
    # factorisation of so singular a matrix fails.
    exp = np.vectorize(lambda x: float(mpmath.exp(x)))
    cov = exp(-0.5 * (np.subtract.outer(grid, grid) / length) ** 2)
    factor = row_by_row_factor(cov + 2.0**-44 * points * np.eye(points))
    normals = np.asarray(kb.Generator(7).normal(size=(9, points), dtype=kb.f64))
    samples = kb.Generator(7).multivariate_normal(np.zeros(points), cov, 9)
    terms = (normals[:, k, None] * factor[:, k] for k in range(points))
    np.testing.assert_array_equal(samples, sum(terms))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cov": [[1, 2], [2, 1]]}, "`cov` is not positive semidefinite"),
        ({"cov": [[0, 1], [1, 1]]}, "`cov` is not positive semidefinite"),
        ({"cov": [[1, 0.5], [0, 1]]}, "`cov` is not symmetric"),
        ({"cov": [[-1, 0], [0, 1]]}, "`cov` has a negative variance"),
        ({"cov": [[1, 0], [0, math.nan]]}, "`cov` must be finite"),
        ({"cov": [[1e100, 0], [0, 1]]}, "`cov` is too large for float32"),
        ({"mean": [0, math.inf]}, "`mean` must be finite"),
        ({"mean": [0, 1j]}, "`mean` must hold real numbers"),
        ({"mean": [0, 0, 0]}, r"not \(3,\) and \(2, 2\)"),
        ({"tol": -1}, "`tol`"),
        ({"dtype": kb.i32}, "`dtype`"),
        ({"size": -1}, "negative"),
    ],
)
def test_a_bad_parameter_names_itself_and_advances_nothing(arguments, message):
    generator = kb.Generator(6)
    good = {"mean": [0, 0], "cov": [[1, 0], [0, 1]]}
    with pytest.raises((ValueError, TypeError), match=message):
        generator.multivariate_normal(**good | arguments)
    assert generator.get_state().position == 0
