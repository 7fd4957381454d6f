"""`rng.brownian` gives Brownian motion, with its first draws the weightiest."""

import math

import numpy as np
import pytest

import kybos as kb


@kb.kernel
def path(rng: kb.Rng, times: kb.Array[kb.f64]):
    return rng.brownian(times)


@kb.kernel
def path_and_normals(rng: kb.Rng, times: kb.Array[kb.f64]):
    same = rng.clone()
    normals = np.zeros(len(times))
    for j in range(len(times)):
        normals[j] = same.normal(dtype=kb.f64)
    values = rng.brownian(times)
    return values, normals, rng.normal(dtype=kb.f64) == same.normal(dtype=kb.f64)


def weights(times, generator):
    """The matrix that takes an item's normals to its path."""
    results = path_and_normals.map(256, times, generator=generator)
    values, normals, is_in_step = map(np.asarray, results)
    assert is_in_step.all()
    matrix = np.linalg.lstsq(normals, values, rcond=None)[0]
    np.testing.assert_allclose(normals @ matrix, values, atol=1e-12)
    return matrix


@pytest.mark.parametrize(
    "times",
    [[0.7], [0.0, 1.0], [0, 0.5, 0.5, 0.5, 2], np.geomspace(1e-3, 9, 13)],
    ids=len,
)
def test_the_covariance_is_the_earlier_time(times):
    matrix = weights(np.array(times, float), kb.Generator(1))
    np.testing.assert_allclose(
        matrix.T @ matrix, np.minimum.outer(times, times), atol=1e-12
    )


@pytest.mark.parametrize(
    "generator",
    [kb.Generator(1), kb.default_rng(1), kb.Sobol(1)],
    ids=lambda x: x.engine,
)
def test_the_end_is_drawn_first_and_then_the_middles(generator):
    matrix = weights(np.arange(1.0, 14.0), generator)
    assert matrix.argmax(axis=1)[:4].tolist() == [12, 5, 2, 8]
    np.testing.assert_allclose(matrix[:, -1], np.eye(13)[0] * math.sqrt(13), atol=1e-12)


def test_the_path_has_the_float_type_of_the_times():
    singles = np.array([1, 2, 4], np.float32)

    @kb.kernel
    def paths(rng: kb.Rng):
        return (
            rng.clone().brownian(singles),
            rng.clone().brownian(np.arange(1, 4)),
            rng.clone().brownian((1.0, 2.0, 4.0)),
        )

    single, whole, double = map(np.asarray, paths.map(16, generator=kb.Sobol(1)))
    assert [x.dtype for x in (single, whole, double)] == ["f4", "f8", "f8"]
    np.testing.assert_allclose(single, double, atol=1e-5)
    np.testing.assert_allclose(whole[:, -1], double[:, -1] * math.sqrt(0.75))


@pytest.mark.parametrize(
    "times", [[2, 1], [-1, 1], [1, math.inf], [math.nan, 1], [1, 3, 2, 4, 5], [-1]]
)
def test_times_out_of_order_fail_at_the_users_line(times):
    with pytest.raises(ValueError, match="times must be finite") as caught:
        np.asarray(path.map(4, np.array(times, float)))
    assert "test_brownian.py" in str(caught.value)


def test_a_path_needs_a_time():
    @kb.kernel
    def end(rng: kb.Rng, times: kb.Array[kb.f64]):
        return rng.brownian(times)[-1]

    with pytest.raises(ValueError, match="at least one"):
        np.asarray(end.map(1, np.zeros(0)))


def test_a_single_number_is_refused():
    @kb.kernel
    def wrong(rng: kb.Rng):
        return rng.brownian(1.0)

    with pytest.raises(kb.CompileError, match="along one axis"):
        wrong.map(1)


def test_sobol_points_gain_far_more_with_the_bridge():
    times = np.arange(1, 65) / 64

    @kb.kernel(default_float=kb.f64)
    def both(rng: kb.Rng):
        level = stepped = bridged = 0.0
        same = rng.clone()
        for w in rng.brownian(times):
            level += same.normal() / 8
            stepped += math.exp(level / 2)
            bridged += math.exp(w / 2)
        return max(stepped / 64 - 1, 0.0), max(bridged / 64 - 1, 0.0)

    stepped, bridged = both.mean(2**15, generator=kb.Sobol(3))
    assert abs(stepped.value - bridged.value) < 4 * stepped.stderr
    assert bridged.stderr < stepped.stderr / 3


def test_an_item_in_cpython_has_the_same_path():
    @kb.kernel
    def chance(rng: kb.Rng):
        return kb.special.ndtr(rng.brownian((0.5, 1.0, 3.0))[1]) + math.lgamma(2.5)

    sample = chance.sample(64, generator=kb.Sobol(1))
    assert sample.debug(37) == sample[37]
