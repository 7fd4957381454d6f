"""AVX2 keeps conditions as signs or as sets, and changes no result by either."""

import numpy as np
import pytest

import kybos as kb

ITEMS = 1000


@pytest.fixture(params=["x86_64-avx2", "x86_64-avx2-w4"])
def queue(request):
    device = kb.Device("native")
    if "x86_64-avx2" not in device.properties["targets"]:
        pytest.skip("this processor does not run x86_64-avx2")
    return kb.Queue(device, target=request.param)


def of_every_width(
    i: kb.Index,
    bytes_: kb.Array[kb.i8],
    singles: kb.Array[kb.f32],
    doubles: kb.Array[kb.f64],
    way: bool,
):
    small, single, double = bytes_[i] < 0, singles[i] < 0, doubles[i] < 0
    carried, total = single != way, 0
    for j in range(200 if i % 29 == 3 else i % 4):
        carried = (carried ^ double) if j % 3 == i % 3 else (small | (not carried))
        total += 1 if carried & single else 2
    chosen = single if double else carried
    return total, singles[i] if chosen else -singles[i], carried ^ small


def test_conditions_are_cpythons(queue):
    values = np.random.default_rng(1).integers(-100, 100, (3, ITEMS))
    arrays = values[0].astype(np.int8), values[1].astype(np.float32), values[2] * 1.0
    kernel = kb.kernel(of_every_width)
    for way in False, True:
        expected = [of_every_width(i, *arrays, way) for i in range(ITEMS)]
        found = kernel.map(ITEMS, *arrays, way, device=queue)
        np.testing.assert_array_equal(np.transpose(found), expected)


def test_every_set_of_lanes_appends(queue):
    @kb.kernel
    def keep(i: kb.Index, wanted: kb.Array[bool], kept: kb.Bank[int]):
        if wanted[i]:
            kept.append(3 * i)

    wanted = np.unpackbits(np.arange(2**16, dtype=np.uint16).view(np.uint8)) == 1
    kept = kb.Bank(int)
    keep.launch(len(wanted), wanted, kept, device=queue)
    np.testing.assert_array_equal(kept.array(), 3 * np.flatnonzero(wanted))


@kb.kernel
def search(i: kb.Index, edges: kb.Array[float], wanted: kb.Array[float]):
    return np.searchsorted(edges, wanted[i])


def test_searches_that_share_none_some_or_all_of_their_steps(queue):
    rng = np.random.default_rng(2)
    edges, spread = np.sort(rng.random(777)), rng.random(ITEMS)
    one_apart = np.where(np.arange(ITEMS) % 17 == 0, 0.9, 0.1)
    for wanted in spread, np.sort(spread), np.full(ITEMS, 0.5), one_apart:
        found = search.map(ITEMS, edges, wanted, device=queue)
        np.testing.assert_array_equal(found, np.searchsorted(edges, wanted))
    full_width = kb.Queue("native", target="x86_64-avx2")
    assert "gather" not in search.ir("asm", device=full_width)


@pytest.mark.parametrize("length", [4, 7, 12])
def test_rows_of_whole_and_partly_live_vectors(queue, length):
    @kb.kernel
    def fill(i: kb.Index, rows: kb.Array[int, 2]):
        if i % 100 != 50:
            for j in range(length):
                rows[i, j] = 100 * i + j

    @kb.kernel
    def give(i: kb.Index):
        return 100 * i + np.arange(length)

    expected = 100 * np.arange(ITEMS)[:, None] + np.arange(length)
    np.testing.assert_array_equal(give.map(ITEMS, device=queue), expected)
    rows = np.zeros((ITEMS, length), int)
    fill.launch(ITEMS, rows, device=queue)
    expected[50::100] = 0
    np.testing.assert_array_equal(rows, expected)
