"""A search finds what NumPy does, whether or not the lanes take the same steps."""

import numpy as np
import pytest

import kybos as kb

ITEMS = 500
TARGETS = kb.Device("native").default_queue.targets


@pytest.fixture(params=TARGETS)
def queue(request):
    return kb.Queue("native", target=request.param)


@kb.kernel(default_float=kb.f64)
def find(i: kb.Index, edges: kb.Array[float], sought: kb.Array[float]):
    right = np.searchsorted(edges, sought[i], side="right") if i % 3 else -1
    return np.searchsorted(edges, sought[i]), right


@pytest.mark.parametrize("length", [0, 1, 2, 4, 37, 1000])
def test_rising_equal_and_scattered_values(queue, length):
    rng = np.random.default_rng(length)
    edges = np.sort(rng.random(length).round(2))
    edges[30:][-2:] = np.nan
    scattered = rng.uniform(-0.1, 1.1, ITEMS).round(2)
    scattered[::41] = np.nan
    for sought in np.sort(scattered), np.full(ITEMS, 0.5), scattered:
        left, right = find.map(ITEMS, edges, sought, device=queue)
        np.testing.assert_array_equal(left, edges.searchsorted(sought))
        expected = edges.searchsorted(sought, "right")
        expected[::3] = -1
        np.testing.assert_array_equal(right, expected)
