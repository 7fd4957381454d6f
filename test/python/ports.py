"""Models written in the usual style of Numba and NumPy, with no thought for Kybos.

Only their decorators, their annotations and the source of their random numbers are
Kybos's own, and a local array's size is never a number that is passed. Do not edit one
to make it compile: that it does is what is tested.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import kybos as kb


@kb.kernel
def estimate_pi(rng: kb.Rng, nsamples: int):
    acc = 0
    for _ in range(nsamples):
        x = rng.random()
        y = rng.random()
        if (x**2 + y**2) < 1.0:
            acc += 1
    return 4.0 * acc / nsamples


n_steps = 100


class Heston(NamedTuple):
    v0: float
    kappa: float
    theta: float
    xi: float
    rho: float


@kb.kernel
def heston_calls(
    rng: kb.Rng,
    S0: float,
    strikes: kb.Array[float],
    r: float,
    T: float,
    params: Heston,
):
    v0, kappa, theta, xi, rho = params
    dt = T / n_steps
    S = np.empty(n_steps + 1)
    S[0] = S0
    v = v0
    for t in range(1, n_steps + 1):
        z1, z2 = rng.standard_normal(2)
        zv = rho * z1 + np.sqrt(1 - rho**2) * z2
        vp = max(v, 0)
        S[t] = S[t - 1] * np.exp((r - 0.5 * vp) * dt + np.sqrt(vp * dt) * z1)
        v += kappa * (theta - vp) * dt + xi * np.sqrt(vp * dt) * zv
    return np.exp(-r * T) * np.maximum(S[-1] - strikes, 0.0)


@kb.kernel
def geometric_basket(
    rng: kb.Rng,
    spots: kb.Array[float],
    vols: kb.Array[float],
    chol: kb.Array[float, 2],
    K: float,
    T: float,
):
    z = chol @ rng.normal(size=spots.size)
    ST = spots * np.exp(-0.5 * vols**2 * T + vols * np.sqrt(T) * z)
    return max(np.exp(np.mean(np.log(ST))) - K, 0.0)


@kb.func
def propensities(x, rates, reactants):
    a = rates.copy()
    for j in range(reactants.shape[0]):
        for s, order in enumerate(reactants[j]):
            for m in range(order):
                a[j] *= (x[s] - m) / (m + 1)
    return a


@kb.kernel
def gillespie(
    rng: kb.Rng,
    x0: kb.Array[int],
    rates: kb.Array[float],
    reactants: kb.Array[int, 2],
    products: kb.Array[int, 2],
    times: kb.Array[float],
):
    stoich = products - reactants
    out = np.zeros((len(times), len(x0)), dtype=np.int64)
    x = x0.copy()
    t, k = 0, 0
    while k < len(times):
        a = propensities(x, rates, reactants)
        a0 = a.sum()
        if a0 <= 0:
            out[k:] = x
            break
        t += rng.exponential(1 / a0)
        while k < len(times) and times[k] < t:
            out[k, :] = x
            k += 1
        j = np.searchsorted(np.cumsum(a), rng.random() * a0)
        x += stoich[j]
    return out


@kb.func
def systematic_resample(rng, weights):
    N = len(weights)
    positions = (rng.random() + np.arange(N)) / N
    cumulative = np.cumsum(weights)
    cumulative[-1] = 1.0
    return np.searchsorted(cumulative, positions)


N_PARTICLES = 64


@kb.kernel
def particle_filter(rng: kb.Rng, ys: kb.Array[float], phi: float, q: float, r: float):
    particles = rng.normal(0.0, 1.0, N_PARTICLES)
    loglik = 0.0
    for y in ys:
        particles = phi * particles + rng.normal(0, q, size=particles.shape)
        logw = -0.5 * ((y - particles) / r) ** 2 - np.log(r * np.sqrt(2 * np.pi))
        m = logw.max()
        w = np.exp(logw - m)
        loglik += m + np.log(w.mean())
        w /= w.sum()
        particles = particles[systematic_resample(rng, w)]
    return np.exp(loglik)


n_iter = 300


@kb.func
def log_density(x, mu, precision):
    d = x - mu
    return -0.5 * d @ precision @ d


@kb.kernel
def metropolis(
    rng: kb.Rng,
    mu: kb.Array[float],
    precision: kb.Array[float, 2],
    step: float,
    burn_in: int = 100,
):
    dim = mu.shape[0]
    chain = np.empty((n_iter, dim))
    x = np.zeros(dim)
    logp = log_density(x, mu, precision)
    accepted = 0
    for it in range(n_iter):
        proposal = x + step * rng.standard_normal(dim)
        logp_new = log_density(proposal, mu, precision)
        if np.log(rng.random()) < logp_new - logp:
            x, logp = proposal, logp_new
            accepted += 1
        chain[it] = x
    kept = chain[burn_in:]
    return kept.mean(axis=0), np.mean(kept[:, 0] * kept[:, 1]), accepted / n_iter


@kb.kernel
def bootstrap(rng: kb.Rng, data: kb.Array[float]):
    n = len(data)
    sample = data[rng.integers(0, n, n)]
    return np.mean(sample), np.median(sample), sample.std() ** 2


@kb.kernel
def permutation_test(rng: kb.Rng, x: kb.Array[float], y: kb.Array[float]):
    observed = abs(x.mean() - y.mean())
    pooled = np.concatenate((x, y))
    rng.shuffle(pooled)
    return abs(pooled[: len(x)].mean() - pooled[len(x) :].mean()) >= observed


@kb.func
def particle_energy(pos, i, box, cutoff=2.5):
    energy = 0.0
    for j in range(pos.shape[0]):
        if j == i:
            continue
        dr = pos[i] - pos[j]
        dr -= box * np.round(dr / box)
        r2 = np.dot(dr, dr)
        if r2 < cutoff**2:
            inv6 = 1.0 / r2**3
            energy += 4 * (inv6**2 - inv6)
    return energy


@kb.kernel
def lennard_jones(
    rng: kb.Rng, start: kb.Array[float, 2], box: float, beta: float, n_moves: int
):
    pos = start.copy()
    n, _ = pos.shape
    energy = 0.5 * sum(particle_energy(pos, i, box) for i in range(n))
    for _ in range(n_moves):
        i = rng.integers(n)
        old = pos[i].copy()
        before = particle_energy(pos, i, box)
        pos[i] += rng.uniform(-0.2, 0.2, 3)
        pos[i] %= box
        delta = particle_energy(pos, i, box) - before
        if delta < 0 or rng.random() < math.exp(-beta * delta):
            energy += delta
        else:
            pos[i, :] = old
    return energy, pos


L = 3


@kb.kernel
def ising_energy(rng: kb.Rng, beta: float, sweeps: int):
    spins = np.ones((L, L), dtype=np.int8)
    for _ in range(sweeps * L * L):
        i, j = rng.integers(0, L), rng.integers(0, L)
        nb = 0
        for di, dj in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            nb += spins[(i + di) % L, (j + dj) % L]
        dE = 2 * spins[i, j] * nb
        if dE <= 0 or rng.random() < np.exp(-beta * dE):
            spins[i, j] *= -1
    E = 0
    for i in range(L):
        for j in range(L):
            E -= spins[i][j] * (spins[i - 1][j] + spins[i][j - 1])
    return E, np.abs(spins.sum())


N_COUPONS = 10


@kb.kernel
def coupon_collector(rng: kb.Rng):
    seen = [False] * N_COUPONS
    draws = 0
    while not all(seen):
        seen[rng.integers(N_COUPONS)] = True
        draws += 1
    return draws


@kb.kernel
def markov_chain(rng: kb.Rng, P: kb.Array[float, 2], length: int):
    visits = np.zeros(P.shape[0])
    state = 0
    for _ in range(length):
        state = rng.choice(len(P), p=P[state])
        visits[state] += 1
    return visits


@dataclass(frozen=True)
class Vec3:
    x: float
    y: float
    z: float

    def __add__(self, other):
        return Vec3(self.x + other.x, self.y + other.y, self.z + other.z)

    def __rmul__(self, s):
        return Vec3(s * self.x, s * self.y, s * self.z)

    @property
    def norm(self):
        return math.sqrt(self.x**2 + self.y**2 + self.z**2)


@kb.func
def random_direction(rng):
    mu = 2 * rng.random() - 1
    phi = 2 * math.pi * rng.random()
    s = math.sqrt(1 - mu * mu)
    return Vec3(s * math.cos(phi), s * math.sin(phi), mu)


@kb.kernel
def walk_on_spheres(rng: kb.Rng, start: Vec3, eps: float = 1e-4):
    p = start
    while (d := 1 - p.norm) > eps:
        p += d * random_direction(rng)
    return p.x * p.y + p.z
