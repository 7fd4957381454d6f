"""Parameters at which to test the distributions of docs/distributions.md.

Each case has slightly wrong parameters too, and each distribution an independent
cumulative function.
"""

import mpmath
import numpy as np
from scipy import special, stats

INF = np.inf


def _scipy(make):
    return lambda x, *parameters: make(*parameters).cdf(x)


def _vonmises(x, mu, kappa):
    # SciPy's goes on rising by 1 with each turn.
    if kappa == 0:
        return (x + np.pi) / (2 * np.pi)
    return stats.vonmises.cdf(x - mu, kappa) - stats.vonmises.cdf(-np.pi - mu, kappa)


def _zipf(x, a):
    beyond = special.zeta(a, 2.0**63)
    return 1 - (special.zeta(a, x + 1) - beyond) / (special.zeta(a) - beyond)


def _each(function):
    """In as many digits as the narrowest and the farthest intervals cancel."""

    @mpmath.workdps(80)
    def cumulative(x, *parameters):
        numbers = [mpmath.mpf(one) for one in parameters]
        return np.array([float(function(mpmath.mpf(one), *numbers)) for one in x])

    return cumulative


@_each
def _truncated_normal(x, low, high, loc, scale):
    side = 1 if low - loc > loc - high else -1
    first, here, last = (
        mpmath.ncdf(side * (loc - one) / scale) for one in (low, min(x, high), high)
    )
    return (here - first) / (last - first)


@_each
def _wald(x, mean, scale):
    root = mpmath.sqrt(scale / x)
    mirrored = mpmath.exp(2 * scale / mean) * mpmath.ncdf(-root * (x / mean + 1))
    return mpmath.ncdf(root * (x / mean - 1)) + mirrored


@_each
def _f(x, dfnum, dfden):
    a, b, odds = dfnum / 2, dfden / 2, dfnum * x / dfden
    if odds < 1:
        return mpmath.betainc(a, b, 0, odds / (1 + odds), regularized=True)
    return 1 - mpmath.betainc(b, a, 0, 1 / (1 + odds), regularized=True)


CUMULATIVE = {
    "lognormal": lambda x, mean, sigma: special.ndtr((np.log(x) - mean) / sigma),
    "gumbel": _scipy(stats.gumbel_r),
    "laplace": _scipy(stats.laplace),
    "logistic": _scipy(stats.logistic),
    "pareto": _scipy(stats.lomax),
    "power": _scipy(stats.powerlaw),
    "rayleigh": _scipy(lambda scale: stats.rayleigh(0, scale)),
    "weibull": _scipy(stats.weibull_min),
    "triangular": _scipy(lambda a, m, b: stats.triang((m - a) / (b - a), a, b - a)),
    "standard_cauchy": _scipy(lambda scale=1: stats.cauchy(0, scale)),
    "standard_t": _scipy(stats.t),
    "vonmises": _vonmises,
    "wald": _wald,
    "loggamma": _scipy(stats.loggamma),
    "chisquare": _scipy(stats.chi2),
    "noncentral_chisquare": _scipy(stats.ncx2),
    "f": lambda x, *df: _f(x, *df) if min(df) < 0.1 else stats.f.cdf(x, *df),
    "noncentral_f": _scipy(stats.ncf),
    "truncated_normal": _truncated_normal,
    "geometric": _scipy(stats.geom),
    "logseries": lambda x, p: 1 - stats.logser.sf(x, p),
    "negative_binomial": _scipy(stats.nbinom),
    "zipf": _zipf,
    "hypergeometric": _scipy(lambda good, bad, n: stats.hypergeom(good + bad, good, n)),
}

