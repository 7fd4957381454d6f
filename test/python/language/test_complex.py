"""Complex numbers and arrays, against CPython, NumPy and mpmath."""

import cmath
import math
from typing import NamedTuple

import mpmath
import numpy as np
import pytest

import kybos as kb
from language.oracle import assert_same_bits, run

_RANDOM = np.random.default_rng(5)
Z, W = (_RANDOM.normal(size=(64, 2)) * 2 @ [1, 1j] for _ in range(2))
PAULI_Y = np.array([[0, -1j], [1j, 0]])
TURN = cmath.rect(1, 0.25)
PARAMETERS = "i: kb.Index, z: kb.Array[complex], w: kb.Array[complex]"


def written(load, body):
    """A function of an item and of two complex arrays."""
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    header = "import cmath\nY = np.array([[0, -1j], [1j, 0]])\n"
    return load(f"{header}def f({PARAMETERS}):\n{lines}").f


def assert_same_complex(actual, expected):
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.dtype == expected.dtype
    assert_same_bits(actual.real, expected.real)
    assert_same_bits(actual.imag, expected.imag)


@pytest.mark.parametrize(
    "expression",
    [
        *("a + b", "a - b", "a * b", "a / b", "-a", "+a", "a.conjugate()"),
        *("a + x", "x + a", "a - x", "x - a", "a * x", "x * a", "x / a", "i * a + 1j"),
        *("a**2", "a**7", "a**-3", "a**0", "a**2.0", "pow(a, 3)", "(1 + 2j) * a"),
        *("complex(x, i)", "complex(x)", "complex(a)", "complex(imag=x)"),
        *("a if x > 0 else 2", "sum(a * k for k in range(4))", "math.prod((a, b))"),
        *("a == b", "a != a", "complex(x) == x", "a in (b, 1, a)", "a.real - b.imag"),
        *("isinstance(a, complex)", "isinstance(x, complex)", "x.real + x.imag"),
    ],
)
def test_arithmetic_has_cpythons_bits(load, expression):
    first = "a, b = complex(z[i]), complex(w[i])\nx = b.real\n"
    function = written(load, f"{first}return {expression}")
    expected = np.array([function(i, Z, W) for i in range(len(Z))])
    if expected.dtype.kind == "c":
        expected += 0.0  # CPython's zeros changed their signs in 3.14.
        assert_same_complex(run(kb.kernel(function), len(Z), Z, W) + 0.0, expected)
    else:
        assert_same_bits(run(kb.kernel(function), len(Z), Z, W), expected)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
