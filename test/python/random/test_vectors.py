"""The distributions of vectors and choices, as fills and as draws in kernels."""

import functools
import inspect
import itertools
import math

import numpy as np
import pytest
from scipy import special, stats

import kybos as kb
from model.fit import LEVELS, p_value

COUNT = 2**17
ROW_KEY = 0x726F772066696C6C


@pytest.fixture(params=["philox", "sfc64"])
def generator(request):
    return kb.Generator(11, engine=request.param)


def assert_fits(samples, outcomes, chances):
    """Each sample, a number or a row, must be one of the outcomes."""
    samples = np.reshape(samples, (len(samples), -1))
    outcomes = np.reshape(outcomes, (len(outcomes), -1))
    digits = (int(max(samples.max(), outcomes.max())) + 1) ** np.arange(
        samples.shape[1]
    )
    found, counts = np.unique(samples @ digits, return_counts=True)
    observed = dict(zip(found.tolist(), counts.tolist(), strict=True))
    counts = np.array([observed.pop(code, 0) for code in (outcomes @ digits).tolist()])
    expected = np.asarray(chances) * len(samples)
    assert not observed and not counts[expected == 0].any()
    assert stats.chisquare(counts[expected > 0], expected[expected > 0]).pvalue > 1e-4


def assert_follows(samples, reference):
    edges = np.unique(reference.ppf(LEVELS[2:-2]))
    edges = edges[(np.abs(edges) > 1e-30) & (np.abs(edges - 1) > 1e-4)]
    at_most = np.searchsorted(np.sort(samples), edges, side="right")
    assert len(edges) > 1
    assert p_value(at_most, len(samples), reference.cdf(edges)) > 1e-4


def splits(total, parts):
    rows = itertools.product(range(total + 1), repeat=parts)
    return [row for row in rows if sum(row) == total]


NUMPYS = [name for name in dir(np.random.Generator) if name[0] != "_"]
# It is no method but the state, for which Kybos has `get_state`.
NUMPYS.remove("bit_generator")


@pytest.mark.parametrize("name", NUMPYS)
@pytest.mark.parametrize("owner", [kb.Generator, kb.Rng])
def test_numpys_methods_take_numpys_arguments(owner, name):
    if name in ("bytes", "spawn") and owner is kb.Rng:
        assert not hasattr(owner, name)
        return
    theirs = getattr(np.random.Generator, name)
    given = inspect.signature(getattr(owner, name)).parameters
    for place, one in enumerate(inspect.signature(theirs).parameters.values()):
        # A kernel has no use for `out`, and Kybos has its own rule for `dtype`.
        if one.name == "out" and owner is kb.Rng and name != "permuted":
            continue
        # The first release named this count, which is given by position.
        ours = "n" if one.name == "n_children" else one.name
        assert ours == "dtype" or given[ours].default == one.default
        assert one.kind == one.KEYWORD_ONLY or list(given)[place] == ours


@pytest.mark.parametrize("dtype", [kb.f32, kb.f64])
@pytest.mark.parametrize(
    "alpha",
    [(2, 3, 1, 40), (0.5, 4, 0, 0.1), (1e-3, 2e-3, 1e-3, 3e-3), (1, 1, 2, 1e20)],
)
def test_dirichlet_has_beta_marginals(generator, alpha, dtype):
    shares = np.asarray(generator.dirichlet(alpha, COUNT, dtype=dtype))
    assert shares.dtype == dtype and shares.min() >= 0 and shares.max() <= 1
    assert np.abs(shares.sum(axis=1) - 1).max() <= 4 * np.finfo(dtype).eps
    assert not shares[:, np.equal(alpha, 0)].any()
    for parts in [0], [1], [0, 1]:
        own = sum(alpha[j] for j in parts)
        is_huge = sum(alpha) > 1e19
        reference = (
            stats.gamma(own, 0, 1e-20) if is_huge else stats.beta(own, sum(alpha) - own)
        )
        assert_follows(shares[:, parts].sum(axis=1), reference)


@pytest.mark.parametrize("pvals", [(0.2, 0.3, 0.5), (0, 0.7, 0.3), (0.7, 0.3, 0)])
def test_multinomial_has_its_masses(generator, pvals):
    outcomes = splits(5, 3)
    counts = np.asarray(generator.multinomial(5, pvals, COUNT))
    assert_fits(counts, outcomes, stats.multinomial.pmf(outcomes, 5, pvals))


def test_multinomial_with_many_trials(generator):
    n, pvals = 10**12, np.array([1e-11, 0.5, 0.5 - 3e-11, 2e-11])
    counts = np.asarray(generator.multinomial(n, pvals, COUNT))
    assert np.all(counts.sum(axis=1) == n)
    for j in 0, 3:
        assert_follows(counts[:, j], stats.poisson(n * pvals[j]))
    assert_follows(counts[:, 1], stats.norm(n / 2, math.sqrt(n / 4)))


