"""What users of other generators have reported."""

import numpy as np
import pytest
from scipy import stats

import kybos as kb

COUNT = 2**20


def assert_unrelated(first, second):
    """Of two arrays of words, in their high bits, low bits and agreeing bits."""
    first, second = np.asarray(first), np.asarray(second)
    for cells in (first >> 27 << 5 | second >> 27, first % 32 << 5 | second % 32):
        assert stats.chisquare(np.bincount(cells, minlength=1024)).pvalue > 1e-5
    differing = int(np.bitwise_count(first ^ second).sum())
    assert stats.binomtest(differing, 32 * len(first)).pvalue > 1e-5


@kb.kernel
def word(rng: kb.Rng):
    return rng.bits()


@pytest.mark.parametrize("dtype", [kb.f32, kb.f64])
def test_a_uniform_never_reaches_its_upper_bound(dtype):
    @kb.kernel
    def uniform(rng: kb.Rng, low: dtype, high: dtype):
        return rng.uniform(low, high)

    generator = kb.Generator(1)
    for low in map(dtype, (1, -1, 1e6, 0.1)):
        # So few floats lie between the bounds that rounding would often give it.
        high = low + 4 * abs(np.spacing(low))
        filled = generator.uniform(low, high, 10_000)
        drawn = uniform.map(10_000, low, high, generator=generator)
        for samples in map(np.asarray, (filled, drawn)):
            assert samples.min() == low and samples.max() == np.nextafter(high, low)


def test_the_highest_f32_uniform_is_below_one():
    generator, out = kb.Generator(2), np.empty(2**22, np.float32)
    assert max(generator.random(out=out).max() for _ in range(32)) == 1 - 2**-24