# Gamma variates change their method at a shape of 1, which is 2 degrees of freedom. A
# truncated normal changes its own at a narrow interval and at a far one.
FLOAT_CASES = [
    ("lognormal", (0.5, 0.25), (0.507, 0.25)),
    ("lognormal", (-20, 400), (-8, 400)),
    ("gumbel", (1, 2), (1.06, 2)),
    ("gumbel", (0, 1e-30), (0, 1.03e-30)),
    ("laplace", (-3, 0.5), (-3, 0.52)),
    ("laplace", (0, 1e37), (0, 1.04e37)),
    ("logistic", (2, 3), (2, 3.1)),
    ("logistic", (0, 1e-30), (4e-32, 1e-30)),
    ("pareto", (3,), (3.08,)),
    ("pareto", (1e-3,), (1.06e-3,)),
    ("pareto", (1e25,), (1.03e25,)),
    ("power", (2.5,), (2.56,)),
    ("power", (1e-3,), (1.06e-3,)),
    ("power", (300,), (308,)),
    ("rayleigh", (2,), (2.03,)),
    ("rayleigh", (1e-30,), (1.015e-30,)),
    ("weibull", (1.5,), (1.54,)),
    ("weibull", (2e-3,), (2.4e-3,)),
    ("weibull", (500,), (515,)),
    ("triangular", (-1, 0.5, 4), (-1, 0.57, 4)),
    ("triangular", (0, 0, 1e30), (0, 2e28, 1e30)),
    ("triangular", (-1e-30, 0, 0), (-1e-30, -2e-32, 0)),
    ("standard_cauchy", (), (1.04,)),
    ("standard_t", (1,), (1.03,)),
    ("standard_t", (5,), (5.5,)),
    ("standard_t", (0.02,), (0.0206,)),
    ("standard_t", (1e30,), (60,)),
    ("vonmises", (0, 0), (0, 0.02)),
    ("vonmises", (1, 0.5), (1, 0.53)),
    ("vonmises", (-100, 4), (-100, 4.15)),
    ("vonmises", (3, 30), (3, 31.2)),
    ("vonmises", (0, 1e12), (0, 1.04e12)),
    ("wald", (1, 3), (1, 3.1)),
    ("wald", (1e15, 1e-15), (1e15, 1.04e-15)),
    ("wald", (2, 1e6), (2, 1.04e6)),
    ("loggamma", (1e-20,), (1.03e-20,)),
    ("loggamma", (0.999,), (1.02,)),
    ("loggamma", (50,), (50.2,)),
    ("chisquare", (2e-3,), (2.1e-3,)),
    ("chisquare", (1,), (1.03,)),
    ("chisquare", (2,), (2.04,)),
    ("chisquare", (1e5,), (1e5 + 12,)),
    ("noncentral_chisquare", (0.05, 0.5), (0.05, 0.53)),
    ("noncentral_chisquare", (1, 4), (1, 4.1)),
    ("noncentral_chisquare", (3, 0), (3, 0.06)),
    ("noncentral_chisquare", (5, 1e5), (5, 1e5 + 16)),
    ("f", (5, 8), (5.2, 8)),
    ("f", (1, 30), (1.03, 30)),
    ("f", (4, 1.5), (4, 1.56)),
    ("f", (2e-3, 4e-3), (2.1e-3, 4e-3)),
    ("f", (1e5, 1e5), (1.08e5, 1e5)),
    ("noncentral_f", (3, 20, 3), (3, 20, 3.1)),
    ("noncentral_f", (0.5, 6, 1), (0.5, 6, 1.05)),
    ("noncentral_f", (4, 1, 50), (4, 1, 52.5)),
    ("truncated_normal", (-1, 2, 0, 1), (-1, 2, 0.03, 1)),
    ("truncated_normal", (-INF, INF, 3, 2), (-INF, INF, 3, 2.04)),
    ("truncated_normal", (-INF, -3, 1, 2), (-INF, -3, 1.16, 2)),
    ("truncated_normal", (7.9, INF, 0, 1), (7.9, INF, 0.25, 1)),
    ("truncated_normal", (8, 8.2, 0, 1), (8, 8.2, 0.5, 1)),
    ("truncated_normal", (0, INF, -31.9, 1), (0, INF, -31, 1)),
    ("truncated_normal", (-0.1, 0, 32, 1), (-0.1, 0, 31, 1)),
    ("truncated_normal", (0, 1, -1e12, 1), (0, 1, -1.03e12, 1)),
    ("truncated_normal", (0, 1e-6, -1e6, 1), (0, 1e-6, -1.08e6, 1)),
    ("truncated_normal", (-1, 1, 0, 1e20), (-1, 1, 0, 3)),
]

