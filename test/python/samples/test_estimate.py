import json
import math
import pickle
import statistics
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal
from scipy import stats

import kybos as kb
from kybos._student import critical_value

STORED = Path(__file__).parents[2] / "compatibility/2/estimate.json"


@kb.kernel
def read(i: kb.Index, values: kb.Array[float]):
    return values[i]


def row_reader(dtype):
    @kb.kernel
    def read_row(i: kb.Index, values: kb.Array[dtype, 2]):
        row = kb.local(27, dtype)
        for j in range(27):
            row[j] = values[i, j]
        return row

    return read_row


ROW_READERS = {dtype: row_reader(dtype) for dtype in (kb.f64, kb.f32)}


@kb.kernel(default_float=kb.f64)
def smooth(rng: kb.Rng):
    u = rng.random()
    return math.exp(u * rng.random()), u


def mean_of(*values):
    return read.mean(len(values), np.array(values, float))


def rows():
    return ROW_READERS[kb.f64].mean(2, np.arange(54.0).reshape(2, 27))


def test_float_and_format():
    estimate = mean_of(1, 2, 6)
    assert float(estimate) == 3
    assert estimate.std == math.sqrt(7)
    assert f"{estimate:.2f}" == "3.00 ± 1.53"
    assert f"{estimate:+.1e}" == "+3.0e+00 ± 1.5e+00"
    assert f"{estimate}" == repr(estimate)
    assert f"{rows():g}".startswith("[13.5 ± 13.5, 14.5 ± 13.5, ")
    with pytest.raises(TypeError, match=r"index its `\.value`"):
        float(rows())


def test_the_interval_is_students():
    values = [1.0, 2.0, 6.0, -3.0]
    expected = stats.ttest_1samp(values, 0).confidence_interval(0.99)
    assert mean_of(*values).interval(0.99) == pytest.approx(expected, rel=1e-12)
    assert np.isnan(mean_of(1).interval()).all()
    assert rows().interval()[0].shape == (27,)
    with pytest.raises(ValueError, match=r"as in 0\.95, not 95"):
        mean_of(1, 2).interval(95)


@pytest.mark.parametrize("freedom", [1, 2, 15, 10_000, 10_001, 10**6])
@pytest.mark.parametrize("level", [1e-9, 0.95, 1 - 2**-53])
def test_critical_values(level, freedom):
    def chance(t):
        x = mpmath.mpf(t) ** 2 / (freedom + mpmath.mpf(t) ** 2)
        return mpmath.betainc(0.5, freedom / 2, 0, x, regularized=True)

    t = critical_value(level, freedom)
    with mpmath.workdps(80):
        assert (
            chance(math.nextafter(t, 0)) < level < chance(math.nextafter(t, math.inf))
        )


def test_the_critical_value_of_very_many_items_is_the_normals():
    assert critical_value(0.95, 2**62) == pytest.approx(stats.norm.isf(0.025), 1e-15)


@pytest.mark.parametrize(
    "make",
    [lambda: mean_of(1e300, 5e-324, -1e300), lambda: mean_of(math.inf), mean_of, rows],
)
def test_json_keeps_every_digit(make):
    text = json.dumps(make().to_dict(), allow_nan=False)
    assert kb.Estimate.from_dict(json.loads(text)) == make()


@pytest.mark.parametrize(
    ("spoil", "text"),
    [
        (lambda x: None, "'exact', which is missing"),
        (lambda x: x.replace("v1", "v2", 1), "newer Kybos"),
        (lambda x: x.replace("[]", "[2]", 1), "damaged"),
        (lambda x: x.replace("AAAA", "AAAB", 9), "cannot be restored"),
        (lambda x: x[:-3], "cannot be restored"),
    ],
)
def test_damaged_json_is_refused(spoil, text):
    stored = mean_of(1, 2).to_dict()
    with pytest.raises(ValueError, match=text):
        kb.Estimate.from_dict(stored | {"exact": spoil(stored["exact"])})


