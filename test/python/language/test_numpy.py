"""NumPy's functions in kernels, against NumPy itself."""

# Each case is one line of a kernel.
# ruff: noqa: E501

import functools
import itertools
import math
import operator
import re
import warnings

import numpy as np
import pytest

import kybos as kb
from kybos._frontend.library.numpy.sorting import network

NAN, INF = math.nan, math.inf
# Small whole numbers, so that the order of a sum makes no difference.
ARRAYS = {
    "v": np.array([3.0, -1, 4, 1, -5, 9, 4]),
    "m": np.array([[2.0, -7, 1, 8], [2, 8, 0, -3], [-4, 5, 9, 0]]),
    "t": np.arange(24.0).reshape(2, 3, 4) % 7,
    "f": np.float32([1, -2, 8, 4]),
    "odd": np.array([2.0, NAN, -INF, 0.0, NAN, INF, -1.5]),
    "grid": np.array([-1.0, 0, 0, 2, 6]),
    "i": np.int8([100, -128, 100, 127]),
    "u": np.uint8([200, 3, 250]),
    "b": np.array([True, False, True]),
    "none": np.zeros(0),
}


@pytest.fixture
def run(load):
    """Evaluates text in a kernel, whose parameters are the arrays that it names."""

    def run(text, arrays=ARRAYS, device=None):
        *statements, result = text.split("; ")
        used = {x: y for x, y in arrays.items() if re.search(rf"(?<!\.)\b{x}\b", text)}
        parameters = (f"{x}: kb.Array[np.{y.dtype}, {y.ndim}]" for x, y in used.items())
        body = "; ".join([*statements, f"return {result},"])
        module = load(f"@kb.kernel\ndef k({', '.join(parameters)}):\n    {body}")
        found = module.k.map(1, *(x.copy() for x in used.values()), device=device)
        with warnings.catch_warnings(action="ignore"):
            expected = module.k.__wrapped__(*(x.copy() for x in used.values()))
        return [np.asarray(x)[0] for x in found], expected

    return run


