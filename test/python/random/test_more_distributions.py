"""The distributions of docs/distributions.md against SciPy's and mpmath's.

Each case also names parameters that are slightly wrong. The same samples must fail
against those, which shows how small a fault the test would see.
"""

import functools
import os
import zlib

import numpy as np
import pytest

import kybos as kb
from kybos._distributions import DRAWS
from model import distributions as model
from model.distribution_cases import (
    COUNT_CASES,
    CUMULATIVE,
    FLOAT_CASES,
    corners,
    support,
)
from model.fit import LEVELS, p_value
from model.streams import Stream

IS_FULL = os.environ.get("KYBOS_FULL_TESTS") == "1"
COUNT = 2**23 if IS_FULL else 2**19

CASES = [
    pytest.param(*case, dtype, id=f"{case[0]}{case[1]}-{dtype.__name__}")
    for cases, dtypes in [(FLOAT_CASES, [kb.f32, kb.f64]), (COUNT_CASES, [kb.i64])]
    for case in cases
    for dtype in dtypes
]


@functools.cache
def kernel_for(name, T):
    method, count = getattr(kb.Rng, name), len(DRAWS[name].parameters)
    P = T if T is not kb.i64 else int if name == "hypergeometric" else float

    @kb.kernel(default_float=kb.f64 if T is kb.f64 else kb.f32)
    def draw(rng: kb.Rng, a: P = 0, b: P = 0, c: P = 0, d: P = 0):
        return method(rng, *(a, b, c, d)[:count])

    return draw


def as_fill(generator, name, parameters, dtype, count=COUNT):
    return np.asarray(getattr(generator, name)(*parameters, size=count, dtype=dtype))


def as_draws(generator, name, parameters, dtype, count=COUNT):
    return np.asarray(
        kernel_for(name, dtype).map(count, *parameters, generator=generator)
    )


WAYS = [(as_fill, "philox"), (as_draws, "sfc64")]
WAYS += [(as_fill, "sfc64"), (as_draws, "philox")] * IS_FULL


def assert_in_support(samples, name, parameters):
    lowest, highest = support(name, parameters, samples.dtype.type)
    assert lowest <= samples.min().item() and samples.max().item() <= highest


def bin_edges(pilot, name, parameters):
    """Each is the highest sample of its bin. The ends of the support may stand for all
    that lies beyond, so they are no edges."""
    edges = np.unique(np.quantile(pilot, LEVELS, method="lower"))
    lowest, highest = support(name, parameters, pilot.dtype.type)
    return edges[(edges < highest) & ((edges > lowest) | (edges.dtype.kind == "i"))]


def test_every_distribution_has_a_case():
    names = {name for name, draw in DRAWS.items() if not draw.has_op}
    assert {case.values[0] for case in CASES} == names


@pytest.mark.parametrize(("name", "parameters", "wrong", "dtype"), CASES)
def test_samples_fit_their_distribution(name, parameters, wrong, dtype):
    seed = zlib.crc32(repr((name, parameters)).encode())
    pilot = as_fill(kb.Generator(seed, stream=1), name, parameters, dtype, 2**16)
    edges = bin_edges(pilot, name, parameters)
    points = edges.astype(np.float64)
    if dtype is kb.f32:
        points += np.abs(np.spacing(edges)).astype(np.float64) / 2
        parameters = tuple(float(kb.f32(one)) for one in parameters)
    right, off = (CUMULATIVE[name](points, *one) for one in (parameters, wrong))
    # A bin with only a few samples would upset the test.
    is_kept = np.minimum(np.diff(right, prepend=0), 1 - right) * COUNT > 8
    for sample, engine in WAYS:
        samples = sample(kb.Generator(seed, engine=engine), name, parameters, dtype)
        assert samples.dtype == dtype
        assert_in_support(samples, name, parameters)
        at_most = np.searchsorted(np.sort(samples), edges[is_kept], side="right")
        assert p_value(at_most, COUNT, right[is_kept]) > 2e-5
        assert p_value(at_most, COUNT, off[is_kept]) < 1e-6


@pytest.mark.parametrize("dtype", [kb.f32, kb.f64])
@pytest.mark.parametrize("name", corners(0, 0))
def test_the_corners_of_a_domain_keep_to_the_support(name, dtype):
    limits = np.finfo(dtype)
    for parameters in corners(float(limits.tiny) * 1.5, float(limits.max))[name]:
        samples = as_fill(kb.Generator(1), name, parameters, dtype, 2000)
        assert_in_support(samples, name, parameters)
        assert not np.any((samples != 0) & (np.abs(samples) < limits.tiny))


