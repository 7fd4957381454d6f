"""The distributions of docs/streams.md against SciPy's, as fills and as draws.

Each case also names parameters that are slightly wrong. The same samples must
fail against those, which shows how small a fault the test would see.
"""

import functools
import os
import zlib

import numpy as np
import pytest
from scipy import special, stats

import kybos as kb
from kybos._distributions import DRAWS
from model.fit import LEVELS, p_value

CHUNK = 2**21
CHUNKS = 16 if os.environ.get("KYBOS_FULL_TESTS") == "1" else 1

REFERENCES = {
    "uniform": lambda low, high: stats.uniform(low, high - low),
    "normal": stats.norm,
    "exponential": lambda scale: stats.expon(0, scale),
    "gamma": lambda shape, scale: stats.gamma(shape, 0, scale),
    "beta": stats.beta,
    "integers": stats.randint,
    "bernoulli": stats.bernoulli,
    "poisson": stats.poisson,
    "binomial": stats.binom,
}

# Gamma and beta change their method at a shape of 1, and gamma its form of the
# acceptance test at a large shape.
FLOAT_CASES = [
    ("uniform", (0, 1), (0, 1.002)),
    ("uniform", (-7, 5), (-7.02, 5)),
    ("uniform", (-(2.0**100), 2.0**100), (-(2.0**100), 1.004 * 2.0**100)),
    ("normal", (0, 1), (0, 1.01)),
    ("normal", (-3, 0.125), (-3.001, 0.125)),
    ("normal", (0, 1e-30), (0, 1.01e-30)),
    ("exponential", (1,), (1.01,)),
    ("exponential", (3e20,), (3.03e20,)),
    ("gamma", (1e-3, 1), (1.03e-3, 1)),
    ("gamma", (1e-3, 1e30), (1.03e-3, 1e30)),
    ("gamma", (0.25, 2), (0.2525, 2)),
    ("gamma", (0.999, 1), (1.009, 1)),
    ("gamma", (1, 1), (1.01, 1)),
    ("gamma", (2.5, 2), (2.5, 2.01)),
    ("gamma", (100, 1), (100.1, 1)),
    ("gamma", (2000, 1), (2000.4, 1)),
    ("gamma", (1e6, 1), (1e6 + 10, 1)),
    ("beta", (1e-3, 1e-3), (1.02e-3, 1e-3)),
    ("beta", (0.5, 0.5), (0.505, 0.5)),
    ("beta", (0.01, 5), (0.0101, 5)),
    ("beta", (3, 0.999), (3, 1.009)),
    ("beta", (1, 1), (1.01, 1)),
    ("beta", (2, 3), (2, 3.02)),
    ("beta", (1, 1e6), (1, 1.01e6)),
    ("beta", (1e5, 3e5), (1e5 + 4, 3e5)),
]

# Poisson and binomial change their method at a mean of 10, and binomial counts
# failures above a chance of 1/2.
COUNT_CASES = [
    ("poisson", (0.01,), (0.011,)),
    ("poisson", (3,), (3.015,)),
    ("poisson", (9.999,), (10.03,)),
    ("poisson", (10,), (10.03,)),
    ("poisson", (14.5,), (14.53,)),
    ("poisson", (200.25,), (200.37,)),
    ("poisson", (1e9,), (1e9 + 300,)),
    ("binomial", (1, 0.3), (1, 0.303)),
    ("binomial", (19, 0.5), (19, 0.501)),
    ("binomial", (20, 0.5), (20, 0.501)),
    ("binomial", (21, 0.501), (21, 0.502)),
    ("binomial", (100, 0.0999), (100, 0.1002)),
    ("binomial", (100, 0.1), (100, 0.1003)),
    ("binomial", (100, 0.97), (100, 0.9702)),
    ("binomial", (1000, 0.8), (1000, 0.8001)),
    ("binomial", (10**9, 3e-9), (10**9, 3.015e-9)),
    ("binomial", (10**9, 1.1e-8), (10**9, 1.103e-8)),
    ("binomial", (10**9, 0.3), (10**9, 0.3 + 1.5e-7)),
    ("binomial", (10**9, 1 - 2**-25), (10**9, 1 - 1.002 * 2**-25)),
]