# A hypergeometric count changes its method at a mean of 200, and has two symmetries.
COUNT_CASES = [
    ("geometric", (0.3,), (0.306,)),
    ("geometric", (0.999,), (0.9994,)),
    ("geometric", (1e-19,), (1.03e-19,)),
    ("logseries", (0.6,), (0.612,)),
    ("logseries", (1e-3,), (1.5e-3,)),
    ("logseries", (1 - 1e-12,), (1 - 2e-12,)),
    ("negative_binomial", (5, 0.4), (5, 0.404)),
    ("negative_binomial", (0.01, 1e-6), (0.0106, 1e-6)),
    ("negative_binomial", (1e9, 1 - 1e-8), (1.008e9, 1 - 1e-8)),
    ("negative_binomial", (30, 1e-12), (30.15, 1e-12)),
    ("zipf", (2,), (2.02,)),
    ("zipf", (1.1,), (1.103,)),
    ("zipf", (1 + 1e-6,), (1.002,)),
    ("zipf", (8,), (8.4,)),
    ("hypergeometric", (7, 13, 5), (7, 14, 5)),
    ("hypergeometric", (60, 40, 90), (60, 41, 90)),
    ("hypergeometric", (400, 400, 400), (400, 402, 400)),
    ("hypergeometric", (400, 401, 400), (400, 399, 400)),
    ("hypergeometric", (700, 300, 600), (700, 302, 600)),
    ("hypergeometric", (30, 10**9 - 1, 10**8), (30, 10**9 - 1, 102 * 10**6)),
    ("hypergeometric", (11, 10**5, 5 * 10**4), (11, 10**5, 504 * 10**2)),
    ("hypergeometric", (10**9 - 1, 10**8, 4000), (10**9 - 1, 1002 * 10**5, 4000)),
]


# The domain's corners, where only the support is checked. `most` and `least` are the
# type's largest and almost smallest normal numbers.
def corners(least, most):
    ends = least, 1, most
    pairs = [(a, b) for a in ends for b in ends]
    places = [(loc, scale) for loc in (-most, 0, most) for scale in (0, *ends)]
    bounds = [(-INF, -most), (most, INF), (-most, most), (0, least), (1, 1 + 2**-20)]
    return {
        **dict.fromkeys(["lognormal", "gumbel", "laplace", "logistic"], places),
        **dict.fromkeys(
            ["pareto", "power", "rayleigh", "weibull", "standard_t", "loggamma"],
            [(a,) for a in ends],
        ),
        "chisquare": [(a,) for a in ends],
        "triangular": [
            (0, 0, least),
            (-most, 0, 0),
            (1, 1, 1 + 2**-20),
            (0, least, most),
        ],
        "vonmises": places,
        **dict.fromkeys(["wald", "noncentral_chisquare", "f"], pairs),
        "noncentral_f": [(*pair, nonc) for pair in pairs for nonc in (0, *ends)],
        "truncated_normal": [
            (*bound, *place) for bound in bounds for place in places if place[1]
        ],
    }


def support(name, parameters, dtype):
    """The lowest and the highest sample."""
    if name == "hypergeometric":
        good, bad, n = parameters
        return max(0, n - bad), min(n, good)
    if np.dtype(dtype).kind == "i":
        return int(name != "negative_binomial"), 2**63 - 1
    least, most = (float(x) for x in (np.finfo(dtype).tiny, np.finfo(dtype).max))
    if name in ("triangular", "truncated_normal"):
        low, high = parameters[0], parameters[2 if name == "triangular" else 1]
        return max(float(dtype(low)), -most), min(float(dtype(high)), most)
    is_positive = name in ("lognormal", "weibull", "wald", "f", "noncentral_f")
    if is_positive or name.endswith("chisquare"):
        return least, most
    others = {"pareto": (0, most), "rayleigh": (0, most), "power": (0, 1)}
    return (others | {"vonmises": (-np.pi, np.pi)}).get(name, (-most, most))