@pytest.mark.parametrize(
    ("name", "parameters", "only"),
    [
        ("lognormal", (0, 0), 1),
        ("gumbel", (2, 0), 2),
        ("laplace", (2, 0), 2),
        ("logistic", (2, 0), 2),
        ("rayleigh", (0,), 0),
        ("weibull", (0,), 0),
        ("geometric", (1,), 1),
        ("geometric", (3e-308,), 2**63 - 1),
        ("logseries", (0,), 1),
        ("negative_binomial", (3, 1), 0),
        ("negative_binomial", (1e308, 1e-300), 2**63 - 1),
        ("zipf", (1e308,), 1),
        ("hypergeometric", (0, 0, 0), 0),
        ("hypergeometric", (5, 0, 3), 3),
        ("hypergeometric", (0, 5, 3), 0),
        ("hypergeometric", (500, 700, 1200), 500),
    ],
)
def test_degenerate_parameters_give_one_value(name, parameters, only):
    samples = getattr(kb.Generator(5), name)(*parameters, size=5000)
    assert set(samples.tolist()) == {only}


@pytest.mark.parametrize(
    ("name", "parameters", "complaint"),
    [
        ("pareto", (0,), "`a` must be finite and positive"),
        ("triangular", (0, 2, 1), "`mode`.* must not be above `right`"),
        ("triangular", (1, 1, 1), "`left`.* must be below `right`"),
        ("vonmises", (0, -1), "`kappa` must be finite and not negative"),
        ("vonmises", (0, np.nan), "`kappa` must be finite and not negative"),
        ("f", (-1, np.inf), "`dfnum` must be finite and positive"),
        ("truncated_normal", (np.nan, 1, 0, 1), "`low` must be a number or infinite"),
        ("truncated_normal", (np.inf, np.inf, 0, 1), "`low`.* must be below `high`"),
        ("truncated_normal", (0, 1, 0, 0), "`scale` must be finite and positive"),
        ("geometric", (0,), "`p` must be above 0"),
        ("logseries", (1,), "`p` must be at least 0 and below 1"),
        ("negative_binomial", (-1, np.nan), "`n` must be finite and positive"),
        ("zipf", (1,), "`a` must be finite and above 1"),
        ("zipf", (np.nan,), "`a` must be finite and above 1"),
        ("hypergeometric", (10**9, 1, 1), "`ngood` must be at least 0 and below 10"),
        ("hypergeometric", (-50, -70, 60), "`ngood` must be at least 0"),
        ("hypergeometric", (50, 70, 121), r"`nsample` \(121\) must not be above"),
    ],
)
@pytest.mark.parametrize(("sample", "engine"), WAYS)
def test_a_bad_parameter_is_named(name, parameters, complaint, sample, engine):
    dtype = getattr(kb, DRAWS[name].types[0])
    with pytest.raises(ValueError, match=f"{name}: {complaint}"):
        sample(kb.Generator(1, engine=engine), name, parameters, dtype, 100)


@pytest.mark.parametrize(("name", "parameters", "_", "dtype"), CASES)
def test_the_manual_defines_the_bits(name, parameters, _, dtype):
    positions = range(3, 3 + (1000 if IS_FULL else 24))
    generator = kb.Generator(7, stream=8)
    generator.advance(positions.start)
    samples = as_fill(generator, name, parameters, dtype, len(positions))
    expected = model.fill(Stream(7, 8), positions, name, dtype, parameters)
    assert samples.tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("name", "parameters", "dtype"),
    [
        (name, parameters, dtype)
        for name, parameters, _, dtype in (case.values for case in CASES)
        if name in model.FROM_A_WORD and dtype is not kb.i64
    ],
)
def test_an_inverted_draw_is_the_quantile_of_its_word(name, parameters, dtype):
    """The chance below each sample is its word, which no test of counts could see."""
    count = 2000 if name != "truncated_normal" or IS_FULL else 100
    state = kb.Generator(9, engine=WAYS[1][1]).get_state()
    uniforms = np.asarray(kernel_for("random", dtype).map(count, generator=state))
    samples = as_draws(state, name, parameters, dtype, count)
    lowest, highest = support(name, parameters, dtype)
    is_inner = (lowest < samples) & (samples < highest)
    uniforms, samples = uniforms[is_inner], samples[is_inner].astype(np.float64)
    rounded = [float(dtype(one)) for one in parameters]
    eps = np.finfo(dtype).eps
    slack = 4 * eps * np.abs(samples)
    bound = (
        {kb.f32: 1e-5, kb.f64: 1e-10}[dtype] if name == "truncated_normal" else 8 * eps
    )
    assert len(samples) > count / 20
    assert np.all(CUMULATIVE[name](samples - slack, *rounded) <= uniforms + bound)
    assert np.all(CUMULATIVE[name](samples + slack, *rounded) >= uniforms - bound)
