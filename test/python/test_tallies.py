"""A tally holds exact sums, whatever the device and the split of the items."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import kybos as kb


@kb.kernel
def scatter(
    i: kb.Index, where: kb.Array[kb.i64], values: kb.Array[kb.f64], bins: kb.Tally
):
    bins[where[i]] += values[i]


@kb.kernel
def repeat(i: kb.Index, value: float, times: int, failing: int, bins: kb.Tally):
    for _ in range(times):
        bins[0] += value
    assert i != failing


@pytest.fixture(params=["native", "vulkan", "opencl"])
def device(request):
    found = kb.devices(request.param)
    return found[0] if found else pytest.skip(f"no {request.param} device")


def tally_of(where, values, size, device=None, **options):
    bins = kb.Tally(size, **options)
    scatter.launch(
        len(values), np.array(where), np.array(values, float), bins, device=device
    )
    return bins


def exact(values):
    return sum(map(Fraction, values), Fraction())


def wide_values(count, lowest, highest, seed=0):
    rng = np.random.default_rng(seed)
    return np.ldexp(rng.uniform(-1, 1, count), rng.integers(lowest, highest, count))


@pytest.mark.parametrize(
    "exponents", [(-3, 3), (-70, 70), (-1074, -1015), (-1074, 1010)]
)
def test_totals_and_means_are_rounded_once(device, exponents):
    values = wide_values(3000, *exponents)
    values = np.concatenate([values, -values[:2900]])
    where = np.concatenate([np.arange(3000), np.arange(2900)]) % 11
    bins = tally_of(where, values, 11, device, batches=3)
    assert bins.count == 5900
    assert bins.total.tolist() == [math.fsum(values[where == j]) for j in range(11)]
    assert bins.mean.tolist() == [
        float(exact(values[where == j]) / 5900) for j in range(11)
    ]


def test_ties_go_to_even_unless_anything_lies_below():
    cases = [
        [1, 2**-53],
        [1, 2**-53, 5e-324],
        [1 + 2**-52, 2**-53],
        [-1, -(2**-53), -1e-99],
    ]
    where = [j for j, case in enumerate(cases) for _ in case]
    totals = tally_of(where, sum(cases, []), 4).total
    assert totals.tolist() == [math.fsum(case) for case in cases]


def test_values_that_are_not_finite_and_sums_that_pass_the_largest_float(device):
    big, inf = 1.7e308, math.inf
    cases = [
        [big, big, -big],
        [big, big],
        [inf, 1],
        [-inf, 1],
        [inf, -inf],
        [math.nan, 1],
    ]
    where = [j for j, case in enumerate(cases) for _ in case]
    bins = tally_of(where, sum(cases, []), 6, device)
    for copy in bins, pickle.loads(pickle.dumps(bins)):
        np.testing.assert_equal(copy.total, [big, inf, inf, -inf, math.nan, math.nan])
        assert copy.mean[1] == float(exact([big, big]) / len(where))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_sum_that_outgrows_its_band_carries(device, sign):
    value, bins = sign * math.nextafter(2.0**24, 0), kb.Tally(1)
    repeat.launch(30, value, 5000, -1, bins, device=device)
    assert bins.total[0] == float(Fraction(value) * 150000)
    repeat.launch(1, -value, 1, -1, bins, device=device)
    assert bins.mean[0] == float(Fraction(value) * 149999 / 31)


def test_integers_count_in_full(device):
    @kb.kernel
    def add(signed: kb.i64, unsigned: kb.u64, small: kb.u8, bins: kb.Tally):
        bins[0] += signed
        bins[1] -= signed
        bins[2] += unsigned
        bins[3] -= unsigned
        bins[4] -= small
        bins[5] += small > 0
        bins[6] += unsigned
        bins[6] -= 2.0**64
        bins[7] += kb.f32(0.1)

    bins = kb.Tally(8)
    add.launch(3, -(2**63), 2**64 - 1, 200, bins, device=device)
    each = [-(2**63), 2**63, 2**64 - 1, 1 - 2**64, -200, 1, -1, float(np.float32(0.1))]
    assert bins.total.tolist() == [float(3 * Fraction(x)) for x in each]


@pytest.mark.parametrize("scale", [1, 1e300, 1e-300])
def test_errors_come_from_the_batches(scale):
    values = (1e9 + np.random.default_rng(3).normal(size=103)) * (scale / 1e9)
    bins = kb.Tally(1, batches=5)
    for part in range(0, 7), range(7, 103):
        scatter.launch(part, np.zeros(103, int), values, bins)
    mean = exact(values) / 103
    batches = [values[b::5] for b in range(5)]
    spread = sum(len(x) * (exact(x) / len(x) - mean) ** 2 for x in batches)
    expected = math.sqrt(spread / (4 * 103) / Fraction(scale) ** 2) * scale
    assert bins.stderr[0] == pytest.approx(expected, rel=1e-14, abs=0)


def test_errors_need_two_batches_with_items():
    assert np.isnan(tally_of([0], [1], 1, batches=4).stderr[0])
    assert tally_of([0, 0], [1, 3], 2, batches=4).stderr.tolist() == [1, 0]
    assert np.isnan(kb.Tally(1).mean[0])
    with pytest.raises(ValueError, match="batches=16"):
        _ = kb.Tally(1).stderr


def test_the_stored_bytes_are_the_same_for_any_split_and_device(device):
    values, where = wide_values(40000, -40, 40), np.arange(40000) * 7919 % 20000
    whole = tally_of(where, values, 20000, kb.Queue("native", threads=1), batches=2)
    first, second = (kb.Tally(20000, batches=2, device=device) for _ in range(2))
    scatter.launch(range(101, 40000), where, values, first)
    scatter.launch(101, where, values, second)
    assert pickle.dumps(first.merge(second)) == pickle.dumps(whole)
    assert (first.count, second.count) == (39899, 101)
    first.clear()
    assert first.count == 0 and not first.total.any()


def test_axes_helpers_and_results():
    @kb.func
    def deposit(bins: kb.Tally, i):
        bins[i % len(bins), bins.shape[-1] - 1] += 0.5

    @kb.kernel
    def both(
        i: kb.Index, grid: kb.Tally, again: kb.Tally, one: kb.Tally, idle: kb.Tally
    ):
        deposit(grid, i)
        again[-1, 0] += 1
        one[()] += i
        return i

    grid, one, idle = kb.Tally((2, 3)), kb.Tally(()), kb.Tally((4, 4, 4))
    assert both.sum(5, grid, grid, one, idle) == 10
    assert grid.total.tolist() == [[0, 0, 1.5], [5, 0, 1]]
    assert (grid.count, one.total, idle.count) == (5, 10, 5)


def test_a_failed_launch_changes_nothing_and_is_raised_once(device):
    bins = kb.Tally(1, batches=2)
    repeat.launch(10, 1.0, 1, -1, bins, device=device)
    before = pickle.dumps(bins)
    repeat.launch(100000, 1.0, 1, 99999, bins, device=device)
    with pytest.raises(AssertionError, match="item 99999"):
        _ = bins.total
    assert pickle.dumps(bins) == before
    with pytest.raises(
        IndexError, match=r"index 1 is out of range for axis 0 of `bins`"
    ):
        scatter.launch(2, np.arange(2), np.ones(2), bins, device=device)
    assert pickle.dumps(bins) == before


def test_a_launch_counts_in_full_or_is_cancelled():
    bins, done = kb.Tally(1), 0
    for items in [10**13, *range(1, 20000, 100)]:
        event = repeat.launch(items, 1.0, 1, -1, bins)
        sum(range(items % 3000))
        event.cancel()
        try:
            event.wait()
            done += items
        except RuntimeError as error:
            assert "cancelled" in str(error)
        assert (bins.total[0], bins.count) == (done, done)


def test_ctrl_c_changes_nothing(run_python):
    run_python("""
        import signal
        import kybos as kb

        @kb.kernel
        def add(i: kb.Index, bins: kb.Tally, rare: kb.Bank[int]):
            bins[0] += 1
            if i % 10**6 == 0:
                rare.append(i)

        bins, rare = kb.Tally(1), kb.Bank(int)
        add.launch(5, bins, rare).wait()
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        try:
            add.launch(10**15, bins, rare)
            bins.total
        except KeyboardInterrupt:
            pass
        assert (bins.total[0], bins.count, len(rare)) == (5, 5, 1)
    """)


def test_memory_follows_what_is_added():
    few = tally_of([0, 5, 10**7 - 1], [1e-300, 1, 1e300], 10**7, batches=2)
    assert few.nbytes < 1000
    assert len(pickle.dumps(few)) < 1000
    many = tally_of(
        np.arange(50000) % 1000, np.abs(wide_values(50000, 0, 50)) + 1, 1000
    )
    assert many.nbytes <= 64 * 1000


def test_bad_tallies_are_refused():
    for shape, options, error, message in [
        ((2, -1), {}, ValueError, "negative"),
        ((1,) * 9, {}, ValueError, "at most 8 axes"),
        (2.5, {}, TypeError, "integer"),
        (2, {"batches": 1}, ValueError, "from 2 to"),
        ((2**40, 2**40), {}, MemoryError, "cannot hold"),
    ]:
        with pytest.raises(error, match=message):
            kb.Tally(shape, **options)
    with pytest.raises(
        ValueError, match=r"shape \(2,\) with one of shape \(2,\) with 4"
    ):
        kb.Tally(2).merge(kb.Tally(2, batches=4))
    with pytest.raises(TypeError, match=r"1 index, but the tally has shape \(2, 2\)"):
        repeat.launch(1, 1.0, 1, -1, kb.Tally((2, 2)))
    with pytest.raises(TypeError, match=r"`bins`.*expected a kb.Tally, got ndarray"):
        repeat.launch(1, 1.0, 1, -1, np.zeros(1))
    with pytest.raises(TypeError, match=r"tally.total\[i\]"):
        kb.Tally(2)[0]


def test_a_tally_on_another_device_is_refused(other_device):
    with pytest.raises(ValueError, match=r"`bins` is on .*create it with no device"):
        repeat.launch(1, 1.0, 1, -1, kb.Tally(1, device=other_device), device="native")
    with pytest.raises(MemoryError, match=f"{other_device.filter_string} cannot hold"):
        kb.Tally(10**12, device=other_device)


def test_a_kernel_can_only_add():
    def reads(bins: kb.Tally):
        return bins[0]

    def assigns(bins: kb.Tally):
        bins[0] = 1

    def scales(bins: kb.Tally):
        bins[0] *= 2

    def disagrees(bins: kb.Tally):
        bins[0] += 1
        bins[0, 0] += 1

    for function in reads, assigns, scales:
        with pytest.raises(kb.CompileError, match=r"write `bins\[i, j\] \+= x`"):
            kb.kernel(function).ir()
    with pytest.raises(kb.CompileError, match=r"test_tallies.py:\d+.*another line"):
        kb.kernel(disagrees).ir()


def test_batches_must_hold_whole_sobol_replicates():
    @kb.kernel
    def halves(rng: kb.Rng, bins: kb.Tally):
        bins[int(rng.random() * 2)] += 1

    bins = kb.Tally(2, batches=4)
    halves.launch(8 * 64, bins, generator=kb.Sobol(1, replicates=8))
    assert (bins.mean.tolist(), bins.stderr.tolist()) == ([0.5, 0.5], [0, 0])
    with pytest.raises(ValueError, match="4 batches, but the Sobol points have 2"):
        halves.launch(64, bins, generator=kb.Sobol(1, replicates=2))


def test_a_plot_shows_the_means():
    figure = pytest.importorskip("matplotlib.figure", reason="it draws the plot")
    bins = tally_of([0, 1, 1, 1], [4, 1, 2, 5], 2, batches=2)
    axes = bins.plot([0, 1, 3], ax=figure.Figure().subplots())
    steps = axes.patches[0].get_data()
    assert (steps.values.tolist(), steps.edges.tolist()) == ([1, 2], [0, 1, 3])
    bars = axes.collections[0].get_segments()
    assert [bar[:, 1].tolist() for bar in bars] == [[0, 2], [1, 3]]
    with pytest.raises(ValueError, match="one axis or two"):
        kb.Tally((1, 1, 1)).plot()


def test_items_that_run_again_alone_count_once(device):
    """Each fits in lavapipe's limit on iterations, and two neighbours do not."""

    @kb.kernel
    def by_turns(i: kb.Index, steps: int, bins: kb.Tally):
        for _ in range(steps if i == 300 else 1):
            bins[0] += 1
        for _ in range(steps if i == 301 else 1):
            bins[1] += 1e30

    bins = kb.Tally(2)
    by_turns.launch(1000, 40000, bins, device=device)
    assert bins.total.tolist() == [40999, 40999 * 1e30]
    if "llvmpipe" in device.name:
        with pytest.raises(RuntimeError, match="loops too long .* item 300"):
            by_turns.launch(1000, 70000, bins, device=device).wait()
        assert bins.count == 1000


def test_a_bins_index_is_checked_after_what_is_added():
    @kb.kernel
    def add(divisor: int, bins: kb.Tally):
        bins[5] += 6 // divisor

    with pytest.raises(ZeroDivisionError):
        add.launch(1, 0, kb.Tally(2)).wait()
    with pytest.raises(IndexError):
        add.launch(1, 2, kb.Tally(2)).wait()
