"""Each item's derivative of each draw, against differences of SciPy's functions."""

import math
import runpy

import numpy as np
import pytest
from scipy import stats

import kybos as kb


def truncated(low, high, loc, scale):
    return stats.truncnorm((low - loc) / scale, (high - loc) / scale, loc, scale)


def triangular(left, mode, right):
    return stats.triang((mode - left) / (right - left), left, right - left)


# SciPy's distribution, and the parameters at which it is compared.
CONTINUOUS = {
    "normal": (stats.norm, [(1.0, 2.0), (1000.0, 0.5)]),
    "uniform": (lambda low, high: stats.uniform(low, high - low), [(-1.0, 2.5)]),
    "exponential": (lambda scale: stats.expon(0, scale), [(1.5,)]),
    "gumbel": (stats.gumbel_r, [(1.0, 2.0)]),
    "laplace": (stats.laplace, [(1.0, 2.0)]),
    "logistic": (stats.logistic, [(1.0, 2.0)]),
    "lognormal": (
        lambda mean, sigma: stats.lognorm(sigma, 0, math.exp(mean)),
        [(0.5, 0.75), (3.0, 0.01)],
    ),
    "pareto": (stats.lomax, [(2.5,)]),
    "power": (stats.powerlaw, [(2.5,)]),
    "rayleigh": (lambda scale: stats.rayleigh(0, scale), [(1.5,)]),
    "weibull": (stats.weibull_min, [(1.5,)]),
    "triangular": (triangular, [(-1.0, 0.5, 3.0)]),
    "wald": (lambda mean, scale: stats.invgauss(mean / scale, 0, scale), [(2.0, 3.0)]),
    "truncated_normal": (
        truncated,
        [(-1.0, 2.0, 0.3, 1.5), (-math.inf, 0.5, 0.3, 1.5), (12.0, 13.0, 0.3, 1.0)],
    ),
    "gamma": (
        lambda shape, scale: stats.gamma(shape, 0, scale),
        [(0.05, 2.0), (1.0, 1.0), (7.5, 0.5), (1e5, 1.0)],
    ),
    "loggamma": (stats.loggamma, [(0.01,), (3.0,)]),
    "chisquare": (stats.chi2, [(3.5,)]),
    "beta": (stats.beta, [(0.5, 0.75), (2.0, 5.0), (300.0, 900.0)]),
    "f": (stats.f, [(3.0, 7.5)]),
    "noncentral_chisquare": (stats.ncx2, [(0.75, 0.5), (3.0, 800.0)]),
    "noncentral_f": (stats.ncf, [(3.0, 7.5, 2.0), (1.5, 20.0, 400.0)]),
    "standard_t": (stats.t, [(2.5,), (50.0,)]),
}
SCORED_ONLY = {"vonmises": (lambda mu, kappa: stats.vonmises(kappa, mu), [(1.0, 2.0)])}
DISCRETE = {
    "bernoulli": (stats.bernoulli, [(0.4,)]),
    "poisson": (stats.poisson, [(0.5,), (300.0,)]),
    "binomial": (lambda p: stats.binom(12, p), [(0.3,)]),
    "geometric": (stats.geom, [(0.3,)]),
    "logseries": (stats.logser, [(0.8,)]),
    "negative_binomial": (stats.nbinom, [(2.5, 0.3)]),
}
# The parameters that move an edge of the support.
EDGES = {"uniform": "ab", "triangular": "ac", "truncated_normal": "ab"}
ITEMS = 8
# A rule of each kind. The others take long to compile, and run under --full.
QUICK = {"normal", "uniform", "lognormal", "gamma", "beta", "poisson", "binomial"}


def each_of(names):
    marks = {name: () if name in QUICK else pytest.mark.full for name in names}
    cases = [pytest.param(name, marks=mark) for name, mark in marks.items()]
    return pytest.mark.parametrize("name", cases)


