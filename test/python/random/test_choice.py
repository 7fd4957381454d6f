"""A generator's permutation, shuffle and choice."""

import collections
import itertools
import math

import numpy as np
import pytest
from scipy import stats

import kybos as kb

CUBE = np.arange(60).reshape(3, 4, 5)


def test_each_permutation_is_new_and_advances_by_one():
    generator = kb.Generator(1)
    orders = [generator.permutation(50).tolist() for _ in range(3)]
    assert orders[0] != orders[1] and sorted(orders[1]) == list(range(50))
    assert kb.Generator(1).advance(2).permutation(np.int32(50)).tolist() == orders[2]
    assert generator.permutation(0).shape == (0,)
    assert generator.get_state().position == 4


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("dtype", [bool, kb.u8, kb.f32, kb.u64])
@pytest.mark.parametrize("convert", [np.array, lambda x: kb.asarray(x).copy()])
def test_arrays_take_the_order_of_the_range(convert, dtype, axis):
    values = (CUBE % 7).astype(dtype)
    for view in (np.s_[...], np.s_[::-1, :, 1::2]):
        original = values[view]
        order = list(kb.Permutation(original.shape[axis], 2))
        expected = original.take(order, axis)
        array = convert(values)[view]
        permuted = kb.Generator(2).permutation(array, axis)
        assert type(permuted) is type(array) and permuted.dtype == dtype
        assert np.array_equal(permuted, expected) and np.array_equal(array, original)
        assert kb.Generator(2).shuffle(array, axis) is None
        assert np.array_equal(array, expected)


def test_other_sequences_take_it_too():
    words = [str(i) for i in range(20)]
    expected = [words[i] for i in kb.Permutation(20, 3)]
    assert kb.Generator(3).permutation(tuple(words)).tolist() == expected
    for sequence in (list(words), collections.deque(words), np.array(words, object)):
        kb.Generator(3).shuffle(sequence)
        assert list(sequence) == expected


def test_a_tensors_rows_are_shuffled_whole(need):
    tensor = need("torch").tensor(CUBE)
    kb.Generator(4).shuffle(tensor, 1)
    assert tensor.tolist() == CUBE[:, list(kb.Permutation(4, 4))].tolist()


def test_even_chances_are_integers_or_a_permutation():
    generator, other = kb.Generator(5), kb.Generator(5)
    assert generator.choice(9, (2, 8)).tolist() == other.integers(0, 9, (2, 8)).tolist()
    assert generator.choice(9, 4, False).tolist() == other.permutation(9)[:4].tolist()
    assert generator.get_state() == other.get_state()
    few = kb.Generator(5).choice(10**18, 5, replace=False)
    assert few.tolist() == kb.Permutation(10**18, 5)[:5].tolist()


@pytest.mark.parametrize("size", [None, (), 2, (1, 3), 0])
@pytest.mark.parametrize("replace", [True, False])
@pytest.mark.parametrize("p", [None, [0.1, 0.2, 0.3, 0.4]])
def test_elements_are_those_at_the_chosen_indices(size, replace, p):
    indices = kb.Generator(6).choice(4, size, replace, p)
    assert type(indices) is (int if size is None else kb.Array)
    for array, axis in ((CUBE, 1), (CUBE[0, :, 2] / 2, 0)):
        expected = array.take(np.asarray(indices), axis)
        for a in (array, array.tolist(), kb.asarray(array)):
            chosen = kb.Generator(6).choice(a, size, replace, p, axis)
            assert np.array_equal(chosen, expected)


@pytest.mark.parametrize("n", [1, 2, 7, 1000])
def test_chances_with_replacement(n):
    p = np.random.default_rng(n).uniform(0.1, 1, n)
    if n > 2:
        p[[0, 3, 4, -1]] = 0
    p /= p.sum()
    generator = kb.Generator(7)
    counts = np.bincount(np.asarray(generator.choice(n, 2**20, p=p)), minlength=n)
    assert not counts[p == 0].any() and generator.get_state().position == 2**20
    assert n == 1 or stats.chisquare(counts[p > 0], 2**20 * p[p > 0]).pvalue > 1e-4


