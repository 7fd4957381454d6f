"""A sample's answers, against NumPy's and exact fractions of the stored values."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kybos as kb

RNG = np.random.default_rng(16)
COUNT = 50_000
CHANCES = [0, 1e-5, 0.001, 0.1, 1 / 3, 0.5, 0.7, 0.999, 1]


def reader(dtype):
    @kb.kernel
    def read(i: kb.Index, values: kb.Array[dtype]):
        return values[i]

    return read


READERS = {
    np.dtype(x): reader(x) for x in (kb.f64, kb.f32, kb.i64, kb.u64, kb.i8, bool)
}


def sample_of(values, **options):
    values = np.asarray(values)
    return READERS[values.dtype].sample(len(values), values, **options)


@kb.kernel
def read_three(i: kb.Index, x: kb.Array[float], y: kb.Array[kb.f32], z: kb.Array[int]):
    return x[i], y[i], z[i]


def any_floats(dtype, count=COUNT):
    values = np.frombuffer(RNG.bytes(count * np.dtype(dtype).itemsize), dtype)
    return values[np.isfinite(values)]


DATA = {
    "normal": RNG.normal(size=COUNT),
    "f32": RNG.normal(size=COUNT).astype(np.float32),
    "any f64": any_floats(np.float64),
    "any f32": any_floats(np.float32),
    "mostly zero": np.maximum(RNG.normal(-1, size=COUNT), 0),
    "rising": np.sort(RNG.exponential(size=COUNT)),
    "falling steps": -(np.arange(COUNT) // 7000),
    "late outliers": np.r_[RNG.random(COUNT - 999), RNG.random(999) * 1e9],
    "constant": np.full(COUNT, -2.5),
    "i64": np.r_[RNG.integers(-(2**63), 2**63, COUNT), -(2**63), 2**63 - 1],
    "u64": RNG.integers(0, 2**64, COUNT, np.uint64),
    "i8": RNG.integers(-128, 128, COUNT, np.int8),
    "bool": RNG.random(COUNT) < 0.3,
    "one item": np.array([3.0]),
    "ten items": np.arange(10.0)[::-1],
}
every_set = pytest.mark.parametrize("values", DATA.values(), ids=DATA)


def fractions(values):
    return [Fraction(x) for x in values.tolist()]


def rounded(exact):
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def covariance(x, y, ddof):
    x, y = fractions(x), fractions(y)
    products = sum(a * b for a, b in zip(x, y, strict=True))
    return (products - sum(x) * sum(y) / len(x)) / (len(x) - ddof)


@every_set
def test_quantiles_are_numpys(values):
    sample, expected = sample_of(values), values
    if values.dtype == bool:
        expected = values.view(np.uint8)
    expected = np.quantile(expected, CHANCES, method="inverted_cdf")
    assert_array_equal(
        sample.quantile(CHANCES), expected.astype(values.dtype), strict=True
    )
    assert [sample.quantile(q) for q in CHANCES] == list(expected)


@pytest.mark.parametrize("name", ["normal", "mostly zero", "rising", "ten items"])
def test_many_quantiles_at_once(name):
    chances = np.linspace(0, 1, 202).reshape(2, 101)
    expected = np.quantile(DATA[name], chances, method="inverted_cdf")
    assert_array_equal(sample_of(DATA[name]).quantile(chances), expected, strict=True)


@pytest.mark.full
def test_quantiles_when_the_brackets_have_no_room():
    values, chances = RNG.normal(size=12_000_000), np.linspace(0, 1, 401)
    expected = np.sort(values)[
        np.maximum(np.ceil(chances * len(values)) - 1, 0).astype(int)
    ]
    assert_array_equal(sample_of(values).quantile(chances), expected)


@every_set
def test_tail_means_are_exact(values):
    values = values[:6000]
    sample, chances = sample_of(values), [0, 0.5, 0.99]
    tails = [values[values >= start] for start in sample.quantile(chances)]
    expected = [float(sum(fractions(tail)) / len(tail)) for tail in tails]
    assert sample.tail_mean(chances).tolist() == expected


@every_set
def test_extremes_are_numpys(values):
    sample = sample_of(values)
    assert (sample.min(), sample.max()) == (values.min(), values.max())
    assert (sample.argmin(), sample.argmax()) == (values.argmin(), values.argmax())
    assert sample.min().dtype == values.dtype
    assert sample.find_nonfinite() is None


def test_zeros_are_equal_but_keep_their_signs():
    sample = sample_of([0.0, -0.0, -0.0, 0.0, 6.0])
    assert sample.argmin() == 0
    assert np.signbit(sample[1:].min())
    assert np.signbit(sample.quantile([0.2, 0.8])).tolist() == [True, False]
    assert sample.tail_mean(0.8) == 1.2
    assert sample.histogram([-1, 0, 1]).counts.tolist() == [0, 4]


@pytest.mark.parametrize(
    "name", ["normal", "f32", "any f32", "i64", "constant", "bool"]
)
@pytest.mark.parametrize("ddof", [0, 1])
def test_variance_is_rounded_once(name, ddof):
    values = DATA[name][:2000]
    exact, sample = covariance(values, values, ddof), sample_of(values)
    with mpmath.workprec(300):
        root = mpmath.sqrt(mpmath.mpf(exact.numerator) / exact.denominator)
    assert (sample.var(ddof), sample.std(ddof)) == (float(exact), float(root))


@pytest.mark.parametrize(
    "columns",
    [
        (DATA["normal"] + 1e12, DATA["f32"], DATA["i64"]),
        (DATA["any f64"], DATA["any f32"], DATA["falling steps"]),
        (
            DATA["normal"] * 1e300,
            DATA["f32"] * np.float32(1e-40),
            DATA["i8"].astype(int),
        ),
        (DATA["normal"] * 1e-310, DATA["f32"] * np.float32(1e30), DATA["i64"]),
    ],
    ids=["offset", "any", "huge", "subnormal"],
)
def test_covariance_is_rounded_once(columns):
    columns = [x[:1500] for x in columns]
    expected = [[rounded(covariance(x, y, 1)) for y in columns] for x in columns]
    assert read_three.sample(1500, *columns).cov().tolist() == expected


@pytest.mark.parametrize(
    "name", ["normal", "f32", "mostly zero", "falling steps", "constant", "i8", "u64"]
)
@pytest.mark.parametrize(
    ("bins", "limits"),
    [
        (10, None),
        (1000, None),
        (30, (-0.3, 2.1)),
        (7, (np.float64(0.1), np.float64(0.9))),
        ([-np.inf, -1, 0, 0, 0.1, np.inf], None),
        ([-3, 0, 127], None),
    ],
)
def test_histograms_are_numpys(name, bins, limits):
    edges = np.histogram_bin_edges(DATA[name], bins, limits)
    # Values that lie on the edges are the ones that a careless bin would lose.
    near = edges[np.isfinite(edges)] if name in ("normal", "f32") else edges[:0]
    values = np.r_[DATA[name], near.astype(DATA[name].dtype)]
    found = sample_of(values).histogram(bins, limits)
    for own, expected in zip(found, np.histogram(values, bins, limits), strict=True):
        assert_array_equal(own, expected, strict=True)


@pytest.mark.parametrize("bins", [*range(30, 36), *range(61, 68), *range(125, 132)])
def test_each_bin_is_found_when_their_count_is_near_a_power_of_two(bins):
    values = np.random.default_rng(bins).integers(-1, bins + 2, 5000)
    edges = np.arange(bins + 1)
    found = sample_of(values).histogram(edges).counts
    assert_array_equal(found, np.histogram(values, edges)[0])


def test_integer_edges_are_compared_exactly():
    values, edges = 2**62 + np.arange(10), 2**62 + np.array([1, 4, 8])
    assert sample_of(values).histogram(edges).counts.tolist() == [3, 5]
    assert sample_of([2**63 - 1]).histogram([0, 2**63 - 1]).counts.tolist() == [1]


@pytest.mark.parametrize("place", [0, 4097, 99_999])
def test_a_nan_gives_nan_and_can_be_found(place):
    values = RNG.normal(size=100_000)
    values[[place, -1]] = -np.nan, np.nan
    sample = sample_of(values)
    answers = [sample.sum(), sample.mean().value, sample.var(), sample.cov().item()]
    answers += [sample.min(), sample.max(), sample.quantile(0.5), sample.tail_mean(0)]
    assert np.isnan(answers).all()
    assert sample.find_nonfinite() == sample.argmin() == sample.argmax() == place
    expected = np.histogram(values, 4, (-2, 2))[0]
    assert_array_equal(sample.histogram(4, (-2, 2)).counts, expected)
    with pytest.raises(ValueError, match="find_nonfinite"):
        sample.histogram()


def test_infinities_are_values():
    sample = sample_of([1, -np.inf, 2, np.inf])
    assert sample.quantile([0, 0.5, 1]).tolist() == [-np.inf, 1, np.inf]
    assert sample.tail_mean(0.5) == np.inf
    assert (sample.find_nonfinite(), sample[2:].find_nonfinite()) == (1, 1)
    assert math.isnan(sample.var())


def test_no_items():
    sample = sample_of(np.empty(0))
    assert (sample.sum(), sample.mean().count, sample.find_nonfinite()) == (0, 0, None)
    assert np.isnan([sample.var(), sample.cov().item()]).all()
    assert_array_equal(sample.histogram(3).edges, np.histogram([], 3)[1])
    for ask in (sample.min, sample.argmax, lambda: sample.quantile(0.5)):
        with pytest.raises(ValueError, match="no items"):
            ask()


@pytest.mark.parametrize(
    ("ask", "error", "text"),
    [
        (lambda s: s.quantile(99), ValueError, "from 0 to 1, not 99"),
        (lambda s: s.tail_mean([0.5, math.nan]), ValueError, "not nan"),
        (lambda s: s.histogram("auto"), ValueError, "number of bins"),
        (lambda s: s.histogram([2, 1]), ValueError, "monotonically"),
        (lambda s: s.histogram([0, math.nan]), ValueError, "edge 1 is nan"),
        (lambda s: s.histogram(0), ValueError, "positive"),
        (lambda s: s.mean(stderr=0), ValueError, "above 0"),
        (lambda s: s.mean(control=(0, 1.0)), TypeError, "one number"),
        (lambda s: s.var(0.5), TypeError, "integer"),
        (lambda s: s[10], IndexError, "no item 10"),
        (lambda s: s[1.0], TypeError, "integer"),
        (lambda s: s[::2], ValueError, "step of 1"),
        (np.sort, TypeError, "to_array"),
    ],
)
def test_bad_questions(ask, error, text):
    with pytest.raises(error, match=text):
        ask(sample_of(DATA["ten items"]))


def test_every_device_gives_the_same_answers(other_device):
    columns = DATA["normal"], DATA["f32"], DATA["falling steps"]

    def answers(device):
        sample = read_three.sample(range(3, COUNT), *columns, device=device)
        return [
            *(sample.quantile(CHANCES), sample.tail_mean(0.9), sample.argmax()),
            *(sample.cov(), sample.result(1).histogram(5), sample[7]),
            [x.value for x in sample.mean(control=(1, 0))],
        ]

    np.testing.assert_equal(answers(other_device), answers("native"))