WORD_CASES = [
    ("integers", (1, 7), (1, 8)),
    ("integers", (-500, 500), (-500, 502)),
    ("integers", (-(2**31), 2**30), (-(2**31), 2**30 + 2**23)),
]

TRUTH_CASES = [("bernoulli", (0.3,), (0.303,)), ("bernoulli", (0.999,), (0.9992,))]


def with_types(cases, *dtypes):
    return [
        pytest.param(*case, dtype, id=f"{case[0]}{case[1]}-{dtype.__name__}")
        for case in cases
        for dtype in dtypes
    ]


CASES = (
    with_types(FLOAT_CASES, kb.f32, kb.f64)
    + with_types([("gamma", (1e13, 1), (1e13 + 3e4, 1))], kb.f64)
    + with_types(COUNT_CASES, kb.i64)
    + with_types(WORD_CASES, kb.i32, kb.i64)
    + with_types(TRUTH_CASES, np.bool_)
)


@functools.cache
def kernels(T):
    def uniform(rng: kb.Rng, low: T, high: T):
        return rng.uniform(low, high)

    def normal(rng: kb.Rng, loc: T, scale: T):
        return rng.normal(loc, scale)

    def exponential(rng: kb.Rng, scale: T):
        return rng.exponential(scale)

    def gamma(rng: kb.Rng, shape: T, scale: T):
        return rng.gamma(shape, scale)

    def beta(rng: kb.Rng, a: T, b: T):
        return rng.beta(a, b)

    def integers(rng: kb.Rng, low: T, high: T):
        return rng.integers(low, high, dtype=T)

    def bernoulli(rng: kb.Rng, p: float):
        return rng.bernoulli(p)

    def poisson(rng: kb.Rng, lam: float):
        return rng.poisson(lam)

    def binomial(rng: kb.Rng, n: int, p: float):
        return rng.binomial(n, p)

    defined = dict(locals())
    return {name: kb.kernel(f) for name, f in defined.items() if name in REFERENCES}


def as_fill(generator, name, parameters, dtype):
    return getattr(generator, name)(*parameters, size=CHUNK, dtype=dtype)


def as_draws(generator, name, parameters, dtype):
    return kernels(dtype)[name].map(CHUNK, *parameters, generator=generator)


def bin_edges(name, reference, dtype):
    """Each is the highest sample of its bin."""
    if np.dtype(dtype).kind != "f":
        return np.unique(reference.ppf(LEVELS)).astype(np.int64)
    limits = np.finfo(dtype)
    edges = reference.ppf(LEVELS)
    if name in ("gamma", "beta"):
        # Zero stands for all that is below the smallest normal number.
        edges = np.maximum(edges, limits.tiny)
    if name == "beta":
        # Closer to 1, the last bit's rounding decides a visible share.
        edges = np.minimum(edges, 1 - 2**12 * limits.eps)
    return np.unique(edges.astype(dtype))


def cumulative(name, parameters, edges):
    points = edges.astype(np.float64)
    if edges.dtype == np.float32:
        points += np.abs(np.spacing(edges)).astype(np.float64) / 2
    if name == "gamma" and parameters[0] < 1:
        # SciPy would divide by the scale first, and underflow.
        shape, scale = parameters
        logs = np.log(points) - np.log(scale)
        series = np.exp(shape * logs - special.gammaln(shape + 1))
        return np.where(logs < -100, series, special.gammainc(shape, np.exp(logs)))
    return REFERENCES[name](*parameters).cdf(points)


def test_every_distribution_has_a_case():
    """Words have oracles of their own, and a standard form has no parameters."""
    with_parameters = {
        draw.distribution for draw in DRAWS.values() if draw.has_op and draw.parameters
    }
    assert {case.values[0] for case in CASES} == with_parameters


@pytest.mark.parametrize("sample", [as_fill, as_draws])
@pytest.mark.parametrize(("name", "parameters", "wrong", "dtype"), CASES)
def test_samples_fit_their_distribution(name, parameters, wrong, dtype, sample):
    generator = kb.Generator(zlib.crc32(repr((name, parameters)).encode()))
    reference = REFERENCES[name](*parameters)
    edges = bin_edges(name, reference, dtype)
    lowest, highest = reference.support()
    at_most = 0
    for _ in range(CHUNKS):
        samples = np.asarray(sample(generator, name, parameters, dtype))
        assert samples.dtype == dtype
        samples = np.sort(samples.astype(edges.dtype, copy=False))
        assert np.isfinite(samples[[0, -1]]).all()
        assert lowest <= samples[0] and samples[-1] <= highest
        at_most += np.searchsorted(samples, edges, side="right")

    total = CHUNKS * CHUNK
    assert p_value(at_most, total, cumulative(name, parameters, edges)) > 1e-4
    assert p_value(at_most, total, cumulative(name, wrong, edges)) < 1e-6