def kernel_of(name, names, folder, dtype="f64"):
    """Gives the sample, and 1, whose derivative is the score."""
    path = folder / "generated.py"
    arguments = ", ".join(["12"] * (name == "binomial") + list(names))
    path.write_text(
        "import kybos as kb\n@kb.kernel\n"
        f"def k(rng: kb.Rng, {', '.join(f'{x}: kb.{dtype}' for x in names)}):\n"
        f"    return rng.{name}({arguments}), 1.0\n"
    )
    return runpy.run_path(str(path))["k"]


def difference(function, point, axis):
    if math.isinf(point[axis]):
        return np.zeros(ITEMS)
    step = 1e-5 * min(abs(point[axis]), 100) * (np.arange(len(point)) == axis)
    return (function(*(point + step)) - function(*(point - step))) / (2 * step[axis])


def each_item(sample, result, names, method):
    rows = [sample[i : i + 1].grad(*names, method=method) for i in range(ITEMS)]
    return {name: [row[name][result].value for row in rows] for name in names}


@each_of(CONTINUOUS)
def test_a_continuous_draw_keeps_its_quantile(name, tmp_path):
    law, points = CONTINUOUS[name]
    names = "abcd"[: len(points[0])]
    kernel = kernel_of(name, names, tmp_path)
    for point in points:
        sample = kernel.sample(ITEMS, *point, generator=kb.Generator(5))
        quantiles = law(*point).cdf(np.asarray(sample.to_array()[0]))
        found = each_item(sample, 0, names, "pathwise")
        for axis, each in enumerate(names):
            exact = difference(lambda *x, q=quantiles: law(*x).ppf(q), point, axis)
            assert found[each] == pytest.approx(exact, rel=1e-5, abs=1e-8), point


@each_of(x for x in CONTINUOUS | SCORED_ONLY | DISCRETE if x != "uniform")
def test_a_score_is_the_slope_of_the_log_density(name, tmp_path):
    law, points = (CONTINUOUS | SCORED_ONLY | DISCRETE)[name]
    names = "abcd"[: len(points[0])]
    inner = [each for each in names if each not in EDGES.get(name, "")]
    kernel = kernel_of(name, names, tmp_path)
    method, density = (
        ("pathwise", "logpmf") if name in DISCRETE else ("score", "logpdf")
    )
    for point in points:
        sample = kernel.sample(ITEMS, *point, generator=kb.Generator(5))
        values = np.asarray(sample.to_array()[0], float)
        found = each_item(sample, 1, inner, method)
        for each in inner:
            exact = difference(
                lambda *x, at=values: getattr(law(*x), density)(at),
                point,
                names.index(each),
            )
            assert found[each] == pytest.approx(exact, rel=2e-4, abs=1e-6), point


@pytest.mark.parametrize("name", EDGES)
def test_a_moving_edge_is_refused_under_scores(name, tmp_path):
    point = CONTINUOUS[name][1][0]
    sample = kernel_of(name, "abcd"[: len(point)], tmp_path).sample(2, *point)
    for each in EDGES[name]:
        with pytest.raises(kb.CompileError, match=f"`{each}` and moves an edge"):
            sample.grad(each, method="score")


@pytest.mark.parametrize(
    ("name", "point"), [("zipf", (2.5,)), ("vonmises", (0.5, 2.0))]
)
def test_a_draw_without_a_rule_is_refused_by_name(name, point, tmp_path):
    sample = kernel_of(name, "abcd"[: len(point)], tmp_path).sample(2, *point)
    with pytest.raises(kb.CompileError, match=f"this {name} draw .* no rule"):
        sample.grad("a")


@pytest.mark.parametrize("engine", ["philox", "sfc64"])
def test_a_scale_of_zero_still_shows_the_variate(engine, tmp_path):
    kernel = kernel_of("normal", "ab", tmp_path, "f32")
    standard, _ = kernel.map(ITEMS, 0, 1, generator=kb.Generator(5, engine=engine))
    sample = kernel.sample(ITEMS, 3, 0, generator=kb.Generator(5, engine=engine))
    assert each_item(sample, 0, "b", "pathwise")["b"] == np.asarray(standard).tolist()


