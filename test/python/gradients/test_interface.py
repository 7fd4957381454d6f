"""`Sample.grad`: its names, the form of its answers, and what it works with."""

import json
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest
from scipy import stats

import kybos as kb

N = 20_000
WEIGHTS = np.array([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]])


class Model(NamedTuple):
    vol: float
    steps: int
    rate: float


class Prices(NamedTuple):
    call: float
    legs: kb.Array[kb.f64]


@kb.func
def end_price(rng, spot, model):
    return spot * math.exp(model.rate - model.vol**2 / 2 + model.vol * rng.normal())


@kb.kernel(default_float=kb.f64)
def call(rng: kb.Rng, spot: float, model: Model, strike: float = 100.0):
    return math.exp(-model.rate) * max(end_price(rng, spot, model) - strike, 0.0)


@kb.kernel(default_float=kb.f64)
def squares(rng: kb.Rng, shift: float, weights: kb.Array[kb.f64, 2]):
    rows = np.zeros(2)
    for j in range(2):
        for k in range(3):
            rows[j] += (weights[j, k] * rng.normal() + shift) ** 2
    return Prices(rows[0] + 2 * rows[1], rows)


def calls(count=N, **options):
    options.setdefault("generator", kb.Generator(1))
    return call.sample(count, 100.0, Model(0.15, 1, 0.03), **options)


def sums(count=N, **options):
    options.setdefault("generator", kb.Generator(2))
    return squares.sample(count, 0.5, WEIGHTS, **options)


def assert_near(estimate, expected, errors=5):
    assert np.shape(estimate.value) == np.shape(expected)
    assert np.all(np.abs(estimate.value - expected) <= errors * estimate.stderr)


def test_greeks_are_black_and_scholess():
    s = calls()
    price, greeks = s.value_and_grad("spot", "model")
    assert list(greeks) == ["spot", "model.vol", "model.rate"]
    assert price == s.mean()
    # Delta and vega are BENCHOP's.
    assert_near(greeks["spot"], 0.608341881)
    assert_near(greeks["model.vol"], 38.413891531)
    assert_near(greeks["model.rate"], 100 * math.exp(-0.03) * stats.norm.cdf(0.125))
    assert greeks["spot"].count == N and 0 < greeks["spot"].stderr < 0.005


def test_names_keep_their_order_and_count_once():
    greeks = calls().grad("model.rate", "strike", "model", "strike")
    assert list(greeks) == ["model.rate", "strike", "model.vol"]
    assert greeks["model.vol"] == calls().grad("model")["model.vol"]


@pytest.mark.parametrize("mode", [None, "forward"])
def test_answers_have_the_results_form_and_the_arrays_shape(mode):
    s = sums()
    value, found = s.value_and_grad("weights", "shift", mode=mode)
    assert value == s.mean()
    assert isinstance(found["weights"], Prices)
    assert_near(found["weights"].call, 2 * WEIGHTS * [[1], [2]])
    assert_near(found["weights"].legs, 2 * WEIGHTS * np.eye(2)[:, :, None])
    assert_near(found["shift"].call, 9.0)
    assert_near(found["shift"].legs, np.array([3.0, 3.0]))
    assert found["weights"].call.replicates == (0 if mode else 16)


def test_the_modes_agree():
    forward, reverse = (sums().grad("weights", mode=x) for x in ("forward", "reverse"))
    for ours, theirs in zip(forward["weights"], reverse["weights"], strict=True):
        np.testing.assert_allclose(ours.value, theirs.value, rtol=1e-12)
    assert (
        0.4 < np.mean(reverse["weights"][0].stderr / forward["weights"][0].stderr) < 2
    )


@pytest.mark.parametrize("mode", ["forward", "reverse"])
def test_parts_of_a_sample_have_parts_of_the_gradient(mode):
    s = sums(500)
    whole = s.grad("weights", "shift", mode=mode)
    value, row = (
        s.result("legs").result(1).value_and_grad("weights", "shift", mode=mode)
    )
    assert value == s.result("legs").result(1).mean()
    for name in whole:
        assert np.array_equal(row[name].value, whole[name].legs.value[1])
        assert np.array_equal(row[name].stderr, whole[name].legs.stderr[1])
    first, second = (x.grad("weights", "shift", mode=mode) for x in (s[:77], s[77:]))
    for name in whole:
        assert first[name].legs.merge(second[name].legs) == whole[name].legs


