"""`size=`, arrays as parameters, narrow integers, whole floats and standard forms."""

import numpy as np
import pytest

import kybos as kb

STATE = kb.Generator(21).get_state()


def results_of(kernel, *arguments):
    return [np.asarray(x) for x in kernel.map(300, *arguments, generator=STATE)]


def test_an_array_of_draws_holds_single_draws_in_order():
    @kb.kernel
    def whole(rng: kb.Rng, scales: kb.Array[float]):
        grid = rng.gumbel(((1,), (2,)), scales).ravel()
        normals = rng.normal(0.0, 1.0, (2, 3), dtype=kb.f64).ravel()
        return grid, normals, rng.integers(0, 9, len(scales)), rng.bits()

    @kb.kernel
    def singly(rng: kb.Rng, scales: kb.Array[float]):
        grid, normals, counts = np.zeros(6), np.zeros(6), np.zeros(3, int)
        for j in range(6):
            grid[j] = rng.gumbel(1 + j // 3, scales[j % 3])
        for j in range(6):
            normals[j] = rng.normal(dtype=kb.f64)
        for j in range(3):
            counts[j] = rng.integers(9)
        return grid, normals, counts, rng.bits()

    scales = np.array([0.5, 2, 7])
    np.testing.assert_equal(results_of(whole, scales), results_of(singly, scales))


@pytest.mark.parametrize("default", [kb.f32, kb.f64])
def test_python_numbers_leave_an_array_the_default_float(default):
    @kb.kernel(default_float=default)
    def untyped(rng: kb.Rng):
        normal = rng.multivariate_normal((0.0, 1.0), ((1.0, 0.5), (0.5, 1.0)))
        return rng.random(2), rng.normal([0.5, 1]), rng.dirichlet([0.5, 2]), normal

    assert [x.dtype for x in results_of(untyped)] == [default] * 4


def test_an_array_of_draws_that_meets_an_f64_is_f64():
    @kb.kernel
    def scaled(rng: kb.Rng, spot: float):
        return spot * rng.standard_normal(2), spot * rng.dirichlet((1, 2))

    assert [x.dtype for x in results_of(scaled, 2.0)] == [kb.f64] * 2


def test_a_parameter_must_broadcast_to_size():
    @kb.kernel
    def misfit(rng: kb.Rng):
        return rng.normal((1, 2, 3), size=2)

    with pytest.raises(kb.CompileError, match="broadcast"):
        misfit.map(1)


def test_standard_names_draw_the_standard_forms():
    @kb.kernel
    def named(rng: kb.Rng):
        exponential = rng.standard_exponential(method="inv")
        return rng.standard_normal(), exponential, rng.standard_gamma(0.5)

    @kb.kernel
    def plain(rng: kb.Rng):
        exponential = rng.exponential()
        return rng.normal(), exponential, rng.gamma(0.5)

    np.testing.assert_equal(results_of(named), results_of(plain))
    for name, parameters in ("normal", ()), ("exponential", ()), ("gamma", (0.5,)):
        standard = getattr(kb.Generator(1), f"standard_{name}")(*parameters, 9, kb.f64)
        general = getattr(kb.Generator(1), name)(*parameters, size=9, dtype=kb.f64)
        assert standard.tolist() == general.tolist()


@pytest.mark.parametrize("engine", ["philox", "sfc64"])
@pytest.mark.parametrize("dtype", [kb.i8, kb.u8, kb.i16, kb.u16])
def test_narrow_fills_have_the_values_of_i32(dtype, engine):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    highs = np.resize([least + 1, 77, most + 1], 5001)
    for low, high, endpoint in (
        (3, 100, False),
        (least, most, True),
        (least, highs, False),
    ):
        narrow, wide = (
            np.asarray(
                kb.Generator(1, engine=engine).integers(low, high, 5001, T, endpoint)
            )
            for T in (dtype, kb.i32)
        )
        assert narrow.dtype == dtype and np.array_equal(narrow, wide)
    assert least <= kb.Generator(1).integers(least, most + 1, dtype=dtype) <= most
    with pytest.raises(ValueError, match=r"`high` \(\d+\) is out of range"):
        kb.Generator(1).integers(most + 2, dtype=dtype)


@pytest.mark.parametrize("dtype", [kb.u8, kb.i16])
def test_narrow_draws_have_the_values_of_i32(dtype):
    @kb.kernel
    def both(rng: kb.Rng, low: int, high: int):
        wide = rng.clone().integers(kb.i32(low), kb.i32(high), dtype=kb.i32)
        closed = rng.clone().integers(low, high - 1, dtype=dtype, endpoint=True)
        return rng.integers(low, high, dtype=dtype), closed, wide

    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    narrow, closed, wide = results_of(both, least, most + 1)
    assert narrow.dtype == dtype
    assert np.array_equal(narrow, wide) and np.array_equal(closed, wide)
    for low, high in (least - 1, 5), (0, most + 2), (0, 2**32 + 5):
        with pytest.raises(ValueError, match="integers: a bound of .* must be from"):
            results_of(both, low, high)


def test_whole_floats_are_integers():
    @kb.kernel
    def floats(rng: kb.Rng, n: float):
        return rng.binomial(n, 0.5), rng.integers(1e6), rng.hypergeometric(n, 5.0, 3)

    @kb.kernel
    def integers(rng: kb.Rng, n: int):
        return rng.binomial(n, 0.5), rng.integers(10**6), rng.hypergeometric(n, 5, 3)

    np.testing.assert_equal(results_of(floats, 1e8), results_of(integers, 10**8))
    with pytest.raises(ValueError, match="`n` must be a whole number"):
        results_of(floats, 2.5)
    for name, given in ("binomial", (1e8, 1)), ("integers", ([-4.0, 2.0], 1e18)):
        whole = [np.asarray(one).astype(int) for one in given]
        first, second = (
            getattr(kb.Generator(1), name)(*x, (3, 2)) for x in (given, whole)
        )
        assert first.tolist() == second.tolist()
    for n, error in (np.nan, TypeError), (1e19, ValueError), (np.inf, ValueError):
        with pytest.raises(error, match="binomial: `n`"):
            kb.Generator(1).binomial(n, 0.5)