@pytest.mark.parametrize(
    ("name", "edge"),
    [("bernoulli", 0.0), ("bernoulli", 1.0), ("poisson", 0.0), ("gamma", 0.0)],
)
def test_a_derivative_at_a_certain_outcome_is_nan_and_not_zero(name, edge, tmp_path):
    sample = kernel_of(name, "a", tmp_path).sample(100, edge)
    assert math.isnan(sample.grad("a")["a"][0].value)


def slope_of(expression, point, folder):
    path = folder / "generated.py"
    path.write_text(
        "import math\nimport numpy as np\nimport kybos as kb\n@kb.kernel\n"
        f"def k(rng: kb.Rng, x: float):\n    return {expression}\n"
    )
    sample = runpy.run_path(str(path))["k"].sample(50, point, generator=kb.Generator(1))
    return sample.grad("x")["x"].value


@pytest.mark.parametrize(
    "expression",
    [
        "rng.bernoulli(math.exp(-x))",
        "rng.bernoulli(1 - math.exp(-x))",
        "rng.choice(3, p=np.array([x, 0.5, 0.5 - x]))",
        "rng.multinomial(4, (x, 0.5, 0.5 - x))[0]",
        "rng.multivariate_normal((0, 0), np.array([[1, 1 - x], [1 - x, 1]]))[1] ** 2",
        pytest.param("rng.dirichlet((x, 1.0))[1]", marks=pytest.mark.full),
    ],
)
def test_a_parameter_that_leaves_its_edge_has_no_finite_slope(expression, tmp_path):
    assert not math.isfinite(slope_of(expression, 0.0, tmp_path))


@pytest.mark.parametrize(
    "draw",
    [
        "rng.bernoulli(1 / (1 + math.exp(-x)))",
        "rng.bernoulli(math.exp(x) / (1 + math.exp(x)))",
        "rng.bernoulli(0.5 * (1 + math.erf(-x / 5)))",
        "rng.choice(2, p=np.array([0 * x, 1.0]))",
        "rng.multinomial(4, (0 * x, 1.0))[1]",
    ],
)
def test_a_chance_that_stays_at_its_edge_adds_no_score(draw, tmp_path):
    assert slope_of(f"x + {draw}", 50.0, tmp_path) == 1


def test_a_certain_outcome_that_stays_certain_adds_nothing():
    @kb.kernel
    def counts(rng: kb.Rng, rate: float, present: int):
        return rate + rng.poisson(rate * present) + rng.bernoulli(1 - math.exp(-rate))

    assert counts.sample(100, 50.0, 0).grad("rate")["rate"].value == 1


def test_a_repeated_stream_is_refused_only_under_scores():
    @kb.kernel
    def antithetic(rng: kb.Rng, mean: float):
        twin = rng.clone()
        return rng.normal(mean, 1.0) + twin.normal(mean, 1.0)

    sample = antithetic.sample(10, 1.0)
    assert sample.grad("mean")["mean"].value == 2
    with pytest.raises(kb.CompileError, match="draws are repeated"):
        sample.grad("mean", method="score")


def test_a_repeated_stream_has_no_implicit_derivative():
    @kb.kernel
    def coupled(rng: kb.Rng, shape: float, scale: float):
        twin = rng.clone()
        return rng.gamma(shape, scale) / twin.gamma(shape, 1.0)

    sample = coupled.sample(10, 2.0, 3.0)
    assert sample.grad("scale")["scale"].value == pytest.approx(1)
    with pytest.raises(kb.CompileError, match="draws are repeated"):
        sample.grad("shape")


def test_scores_pass_a_jump_after_a_dirichlet_draw():
    @kb.kernel
    def majority(rng: kb.Rng, a: float):
        return rng.dirichlet((a, 1.0))[0] > 0.5

    # The mean is 1 - 2^-a.
    sample = majority.sample(20_000, 0.5, generator=kb.Generator(1))
    found = sample.grad("a", method="score")["a"]
    assert abs(found.value - 0.5**0.5 * math.log(2)) < 4 * found.stderr < 0.05
