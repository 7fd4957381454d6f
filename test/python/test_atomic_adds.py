"""The CPU puts atomic adds off, where no item can tell."""

import numpy as np
import pytest

import kybos as kb


@pytest.mark.parametrize("dtype", [kb.i32, kb.i64])
@pytest.mark.parametrize("bins", [1, 700, 5000])
def test_totals_are_numpys(dtype, bins):
    @kb.kernel
    def count(i: kb.Index, places: kb.Array[dtype], totals: kb.Array[dtype]):
        kb.atomic_add(totals, places[i], dtype(i % 3 - 1))

    places = np.random.default_rng(bins).integers(bins, size=50_000, dtype=dtype)
    totals = np.zeros(bins, dtype)
    count.launch(len(places), places, totals)
    weights = np.arange(len(places)) % 3 - 1
    np.testing.assert_array_equal(totals, np.bincount(places, weights, bins))


def test_an_item_sees_its_own_add_through_another_name():
    @kb.kernel
    def add_and_read(i: kb.Index, written: kb.Array[int], read: kb.Array[int]):
        kb.atomic_add(written, i, i)
        return read[i]

    both = np.ones(500, int)
    np.testing.assert_array_equal(add_and_read.map(500, both, both), np.arange(1, 501))
