"""Laws that hold for any input, on inputs that Hypothesis chooses."""

import functools
import itertools
import math
import os
import pickle
import re
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kybos as kb


def examples(count):
    """The same ones in every run, and ten times as many in a full run."""
    if os.environ.get("KYBOS_FULL_TESTS") == "1":
        count *= 10
    return settings(max_examples=count, derandomize=True, deadline=None)


def near(*edges, top):
    """Any integer from 0 to `top`, but often one within 40 of an edge."""
    spans = [st.integers(max(x - 40, 0), min(x + 40, top)) for x in (0, *edges, top)]
    return st.one_of(st.integers(0, top), *spans)


@st.composite
def pieces(draw, first, count):
    """`count` numbers from `first` on, cut into ranges that may be empty."""
    cuts = sorted(draw(st.lists(st.integers(first, first + count), max_size=4)))
    return [range(*ends) for ends in itertools.pairwise([first, *cuts, first + count])]


def joined(arrays):
    return b"".join(np.asarray(array).tobytes() for array in arrays)


WORDS = st.integers(0, 2**64 - 1)

# Selectors

BACKENDS = ["native", "vulkan", "opencl", "cuda", "hip", "level_zero", "level0"]
TYPES = ["cpu", "gpu", "accelerator", "tpu"]
FILTERS = st.tuples(
    st.none() | st.sampled_from(BACKENDS[:3]) | st.sampled_from(BACKENDS),
    st.none() | st.just("cpu") | st.sampled_from(TYPES),
    st.none() | st.integers(0, 4),
).filter(lambda parts: parts != (None, None, None))


def matches(backend, kind, index):
    found = [
        device
        for device in kb.devices()
        if backend in (None, device.backend) and kind in (None, device.device_type)
    ]
    return found if index is None else found[index : index + 1]


@examples(150)
@given(st.lists(FILTERS, min_size=1, max_size=3), st.randoms(use_true_random=True))
def test_a_selector_is_the_union_of_its_filters(filters, chance):
    text = ",".join(":".join(str(x) for x in f if x is not None) for f in filters)
    text = "".join(chance.choice([x, x.upper(), f" {x}", f"{x}\t"]) for x in text)
    union = {device for parts in filters for device in matches(*parts)}
    expected = [device for device in kb.devices() if device in union]
    assert kb.devices(text) == expected
    if expected:
        best = kb.Device(text)
        assert best == expected[0] == kb.Device(best.filter_string)
    else:
        with pytest.raises(kb.DeviceError, match="no device matches"):
            kb.Device(text)


@examples(200)
@given(
    st.lists(
        st.sampled_from([*BACKENDS, *TYPES, "0", "17", "", "-1", "+1", "1.0", "٣"])
        | st.text(st.characters(codec="utf-8", exclude_characters=",: \t"), max_size=3),
        min_size=1,
        max_size=4,
    )
)
def test_a_selector_outside_the_grammar_is_refused(words):
    text = ":".join(words)
    grammar = f"(({'|'.join(BACKENDS)}):)?(({'|'.join(TYPES)}):)?([0-9]+:)?"
    if re.fullmatch(grammar, text + ":", re.IGNORECASE | re.ASCII):
        assert set(kb.devices(text)) <= set(kb.devices())
    else:
        with pytest.raises(ValueError, match="bad device selector"):
            kb.devices(text)


# Draws in chunks

SIZES = st.floats(1e-3, 1e4)
CHANCES = st.floats(0, 1)
PLACES = st.floats(-1e6, 1e6)
FLOATS = [kb.f32, kb.f64]
DISTRIBUTIONS = {
    "bits": (st.tuples(), [kb.u32, kb.u64]),
    "random": (st.tuples(), FLOATS),
    "uniform": (st.tuples(st.floats(-1e6, -1), SIZES), FLOATS),
    "normal": (st.tuples(PLACES, SIZES), FLOATS),
    "exponential": (st.tuples(SIZES), FLOATS),
    "integers": (st.tuples(st.just(0), st.integers(1, 2**31 - 1)), [kb.i32, kb.i64]),
    "bernoulli": (st.tuples(CHANCES), [bool]),
    "gamma": (st.tuples(SIZES, SIZES), FLOATS),
    "beta": (st.tuples(SIZES, SIZES), FLOATS),
    "poisson": (st.tuples(SIZES | st.floats(0, 20)), [kb.i64]),
    "binomial": (st.tuples(st.integers(0, 10**6), CHANCES), [kb.i64]),
}
# A block's number carries into its high word at these.
POSITIONS = near(2**32, 2**33, 2**34, top=2**64 - 1000)


@pytest.mark.parametrize("name", DISTRIBUTIONS)
@examples(30)
@given(WORDS, WORDS, POSITIONS, st.integers(0, 300), st.data())
def test_draws_in_chunks_equal_one_draw(name, seed, stream, start, count, data):
    parameters = data.draw(DISTRIBUTIONS[name][0])
    dtype = data.draw(st.sampled_from(DISTRIBUTIONS[name][1]))
    chunks = data.draw(pieces(start, count))

    def at(position):
        return kb.Generator(seed, stream=stream).advance(position)

    def draw(generator, size):
        return getattr(generator, name)(*parameters, size=size, dtype=dtype)

    whole, generator = draw(at(start), count), at(start)
    assert joined(draw(generator, len(c)) for c in chunks) == joined([whole])
    assert generator.get_state() == at(start + count).get_state()
    assert joined(draw(at(c.start), len(c)) for c in chunks) == joined([whole])
    if count:
        assert draw(at(start + count - 1), None) == whole[-1].item()


