"""Each way to call a special function runs the same code."""

import math

import numpy as np
import pytest
import scipy.special

import kybos as kb


def test_a_kernel_and_python_give_the_same_bits():
    @kb.kernel
    def each(i: kb.Index, x: kb.Array[kb.f32]):
        return kb.special.ndtri(x[i]), kb.special.xlogy(2, x[i]), kb.special.ndtr(0.3)

    x = np.linspace(0.01, 0.99, 50, dtype=np.float32)
    quantiles, logs, constant = map(np.asarray, each.map(len(x), x))
    assert quantiles.tobytes() == np.asarray(kb.special.ndtri(x)).tobytes()
    assert logs.tolist() == [kb.special.xlogy(2, value) for value in x]
    assert constant[0] == kb.special.ndtr(0.3)


def test_other_libraries_names_work_in_kernels():
    @kb.vectorize
    def theirs(x):
        return (
            scipy.special.erfcx(x),
            scipy.special.psi(x),
            math.gamma(x),
            math.lgamma(x),
            np.i0(x),
            np.logaddexp(x, 1),
            scipy.special.erf(x) - math.erf(x),
        )

    x, s = np.linspace(0.1, 9, 30), kb.special
    ours = (
        s.erfcx(x),
        s.digamma(x),
        s.gamma(x),
        s.gammaln(x),
        s.i0(x),
        s.logaddexp(x, 1),
    )
    assert np.array_equal(theirs(x), [*ours, 0 * x])


def test_lgamma_is_pythons_at_infinity():
    @kb.vectorize
    def lgamma(x):
        return math.lgamma(x)

    assert np.asarray(lgamma(np.array([-math.inf]))).tolist() == [
        math.lgamma(-math.inf)
    ]


def test_a_local_array_is_taken_element_by_element():
    @kb.kernel
    def chances(i: kb.Index):
        return kb.special.expit(np.arange(3) - i)

    expected = kb.special.expit(np.arange(3.0) - np.arange(4)[:, None])
    assert np.array_equal(chances.map(4), expected)


@pytest.mark.parametrize(
    ("x", "kind"),
    [(4, float), (4.0, float), (np.float32(4), np.float32), (np.int64(4), np.float64)],
)
def test_a_number_gives_a_number(x, kind):
    assert (kb.special.gamma(x), type(kb.special.gamma(x))) == (6, kind)


def test_arrays_and_lists_broadcast():
    result = kb.special.xlogy([[1.0], [2.0]], np.array([1, 2, 3]))
    assert isinstance(result, kb.Array)
    np.testing.assert_allclose(result, scipy.special.xlogy([[1], [2]], [1, 2, 3]))


def test_an_f64_array_widens_an_f32_one():
    singles = np.float32([0.1, 7])
    expected = kb.special.xlogy(singles.astype(float), 3.0)
    assert np.array_equal(kb.special.xlogy(singles, np.array(3.0)), expected)
    assert kb.special.xlogy(singles, 3.0).dtype == np.float32


def test_another_device_gives_the_same_bits(other_device):
    a, x = np.float32([1e-40, 0.3, 7, 900]), np.float32([2, 1e-41, 80, 850])
    with kb.device_context(other_device):
        there = kb.special.gammaincc(a, x)
    assert there.device == other_device
    assert np.array_equal(there.to("cpu"), kb.special.gammaincc(a, x))


def test_what_is_not_a_number_is_refused():
    with pytest.raises(TypeError, match="argument"):
        kb.special.ndtr("1")


def test_kybos_does_not_import_scipy(run_python):
    run_python("""
        import sys
        import kybos as kb

        assert kb.special.ndtr(0) == 0.5
        assert "scipy" not in sys.modules
        """)