SAME_AS_NUMPY = [
    "v.sum(), np.sum(m), m.sum(axis=0), np.sum(t, -2), t[1, :, ::2].sum(), sum(v)",
    "i.sum(), u.sum(), b.sum(), f.sum(), i.sum(dtype=np.int8), f.sum(dtype=float)",
    "none.sum(), none.prod(), none.mean(), none.any(), none.all(), none @ none",
    "m.sum(1, keepdims=True), m.max(keepdims=True), np.sum((1, 2.5)), np.sum(v[0])",
    "v.prod(), np.prod(m, axis=1), i.prod(), v.cumsum(), np.cumsum(m), u.cumsum()",
    "m.cumsum(axis=0), t.cumsum(1), np.cumprod(f), b.cumsum(), np.cumsum(i, dtype=float)",
    "v.mean(), m.mean(axis=0), i.mean(), b.mean(), f.mean(), np.mean([v[0], 2])",
    "m.var(axis=1), f.var(ddof=1), np.std(f), i.std(), np.var(v[:1], ddof=1)",
    "np.average(f), np.average(v, weights=abs(v)), np.average(m, 0, u), np.ptp(m, 1)",
    "v.min(), np.max(m), m.min(axis=0), np.amax(t, 2), i.min(), u.max(), b.min(), max(v)",
    "odd.min(), odd.max(), odd.argmin(), odd.argmax(), odd[2:4].argmax()",
    "v.argmax(), np.argmin(m), m.argmax(axis=0), i.argmax(), b.argmin(), v[:3].argmin()",
    "m.any(), m.all(), m.all(axis=0), np.any(v > 9), odd[:3].all(), any(b), np.all(2)",
    "np.count_nonzero(m), np.count_nonzero(m, axis=1), np.count_nonzero(odd)",
    "v @ v, m @ v[:4], v[:3] @ m, m @ m.T, v[:3] @ m @ v[3:], (1, 2, 3) @ m, i @ i",
    "np.dot(f, f), m.dot(m[0]), np.dot(v, 2), np.inner(m, m), np.vdot(m, m), np.trace(m)",
    "x = m[:, :3].copy(); y = x; x @= m[:, 1:]; y",
    "np.outer(v, m[0]), np.cross(v[:3], m[:, 1]), np.cross((0, 0, 1), v[4:])",
    "np.linalg.norm(v), np.linalg.norm(m), np.linalg.norm(m, axis=0), np.linalg.norm(i)",
    "np.linalg.norm(f, 1), np.linalg.norm(odd, np.inf), np.linalg.norm(m, np.inf, 1)",
    "np.sort(v), np.sort(odd), np.sort(m, axis=0), np.sort(m, None), np.sort(b)",
    "np.argsort(odd, kind='stable'), m.argsort(0, stable=True), np.sort(i)",
    "m.sort(); v[1:].sort(); x = f.copy(); x.sort(); m.copy(), v.copy(), x",
    "x = [v[0], 2.0, 1.0]; x.sort(); x[0], sorted(v)[-2], sorted((4, i[0], 2))[2], np.sort(x) * 2",
    "np.median(v), np.median(m), np.median(m, axis=1), np.median(odd), np.median(i)",
    "np.quantile(v, 0.3), np.percentile(m, (0, 95, 100)), np.quantile(m, 0.5, axis=1)",
    "np.searchsorted(grid, v), grid.searchsorted(odd, side='right'), none.searchsorted(1)",
    "x = np.sort(odd); x.searchsorted(odd), np.searchsorted(x, odd, 'right')",
    "np.interp(v / 3, grid, v[:5]), np.interp(odd, grid, v[2:], left=7, right=-7)",
    "np.interp(0, grid, odd[2:]), np.interp(1, (0, 3), u[:2]), np.interp(odd, (1,), (2,))",
    "np.clip(odd, -1, 1), m.clip(max=2), np.clip(i, 0, None), np.clip(v[0], m, 2.5)",
    "np.sign(odd), np.sign(i), np.sign(u), np.sign(f[1]), np.signbit(-m), np.square(i)",
    "np.where(m > 0, m, -1), np.where(b, 1, 0.5), np.where(v[0], f, 0), np.where(b, u, 7)",
    "np.round(v / 2), np.round(v / 7, 2), (f / 3).round(1), np.round(i), np.round(u, -1)",
    "np.add(v, 1), np.power(f, 2), np.mod(v, 3), np.negative(i), np.less(m, v[:4])",
    "np.logical_and(u, b), np.logical_not(m), np.fmin(odd, v), np.isclose(odd, odd + 1e-9)",
    "np.diff(v), np.diff(m, axis=0), np.diff(u), np.diff(b), np.diff(v, 2)",
    "np.linspace(v[1], v[0], 7), np.linspace(0, 1, 5, endpoint=False), np.linspace(2, 3, 1)",
    "np.concatenate((v, m[0], (1, 2))), np.concatenate([m, m], axis=1), np.append(v, 2)",
    "np.roll(v, 2), np.roll(v, i[1]), np.roll(m, -5), np.roll(m, 1, axis=0)",
    "np.stack((v, v * 2), axis=1), np.flip(m), np.flip(m, 1), np.ndim(m), np.shape(m)[1]",
    "n = int(v[0]); m[:, :n].sum(), np.median(v[:n]), np.sort(v[n:])[1], np.quantile(v[:n], 0.75), m[1:n].argmax()",
    "np.hstack((v, 2, m[0])), np.hstack([m, m]), np.hstack((t, t)), np.hstack((u, b))",
    "np.vstack((v, v * 2)), np.vstack((m, v[:4])), np.vstack((t, t)), np.vstack((v[0], 1))",
    "np.column_stack((u, b)), np.column_stack((m, v[:3])), np.column_stack((v,))",
    "np.repeat(v, 2), m.repeat(3, axis=0), np.repeat(m, 2), np.repeat(b, 0).size, np.repeat(i[0], len(u))",
    "np.tile(v, 2), np.tile(m, 2), np.tile(u, (2, 1, 3)), np.tile(none, 3).size, np.tile(b, len(f))",
    "np.diag(v), np.diag(m), np.diag(m.T), np.diag(b), np.diag(none).size",
    "np.fill_diagonal(m, -1); x = np.outer(f, f); np.fill_diagonal(x[1:], 0.5); m.copy(), x",
    "np.tril(m), np.triu(m), np.tril(m, -1), np.triu(m.T, 1), np.triu(m, int(v[0]))",
    "np.maximum.accumulate(v), np.minimum.accumulate(odd[::-1]), np.maximum.accumulate(i)",
    "np.minimum.accumulate(m), np.maximum.accumulate(t, axis=2), np.maximum.accumulate(none).size",
    "np.nansum(odd[:2]), np.nansum(odd), np.nansum(i), np.nansum(odd[1:2]), np.nansum(m, 0), np.nansum(none)",
    "np.nanmean(odd[3:5]), np.nanmean(odd[1:2]), np.nanmean(f), np.nanmean(i), np.nanmean(m, axis=1)",
    "np.nanmin(odd), np.nanmax(odd[1:5]), np.nanmax(odd[1:2]), np.nanmin(u), np.nanmax(m, 0)",
    "np.bincount(u, minlength=251), np.bincount(b, minlength=2), np.bincount(u % 3, v[:3], 4)",
    "np.bincount((0, 2, 2), weights=u, minlength=len(v)), np.bincount(u[:0], minlength=2)",
    "np.histogram(v)[0], np.histogram(v)[1], np.histogram(m, 4, (0, 8))[0], np.histogram(i, 3)[0]",
    "np.histogram(odd, grid)[0], np.histogram(m, (0, 2, 9))[0], np.histogram(f, 2)[1], np.histogram(v[:1], 2)[1]",
    "np.histogram(none, 2, (0, 1))[0], np.histogram(v, grid[:1])[0].size, np.histogram(odd, 1, (-1.5, 2))[0]",
    "np.polyval(v, 2), np.polyval(grid, m), np.float32(np.polyval((1, -2, 0.5), f[2])), np.polyval([v[0], 1], odd)",
    "np.convolve(v, grid), np.convolve(u, u), np.convolve(f, f[:2], 'same'), np.convolve(b, b)",
    "np.convolve(m[0], v, 'same'), np.convolve(v, m[0], 'same'), np.convolve(grid, v, mode='valid')",
    "np.trapezoid(v), np.trapezoid(v[:5], grid), np.trapezoid(m, dx=0.5, axis=0), np.trapezoid(f), np.trapezoid(none)",
    "n = int(v[0]); np.polyval(v[:n], 2), np.convolve(v[:n], grid).sum(), np.tile(v[:n], 2)[4], np.histogram(v[:n], 2)[0]",
    "x = m[: int(v[0]) - 1, 1 : int(v[2])]; np.sort(x, 0)[-1, 1], np.argsort(x)[1, -1], x.cumsum(0).sum(), np.roll(x, 1, 1)[0, 0]",
    "x = t[:, 1 : int(v[0])]; np.maximum.accumulate(x, 1).sum(), x.repeat(3, 1)[1, -2, 2], x.repeat(3, 1).shape[1], np.sort(x, 1).size",
]


