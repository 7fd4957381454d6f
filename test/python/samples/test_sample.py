"""What a sample is made from, the forms of its results, and how it runs."""

import dataclasses
import importlib
import math
import os
import signal
import threading
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kybos as kb

ROOT = Path(__file__).parents[3]
STATE = kb.Generator(4).get_state()


@kb.kernel(default_float=kb.f64)
def draw(rng: kb.Rng, scale: float = 1.0):
    return scale * rng.normal()


@kb.kernel(default_float=kb.f64)
def walk(rng: kb.Rng):
    path, x = kb.local(11, kb.f64), 0.0
    for step in range(11):
        path[step] = x
        x += rng.normal()
    return x, path, x > 0


@kb.kernel(default_float=kb.f64)
def grid(rng: kb.Rng):
    cells = kb.local((2, 3), kb.f64)
    for j in range(6):
        cells[j // 3, j % 3] = j + rng.random()
    return cells


@kb.kernel(default_float=kb.f64)
def exponential_of_uniform(rng: kb.Rng):
    u = rng.random()
    return math.exp(u), u


@kb.kernel
def read(i: kb.Index, values: kb.Array[float]):
    return values[i]


class Point(NamedTuple):
    x: float
    y: float


@dataclasses.dataclass(frozen=True)
class Hit:
    count: int
    place: Point


@kb.kernel(default_float=kb.f64)
def shoot(rng: kb.Rng, aim: Point):
    return Hit(rng.poisson(3.0), Point(aim.x + rng.normal(), aim.y * rng.random()))


def test_it_takes_the_state_once_as_a_launch_does():
    generator, twin = kb.Generator(4), kb.Generator(4)
    sample = draw.sample(1000, scale=2, generator=generator)
    values = np.asarray(draw.map(1000, 2, generator=twin))
    assert sample.mean() == draw.mean(1000, 2, generator=STATE)
    assert sample.sum() == math.fsum(values)
    assert_array_equal(sample.to_array(), values)
    assert list(sample) == list(values)
    assert generator.get_state() == twin.get_state()


def test_a_refused_sample_advances_nothing():
    @kb.kernel
    def writer(i: kb.Index, out: kb.Array[int]):
        out[i] = i
        return i

    generator = kb.Generator(4)
    with pytest.raises(TypeError, match="writes `out`"):
        writer.sample(3, np.zeros(3, int))
    with pytest.raises(TypeError, match="`scale`"):
        draw.sample(3, "wide", generator=generator)
    with pytest.raises(ValueError, match="negative"):
        draw.sample(-1, generator=generator)
    assert generator.get_state() == STATE


@pytest.mark.parametrize("make", [np.array, kb.asarray])
def test_later_writes_to_an_argument_change_nothing(make):
    values = make([1.0, 2.0, 3.0])
    sample = read.sample(3, values)
    values[0] = 9.0
    assert sample.max() == 3


def test_positions_count_from_the_first_item():
    sample = draw.sample(range(2**40, 2**40 + 500), generator=STATE)[100:-50]
    values = np.asarray(draw.map(sample.items, generator=STATE))
    assert sample.items == range(2**40 + 100, 2**40 + 450)
    assert (len(sample), sample[0], sample[-1]) == (350, values[0], values[-1])
    assert sample.argmax() == values.argmax()
    assert len(sample[300:200]) == 0


def test_a_failure_names_the_lowest_item():
    sample = read.sample(10**6, np.zeros(70_000))
    for ask in (sample.max, sample.cov, lambda: sample.quantile(0.5)):
        with pytest.raises(IndexError, match="in item 70000"):
            ask()
    assert sample[:70_000].max() == 0


def test_answers_have_the_form_of_the_result():
    sample = walk.sample(20_000, generator=STATE)
    stored = [np.asarray(x) for x in walk.map(20_000, generator=STATE)]
    for own, values in zip(sample.argmax(), stored, strict=True):
        assert_array_equal(own, values.argmax(axis=0))
    paths, chances = sample.result(1), [0.05, 0.5, 0.95]
    expected = np.quantile(stored[1], chances, axis=0, method="inverted_cdf")
    assert_array_equal(sample.quantile(chances)[1], expected, strict=True)
    assert paths.result(-2).quantile(0.5) == expected[1, -2]
    assert paths.sum().tolist() == [math.fsum(x) for x in stored[1].T]
    assert paths.mean() == sample.mean()[1]
    assert_array_equal(paths.result(3).to_array(), stored[1][:, 3], strict=True)
    np.testing.assert_allclose(sample.cov(), np.cov(np.column_stack(stored).T))
    with pytest.raises(TypeError, match=r"result\(j\)"):
        sample.histogram()


def test_results_of_several_axes():
    sample = grid.sample(3000, generator=STATE)
    values = np.asarray(grid.map(3000, generator=STATE))
    assert_array_equal(sample.min(), values.min(axis=0), strict=True)
    assert_array_equal(sample.result(1).max(), values[:, 1].max(axis=0), strict=True)
    assert_array_equal(sample.result(1)[5], values[5, 1], strict=True)
    assert sample.result(1).result(2).sum() == math.fsum(values[:, 1, 2])
    assert sample.quantile([0.5] * 4).shape == (4, 2, 3)
    assert sample.mean().value.shape == sample.sum().shape == (2, 3)
    assert kb.Estimate.from_dict(sample.mean().to_dict()) == sample.mean()


def test_records():
    sample = shoot.sample(3000, Point(1, 2), generator=STATE)
    stored = shoot.map(3000, Point(1, 2), generator=STATE)
    ys = np.asarray(stored.place.y)
    assert sample[5] == Hit(stored.count[5], Point(stored.place.x[5], ys[5]))
    assert sample.max().place.y == sample.result("place.y").max() == ys.max()
    assert sample.result("place").result("y").argmin() == ys.argmin()
    assert_array_equal(sample.histogram().place.y.counts, np.histogram(ys)[0])
    assert sample.mean(control=("place.y", 1)).place.y.value == 1
    with pytest.raises(KeyError, match="choose from count, place"):
        sample.result("y")


def test_to_array_fills_out_piece_by_piece(monkeypatch):
    monkeypatch.setattr("kybos._sample._BYTES_IN_PIECE", 1000)
    sample = walk.sample(95, generator=STATE)
    out = np.empty(95), kb.zeros((95, 11), kb.f64), np.empty(190, bool)[::2]
    assert sample.to_array(out) is out
    for own, expected in zip(out, walk.map(95, generator=STATE), strict=True):
        assert_array_equal(own, expected)
    with pytest.raises(TypeError, match="float64, not float32"):
        sample.result(0).to_array(np.empty(95, np.float32))
    with pytest.raises(ValueError, match=r"shape \(95,\)"):
        sample.result(0).to_array(np.empty(96))


def test_a_mean_stops_at_the_first_prefix_that_is_good_enough():
    sample = draw.sample(10**15, generator=STATE)
    estimate = sample.mean(stderr=0.005)
    assert estimate == draw.mean(65536, generator=STATE)
    assert sample[:32768].mean().stderr > 0.005 >= estimate.stderr
    with pytest.warns(RuntimeWarning, match=r"did not reach 0.005; about 4e\+04"):
        assert sample[:10_000].mean(stderr=0.005).count == 10_000


def test_a_prefix_without_the_rare_event_is_not_trusted():
    values = np.zeros(40_000)
    values[10_000] = 1
    assert read.sample(len(values), values).mean(stderr=0.1).count == 16384


def test_a_control_variate_is_the_regression_estimate():
    sample = exponential_of_uniform.sample(2000, generator=STATE)
    y, u = ([Fraction(x) for x in column.tolist()] for column in sample.to_array())
    mean_y, mean_u = sum(y) / 2000, sum(u) / 2000
    pairs = list(zip(y, u, strict=True))
    slope = sum((a - mean_y) * (b - mean_u) for a, b in pairs)
    slope /= sum((b - mean_u) ** 2 for b in u)
    adjusted = np.array([float(a - slope * (b - Fraction(1, 2))) for a, b in pairs])

    estimate, control = sample.mean(control=(1, 0.5))
    assert estimate.value == pytest.approx(adjusted.mean(), rel=1e-15)
    assert estimate.std == pytest.approx(adjusted.std(ddof=1), rel=1e-13)
    assert abs(estimate.value - (math.e - 1)) < 4 * estimate.stderr
    assert (control.value, control.stderr) == (0.5, 0)

    long = exponential_of_uniform.sample(10**12, generator=STATE)
    short = long.mean(control=(1, 0.5), stderr=6e-4)
    assert short == long[:16384].mean(control=(1, 0.5))


def test_a_control_that_does_not_vary_changes_nothing():
    paths = walk.sample(100, generator=STATE).result(1)
    assert paths.mean(control=(0, 0.0)) == paths.mean()


def test_one_bar_spans_all_passes(capsys):
    sample = draw.sample(10_000, generator=STATE, progress=True)
    sample.tail_mean(0.9), sample.histogram()
    lines = capsys.readouterr().err.splitlines()
    assert ["100% of 10,000 items" in line for line in lines] == [True, True]


def test_ctrl_c_stops_a_question_and_leaves_the_sample_usable():
    sample = draw.sample(2**62, generator=STATE)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        sample.quantile(0.5)
    signal.signal(signal.SIGINT, before)
    assert sample[:9].sum() == draw.sum(9, generator=STATE)


def test_ranks_get_what_one_process_does(run_python):
    run_python("""
        import numpy as np
        import pytest

        import kybos as kb

        @kb.kernel(default_float=kb.f64)
        def pair(i: kb.Index, rng: kb.Rng, limit: int):
            assert i < limit
            return rng.normal(), i // 100

        def answers(across=None):
            s = pair.sample(50_001, 10**9, generator=kb.Generator(3), across=across)
            return [
                *(s.quantile([0.1, 0.999]), s.tail_mean(0.5), s.argmax(), s.cov()),
                *(s.histogram(), s.var(), s.find_nonfinite(), s[:2].min(), s[40_000]),
                s.mean(control=(1, 249.5), stderr=0.01),
                pair.mean(2048, 10**9, generator=kb.Sobol(3), across=across),
            ]

        def main(rank):
            world = kb.world()
            s = pair.sample(1000, 700, across=world)
            with pytest.raises(AssertionError, match="in item 700"):
                s.max()
            with pytest.raises(kb.CollectiveError, match="quantiles at 0.5"):
                s[:700].quantile(world.rank / 2)
            with pytest.raises((kb.CollectiveError, TypeError), match="limit"):
                pair.sample(1000, 700 if world.rank else "many", across=world)
            return s[:700].max(), answers(world)

        if __name__ == "__main__":
            ranks = kb.spawn(main, nprocs=3)
            np.testing.assert_equal(ranks, [(ranks[0][0], answers())] * 3)
    """)


def test_an_offloader_in_python_can_run_a_sample(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples/interpreter_offloader")
    interpreter = importlib.import_module("kybos_interpreter").Interpreter()
    calls = []

    @kb.kernel
    def square(i: kb.Index):
        return i, i * i

    class Counting(kb.Provider):
        def offer(self, request):
            calls.append(request.mode)
            return interpreter.offer(request)

    kb.nested_context_factories.append(lambda queue: Counting())
    with kb.device_context("native"):
        assert square.sample(5).cov().tolist() == [[2.5, 10], [10, 43.5]]
    assert calls[-1] == "sample"