def test_an_arrays_estimate_is_stored_and_shown():
    estimate = sums(500).grad("weights")["weights"].call
    assert pickle.loads(pickle.dumps(estimate)) == estimate
    stored = json.loads(json.dumps(estimate.to_dict()))
    assert kb.Estimate.from_dict(stored) == estimate
    assert estimate != sums(501).grad("weights")["weights"].call
    low, high = estimate.interval(0.95)
    np.testing.assert_allclose(
        (high - low) / 2, stats.t.ppf(0.975, 15) * estimate.stderr
    )
    assert f"{estimate:.2f}".count("±") == WEIGHTS.size
    with pytest.raises(ValueError, match="deviation is not known"):
        _ = estimate.std
    with pytest.raises(ValueError, match="in one mode"):
        estimate.merge(sums(500).grad("weights", mode="forward")["weights"].call)


def test_no_items_give_nan():
    found = sums(0).grad("weights", "shift")
    assert np.isnan(found["weights"].call.value).all()
    assert math.isnan(found["shift"].call.value)


def test_a_gradient_compiles_once():
    calls().grad("spot", "model")
    before = kb._native.jit_statistics()
    calls(100).grad("spot", "model")
    assert kb._native.jit_statistics() == before


@pytest.mark.parametrize(
    ("names", "options", "kind", "message"),
    [
        ((), {}, TypeError, "choose from spot, model.vol, model.rate, strike"),
        (("vol",), {}, ValueError, "no parameter `vol`; choose from spot, model.vol"),
        (("mod",), {}, ValueError, "no parameter `mod`"),
        (("model.steps",), {}, TypeError, "`model.steps` .* holds no floats"),
        ((["spot"],), {}, TypeError, "names of parameters, .* not list"),
        (("spot",), {"method": "finite"}, ValueError, '"pathwise" or "score"'),
        (("spot",), {"mode": "product"}, ValueError, '"forward", "reverse" or None'),
    ],
)
def test_bad_requests_are_refused(names, options, kind, message):
    with pytest.raises(kind, match=message):
        calls().grad(*names, **options)


@kb.kernel(default_float=kb.f64)
def digital(rng: kb.Rng, mean: float):
    x = rng.normal(mean, 1.0)
    return x * x, x > 1.0


DENSITY = stats.norm.pdf(1.0, 0.5)


def test_a_jump_shows_its_line_and_the_path_to_it():
    with pytest.raises(kb.CompileError) as caught:
        digital.sample(N, 0.5).grad("mean")
    lines = str(caught.value).splitlines()
    assert lines[0].startswith(__file__) and "depends on `mean`" in lines[0]
    place = lines.index("    return x * x, x > 1.0")
    assert lines[place + 1] == " " * 18 + "^"
    assert lines.count("    x = rng.normal(mean, 1.0)") == 1
    for way_out in ('method="score"', "kb.smooth_step", "kb.stop_gradient"):
        assert way_out in str(caught.value)


def test_a_jump_in_a_cell_shows_its_line(run_python):
    shown = run_python(
        r"""
        import linecache
        import kybos as kb

        cell = "@kb.kernel\ndef step(x: float):\n    return float(x > 2)\n"
        linecache.cache["<cell>"] = len(cell), None, cell.splitlines(True), "<cell>"
        exec(compile(cell, "<cell>", "exec"))
        try:
            step.sample(1, 1.0).grad("x")
        except kb.CompileError as error:
            print(error)
        """
    ).stdout
    assert shown.startswith("<cell>:3:18: this comparison depends on `x`")
    assert "    return float(x > 2)\n" in shown


def test_scores_serve_a_jump_and_another_result_needs_none():
    s = digital.sample(N, 0.5, generator=kb.Generator(3))
    square, step = s.grad("mean", method="score")["mean"]
    assert_near(square, 1.0)
    assert_near(step, DENSITY)
    assert_near(s.result(0).grad("mean")["mean"], 1.0)


