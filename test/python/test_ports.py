"""The models of ports.py compile as they stand, and give known answers."""

import itertools
import math

import numpy as np
import pytest
from scipy import integrate, linalg, stats

import kybos as kb
import ports


def assert_near(estimate, exact, bias=0.0):
    """`bias` allows for the method's own error, such as that of a time step."""
    assert np.all(np.abs(estimate.value - exact) <= 4 * estimate.stderr + bias)
    assert np.all(estimate.stderr <= 0.05 * np.max(np.abs(exact)))


def mean(kernel, items, *arguments):
    return kernel.mean(items, *arguments, generator=kb.Generator(5))


def test_pi():
    assert_near(mean(ports.estimate_pi, 2000, 100), math.pi)


def heston_call(spot, strike, rate, years, v0, kappa, theta, xi, rho):
    """Lewis's integral of the characteristic function."""

    def integrand(u):
        z = u - 0.5j
        b = kappa - 1j * rho * xi * z
        d = np.sqrt(b * b + xi * xi * (z * z + 1j * z))
        g, decay = (b - d) / (b + d), np.exp(-d * years)
        level = (
            kappa * theta * ((b - d) * years - 2 * np.log((1 - g * decay) / (1 - g)))
        )
        start = v0 * (b - d) * (1 - decay) / (1 - g * decay)
        phase = 1j * u * (math.log(spot / strike) + rate * years)
        return np.exp(phase + (level + start) / xi**2).real / (u * u + 0.25)

    scale = math.sqrt(spot * strike * math.exp(-rate * years)) / math.pi
    return spot - scale * integrate.quad(integrand, 0, 200, limit=200)[0]


def test_heston():
    model, strikes = (
        ports.Heston(0.04, 2.0, 0.05, 0.3, -0.7),
        np.array([80.0, 100, 120]),
    )
    exact = [heston_call(100, strike, 0.03, 1, *model) for strike in strikes]
    found = mean(ports.heston_calls, 20_000, 100.0, strikes, 0.03, 1.0, model)
    assert_near(found, exact, bias=0.02)


def test_basket():
    spots, vols = np.array([90.0, 100, 120]), np.array([0.2, 0.3, 0.4])
    correlation = np.array([[1, 0.5, 0.2], [0.5, 1, -0.3], [0.2, -0.3, 1]])
    centre = np.mean(np.log(spots) - vols**2 / 2)
    basket = stats.lognorm(
        math.sqrt(vols @ correlation @ vols) / 3, 0, math.exp(centre)
    )
    root = np.linalg.cholesky(correlation)
    found = mean(ports.geometric_basket, 20_000, spots, vols, root, 100.0, 1.0)
    assert_near(found, basket.expect(lambda x: x - 100, lb=100))


def test_gillespie():
    """Pairs of ten molecules bind, until none is left. The master equation is exact."""
    free, times = np.arange(10, -1, -2), np.array([0.1, 0.5, 2, 50])
    rates = 0.3 * free * (free - 1) / 2
    master = np.diag(-rates) + np.diag(rates[:-1], 1)
    left = np.array([linalg.expm(master * t)[0] @ free for t in times])
    network = np.array([0.3]), np.array([[2, 0]]), np.array([[0, 1]])
    found = mean(ports.gillespie, 5000, np.array([10, 0]), *network, times)
    assert_near(found, np.column_stack([left, (10 - left) / 2]), bias=1e-4)


def test_particle_filter():
    """Its likelihood has no bias, and Kalman's filter gives the exact one."""
    ys, phi, q, r = np.array([0.3, -0.5, 1.2, 0.8, 0.1]), 0.8, 0.6, 0.7
    centre, variance, exact = 0.0, 1.0, 1.0
    for y in ys:
        centre, variance = phi * centre, phi**2 * variance + q**2
        exact *= stats.norm.pdf(y, centre, math.sqrt(variance + r**2))
        gain = variance / (variance + r**2)
        centre, variance = centre + gain * (y - centre), (1 - gain) * variance
    assert_near(mean(ports.particle_filter, 2000, ys, phi, q, r), exact)


def test_metropolis():
    mu, covariance = np.array([1.0, -0.5]), np.array([[1, 0.6], [0.6, 0.8]])
    centre, product, _ = mean(ports.metropolis, 4000, mu, linalg.inv(covariance), 1.0)
    assert_near(centre, mu)
    assert abs(product.value - (0.6 + mu.prod())) < 4 * product.stderr < 0.05


def test_bootstrap():
    data = np.array([1.0, 2.5, 3, 7, 11])
    every = np.array(list(itertools.product(data, repeat=len(data))))
    found = mean(ports.bootstrap, 5000, data)
    for estimate, statistic in zip(found, (np.mean, np.median, np.var), strict=True):
        assert_near(estimate, statistic(every, axis=1).mean())


def test_permutation_test():
    x, y = np.array([1.0, 4, 6, 9]), np.array([3.0, 8, 10, 12])
    exact = stats.permutation_test((x, y), lambda x, y: x.mean() - y.mean()).pvalue
    assert_near(mean(ports.permutation_test, 5000, x, y), exact)


def test_lennard_jones():
    """The energy that the moves keep up to date is that of the last positions."""
    start, box = 1.3 * np.indices((2, 2, 2)).reshape(3, -1).T, 5.0
    energies, ends = map(np.asarray, ports.lennard_jones.map(20, start, box, 1.0, 50))
    for energy, end in zip(energies, ends, strict=True):
        assert (end != start).any()
        in_python = sum(ports.particle_energy(end, i, box) for i in range(len(end))) / 2
        assert energy == pytest.approx(in_python, abs=1e-9)


def test_ising():
    spins = np.reshape(list(itertools.product([-1, 1], repeat=9)), (-1, 3, 3))
    energies = -(spins * (np.roll(spins, 1, 1) + np.roll(spins, 1, 2))).sum((1, 2))
    weights = np.exp(-0.3 * energies)
    energy, magnet = mean(ports.ising_energy, 4000, 0.3, 40)
    assert_near(energy, np.average(energies, weights=weights))
    assert_near(magnet, np.average(abs(spins.sum((1, 2))), weights=weights))


def test_coupon_collector():
    exact = 10 * sum(1 / k for k in range(1, 11))
    assert_near(mean(ports.coupon_collector, 4000), exact)


def test_markov_chain():
    P = np.array([[0.5, 0.5, 0], [0.1, 0.6, 0.3], [0.7, 0, 0.3]])
    exact = sum(np.linalg.matrix_power(P, k)[0] for k in range(1, 21))
    assert_near(mean(ports.markov_chain, 4000, P, 20), exact)


def test_walk_on_spheres():
    """A harmonic function's mean over the exits is its value at the start."""
    found = mean(ports.walk_on_spheres, 10_000, ports.Vec3(0.3, 0.4, 0.2))
    assert_near(found, 0.3 * 0.4 + 0.2, bias=1e-3)