def test_the_last_class_takes_the_rest_but_no_rounding(generator):
    assert generator.multinomial(9, [0, 0, 0]).tolist() == [0, 0, 9]
    short = np.float32([0.7, 0.29999995, 0])
    assert generator.multinomial(1e15, short).tolist()[2] == 0


@pytest.mark.parametrize("colors", [(4, 6, 5), (0, 9, 3), (10**8, 2 * 10**8, 10**8)])
def test_multivariate_hypergeometric_has_its_masses(generator, colors):
    outcomes = splits(5, 3)
    ways = [math.prod(map(math.comb, colors, row)) for row in outcomes]
    counts = np.asarray(generator.multivariate_hypergeometric(colors, 5, COUNT))
    assert_fits(counts, outcomes, [one / sum(ways) for one in ways])


@pytest.mark.parametrize("dtype", [kb.f32, kb.f64])
def test_each_row_of_logits_has_its_own_chances(generator, dtype):
    rows = [[0, 1, -2, 0.5], [1e30, -np.inf, 1e30, -1e30], [-900, -901, -905, -np.inf]]
    logits = np.array(rows, dtype)
    chosen = np.asarray(generator.categorical(logits, (COUNT, 3)))
    for column, row in zip(chosen.T, logits, strict=True):
        assert_fits(column, range(4), special.softmax(row.astype(float)))
    assert type(generator.categorical(logits[0])) is int
    shared = generator.clone().categorical(logits, (500, 3))
    assert (
        generator.categorical(np.tile(logits, (500, 1, 1))).tolist() == shared.tolist()
    )


def test_many_small_chances_add_up_in_f32(generator):
    logits = np.full(2**20, -18, np.float32)
    logits[0] = 0
    chosen = np.asarray(generator.categorical(logits, COUNT))
    rest = (len(logits) - 1) * math.exp(-18)
    assert (
        stats.binomtest(np.count_nonzero(chosen), COUNT, rest / (1 + rest)).pvalue
        > 1e-4
    )


def test_parameters_broadcast_with_size(generator):
    certain = np.eye(3)[:, None, :]
    counts = np.asarray(generator.multinomial([4, 5], certain, (2, 3, 2)))
    assert np.array_equal(counts, np.broadcast_to([[4], [5]] * certain, (2, 3, 2, 3)))
    logits = np.where(certain, 0, -np.inf)
    assert generator.categorical(logits, (3, 2)).tolist() == [[0, 0], [1, 1], [2, 2]]
    assert generator.dirichlet(certain).tolist() == certain.tolist()
    assert generator.dirichlet([1, 2], 0).shape == (0, 2)


ORDERS = list(itertools.permutations(range(4)))


def test_each_lane_gets_an_order_of_its_own(generator):
    lanes = np.tile(np.arange(4)[:, None], COUNT)
    orders = generator.permuted(lanes, axis=0).T
    assert np.all(lanes[:, 0] == range(4))
    assert_fits(orders, ORDERS, np.full(24, 1 / 24))
    assert_fits(
        orders[:, 0].reshape(-1, 2), list(np.ndindex(4, 4)), np.full(16, 1 / 16)
    )


def test_permuted_moves_any_elements_alike():
    numbers = np.arange(24).reshape(2, 3, 4)
    for axis in 1, None:
        expected = kb.Generator(1).permuted(numbers, axis=axis)
        assert not np.array_equal(expected, numbers)
        for dtype in np.float32, "U3", object:
            given = numbers.astype(dtype)
            assert kb.Generator(1).permuted(given, axis=axis, out=given) is given
            assert np.array_equal(given, expected.astype(dtype))
        result = kb.Generator(1).permuted(kb.asarray(numbers), axis=axis)
        assert isinstance(result, kb.Array) and result.tolist() == expected.tolist()


def test_bytes_are_those_of_words(generator):
    words = np.asarray(generator.clone().bits(4))
    assert generator.bytes(9) == words.astype("<u4").tobytes()[:9]
    assert generator.bytes(0) == b"" and generator.bits() == words[3]


VECTOR = np.array([1.0, 2, 3, 4])


@functools.cache
def row_kernel():
    @kb.kernel
    def rows(rng: kb.Rng, x: kb.Array[float]):
        counts = rng.clone().multinomial(50, x / 10)
        taken = rng.clone().multivariate_hypergeometric(x, 6)
        category, order = rng.clone().categorical(x), rng.clone().permutation(x)
        return rng.dirichlet(x), counts, taken, category, order

    return rows