@pytest.mark.parametrize("text", SAME_AS_NUMPY)
def test_values_and_types_are_numpys(run, text):
    for found, expected in zip(*run(text), strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)


def test_another_device_agrees(run, other_device):
    text = "np.sort(odd), m.argsort(0, stable=True), m @ m.T, np.interp(v, grid, v[:5])"
    for found, expected in zip(*run(text, device=other_device), strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)


def test_another_device_gives_the_bits_of_statistics(run, other_device):
    text = "np.corrcoef(m), np.linalg.inv(m[:, 1:]), np.linalg.det(m[:, :3] / 7), np.histogram(v, 3)[0], np.convolve(v / 3, grid)"
    there, here = run(text, device=other_device)[0], run(text)[0]
    assert [x.tobytes() for x in there] == [x.tobytes() for x in here]


def test_factors_and_solutions(run):
    text = "np.linalg.cholesky(m @ m.T), np.linalg.solve(m[::-1, 2::-1], u), np.linalg.solve(m[:, 1:], t[1])"
    for found, expected in zip(*run(text), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-13, strict=True)


@pytest.mark.parametrize(
    "text",
    [
        "np.cov(m), np.cov(v), np.cov(v[:3], u), np.cov(m, rowvar=False), np.cov(i, ddof=0)",
        "np.cov(m, m[0], bias=True), np.cov(m.T, m.T ** 2, False), np.cov(v[:1], v[1:2])",
        "np.corrcoef(m), np.corrcoef(v, v**2), np.corrcoef(v), np.corrcoef(m, rowvar=False)",
        "np.linalg.inv(m[:, 1:]), np.linalg.inv(((0, 1), (2, 3))), np.linalg.det(m[:, :3])",
        "np.linalg.det(m[::-1, 1:]), np.linalg.det(((0, 1), (0, 3))), np.linalg.det(m[:0, :0])",
    ],
)
def test_covariances_inverses_and_determinants(run, text):
    for found, expected in zip(*run(text), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-13, atol=1e-15, strict=True)


