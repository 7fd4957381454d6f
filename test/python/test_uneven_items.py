"""Lanes that take new items change no result, and no failure's item.

Each kernel has a heavy tail and many items, so that its lanes are refilled. A launch
of a few items never is, and CPython runs the same source where it draws nothing.
"""

import numpy as np
import pytest

import kybos as kb

ITEMS = 3000


@kb.func
def length_of(i):
    return 400 if i % 29 == 3 else i % 5


def collatz(i: kb.Index):
    n, steps = i * i % 1021 + 1, 0
    if n % 7 == 0:
        return -1
    while n != 1 and steps < length_of(i):
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return 1000 * n + steps


def two_loops(i: kb.Index):
    total, is_odd = 0, i % 2 == 1
    for j in range(length_of(i)):
        total += j * i
    if is_odd:
        for j in range(length_of(i + 1)):
            if total % 1009 == j:
                return total
            total -= j
    return -total


def inside_an_even_loop(i: kb.Index, rounds: int):
    total = 0
    for turn in range(rounds):
        left = length_of(i + turn)
        while left > 0:
            for j in range(left % 3):
                total += j + turn
            left -= 1
    return total


def with_a_divisor(i: kb.Index):
    divisor, total = i % 4, 0
    if divisor != 0:
        for j in range(length_of(i)):
            total += (i + j) // divisor
    return total


def with_a_branch_that_all_take(i: kb.Index, way: int):
    total = 0
    for j in range(length_of(i)):
        total += j
    if way > 0:
        total = total * 3 + 1
    return total


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (collatz, ()),
        (two_loops, ()),
        (inside_an_even_loop, (3,)),
        (with_a_divisor, ()),
        (with_a_branch_that_all_take, (1,)),
    ],
)
def test_results_are_cpythons(function, arguments):
    expected = [function(i, *arguments) for i in range(ITEMS)]
    kernel = kb.kernel(function)
    assert np.asarray(kernel.map(ITEMS, *arguments)).tolist() == expected
    assert kernel.sum(ITEMS, *arguments) == sum(expected)


def test_arrays_of_every_kind():
    @kb.kernel
    def visit(i: kb.Index, table: kb.Array[int, 2], counts: kb.Array[int]):
        seen = kb.local(100, kb.i64)
        for j in range(length_of(i)):
            seen[j % 100] += table[i, j % 3]
            kb.atomic_add(counts, j % 7, 1)
        return seen

    table = np.arange(3 * ITEMS).reshape(ITEMS, 3)[::-1, ::-1]
    counts, all_counts = np.zeros((2, 7), int)
    expected = np.zeros((ITEMS, 100), int)
    for i in range(ITEMS):
        j = np.arange(length_of(i))
        np.add.at(expected[i], j % 100, table[i, j % 3])
        np.add.at(all_counts, j % 7, 1)
    np.testing.assert_array_equal(visit.map(ITEMS, table, counts), expected)
    np.testing.assert_array_equal(counts, all_counts)


def test_draws_are_those_of_small_launches():
    @kb.kernel(default_float=kb.f64)
    def passage(rng: kb.Rng):
        x, n = rng.random(), 0
        while x < 2 and n < 3000:
            x += rng.normal() if rng.bernoulli(0.7) else rng.gamma(0.5) - 0.5
            n += 1
        return x + n + rng.random()

    state = kb.Generator(1).get_state()
    pieces = [passage.map(range(i, i + 8), generator=state) for i in range(0, 800, 8)]
    whole = passage.map(800, generator=state)
    np.testing.assert_array_equal(whole, np.concatenate(pieces))


@pytest.mark.parametrize("threads", [1, 4])
def test_a_long_item_fails_before_later_ones_that_are_short_or_endless(threads):
    @kb.kernel
    def fail(i: kb.Index, first: int):
        x = 0
        while x < length_of(i) or i > first + 5:
            x += 1
        assert i < first, f"item {i} after {x}"
        return x

    first = 29 * 70 + 3
    with pytest.raises(AssertionError, match=f"item {first} after 400"):
        fail.sum(ITEMS, first, device=kb.Queue("native", threads=threads))