@kb.kernel(default_float=kb.f32)
def walk(i: kb.Index, rng: kb.Rng):
    total = rng.normal()
    for _ in range(i % 3):
        if rng.bernoulli(0.5):
            total += rng.exponential()
    return total


@examples(100)
@given(WORDS, near(2**31, 2**32, top=2**63 - 1000), st.integers(0, 300), st.data())
def test_a_launch_in_ranges_equals_one_launch(seed, first, count, data):
    state = kb.Generator(seed).get_state()
    items, parts = range(first, first + count), data.draw(pieces(first, count))
    whole = walk.map(items, generator=state)
    assert joined(walk.map(p, generator=state) for p in parts) == joined([whole])
    assert walk.sum(items, generator=state) == math.fsum(whole.tolist())


# Sums


@functools.cache
def element_of(dtype):
    @kb.kernel
    def element(i: kb.Index, values: kb.Array[dtype]):
        return values[i]

    return element


@st.composite
def terms(draw, dtype):
    """Finite values, of which some repeat and some cancel."""
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        return draw(st.lists(st.integers(int(limits.min), int(limits.max))))
    width = np.finfo(dtype).bits
    finite = st.floats(allow_nan=False, allow_infinity=False, width=width)
    values = draw(st.lists(finite))
    values += [-x for x in values[: draw(st.integers(0, len(values)))]]
    return values * draw(st.sampled_from([1, 1, 2, 40]))


def rounded(exact):
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


@pytest.mark.parametrize("dtype", [kb.f32, kb.f64, kb.i64, kb.u64])
@examples(60)
@given(st.data())
def test_sums_and_means_are_exact_however_they_are_split(dtype, data):
    values = data.draw(terms(dtype))
    kernel, array, n = element_of(dtype), np.array(values, dtype), len(values)
    total = sum(map(Fraction, values))
    expected = total if np.issubdtype(dtype, np.integer) else rounded(total)
    assert kernel.sum(n, array) == kernel.sum(n, array[::-1]) == expected

    whole = kernel.mean(n, array)
    parts = data.draw(pieces(0, n).flatmap(st.permutations))
    stored = [pickle.dumps(kernel.mean(part, array)) for part in parts]
    assert functools.reduce(kb.Estimate.merge, map(pickle.loads, stored)) == whole
    assert whole.count == n
    if n > 1:
        assert whole.value == float(total / n)
        squares = sum(Fraction(x) ** 2 for x in values)
        variance = (squares - total**2 / n) / (n * (n - 1))
        with mpmath.workprec(5000):
            root = mpmath.sqrt(mpmath.mpf(variance.numerator) / variance.denominator)
        assert whole.stderr == float(int(root.man) * Fraction(2) ** root.exp)


@examples(60)
@given(st.lists(st.floats() | st.sampled_from([math.inf, -math.inf]), min_size=1))
def test_infinities_and_nan_decide_a_sum(values):
    special = [x for x in values if not math.isfinite(x)]
    expected = sum(special) if special else rounded(sum(map(Fraction, values)))
    np.testing.assert_equal(
        element_of(kb.f64).sum(len(values), np.array(values)), expected
    )


# Permutations


@examples(100)
@given(near(256, 1024, top=3000), WORDS)
def test_a_permutation_holds_each_index_once(n, seed):
    order = np.asarray(kb.Permutation(n, seed))
    assert sorted(order) == list(range(n))
    assert kb.Generator(seed).permutation(n).tolist() == order.tolist()


@examples(100)
@given(near(2**31, 2**32, 2**62, top=2**63 - 1), WORDS, st.data())
def test_slices_elements_and_the_inverse_agree(n, seed, data):
    start, step = data.draw(near(top=n)), data.draw(st.integers(1, n + 1))
    cut = slice(start, start + 20 * step, step)
    order = kb.Permutation(n, seed)
    values = order[cut].tolist()
    assert values == [order[i] for i in range(n)[cut]]
    assert [order.index(value) for value in values] == list(range(n)[cut])


@examples(100)
@given(st.integers(0, 99), WORDS, st.integers(1, 9), st.integers(1, 9), st.data())
def test_any_ranks_resume_an_epoch_without_a_gap(n, seed, before, after, data):
    def ranks(count):
        return [
            kb.DistributedSampler(n, count, rank, seed=seed, pad=False)
            for rank in range(count)
        ]

    first, second = ranks(before), ranks(after)
    steps = data.draw(st.integers(0, len(first[0])))
    seen = [index for rank in first for index in itertools.islice(rank, steps)]
    for rank in second:
        rank.load_state_dict(first[0].state_dict(consumed=steps))
        seen += rank
    assert sorted(seen) == list(range(n))