def test_combinatorics_are_pythons(load):
    module = load("""
        @kb.kernel
        def k(i: kb.Index, pairs: kb.Array[int, 2]):
            n, k = pairs[i]
            return math.comb(n, k), math.gcd(-n, k), math.gcd(n, -k), math.factorial(i % 21)
    """)
    pairs = [*itertools.product(range(67), repeat=2), (2**63 - 1, 1), (2**32, 2)]
    found = module.k.map(len(pairs), np.array(pairs))
    assert list(zip(*(x.tolist() for x in found), strict=True)) == [
        (math.comb(n, k), math.gcd(n, k), math.gcd(n, k), math.factorial(i % 21))
        for i, (n, k) in enumerate(pairs)
    ]


def test_logaddexp(run):
    (found,), (expected,) = run("np.logaddexp(odd[:, None], odd + 700)")
    np.testing.assert_allclose(found, expected, rtol=1e-15)


def test_sums_go_from_left_to_right(run):
    x, y = np.random.default_rng(1).normal(size=(2, 200)).astype(np.float32)
    text = "x.sum(), x.mean(), x @ y, np.linalg.norm(x), x.var(), x.reshape(10, 20).T.sum()"
    found, _ = run(text, {"x": x, "y": y})
    add = functools.partial(functools.reduce, operator.add)
    mean = add(x) / 200
    assert found == [
        add(x),
        mean,
        add(x * y),
        np.sqrt(add(x * x)),
        add((x - mean) * (x - mean)) / 200,
        add(x.reshape(10, 20).T.flat),
    ]


def test_the_network_sorts_every_row_of_zeros_and_ones():
    """Which proves that it sorts anything."""
    for count in range(13):
        rows = np.array(list(itertools.product((0, 1), repeat=count))).T
        for i, j in network(count):
            rows[i], rows[j] = rows[i] & rows[j], rows[i] | rows[j]
        assert (rows[:-1] <= rows[1:]).all()


@pytest.mark.parametrize(("count", "end"), [(5, ""), (100, ""), (100, "100 + i")])
def test_every_algorithm_sorts_alike(load, count, end):
    """A lane whose length may vary gets heapsort."""
    module = load(f"""
        @kb.kernel
        def k(i: kb.Index, rows: kb.Array[float, 2]):
            row, whole = rows[i, :{end}], np.zeros((3, rows.shape[1]))
            whole[0], whole[1] = np.sort(row), np.argsort(row)
            whole[2] = whole[0].searchsorted(row)
            return whole
    """)
    values = [-INF, -2, -0.0, 0.0, 1, 1.5, INF, NAN]
    rows = np.random.default_rng(count).choice(values, (37, count))
    ordered, places, found = np.swapaxes(module.k.map(37, rows), 0, 1)
    np.testing.assert_array_equal(ordered, np.sort(rows))
    np.testing.assert_array_equal(places, np.argsort(rows, kind="stable"))
    for row, own, counts in zip(rows, ordered, found, strict=True):
        assert counts.tolist() == np.searchsorted(own, row).tolist()
        signs = np.signbit(own[own == 0]).tolist()
        assert signs == sorted(np.signbit(row[row == 0]), reverse=True)


def test_a_long_argument_is_sorted_in_place(load):
    """A quadratic sort would take minutes."""
    module = load("@kb.kernel\ndef k(a: kb.Array[kb.i32]):\n    a.sort()")
    a = np.arange(300_000, dtype=np.int32)[::-1].copy()
    module.k.launch(1, a)
    assert (a == np.arange(300_000)).all()


def test_a_method_of_a_ufunc_does_not_make_a_kernel_stale(load, monkeypatch):
    """Python makes a new object each time that it reads such a method."""
    module = load("@kb.kernel\ndef k():\n    return np.maximum.accumulate((2, 1, 3))")
    assert module.k.map(1).tolist() == [[2, 2, 3]]
    monkeypatch.delattr(kb._frontend, "translate_kernel")
    assert module.k.map(1).tolist() == [[2, 2, 3]]