@pytest.mark.parametrize("sample", [as_fill, as_draws])
@pytest.mark.parametrize(
    ("name", "parameters", "mean", "variance"),
    [
        ("poisson", (1e15,), 10**15, 1e15),
        ("poisson", (2.0**62,), 2**62, 2.0**62),
        ("binomial", (2**62, 0.25), 2**60, 3 * 2.0**58),
    ],
)
def test_huge_counts_are_normal_to_their_last_bits(
    name, parameters, mean, variance, sample
):
    counts = np.asarray(sample(kb.Generator(1), name, parameters, kb.i64))
    scores = np.sort((counts - mean) / np.sqrt(variance))
    at_most = np.searchsorted(scores, stats.norm.ppf(LEVELS))
    assert p_value(at_most, CHUNK, LEVELS) > 1e-4
    assert stats.chisquare(np.bincount(counts % 1024)).pvalue > 1e-4


def assert_is_rare_count(count, expected):
    low, high = stats.poisson(expected).interval(1 - 1e-4)
    assert max(low, 1) <= count <= high


def test_poisson_with_a_tiny_mean():
    generator, chunks = kb.Generator(2), 32 * CHUNKS
    out = np.empty(CHUNK, np.int64)
    filled = sum(generator.poisson(1e-6, out=out).sum() for _ in range(chunks))
    drawn = kernels(kb.i64)["poisson"].sum(chunks * CHUNK, 1e-6, generator=generator)
    for count in (filled, drawn):
        assert_is_rare_count(count, 1e-6 * chunks * CHUNK)


def test_bernoulli_honours_one_in_a_billion():
    """A uniform of 24 bits would give either none or sixty times too many."""
    generator, chunks = kb.Generator(3), 2**9 * CHUNKS
    out = np.empty(2**23, bool)
    count = sum(
        np.count_nonzero(generator.bernoulli(1e-9, out=out)) for _ in range(chunks)
    )
    assert_is_rare_count(count, 1e-9 * chunks * out.size)


@pytest.mark.parametrize("bits", [16, 32])
@pytest.mark.parametrize("share", [1e-3, 0.3])
def test_bernoulli_reads_p_beyond_its_first_digits(share, bits):
    @kb.kernel
    def trial(i: kb.Index, rng: kb.Rng, p: kb.Array[kb.f64]):
        return kb.i32(rng.bernoulli(p[i]))

    # Bisection finds the first bits of each item's uniform.
    state, leading = kb.Generator(4).get_state(), np.zeros(CHUNK)
    for step in 0.5 ** np.arange(1, bits + 1):
        is_below = np.asarray(trial.map(CHUNK, leading + step, generator=state))
        leading += step * (1 - is_below)
    count = trial.sum(CHUNK, leading + share / 2**bits, generator=state)
    assert stats.binomtest(count, CHUNK, share).pvalue > 1e-4


@pytest.mark.parametrize(
    ("name", "parameters", "only"),
    [
        ("uniform", (2.5, 2.5), 2.5),
        ("normal", (3, 0), 3),
        ("exponential", (0,), 0),
        ("gamma", (0, 1), 0),
        ("gamma", (0.5, 0), 0),
        ("gamma", (2, 0), 0),
        ("integers", (-4, -3), -4),
        ("bernoulli", (0,), False),
        ("bernoulli", (1,), True),
        ("poisson", (0,), 0),
        ("binomial", (0, 0.5), 0),
        ("binomial", (2**63 - 1, 0), 0),
        ("binomial", (2**63 - 1, 1), 2**63 - 1),
    ],
)
def test_degenerate_parameters_give_one_value(name, parameters, only):
    samples = getattr(kb.Generator(5), name)(*parameters, size=5000)
    assert set(samples.tolist()) == {only}