ROW_FILLS = [
    lambda g, n: g.dirichlet(VECTOR, n),
    lambda g, n: g.multinomial(50, VECTOR / 10, n),
    lambda g, n: g.multivariate_hypergeometric(VECTOR, 6, n),
    lambda g, n: g.categorical(VECTOR, n),
    lambda g, n: g.permuted(np.tile(VECTOR, (n, 1)), axis=1),
]


@pytest.mark.parametrize("number", range(5))
def test_a_fill_is_the_draws_of_a_launch(generator, number):
    keyed = generator.fold_in(ROW_KEY).fold_in(number)
    launches = range(2**62 - 40, 2**62), range(60)
    expected = [row_kernel().map(x, VECTOR, generator=keyed)[number] for x in launches]
    generator.advance(2**62 - 40)
    pieces = [ROW_FILLS[number](generator, count) for count in (7, 93)]
    assert np.array_equal(np.concatenate(pieces), np.concatenate(expected))
    assert generator.get_state().position == 2**62 + 60


@pytest.mark.parametrize(
    ("call", "error", "complaint"),
    [
        (lambda g: g.dirichlet([1, -1]), ValueError, "finite and not negative"),
        (lambda g: g.dirichlet([1, 1e39]), ValueError, "finite and not negative"),
        (lambda g: g.dirichlet([0, 0]), ValueError, "must be positive"),
        (lambda g: g.dirichlet(2), ValueError, "`alpha` needs a last axis"),
        (lambda g: g.dirichlet(["a"]), TypeError, "must hold real numbers"),
        (lambda g: g.dirichlet([1], dtype=int), TypeError, "not f32 or f64"),
        (lambda g: g.dirichlet([1], -1), ValueError, "`size` must not be negative"),
        (lambda g: g.multinomial(-1, [1]), ValueError, "`n` must be from 0"),
        (lambda g: g.multinomial(1.5, [1]), TypeError, "`n` must hold whole"),
        (lambda g: g.multinomial(1, [np.nan, 1]), ValueError, "from 0 to 1"),
        (lambda g: g.multinomial(1, [0.6, 0.6, 0]), ValueError, "not be above 1"),
        (lambda g: g.multinomial([1, 2], [1], 3), ValueError, "do not broadcast"),
        (lambda g: g.multinomial([1, 2], [1], 1), ValueError, "broadcast to `size`"),
        (lambda g: g.multivariate_hypergeometric([2, 3], 6), ValueError, r"\(6\)"),
        (lambda g: g.multivariate_hypergeometric([10**9], 1), ValueError, "below 10"),
        (lambda g: g.multivariate_hypergeometric([1], 1, 1, "x"), ValueError, "count"),
        (lambda g: g.categorical([0, np.nan]), ValueError, "must be finite"),
        (lambda g: g.categorical([[0], [-np.inf]]), ValueError, "must be finite"),
        (lambda g: g.permuted([1], axis=1), ValueError, "axis 1"),
        (lambda g: g.permuted([1], out=np.zeros(2)), ValueError, "shape of `x`"),
        (lambda g: g.permuted([1.5], out=np.zeros(1, int)), TypeError, "`out` holds"),
        (lambda g: g.standard_exponential(method="x"), ValueError, "'zig' or 'inv'"),
        (lambda g: g.bytes(-1), ValueError, "zero or more"),
    ],
)
def test_a_bad_fill_says_why_and_advances_nothing(call, error, complaint):
    generator = kb.Generator(1)
    with pytest.raises(error, match=complaint):
        call(generator)
    assert generator.get_state().position == 0


def test_a_kernel_chooses():
    @kb.kernel
    def choose(rng: kb.Rng, n: int, p: kb.Array[float]):
        deck = np.arange(4)
        rng.shuffle(deck)
        return (
            (deck, rng.choice(n, 4, replace=False), rng.choice(n), rng.choice(n, p=p)),
            (
                rng.choice(n, 2, p=p),
                rng.choice(deck, 2, False),
                rng.choice(n, 2, False, p),
            ),
        )

    p, pairs = np.array([0.2, 0, 0.5, 0.3]), list(np.ndindex(4, 4))
    first, second = choose.map(COUNT, 4, p, generator=kb.default_rng(11))
    deck, distinct, one, weighted = map(np.asarray, first)
    twice, cards, successive = map(np.asarray, second)
    for orders in deck, distinct:
        assert_fits(orders, ORDERS, np.full(24, 1 / 24))
    assert_fits(one, range(4), np.full(4, 1 / 4))
    assert_fits(weighted, range(4), p)
    assert_fits(twice, pairs, np.outer(p, p).ravel())
    assert_fits(cards, pairs, [(j != k) / 12 for j, k in pairs])
    assert_fits(
        successive, pairs, [(j != k) * p[j] * p[k] / (1 - p[j]) for j, k in pairs]
    )