def test_a_reduction_of_an_argument_compiles_once(load):
    module = load("@kb.kernel\ndef k(a: kb.Array[float, 2]):\n    return a.max()")
    assert module.k.sum(1, np.eye(2)) == 1
    before = module.k.ir()
    assert module.k.sum(1, np.arange(15.0).reshape(5, 3)) == 14
    assert module.k.ir() == before


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("none.min()", ValueError, "`min` needs an element"),
        ("np.median(none)", kb.CompileError, "`median` needs an element"),
        ("v @ m[0]", ValueError, "have 7 elements.* have 4"),
        ("np.linalg.cholesky(m[:, :3])", ValueError, "not positive definite"),
        ("np.linalg.solve(((1, 2), (2, 4)), v[:2])", ValueError, "singular"),
        ("np.linalg.solve(m, u)", kb.CompileError, "square matrix"),
        ("np.cross(v, v)", ValueError, "3 elements, not 7"),
        ("np.interp(0, v, grid)", ValueError, "`xp` has 7 elements, and `fp` has 5"),
        ("np.quantile(v, v[0])", ValueError, "from 0 to 1"),
        ("np.average(v, weights=0 * v)", ZeroDivisionError, "sum to zero"),
        ("np.zeros(2) @ np.zeros(3)", kb.CompileError, "have 2 elements"),
        ("m.sum(axis=2)", kb.CompileError, "no axis 2"),
        ("m.sum(axis=(0, 1))", kb.CompileError, "once for each"),
        ("m.sum(axis=i[0])", kb.CompileError, "must be a constant"),
        ("t @ t", kb.CompileError, "rank 1 or 2"),
        ("v @ 2", kb.CompileError, r"write `\*`"),
        ("f @ v", kb.CompileError, "f32 and f64 do not mix"),
        ("np.linalg.norm(m, 2)", kb.CompileError, "leave it out"),
        ("np.sort(v, kind='fast')", kb.CompileError, "leave out `kind`"),
        ("v.searchsorted(0, 'middle')", kb.CompileError, "`side`"),
        ("np.bincount(u)", kb.CompileError, "give `bincount` a `minlength`"),
        ("np.bincount(u, minlength=250)", ValueError, "from 0 to `minlength - 1`"),
        ("np.bincount(i, minlength=200)", ValueError, "from 0 to `minlength - 1`"),
        ("np.bincount(v, minlength=10)", kb.CompileError, "must be an integer"),
        ("np.bincount(u, v, 251)", ValueError, "7 weights for 3 elements"),
        ("np.histogram(odd)", ValueError, "a finite range"),
        ("np.histogram(v, 2, (1, 0))", ValueError, "a finite range"),
        ("np.histogram(v, v)", ValueError, "must not fall"),
        ("np.histogram(v, 2, 1)", kb.CompileError, "tuple of two numbers"),
        ("np.hstack(v)", kb.CompileError, "in a tuple"),
        ("np.repeat(u, u)", kb.CompileError, "one number"),
        ("np.tile(u, -1)", kb.CompileError, "cannot have -1 elements"),
        ("np.fill_diagonal(v, 0)", kb.CompileError, "rank 2"),
        ("np.linalg.inv(np.outer(u, u > 0))", ValueError, "singular"),
        ("np.convolve(v, none)", kb.CompileError, "needs an element"),
        ("np.convolve(v, v, 'half')", kb.CompileError, "`mode`"),
        ("np.trapezoid(v, grid)", ValueError, "`x` has 5 elements, and `y` has 7"),
        ("math.factorial(u[1] * 7)", ValueError, "not that of 21"),
        ("math.factorial(i[1])", ValueError, "not that of -128"),
        ("math.factorial(v[0])", kb.CompileError, "must be an integer"),
        ("math.comb(67, 33)", ValueError, "does not fit an i64"),
        ("math.comb(3, i[1])", ValueError, "negative"),
        ("math.gcd(v[0], 2)", kb.CompileError, "integers"),
        ("np.linalg.invert(m)", kb.CompileError, "the module numpy.linalg has no"),
    ],
)
def test_a_fault_is_shown_at_the_users_line(run, text, error, message):
    with pytest.raises(error, match=rf"(?s)user0\.py:\d.*{message}") as caught:
        run(text)
    assert text in str(caught.value) and "library" not in str(caught.value)
