"""A loop's stores to `out[i, t]` are put off, which no item can tell."""

import numpy as np
import pytest

import kybos as kb

ITEMS, STEPS = 70, 37


def fill(i: kb.Index, out: kb.Array[int, 2], every: int):
    for t in range(STEPS):
        if t % every == 0 and (i != 40 or t < 20):
            out[i, t // every] = 100 * i + t


def fill_pairs(i: kb.Index, out: kb.Array[kb.f32, 2], every: int):
    for t in range(STEPS // 2):
        out[i, every * t // 2] = i + t
        out[i, every * t // 2 + 1] = i - t


def fill_bytes(i: kb.Index, out: kb.Array[kb.u8, 2], every: int):
    for turn in range(every):
        for t in range(STEPS - turn):
            out[i, t] = kb.u8(i + t + turn)


@pytest.mark.parametrize(
    ("function", "dtype"), [(fill, int), (fill_pairs, "f4"), (fill_bytes, "u1")]
)
def test_every_layout_gets_what_cpython_stores(function, dtype):
    kernel = kb.kernel(function)
    views = [
        lambda a: a,
        lambda a: a[::-1, 3:],
        lambda a: a[:, ::-2],
        lambda a: a.T,
    ]
    for view in views:
        for every in (1, 4):
            actual, expected = np.ones((2, 80, 80), dtype)
            kernel.launch(ITEMS, view(actual), every)
            for i in range(ITEMS):
                function(i, view(expected), every)
            np.testing.assert_array_equal(actual, expected)


def three_names(
    i: kb.Index, out: kb.Array[int, 2], old: kb.Array[int, 2], late: kb.Array[int, 2]
):
    for t in range(3, STEPS):
        out[i, t] = old[i, t - 1] + old[i, i % 3] + t
        late[i, t - 3] = -t


@pytest.mark.parametrize("names", [(0, 1, 2), (0, 0, 1), (0, 1, 0), (0, 0, 0)])
@pytest.mark.parametrize("step", [1, -1])
def test_other_names_of_the_array_see_each_store(names, step):
    actual = np.arange(3 * ITEMS * STEPS).reshape(3, ITEMS, STEPS)[:, ::step]
    expected = actual.copy()
    kb.kernel(three_names).launch(ITEMS, *(actual[k] for k in names))
    for i in range(ITEMS):
        three_names(i, *(expected[k] for k in names))
    np.testing.assert_array_equal(actual, expected)


def test_items_below_a_failure_store_everything():
    @kb.kernel
    def fail(i: kb.Index, out: kb.Array[int, 2]):
        for t in range(STEPS):
            assert i != 5 or t != 11
            out[i, t] = t

    out = np.zeros((ITEMS, STEPS), int)
    with pytest.raises(AssertionError, match="item 5"):
        fail.launch(ITEMS, out)
    assert (out[:5] == np.arange(STEPS)).all()
    assert out[5].tolist() == list(range(11)) + [0] * (STEPS - 11)
