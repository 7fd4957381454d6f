"""Kybos gives the very bits that docs/sfc64.md defines, and they are sound."""

import mpmath
import numpy as np
import pytest
from scipy import stats

import kybos as kb
from model import sfc64_streams as model
from model.streams import f32, f64
from model.test_streams import (
    CASES,
    GENERATOR,
    POSITION,
    SEED,
    STREAM,
    assert_same_bits,
    coins,
    mixed,
    mixed_by_the_model,
)


def start():
    return kb.Generator(SEED, stream=STREAM, engine="sfc64").advance(POSITION)


def item_rng(item):
    return model.ItemRng.of_launch(GENERATOR, POSITION, item)


@pytest.mark.parametrize(("name", "dtype", "settings"), CASES)
@np.errstate(over="ignore", under="ignore")
def test_fills(name, dtype, settings):
    """These cross from one tile into the next."""
    for parameters in settings:
        actual = getattr(start(), name)(*parameters, size=170, dtype=dtype)
        expected = model.fill(GENERATOR, POSITION, 170, name, dtype, *parameters)
        assert_same_bits(actual, expected)


def test_the_first_two_words_are_those_of_a_block():
    words = model.Words(GENERATOR)
    assert [words.take(), words.take()] == model.inverted(GENERATOR).words(0, 64)


def test_an_item_has_the_words_of_numpy():
    @kb.kernel
    def words(rng: kb.Rng):
        row = kb.local(40, kb.u64)
        for k in range(40):
            row[k] = rng.bits(dtype=kb.u64)
        return row

    expected = [item_rng(item).words.oracle.random_raw(40) for item in range(35)]
    assert_same_bits(words.map(35, generator=start()), expected)


def test_draws_under_branches():
    items = range(2**32 - 40, 2**32 + 40)
    expected = zip(*(mixed_by_the_model(item_rng(i), 6) for i in items), strict=True)
    for pair in zip(mixed.map(items, 6, generator=start()), expected, strict=True):
        assert_same_bits(*pair)


@pytest.mark.parametrize("turns", [1, 5])
def test_neighbours_share_the_block_of_their_first_digits(turns):
    def by_the_model(item):
        rng, heads = item_rng(item), np.int64(0)
        for _ in range(turns):
            heads = 2 * heads + rng.draw("bernoulli", bool, f32(0.3))
        return heads, rng.fold_in(int(heads)).draw("bernoulli", bool, f32(0.3))

    items = range(3, 300)
    actual = coins.map(items, 0.3, turns, generator=start())
    expected = zip(*map(by_the_model, items), strict=True)
    for pair in zip(actual, expected, strict=True):
        assert_same_bits(*pair)


def test_a_tie_in_a_kernel_goes_to_the_substream_of_its_draw():
    @kb.kernel
    def tied(i: kb.Index, rng: kb.Rng, p: kb.Array[kb.f64, 2]) -> kb.i32:
        heads = kb.i32(0)
        for k in range(p.shape[1]):
            heads = 2 * heads + kb.i32(rng.bernoulli(p[i, k]))
        return heads

    def digits(rng):
        first = model.streams.digit_of(model.inverted(rng.stream), 5 << 56, 0)
        return [first, *(rng.take(5) for _ in range(3))]

    chances = (np.array([digits(item_rng(i)) for i in range(70)]) + 0.5) / 2**16
    heads = [
        [rng.draw("bernoulli", bool, p) for p in row]
        for rng, row in zip(map(item_rng, range(70)), chances, strict=True)
    ]
    expected = np.int32(heads @ 2 ** np.arange(4)[::-1])
    assert_same_bits(tied.map(70, chances, generator=start()), expected)


CURVES = {"normal": model.NORMAL, "exponential": model.EXPONENTIAL}
LAWS = {"normal": stats.norm, "exponential": stats.expon}


@pytest.fixture(scope="module", params=CURVES)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def ziggurats(name):
    return np.asarray(getattr(start(), name)(size=2**23, dtype=f64))


def test_the_wedges_of_a_ziggurat(name, ziggurats):
    count = 8000
    expected = model.fill(GENERATOR, POSITION, count, name, f64)
    assert_same_bits(ziggurats[:count], expected)


def test_the_tail_of_a_ziggurat(name, ziggurats):
    edge, law = CURVES[name].tail_start, LAWS[name]
    places = np.flatnonzero(abs(ziggurats) > edge)
    expected = [
        model.fill(GENERATOR, POSITION + int(k), 1, name, f64)[0] for k in places[:40]
    ]
    assert_same_bits(ziggurats[places[:40]], expected)
    chance = law.sf(edge) + law.cdf(-edge)
    assert stats.binomtest(len(places), len(ziggurats), chance).pvalue > 1e-3
    shares = law.sf(abs(ziggurats[places])) / law.sf(edge)
    assert stats.kstest(shares, "uniform").pvalue > 1e-3


def test_a_ziggurat_fills_narrow_bins_evenly(name, ziggurats):
    edges = LAWS[name].ppf(np.linspace(0, 1, 4097))
    assert stats.chisquare(np.histogram(ziggurats, edges)[0]).pvalue > 1e-3


def test_the_layers_cover_the_curve_and_their_insides_lie_under_it(name):
    curve = CURVES[name]
    area, layers = model.ziggurat(curve)
    slope = mpmath.diff(curve.exponent, curve.tail_start, h=2**-10)
    assert 1 / (curve.base_width - curve.tail_start) <= slope
    for width, inner, floor in layers[1:]:
        top = floor + area / width
        assert mpmath.exp(-curve.exponent(width)) <= floor < 1
        if top < 1:
            # With this margin, any libm rounds down to the same edge.
            steps = (curve.inverse(-mpmath.log(top)) - inner) / curve.grid
            assert 2**-13 < steps < 1 - 2**-13
    assert top > 1


@pytest.mark.parametrize("dtype", [f32, f64])
def test_gammas_follow_their_distribution(dtype):
    generator = start()
    for shape in (0.3, 1, 2.5, 40, 1e5):
        samples = np.asarray(generator.gamma(shape, size=2**20, dtype=dtype))
        edges = stats.gamma(shape).ppf(np.linspace(0, 1, 65))
        assert stats.chisquare(np.histogram(samples, edges)[0]).pvalue > 1e-3


def test_an_exponential_is_never_zero():
    """One f32 word in 2^25 has a uniform that rounds to 1."""
    generator, chunk = kb.Generator(1, engine="sfc64"), np.empty(2**20, f32)
    least = min(generator.exponential(out=chunk).min() for _ in range(128))
    assert least == 2**-26
