"""Faster ways to the same answer, tried where they are most likely to differ."""

import math

import numpy as np
import pytest

import kybos as kb

TARGETS = kb.Device("native").default_queue.targets


def check_comparisons_with_exp(T, device):
    @kb.kernel
    def exponential(i: kb.Index, z: kb.Array[T]):
        return math.exp(z[i])

    @kb.kernel
    def compare(i: kb.Index, rng: kb.Rng, u: kb.Array[T], z: kb.Array[T]):
        # Only an exponent that comes from a draw is squeezed.
        x = z[i + rng.integers(1)]
        return u[i] < math.exp(x), math.exp(x) <= u[i], u[i] != math.exp(x)

    info, rng = np.finfo(T), np.random.default_rng(0)
    ends = np.log([info.tiny, info.max]) + np.array([0.01, -0.01])
    z = np.r_[rng.uniform(*ends, 20_000), rng.normal(size=20_000)].astype(T)
    u = np.asarray(exponential.map(len(z), z))
    factors = [1 - info.eps, 1, 1 + info.eps, *np.linspace(0.998, 1.002, 8, dtype=T)]
    u, z = np.outer(np.array(factors, T), u).ravel(), np.tile(z, len(factors))
    odd = np.array([0, -1, 1, info.tiny, info.max, np.inf, -np.inf, np.nan, 1e3], T)
    u, z = np.r_[u, np.repeat(odd, len(odd))], np.r_[z, np.tile(-odd, len(odd))]
    e = np.asarray(exponential.map(len(z), z))
    actual = compare.map(len(z), u, z, device=device)
    np.testing.assert_array_equal(actual, [u < e, e <= u, u != e])


@pytest.mark.parametrize("T", [np.float32, np.float64])
def test_a_squeeze_agrees_with_the_exponential(T):
    check_comparisons_with_exp(T, "native")


def test_a_squeeze_agrees_on_other_devices(other_device):
    check_comparisons_with_exp(np.float32, other_device)


@pytest.mark.parametrize("target", TARGETS[:2])
def test_conversions_between_f64_and_i64_are_numpys(target):
    @kb.kernel
    def convert(i: kb.Index, x: kb.Array[float], n: kb.Array[int]):
        return int(x[i]), float(n[i])

    # A whole vector of each size, so that the small ones take the short way.
    near = np.arange(-16, 16)
    n = np.ravel([s * 2**k + near for k in range(63) for s in (1, -1)])
    n = np.r_[n, 2**63 - 1 - np.arange(1100), -(2**63) + np.arange(1100)]
    x = np.resize(n[: 126 * 32] + 0.75, len(n))
    wholes, floats = convert.map(len(n), x, n, device=kb.Queue("native", target=target))
    np.testing.assert_array_equal(wholes, x.astype(int))
    assert np.asarray(floats).tobytes() == n.astype(float).tobytes()