def test_stored_json_opens():
    stored = json.loads(STORED.read_text())
    estimate = kb.Estimate.from_dict(stored)
    assert (estimate.value, estimate.replicates) == (15.25 / 6, 3)
    assert estimate.stderr == pytest.approx(statistics.stdev([5, 0.5, 2.125]) / 3**0.5)
    assert estimate.to_dict()["exact"] == stored["exact"]


def test_a_pandas_row():
    estimates = [mean_of(1, 3), mean_of(2, 4, 6)]
    table = pd.DataFrame([x.to_dict() for x in estimates])
    assert table[["value", "count"]].to_numpy().tolist() == [[2, 2], [4, 3]]
    assert kb.Estimate.from_dict(table.iloc[1]) == estimates[1]


def test_a_notebook_shows_the_digits_that_matter():
    assert "1.2346 ± 0.0012</b> (2 items)" in mean_of(1.2334, 1.2358)._repr_html_()
    assert "1.20e-20 ± 1.0e-21" in mean_of(1.0999e-20, 1.3e-20)._repr_html_()
    assert "1.0 ± nan" in mean_of(1)._repr_html_()
    assert rows()._repr_html_().count("<tr>") == 21


def test_a_histogram_plots_with_error_bars():
    histogram = read.sample(5, np.array([0.0, 0, 0, 0, 2])).histogram(2)
    axes = histogram.plot(Figure().subplots(), label="counts")
    assert_array_equal(axes.patches[0].get_data().values, [4, 1])
    bars = axes.collections[0].get_segments()
    assert_array_equal(bars, [[[0.5, 2], [0.5, 6]], [[1.5, 0], [1.5, 2]]])


@pytest.mark.parametrize("dtype", ROW_READERS)
@pytest.mark.parametrize("spread", [0, 5, 17, 34])
def test_the_columns_of_a_row_are_exact(dtype, spread):
    rng = np.random.default_rng(spread)
    values = rng.normal(size=(400, 27)) * 10 ** rng.uniform(-spread, spread, 27)
    values[:200, 8:16], values[300, 20] = 0, np.inf
    values = values.astype(dtype)
    kernel = ROW_READERS[dtype]
    assert kernel.sum(400, values).tolist() == [math.fsum(x) for x in values.T]
    finite = np.delete(values, 20, axis=1).T.tolist()
    expected = [statistics.stdev(map(Fraction, column)) for column in finite]
    assert np.delete(kernel.mean(400, values).std, 20).tolist() == expected


class TestReplicates:
    @pytest.fixture
    def state(self):
        return kb.Sobol(5, replicates=8).get_state()

    def test_the_error_is_that_of_the_replicates_means(self, state):
        values = np.asarray(smooth.map(2048, generator=state)[0])
        estimate = smooth.mean(2048, generator=state)[0]
        means = [statistics.mean(map(Fraction, values[r::8])) for r in range(8)]
        assert estimate.stderr == pytest.approx(statistics.stdev(means) / 8**0.5, 1e-15)
        assert (estimate.replicates, estimate.std) == (8, statistics.stdev(values))
        reach = estimate.interval()[1] - estimate.value
        assert reach == pytest.approx(stats.t.isf(0.025, 7) * estimate.stderr)

    def test_chunks_merge_exactly(self, state):
        first, second = (
            smooth.mean(items, generator=state)[0]
            for items in (range(1001), range(1001, 2048))
        )
        whole = first.merge(pickle.loads(pickle.dumps(second)))
        assert whole == smooth.sample(2048, generator=state).mean()[0]
        with pytest.raises(ValueError, match="independent items into one from 8 Sobol"):
            whole.merge(mean_of(1))

    def test_other_devices_agree(self, state, other_device):
        own = smooth.mean(range(3, 5000), generator=state, device=other_device)
        assert own == smooth.mean(range(3, 5000), generator=state)

    def test_a_sample_stops_at_whole_replicates(self, state):
        sample = smooth.sample(2**23, generator=state)
        estimate = sample.mean(stderr=1e-6, control=(1, 0.5))[0]
        assert estimate.replicates == 8
        assert estimate.count in [8 * 2**k for k in range(9, 20)]
        exact = mpmath.ei(1) - mpmath.euler
        assert abs(estimate.value - exact) < 6 * estimate.stderr <= 6e-6
