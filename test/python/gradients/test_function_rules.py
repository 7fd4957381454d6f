"""Each function's derivative, against mpmath's of the same function."""

import math
import re
import runpy
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest

import kybos as kb


def ndtri(p):
    return mp.sqrt(2) * mp.erfinv(2 * p - 1)


ANY = [-3.5, -0.25, 0.0, 0.75, 6.0]
POSITIVE = [0.015625, 0.75, 3.0, 40.5]
UNIT = [0.0078125, 0.375, 0.9375]
SIGNED_UNIT = [-0.9375, 0.0, 0.375]
OF_ANY = "exp expm1 sin cos tan atan sinh cosh tanh asinh erf erfc"
ONE_OPERAND = {
    **{f"math.{name}": (getattr(mp, name), ANY) for name in OF_ANY.split()},
    **{
        f"math.{name}": (getattr(mp, name), POSITIVE)
        for name in ["sqrt", "cbrt", "log", "log10", "log1p"]
    },
    **{f"math.{x}": (getattr(mp, x), SIGNED_UNIT) for x in ("asin", "acos", "atanh")},
    "math.exp2": (lambda x: 2**x, ANY),
    "math.log2": (lambda x: mp.log(x, 2), POSITIVE),
    "math.acosh": (mp.acosh, [1.0625, 9.0]),
    "math.fabs": (abs, [-2.0, 3.0]),
    "special.ndtr": (mp.ncdf, ANY),
    "special.log_ndtr": (lambda x: mp.log(mp.ncdf(x)), [-50.0, *ANY]),
    "special.ndtri": (ndtri, UNIT),
    "special.erfinv": (mp.erfinv, SIGNED_UNIT),
    "special.erfcinv": (lambda y: mp.erfinv(1 - y), [*UNIT, 1.75]),
    "special.erfcx": (lambda x: mp.exp(x * x) * mp.erfc(x), [*ANY, 7.0, 60.0, 1e4]),
    "special.gamma": (mp.gamma, [-2.25, 0.25, 9.5]),
    "special.gammaln": (lambda x: mp.log(abs(mp.gamma(x))), [-2.25, *POSITIVE]),
    "special.digamma": (mp.digamma, [-100.75, -2.25, 11.5, *POSITIVE]),
    "special.expit": (lambda x: 1 / (1 + mp.exp(-x)), [*ANY, 40.0]),
    "special.logit": (lambda p: mp.log(p / (1 - p)), UNIT),
    "special.i0": (lambda x: mp.besseli(0, x), ANY),
    "special.i1": (lambda x: mp.besseli(1, x), ANY),
    "special.i0e": (lambda x: mp.besseli(0, x) / mp.exp(abs(x)), [-3.5, 0.75]),
    "special.i1e": (lambda x: mp.besseli(1, x) / mp.exp(abs(x)), [-3.5, 0.75]),
}
PAIRS = [(0.75, 2.5), (3.0, 0.375)]
SIGNED_PAIRS = [*PAIRS, (-1.5, 2.0), (2.0, -3.0)]
# Both sums, a whole shape at which the fraction ends, and the expansion.
SHAPES = [*PAIRS, (0.001, 0.5), (0.25, 7.0), (2.0, 9.0), (400.0, 380.0), (4e4, 4.02e4)]
SEVERAL_OPERANDS = {
    "math.pow": (mp.power, PAIRS),
    "math.hypot": (mp.hypot, SIGNED_PAIRS),
    "math.atan2": (mp.atan2, SIGNED_PAIRS),
    "np.divide": (lambda x, y: x / y, SIGNED_PAIRS),
    "min": (min, SIGNED_PAIRS),
    "max": (max, SIGNED_PAIRS),
    "special.betaln": (lambda a, b: mp.log(mp.beta(a, b)), PAIRS),
    "special.xlogy": (lambda x, y: x * mp.log(y), PAIRS),
    "special.logaddexp": (lambda x, y: mp.log(mp.exp(x) + mp.exp(y)), SIGNED_PAIRS),
    "special.gammainc": (lambda a, x: 1 - mp.gammainc(a, x, regularized=True), SHAPES),
    "special.gammaincc": (lambda a, x: mp.gammainc(a, x, regularized=True), PAIRS),
    "special.betainc": (
        lambda a, b, x: mp.betainc(a, b, 0, x, regularized=True),
        [(0.5, 0.25, 0.125), (2.0, 3.0, 0.25), (2.0, 3.0, 0.875), (90.0, 30.0, 0.75)],
    ),
}
FUNCTIONS = SEVERAL_OPERANDS | {
    name: (function, [(x,) for x in points])
    for name, (function, points) in ONE_OPERAND.items()
}