def test_chances_without_replacement_are_those_of_successive_draws():
    p = np.array([0.5, 0, 0.3, 0.15, 0.05])
    generator, trials = kb.Generator(8), 20_000
    counts = collections.Counter(
        tuple(generator.choice(5, 3, False, p).tolist()) for _ in range(trials)
    )
    orders = list(itertools.permutations([0, 2, 3, 4], 3))
    chances = [
        math.prod(p[order[i]] / (1 - p[list(order[:i])].sum()) for i in range(3))
        for order in orders
    ]
    observed = [counts[order] for order in orders]
    assert stats.chisquare(observed, trials * np.array(chances)).pvalue > 1e-4
    assert generator.get_state().position == 5 * trials


def test_the_least_chances_keep_their_ratio():
    generator, p = kb.Generator(9), [1, 5e-324, 3 * 5e-324]
    seconds = [generator.choice(3, 2, False, p)[1] for _ in range(1000)]
    assert stats.binomtest(seconds.count(2), 1000, 0.75).pvalue > 1e-3


def test_chances_may_be_rounded_to_f32():
    p = np.full(7, 1 / 7, np.float32)
    assert set(kb.Generator(9).choice(7, 200, p=kb.asarray(p)).tolist()) == {*range(7)}


def test_every_device_chooses_the_same(other_device):
    p = np.arange(300) / sum(range(300))

    def draw_all():
        generator, array = kb.Generator(10), kb.asarray(CUBE / 2).copy()
        generator.shuffle(array[:, ::2], 2)
        return [
            array,
            generator.permutation(300),
            generator.permutation(kb.asarray(CUBE % 3 == 0), 1),
            generator.choice(array, (2, 3)),
            *(generator.choice(300, 99, *x) for x in [(False,), (True, p), (False, p)]),
        ]

    with kb.device_context(other_device):
        results = draw_all()
    assert {result.device for result in results} == {other_device}
    assert [x.tolist() for x in results] == [x.tolist() for x in draw_all()]


def test_an_array_is_permuted_on_its_device_or_the_generators():
    first, second = kb.Device("native:cpu:0"), kb.Device("native:cpu:1")
    array = kb.zeros(3, device=second)
    assert kb.Generator(1).permutation(array).device == second
    assert kb.Generator(1, device=first).choice(array, 2).device == first


READ_ONLY = np.broadcast_to(1, 3)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda g: g.permutation(-1), ValueError, "`x` is negative"),
        (lambda g: g.permutation(2.0), TypeError, "`x` must be an integer, a seq"),
        (lambda g: g.permutation(2**59), MemoryError, None),
        (lambda g: g.permutation(CUBE, 3), np.exceptions.AxisError, "axis 3"),
        (lambda g: g.shuffle((1, 2)), TypeError, "an array or a list, not tuple"),
        (lambda g: g.shuffle([[1]], 1), ValueError, "`axis` must be 0"),
        (lambda g: g.shuffle(READ_ONLY), ValueError, "`x` is read-only"),
        (lambda g: g.shuffle(kb.asarray(READ_ONLY)), ValueError, "`x` is read-only"),
        (lambda g: g.choice(0), ValueError, "`a` is empty"),
        (lambda g: g.choice([], 1), ValueError, "`a` is empty"),
        (lambda g: g.choice(-1, 0), ValueError, "`a` is negative"),
        (lambda g: g.choice({1, 2}), TypeError, "`a` must be .*, not set"),
        (lambda g: g.choice(3, -1), ValueError, "negative"),
        (lambda g: g.choice(3, 4, False), ValueError, "`size` .* `a` has only 3"),
        (lambda g: g.choice(3, 2, False, [0, 1, 0]), ValueError, "`p` .* only 1"),
        (lambda g: g.choice(3, p=[0.5, 0.5]), ValueError, r"`p` .* \(3,\), not \(2,\)"),
        (lambda g: g.choice(2, p=[0.5, 0.6]), ValueError, "`p` must sum to 1, not 1.1"),
        (lambda g: g.choice(2, p=[2, -1]), ValueError, "`p` .* -1, in element 1"),
        (lambda g: g.choice(2, p=[math.nan, 1]), ValueError, "`p` .* nan"),
        (lambda g: g.choice(2, p=[math.inf, 1]), ValueError, "`p` must sum to 1"),
        (lambda g: g.choice(2, p=["a", "b"]), TypeError, "`p`: Kybos has no dtype"),
    ],
)
def test_a_bad_call_advances_nothing(call, kind, message):
    generator = kb.Generator(11)
    with pytest.raises(kind, match=message):
        call(generator)
    assert generator.get_state() == kb.Generator(11).get_state()
