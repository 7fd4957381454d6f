import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kybos as kb


@kb.vectorize
def blend(a, b, *, weight=0.1):
    return a + weight * b


def expected(a, b, weight=0.1):
    return np.asarray(a + weight * b)


X = np.linspace(1, 2, 24, dtype=np.float32).reshape(2, 3, 4)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (X, X),
        (X, X[0, 0]),
        (X[:, :1], X[0, :, :1]),
        (X.T, X.T[::-1]),
        (X, X[:1, :1, :1]),
        (0.3, X),
        (X.astype(float), np.float64(0.3)),
        (X[:0], X[0]),
        (X[0, 0, 1], X[1, 1, 1]),
        (1, 0.3),
    ],
)
def test_broadcasting_and_types_follow_numpy(a, b):
    assert_array_equal(np.asarray(blend(a, b)), expected(a, b), strict=True)


def test_keywords_lists_and_tuples():
    assert blend(b=[1.0, 2.0], a=1, weight=2).tolist() == [3.0, 5.0]

    @kb.vectorize(precision="fast")
    def split(x, by):
        return x // by, x % by == 0

    quotient, is_exact = split(np.array([[-7], [6]]), [2, 3])
    assert quotient.tolist() == [[-4, -3], [3, 2]]
    assert is_exact.tolist() == [[False, False], [True, True]]


def test_it_runs_on_the_active_queue():
    with kb.device_context("native:cpu:1"):
        assert blend(X, X).device == kb.Device("native:cpu:1")
        assert blend(X, X, device="native:0").device == kb.Device("native:cpu:0")


def test_another_device(other_device):
    with kb.device_context(other_device):
        result = blend(X, X[0, 0])
    assert result.device == other_device
    assert_array_equal(result, expected(X, X[0, 0]))


def test_misuses():
    with pytest.raises(ValueError, match="broadcast"):
        blend(X, X.T)
    with pytest.raises(TypeError, match="`b`: Kybos has no dtype complex"):
        blend(X, 1j)
    with pytest.raises(TypeError, match="rename"):
        kb.vectorize(lambda device: device)


def test_it_pickles():
    assert pickle.loads(pickle.dumps(blend)) is blend


@kb.vectorize
def dropped(x, rng: kb.Rng, p=0.5):
    return x if rng.random(dtype=kb.f32) > p else 0


def test_an_element_has_the_stream_of_its_position():
    @kb.kernel
    def uniform(rng: kb.Rng):
        return rng.random(dtype=kb.f32)

    generator = kb.Generator(5)
    draws = np.reshape(uniform.map(600, generator=generator.get_state()), (30, 20))
    x = np.arange(600, dtype=np.float32).reshape(20, 30).T
    found = dropped(x, 0.25, generator=generator)
    np.testing.assert_array_equal(found, np.where(draws > 0.25, x, 0), strict=True)
    assert generator.get_state().position == 1


def test_only_a_function_that_draws_reserves_generator():
    assert kb.vectorize(lambda generator: generator + 1)(generator=2).item() == 3
    with pytest.raises(TypeError, match="its own `generator=`"):

        @kb.vectorize
        def clash(rng: kb.Rng, generator):
            return generator
