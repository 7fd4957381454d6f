"""The model's math functions and draws.

docs/math.md bounds a function's error and does not define its bits. So those come
from a kernel of that one call, and must lie close to NumPy's or Python's value.
"""

import functools
import math

import numpy as np

import kybos as kb
from differential.model.arithmetic import FLOATS, Failure, f64
from model.streams import flush

EXACT = {
    **{f: f for f in (np.floor, np.ceil, np.trunc, np.rint, np.sqrt)},
    math.sqrt: np.sqrt,
    math.fabs: np.fabs,
    math.fmod: np.fmod,
    math.copysign: np.copysign,
    math.degrees: lambda x: x * (180 / math.pi),
    math.radians: lambda x: x * (math.pi / 180),
}
PREDICATES = math.isnan, math.isinf, math.isfinite
ROUNDINGS = {
    math.floor: np.floor,
    math.ceil: np.ceil,
    math.trunc: np.trunc,
    round: np.rint,
}
APPROXIMATE = {
    getattr(math, name): getattr(np, name, getattr(math, name))
    for names in (
        "cbrt exp exp2 expm1 log log2 log10 log1p pow sin cos tan asin acos atan",
        "atan2 sinh cosh tanh erf erfc asinh acosh atanh hypot",
    )
    for name in names.split()
}
TAKE_TWO = math.pow, math.atan2, math.hypot, math.fmod, math.copysign
ULPS = 6


@functools.cache
def _compiled(function):
    def of_one(x):
        return function(x)

    def of_two(x, y):
        return function(x, y)

    return kb.vectorize(of_two if function in TAKE_TWO else of_one)


def approximate(function, *arguments):
    T = type(arguments[0])
    with kb.device_context("native"):
        value = np.asarray(_compiled(function)(*(np.array([x]) for x in arguments)))[0]
    # Of two arrays, since NumPy takes a root for a scalar power of 0.5.
    wide = [np.full(2, x, f64) if function is math.pow else f64(x) for x in arguments]
    near = T(np.ravel(APPROXIMATE[function](*wide))[0])
    is_close = value == near or abs(value - near) <= ULPS * np.spacing(abs(near))
    if not (np.isnan(value) if np.isnan(near) else is_close):
        raise ArithmeticError(f"{function.__name__}{arguments} is {value}, not {near}")
    return value


DRAWS = {
    "bits": {},
    "random": {},
    "uniform": {"low": 0, "high": 1},
    "normal": {"loc": 0, "scale": 1},
    "exponential": {"scale": 1},
    "gamma": {"shape": None, "scale": 1},
    "beta": {"a": None, "b": None},
    "integers": {"low": None, "high": None},
    "bernoulli": {"p": 0.5},
    "poisson": {"lam": 1},
    "binomial": {"n": None, "p": None},
}
"""Their parameters, with the defaults."""

_DOMAINS = {
    "uniform": lambda low, high: low <= high and math.isfinite(high - low),
    "normal": lambda loc, scale: scale >= 0,
    "exponential": lambda scale: scale >= 0,
    "gamma": lambda shape, scale: shape >= 0 and scale >= 0,
    "beta": lambda a, b: a > 0 and b > 0,
    "integers": lambda low, high: low < high,
    "bernoulli": lambda p: 0 <= p <= 1,
    "poisson": lambda lam: 0 <= lam <= 2**62,
    "binomial": lambda n, p: n >= 0 and 0 <= p <= 1,
}


def draw(name, T, rng, *parameters):
    seen = [flush(x) if type(x) in FLOATS else x for x in parameters]
    if seen and not (all(map(math.isfinite, seen)) and _DOMAINS[name](*seen)):
        raise Failure(ValueError)
    value = rng.draw("uniform" if name == "random" else name, T, *parameters)
    return value if T in FLOATS else value.item()
