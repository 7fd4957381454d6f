"""Vectors read small tables by permuting registers, and large ones by gathering."""

import ctypes
import mmap

import numpy as np
import pytest

import kybos as kb

# On both sides of the end of each register, window and series of windows.
LENGTHS = [1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129]
ITEMS = 300


@pytest.fixture(params=["x86_64-avx512", "x86_64-avx2"])
def queue(request):
    device = kb.Device("native")
    if request.param not in device.properties["targets"]:
        pytest.skip(f"this processor does not run {request.param}")
    return kb.Queue(device, target=request.param)


@pytest.fixture
def fenced_page():
    """Reading just before it or just after it would crash."""
    memory = np.frombuffer(mmap.mmap(-1, 3 * mmap.PAGESIZE), np.uint8)
    before, page, after = memory.reshape(3, -1)
    for fence in before, after:
        address = ctypes.c_void_p(fence.ctypes.data)
        assert ctypes.CDLL(None).mprotect(address, mmap.PAGESIZE, 0) == 0
    return page


@pytest.mark.parametrize("dtype", [kb.f32, kb.i64])
def test_every_length_and_stride(queue, dtype, fenced_page):
    @kb.kernel
    def read(i: kb.Index, table: kb.Array[dtype], at: kb.Array[int]):
        return table[at[i]]

    rng, elements = np.random.default_rng(1), fenced_page.view(dtype)
    elements[:] = rng.integers(-(2**62), 2**62, len(elements))
    for length in LENGTHS:
        for step in 1, -1, 3, -2:
            for table in elements[::step][:length], elements[::step][-length:]:
                for lowest in 0, -length:
                    at = rng.integers(lowest, length, ITEMS)
                    found = read.map(ITEMS, table, at, device=queue)
                    np.testing.assert_array_equal(found, table[at])


@kb.kernel
def read_if_there(i: kb.Index, table: kb.Array[float, 2], at: kb.Array[int, 2]):
    return table[at[i, 0], at[i, 1]] if at[i, 0] < len(table) else -1.0


def test_two_indices_under_a_branch(queue):
    rng = np.random.default_rng(2)
    for shape in (0, 1), (1, 1), (3, 5), (4, 4), (8, 8), (9, 8):
        for table in rng.random(shape), rng.random(shape[::-1]).T[::-1]:
            at = rng.integers(0, (shape[0] + 2, shape[1]), (ITEMS, 2))
            expected = [table[j, k] if j < len(table) else -1 for j, k in at]
            found = read_if_there.map(ITEMS, table, at, device=queue)
            np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("index", [5, -6, 2**63 - 1, -(2**63)])
def test_the_lowest_bad_index_is_named(queue, index):
    at = np.zeros((ITEMS, 2), np.int64)
    at[[77, 78, 200], 1] = index
    with pytest.raises(IndexError, match=f"(?s)index {index} is out.*item 77"):
        read_if_there.map(ITEMS, np.ones((3, 5)), at, device=queue)


@kb.kernel(default_float=kb.f64)
def read_row(i: kb.Index, table: kb.Array[float, 2], at: kb.Array[int]):
    row = table[at[i]]
    return row[0] - row[-1]


def test_short_columns_far_apart(queue, fenced_page):
    rng, page = np.random.default_rng(3), fenced_page.view(np.float64).reshape(-1, 32)
    page[:] = rng.random(page.shape)
    for rows in range(1, 6):
        for table in page[:rows], page[-rows:], page[::-3][:rows], page.T[-rows:]:
            at = rng.integers(-rows, rows, ITEMS)
            found = read_row.map(ITEMS, table, at, device=queue)
            np.testing.assert_array_equal(found, table[at, 0] - table[at, -1])
    with pytest.raises(IndexError, match=r"(?s)size 0.*item 0"):
        np.asarray(read_row.map(ITEMS, page[:0], at, device=queue))