def test_a_kernel_reorders_along_an_axis():
    @kb.kernel
    def reorder(rng: kb.Rng, x: kb.Array[int, 2]):
        whole, own = rng.permutation(x, axis=1), rng.permuted(x, axis=1)
        chosen = rng.choice(x, (1, 2), False, axis=1)
        return whole, own, rng.permuted(x), chosen, rng.choice(10**18, 3, False)

    x = np.arange(4) + np.array([[0], [4]])
    results = reorder.map(COUNT // 4, x, generator=kb.Generator(2))
    whole, own, mixed, chosen, huge = map(np.asarray, results)
    assert np.all(whole[:, 1] == whole[:, 0] + 4)
    assert_fits(whole[:, 0], ORDERS, np.full(24, 1 / 24))
    assert_fits(own[:, :, 0] % 4, list(np.ndindex(4, 4)), np.full(16, 1 / 16))
    assert_fits(mixed[:, 1, 2], range(8), np.full(8, 1 / 8))
    assert chosen.shape[1:] == (2, 1, 2) and np.all(chosen[:, 1] == chosen[:, 0] + 4)
    assert_follows(huge[:, 2], stats.uniform(0, 1e18))


@kb.kernel
def correlated(rng: kb.Rng, mean: kb.Array[float], cov: kb.Array[float, 2]):
    return rng.multivariate_normal(mean, cov)


@pytest.mark.parametrize(
    "factor", [[[2, 0, 0], [1, 1e-3, 0], [-3, 2, 5]], [[0.1], [0.3], [-0.7]]]
)
def test_a_kernel_draws_correlated_normals(factor):
    mean, cov = np.array([1.0, -2, 3]), np.array(factor, float) @ np.transpose(factor)
    samples = np.asarray(correlated.map(COUNT, mean, cov, generator=kb.Generator(3)))
    for mix in np.array([[1, 0, 0], [0, 0, 1], [1, -2, 0], [1, 1, 1]]):
        assert_follows(
            samples @ mix, stats.norm(mean @ mix, math.sqrt(mix @ cov @ mix))
        )


@pytest.mark.parametrize(
    ("cov", "complaint"),
    [
        ([[1, 2, 0], [2, 1, 0], [0, 0, 1]], "positive semidefinite"),
        ([[1, 1, 0], [1, 1, 1], [0, 1, 1]], "positive semidefinite"),
        ([[1, 0.5, 0], [0, 1, 0], [0, 0, 1]], "symmetric"),
        (np.diag([1, -1, 1]), "no negative variance"),
        (np.diag([1, np.inf, 1]), "finite"),
    ],
)
def test_a_kernel_refuses_a_bad_covariance(cov, complaint):
    with pytest.raises(ValueError, match=complaint):
        correlated.map(1, np.zeros(3), np.array(cov, float))


@kb.kernel
def with_fault(rng: kb.Rng, which: int, x: kb.Array[float], n: int):
    if which == 0:
        rng.dirichlet(x)
    elif which == 1:
        rng.multinomial(n, x)
    elif which == 2:
        rng.multivariate_hypergeometric(x, n)
    elif which == 3:
        rng.categorical(x)
    elif which == 4:
        rng.choice(n, 2, False, x)
    else:
        rng.choice(n, 2, False)


@pytest.mark.parametrize(
    ("which", "x", "n", "complaint"),
    [
        (0, (1, np.nan, 1), 0, r"`alpha\[1\]` must be finite"),
        (0, (0, 0, 0), 0, "must be positive"),
        (1, (0.5, 0.5, 0), -1, "`n` must be zero or more, not -1"),
        (1, (0.5, 0.5, -1), 1, r"`pvals\[2\]` must be from 0 to 1"),
        (1, (0.6, 0.6, 0), 1, "must not be above 1"),
        (2, (1, 2.5, 3), 1, "`colors` must be counts"),
        (2, (1, 2, 3), 7, r"`nsample` \(7\) .* \(6\)"),
        (3, (0, np.nan, 0), 0, "must be finite"),
        (3, (-np.inf,) * 3, 0, "must be finite"),
        (4, (0.5, 0.5, 0.1), 3, "must sum to 1"),
        (4, (0.5, 0.6, -0.1), 3, r"`p\[2\]` must be from 0 to 1"),
        (4, (0.5, 0.5, 0), 4, "`a` has 4 elements, but `p` 3"),
        (4, (0, 1, 0), 3, "more elements without replacement"),
        (5, (0, 0, 0), 1, "`a` has only 1"),
    ],
)
def test_a_bad_draw_fails_its_launch(which, x, n, complaint):
    with pytest.raises(ValueError, match=complaint) as caught:
        with_fault.launch(1, which, np.array(x, float), n)
    assert "test_vectors.py" in str(caught.value)
