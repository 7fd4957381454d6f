from typing import Literal

import numpy as np
import pytest

import kybos as kb
from language.oracle import agrees_with_python, assert_same_bits, run

TABLE = np.array([[1.5, 2.5], [3.5, 4.5]], np.float32).T
FLAGS = np.array([True, False, True])


def test_indices_and_shapes_are_numpys():
    def read(i: kb.Index, a: kb.Array[kb.i32, 3]):
        x, y, z = a.shape
        return (
            a[i % x, -1 - i % y, kb.u8(i) % 4], z, a.shape[-2], len(a), a.size, a.ndim,
            TABLE[i % 2, -1], FLAGS[i % len(FLAGS)],
        )  # fmt: skip

    agrees_with_python(read, 30, np.arange(24, dtype=np.int32).reshape(4, 3, 2).T)


def test_a_rank_may_be_a_literal_type():
    assert kb.Array[kb.f32, Literal[2]] == kb.Array[kb.f32, 2]
    for rank in (Literal[1, 2], Literal["2"], int):
        with pytest.raises(TypeError, match="dtype, rank"):
            kb.Array[kb.f32, rank]


def test_a_column_out_of_range_does_not_overwrite_the_next_row():
    @kb.kernel
    def write(grid: kb.Array[int, 2], column: int):
        grid[0, column] = 7

    grid = np.zeros((3, 4), np.int64)
    for column in (4, -5):
        with pytest.raises(IndexError, match=f"{column} .* axis 1 of `grid` .size 4"):
            write.launch(1, grid, column)
    assert not grid.any()

    @kb.kernel
    def write_local(column: int):
        cells = kb.local((3, 4), int)
        cells[0, column] = 7
        return cells[1, 0]

    with pytest.raises(IndexError, match="axis 1 of `cells`"):
        run(write_local, 1, 4)


def test_a_huge_unsigned_index_does_not_count_from_the_end():
    @kb.kernel
    def read(a: kb.Array[int], j: kb.u64):
        return a[j]

    with pytest.raises(IndexError):
        run(read, 1, np.arange(3), 2**64 - 1)


@kb.func
def digits(n, base):
    if n < 0:
        n = -n
    found = kb.local(3, kb.i32)
    for j in range(len(found)):
        found[j] = kb.i32(n % base)
        n //= base
        if n == 0:
            return found
    return found


def test_local_arrays_start_at_zero_each_time_and_outlive_their_helper():
    @kb.kernel
    def count(i: kb.Index):
        if i == 0:
            return 0, 0
        decimal, binary = digits(i, 10), digits(-i, 2)
        if i == 1:
            return 1, 1
        size = 2
        total = 0
        for j in range(i % 5):
            scratch = kb.local((size, size + 1), binary.dtype)
            scratch[j % 2, 1] += 1
            total += scratch[0, 1] + scratch[1, 1] + digits(10 // (j + 1), 10)[1]
        return decimal[1] + binary[0], total

    first, second = run(count, range(2, 40))
    assert first.tolist() == [i // 10 + i % 2 for i in range(2, 40)]
    assert second.tolist() == [i % 5 + (i % 5 > 0) for i in range(2, 40)]
    rows = run(kb.kernel(lambda: digits(123, 10)), 2)
    assert_same_bits(rows, np.array([[3, 2, 1]] * 2, np.int32))


@pytest.mark.parametrize(
    "size",
    ["n", "n**1", "n**0 + 2", "int(7 / 2)", "abs(kb.u8(3))", "-(-n)", "n if i else 3"],
)
def test_the_size_of_a_local_array_may_be_a_typed_constant(load, size):
    user = load(f"def k(i: kb.Index):\n    n = 3\n    return kb.local({size}, int)")
    assert run(kb.kernel(user.k), 2).shape == (2, 3)


@pytest.mark.parametrize("dtype", [kb.i32, kb.u64])
def test_atomic_add_makes_a_histogram(dtype):
    @kb.kernel
    def histogram(i: kb.Index, bins: kb.Array[int], counts: kb.Array[dtype, 2]):
        kb.atomic_add(counts, (i % 2, bins[i]), 1)

    bins = np.random.default_rng(0).integers(7, size=100_000)
    counts = np.zeros((2, 7), dtype)
    histogram.launch(len(bins), bins, counts)
    assert counts.tolist() == [np.bincount(bins[k::2]).tolist() for k in (0, 1)]


@kb.func
def bump(a, j):
    a[j] += 1


def test_an_item_may_update_its_own_elements():
    def update(i: kb.Index, a: kb.Array[int], b: kb.Array[int, 2], c: kb.Array[int]):
        own = i
        a[own] += i
        bump(a, i)
        for j in range(3):
            b[j, i] *= j
            c[3 * i + j] -= j

    ours = [np.arange(5), np.ones((3, 5), int), np.arange(15)]
    theirs = [array.copy() for array in ours]
    kb.kernel(update).launch(5, *ours)
    for i in range(5):
        update(i, *theirs)
    assert [a.tolist() for a in ours] == [a.tolist() for a in theirs]


@pytest.mark.parametrize(
    "body",
    [
        "a[0] += 1",
        "a[a[i]] += 1",
        "a[i // 2] -= 1",
        "a[i + 1] += 1",
        "a[i - 1] += 1",
        "a[i * 0] += 1",
        "a[kb.u8(i)] += 1",
        "i = i % 3; a[i] += 1",
        "a[i if i else 1] += 1",
        "a[i] += 1; a[2 * i] += 1",
        "for j in range(3): a[2 * i + j] += 1",
        "for j in range(3): a[i] += 1; i += 1",
        "b = a; b[0] += 1",
        "bump(a, i); bump(a, 0)",
    ],
)
def test_an_update_that_may_race_points_to_atomic_add(load, body):
    user = load(f"""
        @kb.func
        def bump(counts, j):
            counts[j] += 1
        @kb.kernel
        def k(i: kb.Index, a: kb.Array[int]):
            {body}
    """)
    with pytest.raises(kb.CompileError, match="kb.atomic_add"):
        user.k.launch(1, np.zeros(8, np.int64))