def test_smooth_step_and_stop_gradient():
    @kb.kernel(default_float=kb.f64)
    def smoothed(rng: kb.Rng, mean: float, width: float):
        x = rng.normal(mean, 1.0)
        held, _ = kb.stop_gradient((x, 1))
        return kb.smooth_step(x - 1, width), x * held, max(x, 0.0) * (held > 0), x

    s = smoothed.sample(N, 0.5, 0.1, generator=kb.Generator(4))
    step, half, hinge, _ = s.grad("mean")["mean"]
    assert_near(step, DENSITY)
    assert_near(half, 0.5)
    assert_near(hinge, stats.norm.cdf(0.5))
    steps, *_, x = map(np.asarray, s.to_array())
    assert np.array_equal(steps, kb.smooth_step(x - 1, 0.1))
    assert kb.smooth_step(np.array([-1, 0, 0.5, 1]), 2).tolist() == [0, 0.5, 27 / 32, 1]
    assert s.debug(7) == s[7]
    with pytest.raises(ValueError, match="`width` must be positive"):
        smoothed.mean(1, 0.5, 0.0)


def test_sobol_points_shrink_the_errors():
    plain = sums(2**12).grad("weights", "shift")
    points = sums(2**12, generator=kb.Sobol(1, replicates=8)).grad("weights", "shift")
    assert_near(points["weights"].call, 2 * WEIGHTS * [[1], [2]], errors=7)
    for name in plain:
        assert points[name].call.replicates == 8
        assert np.mean(points[name].call.stderr) < np.mean(plain[name].call.stderr) / 3
    alone = sums(64, generator=kb.Sobol(1, replicates=1)).grad("weights")["weights"]
    assert np.isfinite(alone.call.value).all() and np.isnan(alone.call.stderr).all()


def test_the_other_engine():
    s = sums(generator=kb.Generator(2, engine="sfc64"))
    value, found = s.value_and_grad("weights")
    assert value == s.mean() != sums().mean()
    assert_near(found["weights"].call, 2 * WEIGHTS * [[1], [2]])


def test_fast_precision_keeps_the_means_bits():
    fast = kb.kernel(call.__wrapped__, precision="fast", default_float=kb.f64)
    s = fast.sample(N, 100.0, Model(0.15, 1, 0.03), generator=kb.Generator(1))
    price, greeks = s.value_and_grad("spot")
    assert price == s.mean()
    assert greeks["spot"].value == pytest.approx(calls().grad("spot")["spot"].value)


def test_every_device_gives_the_same_bits(other_device):
    there = sums(300, device=other_device).value_and_grad("weights", "shift")
    assert there == sums(300).value_and_grad("weights", "shift")


@pytest.mark.parametrize(
    ("generator", "mode"),
    [
        (lambda: kb.Generator(2), "forward"),
        (lambda: kb.Generator(2), "reverse"),
        (lambda: kb.Generator(2, engine="sfc64"), None),
        (lambda: kb.Sobol(1, replicates=8), None),
    ],
)
def test_an_executor_gives_the_same_bits(generator, mode):
    def answer(**options):
        s = sums(2**12, generator=generator(), **options)
        return s.value_and_grad("weights", "shift", mode=mode)

    with ThreadPoolExecutor(2) as pool:
        assert answer(across=pool) == answer()


def test_ranks_give_the_same_bits_and_share_a_refusal():
    # A rank cannot import this module, so the work uses none of its names.
    @kb.kernel(default_float=kb.f64)
    def spread(rng: kb.Rng, shift: float, weights: kb.Array[kb.f64]):
        return (weights[rng.integers(0, 3)] * rng.normal() + shift) ** 2

    def work(rank):
        options = {"generator": kb.Generator(2), "across": kb.world()}
        s = spread.sample(1001, 0.5, np.arange(3.0), **options)
        with pytest.raises((ValueError, kb.CollectiveError), match="`nothing`"):
            s.grad("shift" if rank == 1 else "nothing")
        return s.value_and_grad("weights", "shift")

    assert kb.spawn(work, nprocs=2) == [work(0)] * 2