@pytest.mark.parametrize(
    "name", ["exp", "log", "log10", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
)
def test_functions_are_accurate(name, dtype):
    own, numpys = getattr(cmath, name), getattr(np, name)

    @kb.kernel
    def both(i: kb.Index, z: kb.Array[dtype]):
        return own(z[i]), numpys(z[i])

    z = np.concatenate([Z, Z * 1e-4, Z.real * 1j, Z.imag + 1e-9j]).astype(dtype)
    first, second = run(both, len(z), z)
    assert_same_complex(first, second)
    assert first.dtype == dtype
    with mpmath.workdps(40):
        exact = np.array([complex(getattr(mpmath, name)(complex(x))) for x in z])
    scale = np.maximum(abs(exact), name.startswith("log"))
    assert (abs(first - exact) <= 6 * np.finfo(dtype).eps * scale).all()


def test_the_sign_of_zero_picks_the_side_of_a_cut():
    @kb.kernel
    def roots(i: kb.Index, z: kb.Array[complex]):
        return cmath.sqrt(z[i]), cmath.log(z[i]).imag, cmath.sqrt(z[i].real)

    z = [complex(x, y) for x in (-4.0, 0.0, 4.0) for y in (0.0, -0.0)]
    root, angle, of_real = run(roots, len(z), np.array(z))
    assert_same_complex(root, list(map(cmath.sqrt, z)))
    assert_same_bits(angle, list(map(cmath.phase, z)))
    assert_same_complex(of_real, [cmath.sqrt(x.real) for x in z])


def test_huge_and_tiny_numbers_do_not_overflow():
    @kb.kernel
    def extremes(z: complex):
        return z / z, abs(z), cmath.sqrt(z), cmath.tanh(z.real), (0 * z) ** (2 + 1j)

    for z in (3e300 + 4e300j, 3e-300 + 4e-300j):
        expected = 1, abs(z), cmath.sqrt(z), math.tanh(z.real), 0
        np.testing.assert_allclose(np.ravel(run(extremes, 1, z)), expected, rtol=1e-15)


@pytest.mark.parametrize(
    "body",
    [
        "return z[i] ** w[i], z[i] ** 0.5, 2 ** w[i], z[i] ** i",
        "return abs(z[i]), cmath.phase(z[i]), cmath.rect(*cmath.polar(w[i]))",
        "return cmath.isnan(z[i] * math.nan), np.isinf(z), np.isfinite(z[i])",
        "return np.exp(1j * z.real) * w / z - 2, -z, z**2, np.sqrt(z), z == w",
        "return z.real + w, z.imag * 1j, np.abs(z), np.angle(z), z.conj(), np.imag(w)",
        "return np.square(z), np.multiply(z, w[i]), np.where(z.real > 0, z, 0)",
        "return z.sum(), np.mean(z), sum(z), np.cumsum(z), np.diff(z), z.copy()",
        "return z @ w, z.dot(w.real), z.real @ w, np.vdot(z, w), np.linalg.norm(z)",
        "return Y @ z[:2], z[:2] @ Y.T, np.outer(z, w[:3]), np.trace(Y @ Y), Y[i % 2]",
        "return np.convolve(z, w[:3]), np.inner(z, w), z.real.dot(w), np.dot(1j, z)",
        "return z[::-2], z[[0, 2]], z[z.real > 0].sum(), z.reshape(2, 3).mean(axis=0)",
        "return np.concatenate((z, w.real)), np.stack([z, w]), np.roll(z, i)",
        "return np.diag(z), np.tril(Y), np.tile(z, 2), np.flip(z), z.repeat(2)",
        "return np.array([[1, z[i]], [2.5, 1j]]), np.array([1, 0], dtype=complex)",
        "return np.eye(2, dtype=complex), np.ones_like(z), np.full(3, z[i])",
        "return np.zeros_like(z.real, dtype=np.complex64), np.full(2, 2, complex)",
        "return z.real.astype(complex), z.astype(np.complex64), np.complex64(w[i])",
        "return np.zeros(z.shape, z.dtype), z.size + z.ndim + len(z), np.real(z)",
        "return np.array([cmath.exp(2j * math.pi * k / 5) for k in range(5)]) + z[i]",
        "return z[:2] * (1j, 2), (1j, 2.0 + 0j)[i % 2], np.exp((1j, 2j))",
        "a, b = z[:2]\nfor k, x in enumerate(w):\n    a += x * k\nreturn a * b",
        "a = np.zeros(4, complex)\na[i % 4] = z[i]\na[0] += 1j\na[1:] *= a[:3] + 2\n"
        "a[2:] = a[:2].imag\na[:2] = 1j, 3\na /= 2j\nreturn a",
        "a = z.copy()\nb = a\nb += w\na.imag[0] = 7\nc = a.conj()\nc[1] = 0\nreturn a",
        "psi = np.array([1, 0j])\nfor _ in range(i):\n    psi = Y @ psi * z[0]\n"
        "return psi",
        "a = z.copy() if i % 2 else w * 2\nreturn a",
    ],
)
def test_arrays_agree_with_numpy(load, body):
    function, z, w = written(load, body), Z[:6], W[:6]
    actual = run(kb.kernel(function), 6, z, w)
    expected = [function(i, z, w) for i in range(6)]
    if not isinstance(expected[0], tuple):
        actual, expected = [actual], [(x,) for x in expected]
    for own, column in zip(actual, zip(*expected, strict=True), strict=True):
        np.testing.assert_allclose(own, np.array(column), 1e-13, 1e-15, strict=True)


class Beam(NamedTuple):
    amplitude: complex
    bounces: int


@kb.func
def reflected(beam, factor):
    if beam.bounces > 5:
        return 0
    return beam.amplitude * factor


def scatter(rng: kb.Rng, beam: Beam, medium: kb.Array[complex]):
    total, state = 0, (1.0, 0)
    for index in medium:
        factor = (1 - index) / (1 + index) * cmath.exp(1j * rng.normal()) * TURN
        total += reflected(beam, factor) if rng.random() < 0.9 else 0.5
        beam = Beam(cmath.sqrt(beam.amplitude + factor), beam.bounces + 1)
        state = state[0] * factor, state[1] + (1 if total.real > 0 else 2)
    return total, beam, state[1], PAULI_Y @ np.array([state[0], total])


def test_a_real_variable_becomes_complex_where_paths_join():
    def walk(i: kb.Index):
        total, pair = 0, (1.0, 0)
        for k in range(i):
            total += reflected(Beam(1j, k), TURN) if k % 3 else 0.5
            pair = pair[0] * TURN, pair[1] + (1 if k % 2 else 2)
        return total, pair[0], pair[1]

    total, turned, count = run(kb.kernel(walk), 12)
    expected = list(zip(*map(walk, range(12)), strict=True))
    assert (total.tolist(), turned.tolist()) == (list(expected[0]), list(expected[1]))
    assert_same_bits(count, expected[2])


def test_python_numbers_take_the_type_that_they_meet():
    @kb.kernel
    def orbit(c: np.complex64, x: kb.f32):
        z = 0j
        for _ in range(3):
            z = z * z + c
        return z * cmath.exp(0.5j) / (1 + 2j), x + 1j, 1j * kb.i32(x), TURN

    results = run(orbit, 1, 0.5 + 0.25j, 2.0)
    assert [x.dtype.itemsize for x in results] == [8, 8, 16, 16]
    c = 0.5 + 0.25j
    expected = ((c * c + c) ** 2 + c) * cmath.exp(0.5j) / (1 + 2j), 2 + 1j, 2j, TURN
    np.testing.assert_allclose(np.ravel(results), expected, rtol=1e-6)


def test_every_device_gives_the_same_bits(other_device):
    kernel = kb.kernel(default_float=kb.f64)(scatter)
    state, arguments = kb.Generator(2).get_state(), (100, Beam(1j, 0), Z[:8])
    own, on_cpu = (
        kernel.map(*arguments, generator=state, device=device)
        for device in (other_device, "native")
    )
    assert_same_complex(own[0], on_cpu[0])
    assert_same_complex(own[1].amplitude, on_cpu[1].amplitude)
    assert_same_complex(own[3], on_cpu[3])


def test_debug_gives_the_compiled_bits():
    kernel = kb.kernel(default_float=kb.f64)(scatter)
    sample = kernel.sample(10, Beam(1j, 0), Z[:8], generator=kb.Generator(2))
    for item in (0, 7):
        own, compiled = sample.debug(item), sample[item]
        assert complex(own[0]) == complex(compiled[0])
        assert_same_complex(own[3], compiled[3])


def test_a_launch_passes_and_gives_complex_values():
    @kb.kernel
    def scale(i: kb.Index, z: kb.Array[complex], by: complex):
        z[i] *= by
        return z[i]

    for by in (2, 0.5, 1j, np.complex64(2 - 1j)):
        z = Z.copy()
        result = scale.map(32, z[::2], by)
        expected = [x * complex(by) for x in Z[::2].tolist()]
        assert z[::2].tolist() == np.asarray(result).tolist() == expected
        assert (z[1::2] == Z[1::2]).all()
    again = scale.map(32, result, 2)
    assert np.asarray(again.imag).tolist() == [2 * x.imag for x in expected]
    assert complex(scale.sum(64, Z.copy(), 1)) == complex(
        *map(math.fsum, (Z.real, Z.imag))
    )
    with pytest.raises(TypeError, match="`by` must be a complex number, not str"):
        scale.map(1, Z.copy(), "1j")
    with pytest.raises(TypeError, match="`z` must be a NumPy array of complex128, not"):
        scale.map(1, Z.astype(np.complex64), 1)


def test_a_characteristic_function_and_its_derivative():
    @kb.kernel
    def wave(rng: kb.Rng, t: float):
        u = cmath.sqrt(complex(t)) ** 2
        return cmath.exp(1j * u * (1 + rng.normal())) / (t + 1j) * (t + 1j)

    sample = wave.sample(100_000, 0.7, generator=kb.Generator(3))
    exact = cmath.exp(0.7j - 0.7**2 / 2)
    for found, wanted in (
        (sample.mean(), exact),
        (sample.grad("t")["t"], (1j - 0.7) * exact),
    ):
        assert abs(found.real.value - wanted.real) < 4 * found.real.stderr
        assert abs(found.imag.value - wanted.imag) < 4 * found.imag.stderr
        with pytest.raises(TypeError, match="read `.real` and `.imag`"):
            np.asarray(found)


def test_a_changed_capture_is_noticed():
    factor, table = 1j, np.array([1j, 2j])

    @kb.kernel
    def read(i: kb.Index):
        return factor * table[i]

    assert run(read, 2).tolist() == [-1, -2]
    factor, table[1] = 2 + 0j, 3
    assert run(read, 2).tolist() == [2j, 6]


def test_print(capfd):
    @kb.kernel
    def show(z: complex):
        print(z, f"{z.conjugate():.2f}")

    show.launch(1, 1.5 - 0.25j).wait()
    assert capfd.readouterr().out == f"{1.5 - 0.25j} {1.5 + 0.25j:.2f}\n"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        *(
            (f"return {expression}", "expected real numbers, not a complex")
            for expression in (
                *(
                    "z[i] < 1",
                    "z[i] // 2",
                    "math.exp(z[i])",
                    "int(z[i])",
                    "max(z[0], 1)",
                ),
                *("not z[i]", "np.sort(z)", "np.var(z)", "complex(z[i], 1)"),
            )
        ),
        ("a = np.zeros(2)\na[0] = z[i]", "dtype=complex"),
        ("a = np.zeros(2)\na *= 1j", "dtype=complex"),
        ("return np.array(z, float)", "would drop the imaginary part"),
        ("return kb.f32(z[i])", "np.complex64"),
        ("return z[i] * np.complex64(1)", "f32 and f64 do not mix"),
        ("z[0] += 1", "kb.Index"),
        ("z *= 2", "kb.Index"),
        ("a = [1j * k for k in range(2)]\nreturn a * 2", "make the list an `np.array`"),
        ("a = np.ones(2)\nfor _ in range(i):\n    a = Y @ a\nreturn a", "same form"),
    ],
)
def test_refusals(load, body, message):
    with pytest.raises(kb.CompileError, match=message):
        kb.kernel(written(load, body)).map(1, Z[:2].copy(), W[:2])


def test_an_array_of_records_holds_no_complex_field():
    @kb.kernel
    def first(beams: kb.Array[Beam]):
        return beams[0].bounces

    with pytest.raises(kb.CompileError, match="make `beams.amplitude` two floats"):
        first.map(1, np.zeros(1, "c16, i8"))
