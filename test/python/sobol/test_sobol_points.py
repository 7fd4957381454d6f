"""The points are Joe and Kuo's, scrambled as docs/sobol.md says."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.stats

import kybos as kb
from model import sobol as model

ROOT = Path(__file__).parents[3]


@kb.kernel
def fill_words(i: kb.Index, rng: kb.Rng, first: int, out: kb.Array[kb.u64, 2]):
    for k in range(out.shape[1]):
        out[i - first, k] = rng.bits(dtype=kb.u64)


def words(generator, items, dimensions, device=None):
    out = kb.zeros((len(items), dimensions), kb.u64, device=device)
    fill_words.launch(
        items, items.start, out, generator=generator.clone(), device=device
    )
    return np.asarray(out.to("cpu"))


def one_in_each_cell(*columns_and_digits):
    cells, count = 0, 1
    for column, digits in columns_and_digits:
        cells = cells << digits | (column >> 1 >> 63 - digits).astype(np.int64)
        count <<= digits
    return sorted(cells) == list(range(count))


@pytest.mark.parametrize(("dimensions", "points"), [(21201, 16), (700, 512)])
def test_they_are_scipys_points_once_scrambled(dimensions, points):
    sobol = kb.Sobol(3, replicates=1)
    columns = np.arange(dimensions, dtype=np.uint64)
    digits = model.scipys_points(dimensions, points)
    # One replicate has one scramble, and this one is a bijection.
    expected = model.scrambled(sobol.get_state(), 0, columns, digits)
    assert np.array_equal(words(sobol, range(points), dimensions), expected)


def test_the_models_recurrence_gives_scipys_points_far_out():
    scipys = scipy.stats.qmc.Sobol(600, scramble=False, bits=32)
    point = scipys.fast_forward(100_000).random(1)[0] * 2**32
    assert point.tolist() == [model.coordinate(k, 100_000) for k in range(600)]


@pytest.mark.parametrize("replicates", [1, 16, 7, 4096])
@pytest.mark.parametrize("first", [0, 2**30 - 2, 2**32 - 2, 2**36 - 2, 2**52 - 5])
def test_items_match_the_model_at_any_index(replicates, first):
    sobol = kb.Sobol(2**63 + 5, replicates=replicates).advance(9)
    actual = words(sobol, range(first, first + 5), model.DIMENSIONS + 2)
    for k in (0, 1, 2, 5, 160, 511, 512, 513, 1111, 9999, 21200, 21201, 21202):
        expected = [model.word(sobol.get_state(), first + i, k) for i in range(5)]
        assert actual[:, k].tolist() == expected, k


@pytest.mark.parametrize("start", [0, 2**30, 2**32, 2**45])
def test_each_aligned_run_is_a_net(start):
    """It would not be with its first point dropped, or with an index cut short."""
    run = words(kb.Sobol(1, replicates=4), range(4 * start, 4 * start + 1024), 520)
    for replicate in range(4):
        points = run[replicate::4].T
        assert all(one_in_each_cell((column, 8)) for column in points)
        for digits in range(9):
            assert one_in_each_cell((points[0], digits), (points[1], 8 - digits))


@pytest.mark.parametrize("distance", [2**30, 2**32, 2**33, 2**40])
def test_points_do_not_repeat_at_a_power_of_two(distance):
    sobol = kb.Sobol(1, replicates=1)
    near, far = (words(sobol, range(x, x + 256), 3) for x in (0, distance))
    assert not np.intersect1d(near, far).size


def item_with_digits(state, wanted):
    """The one of 2^32 items whose first coordinate starts with these 32 digits."""
    digits = 0
    for place in reversed(range(32)):
        if (model.scrambled(state, 0, 0, digits) >> 32 ^ wanted) >> place & 1:
            digits |= 1 << place
    gray, index = model.reverse(digits), 0
    while gray:
        index, gray = index ^ gray, gray >> 1
    return index


@kb.kernel
def first_draw_as_each_kind(rng: kb.Rng):
    return (
        rng.clone().bits(dtype=kb.u32),
        rng.clone().random(dtype=kb.f32),
        rng.clone().random(dtype=kb.f64),
        rng.clone().normal(dtype=kb.f32),
        rng.clone().normal(dtype=kb.f64),
        rng.clone().exponential(dtype=kb.f64),
        rng.clone().bernoulli(0.3),
        rng.clone().integers(10),
    )


@pytest.mark.parametrize("digits", [0, 2**32 - 1])
def test_the_outermost_points_are_strictly_inside(digits):
    sobol = kb.Sobol(4, replicates=1)
    item = item_with_digits(sobol.get_state(), digits)
    results = first_draw_as_each_kind.map(range(item, item + 1), generator=sobol)
    bits, single, double, *unbounded = (np.asarray(x)[0] for x in results[:6])
    assert bits == digits
    assert 0 < single < 1
    assert 0 < double < 1
    assert np.isfinite(unbounded).all()


def test_each_kind_of_draw_inverts_the_same_coordinate():
    results = first_draw_as_each_kind.map(4096, generator=kb.Sobol(8))
    bits, single, u, normal32, normal64, exponential, coin, die = map(
        np.asarray, results
    )
    assert np.array_equal(bits, np.floor(u * 2**32))
    assert np.array_equal(single, (np.floor(u * 2**23) + 0.5) / 2**23)
    np.testing.assert_allclose(scipy.stats.norm.cdf(normal64), u, 0, 4e-16)
    np.testing.assert_allclose(scipy.stats.norm.cdf(normal32), u, 0, 1e-7)
    np.testing.assert_allclose(exponential, -np.log(u), rtol=1e-15)
    assert np.array_equal(coin, u < 0.3)
    assert np.array_equal(die, np.floor(10 * u))


def test_a_dimension_counts_only_the_draws_that_an_item_inverted():
    @kb.kernel
    def wander(i: kb.Index, rng: kb.Rng):
        shape = rng.gamma(kb.f64(2.5))
        for _ in range(i % 5 * 150):
            rng.normal(dtype=kb.f32)
        aside = rng.fold_in(1).random(dtype=kb.f64)
        return rng.bits(dtype=kb.u64), shape, aside

    sobol = kb.Sobol(6)
    state = sobol.get_state()
    last, shapes, asides = map(np.asarray, wander.map(2048, generator=sobol))
    assert last[:80].tolist() == [model.word(state, i, i % 5 * 150) for i in range(80)]
    assert scipy.stats.kstest(shapes, scipy.stats.gamma(2.5).cdf).pvalue > 1e-3
    assert scipy.stats.kstest(asides, "uniform").pvalue > 1e-3
    # Sobol points would fill every cell.
    assert len(set(np.floor(asides[::16] * 128))) < 100


def test_other_devices_give_the_same_bits(other_device):
    sobol, items = kb.Sobol(5, replicates=3), range(2**40, 2**40 + 50)
    assert np.array_equal(
        words(sobol, items, 530, other_device), words(sobol, items, 530)
    )


def test_each_launch_and_each_child_is_scrambled_anew():
    sobol = kb.Sobol(1, replicates=8)
    others = [sobol.clone().advance(1), *sobol.spawn(2), sobol.fold_in(0), kb.Sobol(2)]
    firsts = [words(x, range(1), 1).item() for x in (sobol, *others)]
    assert len(set(firsts)) == len(firsts)
    assert all(type(x) is kb.Sobol and x.replicates == 8 for x in others[:-1])


def test_a_pickle_keeps_the_points():
    sobol = kb.Sobol(1, replicates=5).advance(2)
    copy = pickle.loads(pickle.dumps(sobol))
    assert repr(copy) == "<Sobol seed=1, stream=0, position=2, replicates=5>"
    assert np.array_equal(words(copy, range(9), 2), words(sobol, range(9), 2))


@pytest.mark.parametrize("replicates", [0, -1, 4097])
def test_replicates_out_of_range_are_refused(replicates):
    with pytest.raises(ValueError, match="replicates"):
        kb.Sobol(1, replicates=replicates)


def test_items_past_the_last_point_are_refused():
    with pytest.raises(ValueError, match="52"):
        words(kb.Sobol(1), range(2**52 - 1, 2**52 + 1), 1)


@pytest.mark.parametrize(
    "draw",
    [lambda x: x.random(), lambda x: x.normal(size=9), lambda x: x.permutation(3)],
)
def test_draws_on_the_host_are_refused(draw):
    with pytest.raises(ValueError, match="Sobol points"):
        draw(kb.Sobol(1))


@pytest.mark.full
def test_the_packed_table_is_current():
    subprocess.run(
        [sys.executable, "-B", ROOT / "utils/pack_sobol.py", "--check"], check=True
    )
