import collections
import math
import pickle

import numpy as np
import pytest
from scipy import sparse, stats

import kybos as kb


def is_uniform(cells, count):
    counts = np.bincount(np.ravel(cells), minlength=count)
    return len(counts) == count and stats.chisquare(counts).pvalue > 1e-4


@pytest.mark.parametrize("power", range(21))
def test_it_is_a_bijection_around_powers_of_two(power):
    for n in (2**power - 1, 2**power, 2**power + 1):
        p = kb.Permutation(n, seed=power)
        elements = np.asarray(p[:])
        assert np.array_equal(np.sort(elements), np.arange(n))
        assert np.array_equal(p.index(elements[:5000]), np.arange(min(n, 5000)))


@pytest.mark.parametrize("power", range(21, 64))
def test_its_inverse_undoes_it_at_any_size(power):
    for n in (2**power - 1, 2**power, 2**power + 1)[: 1 if power == 63 else 3]:
        p = kb.Permutation(n, seed=power)
        for part in (np.s_[:300], np.s_[-300:], np.s_[:: n // 300]):
            elements = np.asarray(p[part])
            assert p.index(elements).tolist() == list(range(n)[part])
            assert elements.min() < n / 8 and 7 / 8 * n < elements.max() < n


@pytest.mark.parametrize("n", range(2, 7))
def test_all_orders_are_equally_likely(n):
    seeds = range(max(200 * math.factorial(n), 20_000))
    counts = collections.Counter(tuple(kb.Permutation(n, seed)) for seed in seeds)
    assert len(counts) == math.factorial(n)
    assert stats.chisquare(list(counts.values())).pvalue > 1e-4


@pytest.mark.parametrize("n", [16, 255, 256, 1024])
def test_odd_and_even_orders_are_equally_likely(n):
    def is_odd(order):
        graph = sparse.csr_array((np.ones(n), order, np.arange(n + 1)))
        return (n - sparse.csgraph.connected_components(graph)[0]) % 2

    odd = sum(is_odd(np.asarray(kb.Permutation(n, seed))) for seed in range(1000))
    assert stats.binomtest(odd, 1000).pvalue > 1e-3


@pytest.mark.parametrize("n", [17, 256, 1000, 2**24, 10**12])
def test_neighbours_are_unrelated_across_seeds(n):
    # The third index differs from the first in the network's other half alone.
    indices = [0, 1, 1 << ((n - 1).bit_length() + 1) // 2]
    orders = (kb.Permutation(n, seed) for seed in range(30_000))
    first, *others = np.array([[p[i] for i in indices] for p in orders]).T
    bins = min(n - 1, 999)
    assert is_uniform(first * min(n, 500) // n, min(n, 500))
    assert is_uniform(np.diff(first) % n * min(n, 500) // n, min(n, 500))
    for other in others:
        gaps = (other - first) % n - 1
        assert is_uniform(gaps * bins // (n - 1), bins)
        assert is_uniform(gaps % bins, bins)


@pytest.mark.parametrize("n", [2**20, 10**7, 2**40 + 1])
def test_neighbours_are_unrelated_within_one_order(n):
    elements = np.asarray(kb.Permutation(n, 1)[: 2**16])
    coarse, fine = elements * 32 // n, elements % 32
    for cells in (coarse, fine):
        assert is_uniform(32 * cells[0::2] + cells[1::2], 1024)
        assert is_uniform(32 * cells + np.arange(2**16) % 32, 1024)
    # An affine map, or too few rounds, would repeat the gaps between elements.
    gaps = np.diff(elements) % n
    expected = len(gaps) + n * math.expm1(len(gaps) * math.log1p(-1 / n))
    assert abs(len(gaps) - len(np.unique(gaps)) - expected) < 1 + 4 * expected**0.5


def test_fixed_points_are_as_rare_as_in_a_random_order():
    orders = np.array([kb.Permutation(500, seed) for seed in range(4000)])
    fixed = np.minimum((orders == np.arange(500)).sum(axis=1), 4)
    chances = np.diff(stats.poisson(1).cdf([-1, 0, 1, 2, 3, np.inf]))
    assert stats.chisquare(np.bincount(fixed), 4000 * chances).pvalue > 1e-3


def test_it_is_a_sequence():
    p = kb.Permutation(5000, seed=3)
    order = [p[i] for i in range(len(p))]
    assert order == list(p) == list(reversed(p))[::-1] == np.asarray(p).tolist()
    assert order == kb.Generator(3).permutation(5000).tolist()
    assert type(p[0]) is int and p[-1] == p[np.int64(4999)] == order[-1]
    assert p.index(order[77]) == 77
    assert 4999 in p and 3.0 in p and not any(x in p for x in (5000, -1, 0.5, "1"))
    for part in np.s_[10:20, ::-1, -3:, 7:7, 9:2, 4000:9000:7, 5 :: 2**70, -9999::-1]:
        assert p[part].tolist() == order[part]
    assert p[[[3, -1]]].tolist() == [[order[3], order[-1]]]
    assert p[kb.asarray([8, 9])].tolist() == p[range(8, 10)].tolist() == order[8:10]
    assert pickle.loads(pickle.dumps(p)) == p != kb.Permutation(5000, 4)
    assert len({p, kb.Permutation(5000, 3)}) == 1
    assert repr(p) == "Permutation(5000, seed=3)"


def test_every_device_gives_the_same_order(other_device):
    for n in (1, 17, 1025, 2**63 - 1):
        p = kb.Permutation(n, seed=4)
        with kb.device_context(other_device):
            elements = p[:-2000:-3]
        assert elements.device == other_device
        assert elements.tolist() == [p[i] for i in range(n)[:-2000:-3]]


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda p: p[10], IndexError, "index 10 is out of range"),
        (lambda p: p[-11], IndexError, "index -11 is out of range"),
        (lambda p: p[2**70], IndexError, "out of range"),
        (lambda p: p[[0, 10]], IndexError, "index 10 is out of range"),
        (lambda p: p[np.uint64([2**64 - 1])], IndexError, "out of range"),
        (lambda p: p[1.0], TypeError, "float"),
        (lambda p: p[[True]], TypeError, "takes integers, not bool"),
        (lambda p: p.index(10), ValueError, "10 is not in"),
        (lambda p: p.index([-1]), ValueError, "-1 is not in"),
        (lambda p: kb.Permutation(-1, 0), ValueError, "negative"),
        (lambda p: kb.Permutation(2**63, 0), OverflowError, "n must fit in i64"),
        (lambda p: kb.Permutation(1, -1), ValueError, "a seed must be in"),
    ],
)
def test_misuses(call, kind, message):
    with pytest.raises(kind, match=message):
        call(kb.Permutation(10, seed=0))