def kernel_of(expression, names, dtype, folder):
    path = folder / "generated.py"
    path.write_text(
        "import math\nimport numpy as np\nimport kybos as kb\n"
        "from kybos import special\n@kb.kernel\n"
        f"def k({', '.join(f'{name}: kb.{dtype}' for name in names)}):\n"
        f"    return {expression}\n"
    )
    return runpy.run_path(str(path))["k"]


def slopes(kernel, names, point):
    gradient = kernel.sample(1, *point).grad(*names)
    return [gradient[name].value for name in names]


@pytest.mark.parametrize("dtype", ["f64", pytest.param("f32", marks=pytest.mark.full)])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_has_its_derivative(name, dtype, tmp_path):
    function, points = FUNCTIONS[name]
    names = "xyz"[: len(points[0])]
    kernel = kernel_of(f"{name}({', '.join(names)})", names, dtype, tmp_path)
    tolerance = {"f64": 2e-10, "f32": 1e-4}[dtype]
    # 1 - tanh(x)^2 is as accurate as tanh, and no more.
    floor = {"f64": 1e-16, "f32": 2e-7}[dtype] * (name == "math.tanh")
    for point in points:
        with mp.workdps(40):
            orders = np.eye(len(names), dtype=int).tolist()
            exact = [float(mp.re(mp.diff(function, point, x))) for x in orders]
        expected = pytest.approx(exact, rel=tolerance, abs=floor + 1e-30)
        assert slopes(kernel, names, point) == expected, point


def test_every_special_function_is_among_them():
    ops = Path(__file__).parents[3] / "include/kybos/Dialect/MathOps.td"
    names = re.findall(r'Kybos_SpecialOp<"(\w+)"', ops.read_text())
    assert names
    assert {f"special.{name}" for name in names} <= set(FUNCTIONS)


@pytest.mark.parametrize(
    ("expression", "point", "expected"),
    [
        ("abs(x) + y", (0.0, 1.0), [0, 1]),
        ("max(x, 0.0) + min(1.0, y)", (0.0, 1.0), [0, 0]),
        ("max(x, y)", (2.0, 2.0), [0.5, 0.5]),
        ("min(x, x) + y", (2.0, 2.0), [1, 1]),
        ("math.sqrt(max(x, 0.0)) + math.sqrt(max(0.0, y))", (0.0, -1.0), [0, 0]),
        ("math.sqrt(x * x + y * y) + math.hypot(x, y)", (0.0, 0.0), [0, 0]),
        ("max(x, 0.0) ** y", (-1.0, 0.5), [0, 0]),
        ("1 / (1 + math.exp(x)) + math.exp(-y / max(-x, 0.0))", (800.0, 1.0), [0, 0]),
        ("math.tanh(math.exp(x)) + y", (800.0, 1.0), [0, 1]),
        ("x ** 5.0 + y", (-2.0, 0.0), [80, 1]),
        ("math.sqrt(x) + y", (0.0, 1.0), [math.inf, 1]),
        ("np.where(kb.stop_gradient(x) > 0, math.sqrt(x), y)", (-1.0, 2.0), [0, 1]),
        ("math.log(x) if kb.stop_gradient(x) > 0 else x * y", (0.0, 2.0), [2, 0]),
        ("math.copysign(x, kb.stop_gradient(y))", (2.0, -1.0), [-1, 0]),
        ("kb.f32(x) * kb.f32(y) + kb.f32(kb.f16(x))", (0.1, 2.0), [3, np.float32(0.1)]),
    ],
)
def test_ties_and_singular_points(expression, point, expected, tmp_path):
    assert slopes(kernel_of(expression, "xy", "f64", tmp_path), "xy", point) == expected


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("1.0 if x > y else 0.0", "comparison"),
        ("np.floor(x)", "rounding"),
        ("int(x)", "cast to an integer"),
        ("math.fmod(x, y)", "remainder"),
        ("math.copysign(y, x)", "sign"),
        ("kb.bitcast(x, kb.i64)", "bits"),
    ],
)
def test_each_kind_of_jump_is_refused_at_its_line(expression, words, tmp_path):
    kernel = kernel_of(expression, "xy", "f64", tmp_path)
    with pytest.raises(kb.CompileError, match=f"generated.py:7:.*{words}.*`x`"):
        slopes(kernel, "x", (1.5, 1.0))