@pytest.mark.parametrize(("dtype", "count"), [(kb.f32, 2**29), (kb.f64, 2**27)])
def test_normals_keep_their_tails(dtype, count):
    @kb.kernel
    def beyond(rng: kb.Rng, limit: dtype):
        above = below = 0
        for _ in range(256):
            z = rng.normal(dtype=dtype)
            above += kb.i64(z > limit)
            below += kb.i64(z < -limit)
        return above, below

    limit = stats.norm.isf(60 / count)
    for seen in beyond.sum(count // 256, limit, generator=kb.Generator(3)):
        assert stats.binomtest(seen, count, 60 / count).pvalue > 1e-3


def test_f32_normals_go_beyond_what_24_bits_can_give():
    limit = np.sqrt(-2 * np.log(2.0**-24))
    generator, out = kb.Generator(4), np.empty(2**22, np.float32)
    # Eight are expected among this many.
    chunks = range(int(8 / (2 * stats.norm.sf(limit)) / out.size))
    assert any(np.abs(generator.normal(out=out)).max() > limit for _ in chunks)


@pytest.mark.parametrize(
    ("dtype", "third"),
    [(kb.u32, 2**30), (kb.i64, 2**30), (kb.i64, 2**61), (kb.u64, 2**62)],
)
def test_integers_favour_no_third(dtype, third):
    samples = np.asarray(kb.Generator(5).integers(3 * third, size=COUNT, dtype=dtype))
    # A remainder would favour the low third, and a product every third number.
    for cells in (samples // third, samples % 3):
        counts = np.bincount(cells.astype(np.int64))
        assert len(counts) == 3 and stats.chisquare(counts).pvalue > 1e-4


def test_integers_in_kernels_favour_no_third():
    @kb.kernel
    def draw(rng: kb.Rng):
        wide = rng.integers(3 * 2**30)
        return wide, kb.i64(rng.integers(-(2**31), 2**30, dtype=kb.i32)) + 2**31

    for samples in map(np.asarray, draw.map(COUNT, generator=kb.Generator(6))):
        for cells in (samples >> 30, samples % 3):
            assert stats.chisquare(np.bincount(cells)).pvalue > 1e-4


PAIRS = {
    "adjacent seeds": lambda: (kb.Generator(7), kb.Generator(8)),
    "seeds 2**32 apart": lambda: (kb.Generator(7), kb.Generator(7 + 2**32)),
    "seeds 2**63 apart": lambda: (kb.Generator(7), kb.Generator(7 + 2**63)),
    "adjacent streams": lambda: (kb.Generator(7), kb.Generator(7, stream=1)),
    "swapped": lambda: (kb.Generator(1, stream=2), kb.Generator(2, stream=1)),
    "consecutive calls": lambda: [kb.Generator(7)] * 2,
    "siblings": lambda: kb.Generator(7).spawn(2),
    "parent and child": lambda: (kb.Generator(7), *kb.Generator(7).spawn(1)),
    "cousins": lambda: (kb.Generator(7).spawn(2)[1], *kb.Generator(8).spawn(1)),
    "child and fold": lambda: (kb.Generator(7).fold_in(0), *kb.Generator(7).spawn(1)),
    "adjacent folds": lambda: [kb.Generator(7).fold_in(x) for x in (0, 1)],
    "2**32 apart": lambda: (kb.Generator(7), kb.Generator(7).advance(2**32)),
    "2**32 blocks apart": lambda: (kb.Generator(7), kb.Generator(7).advance(2**34)),
}


@pytest.mark.parametrize("pair", PAIRS)
def test_related_generators_do_not_correlate(pair):
    assert_unrelated(*(generator.bits(COUNT) for generator in PAIRS[pair]()))
    assert_unrelated(*(word.map(COUNT, generator=each) for each in PAIRS[pair]()))
    first, second = (np.asarray(each.gamma(2, size=COUNT)) for each in PAIRS[pair]())
    assert stats.pearsonr(first, second).pvalue > 1e-5


def test_the_first_values_of_adjacent_seeds_are_random():
    words = np.array([kb.Generator(seed).bits() for seed in range(40_001)], np.uint32)
    assert_unrelated(words[:-1], words[1:])


def test_distributions_from_one_state_do_not_correlate():
    names = ("bits", "random", "normal", "exponential", "bernoulli", "poisson")
    samples = [np.asarray(getattr(kb.Generator(9), name)(size=COUNT)) for name in names]
    correlations = np.corrcoef(samples) - np.eye(len(names))
    assert np.abs(correlations).max() < 4.5 / np.sqrt(COUNT)


def test_two_launches_do_not_repeat_each_other():
    @kb.kernel
    def words(rng: kb.Rng):
        return rng.bits(dtype=kb.u64), rng.bits(dtype=kb.u64), rng.bits(dtype=kb.u64)

    generator = kb.Generator(10)
    drawn = [words.map(50_000, generator=generator) for _ in range(3)]
    filled = kb.Generator(10).bits(50_000, kb.u64)
    everything = np.concatenate([np.ravel(drawn), filled])
    assert len(np.unique(everything)) == everything.size


def test_items_do_not_wrap_at_32_bits():
    state = kb.Generator(11).get_state()
    later = word.map(range(2**32, 2**32 + COUNT), generator=state)
    assert_unrelated(word.map(COUNT, generator=state), later)


@pytest.mark.parametrize("boundary", [2**32, 2**33, 2**34, 2**63])
def test_offsets_do_not_wrap(draw, boundary):
    across = draw(kb.Generator(12).advance(boundary - 301), 601).tolist()
    after = draw(kb.Generator(12).advance(boundary), 300).tolist()
    assert across[301:] == after != draw(kb.Generator(12), 300).tolist()


def test_a_small_fill_is_a_prefix_of_a_large_one(draw):
    whole = np.asarray(draw(kb.Generator(13), 70_000))
    for size in (0, 1, 2, 3, 5, 15, 16, 17, 63, 65, 1000):
        assert draw(kb.Generator(13), size).tolist() == whole[:size].tolist()
    generator = kb.Generator(13)
    pieces = [draw(generator, size) for size in (1, 2, 0, 7, 64, 69_926)]
    assert np.array_equal(np.concatenate(pieces), whole)
    assert generator.get_state().position == 70_000
