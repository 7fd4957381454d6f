"""Faults that random kernels have found, reduced."""

import itertools
import math

import numpy as np
import pytest

import kybos as kb
from differential.judge import all_targets, queue_of


@pytest.fixture
def each_target():
    """Yields a kernel's results on each target, as lists."""

    def run(kernel, items, *arguments):
        for target in all_targets():
            results = kernel.map(items, *arguments, device=queue_of(target))
            yield [result.tolist() for result in results]

    return run


@pytest.mark.parametrize("real", [kb.f32, kb.f64])
def test_a_choice_of_one_or_zero_keeps_the_sign_of_zero(each_target, real):
    @kb.kernel
    def choose(i: kb.Index):
        return (
            real(1.0 if i else -0.0),
            real(0.0 if i else -1.0),
            kb.u32(0x3F800000 if i else 0x80000000),
            kb.u32(0xBF800000 if i else 0),
        )

    expected = [[-0.0, 1.0], [-1.0, 0.0], [0x80000000, 0x3F800000], [0, 0xBF800000]]
    for results in each_target(choose, 2):
        assert repr(results) == repr(expected)


def test_a_widened_i32_keeps_its_sign_against_a_constant(each_target):
    @kb.kernel
    def widened(i: kb.Index, values: kb.Array[kb.i32]):
        return values[values[i]], int(values[i]) < 0, int(values[i]) > 1

    values = np.arange(-3, 4, dtype=np.int32)
    expected = values[values], values < 0, values > 1
    for results in each_target(widened, len(values), values):
        assert results == [x.tolist() for x in expected]


def test_a_loop_keeps_a_value_that_a_folded_break_passed_on(each_target):
    @kb.kernel
    def power(i: kb.Index, rng: kb.Rng, x: kb.f32, no: bool, bases: kb.Array[kb.f32]):
        for _ in range(i):
            if no > no:
                if i:
                    x = 1
                break
            x = (x if len(bases) else x) * bases[i]
        return x, rng.integers(1, 2, dtype=kb.i32)

    for results in each_target(power, 4, 2.0, False, np.float32([1, 2, 3, 4])):
        assert results == [[2, 4, 18, 128], [1] * 4]


def test_an_unrolled_loop_may_always_return(each_target):
    @kb.func
    def first(values):
        for x in values:
            return x
        return -1

    @kb.kernel
    def early(i: kb.Index):
        values = np.array([i, 5, 7])
        for turn in range(i):
            if turn == 2:
                for x in values:
                    return x, -2
        for x in values:
            return x + 10, first(values[::-1])
        return -1, -1

    for results in each_target(early, 4):
        assert results == [[10, 11, 12, 3], [7, 7, 7, -2]]


def test_slices_of_a_length_that_is_computed_are_stacked(each_target):
    def windows(i: kb.Index, a: kb.Array[kb.i64], n: int):
        pair = np.stack((a[i : i + 2][::-1], a[:2]))
        return pair, np.array([a[:n], a[i : i + n]]).sum()

    kernel, a = kb.kernel(windows), np.arange(10) ** 2
    pairs, sums = zip(*(windows(i, a, 3) for i in range(8)), strict=True)
    for found in each_target(kernel, 8, a, 3):
        assert found == [np.array(pairs).tolist(), list(sums)]
    with pytest.raises(ValueError, match=r"(?s)have 3 and 2 elements.*item 8"):
        kernel.sum(10, a, 3)


def test_slices_of_a_length_that_is_computed_change_shape(each_target):
    def blocks(i: kb.Index, a: kb.Array[kb.i64]):
        grid = np.arange(24).reshape(2, 3, 4)
        ragged = grid[:, : i % 4, i % 3 :].flatten()
        weighted = (ragged * np.arange(24)[: len(ragged)]).sum()
        return a[i : i + 6].reshape(2, 3), weighted

    kernel, a = kb.kernel(blocks), np.arange(17) ** 2
    matrices, sums = zip(*(blocks(i, a) for i in range(12)), strict=True)
    for found in each_target(kernel, 12, a):
        assert found == [np.array(matrices).tolist(), list(sums)]
    with pytest.raises(ValueError, match=r"(?s)5 elements cannot take.*item 12"):
        kernel.map(14, a)[1].wait()


def test_integers_that_fit_are_narrowed_and_compared(each_target):
    def compare(i: kb.Index, x: kb.Array[kb.f64]):
        return kb.i32(23) if kb.i32(i & 7) == kb.i32(i & 13) else kb.i32(24), x[i] * 2

    chosen = [23 if i & 7 == i & 13 else 24 for i in range(64)]
    for found in each_target(kb.kernel(compare), 64, np.ones(64)):
        assert found == [chosen, [2] * 64]


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("bernoulli", ()),
        ("poisson", ()),
        ("geometric", ()),
        ("logseries", ()),
        ("zipf", ()),
        ("binomial", (100,)),
        ("negative_binomial", (100.0,)),
    ],
)
def test_a_constant_parameter_that_is_no_number_fails(name, others, bad):
    method = getattr(kb.Rng, name)

    @kb.kernel(default_float=kb.f64)
    def draw(rng: kb.Rng):
        return rng.normal() if method(rng, *others, bad) > 0 else 2.0

    for target in all_targets():
        with pytest.raises(ValueError, match=rf"{name}: `\w+` must be .*, in item 0"):
            draw.map(4, device=queue_of(target)).wait()


@pytest.mark.parametrize(("real", "word"), [(kb.f32, kb.u32), (kb.f64, kb.u64)])
def test_an_atomic_adds_the_bits_of_a_float(real, word):
    @kb.kernel
    def add_bits(i: kb.Index, totals: kb.Array[word]):
        kb.atomic_add(totals, 0, kb.bitcast(real(i), word))
        kb.atomic_add(totals, 1, kb.bitcast(real(i) / 3, word))

    values = np.arange(40, dtype=real)
    expected = [x.view(word).sum(dtype=word) for x in (values, values / 3)]
    for target in all_targets():
        totals = np.zeros(2, word)
        add_bits.launch(len(values), totals, device=queue_of(target)).wait()
        assert totals.tolist() == expected, target


@pytest.mark.parametrize("T", [kb.i64, kb.u64, kb.i32, kb.u8])
def test_a_zero_that_a_guard_keeps_from_a_division_does_no_harm(each_target, T):
    """A number above 2**52 makes a vector divide in each lane, even an idle one."""

    @kb.kernel
    def guarded(i: kb.Index, numbers: kb.Array[T], shared: T):
        x, y = numbers[i // len(numbers)], numbers[i % len(numbers)]
        quotient = x // y if y != 0 else x
        if shared != 0:
            quotient += x // shared
        while y != 0:
            x, y = y, x % y
        return x, quotient

    numbers = [0, 1, 6, 21, np.iinfo(T).max - 1, np.iinfo(T).max]
    pairs = list(itertools.product(numbers, repeat=2))
    expected = [[math.gcd(*x) for x in pairs], [x // (y or 1) for x, y in pairs]]
    for results in each_target(guarded, len(pairs), np.array(numbers, T), 0):
        assert results == expected
