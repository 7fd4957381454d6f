"""Runs a kernel's text in CPython, on dual numbers.

Python itself does the control flow, and NumPy the arrays. The derivatives are the
textbook's, and share nothing with the compiler's rules.
"""

import functools
import math
import types

import numpy as np

import kybos as kb


class Dual:
    """A value and its derivative by each input. `size` is what the derivative would
    be if no terms cancelled, which is the scale of its rounding errors."""

    def __init__(self, value, slope=0.0, size=0.0):
        self.value, self.slope, self.size = float(value), slope, size

    def __add__(self, other):
        return chain(self.value + plain(other), (self, 1), (other, 1))

    def __sub__(self, other):
        return chain(self.value - plain(other), (self, 1), (other, -1))

    def __mul__(self, other):
        y = plain(other)
        return chain(self.value * y, (self, y), (other, self.value))

    def __truediv__(self, other):
        x, y = self.value, plain(other)
        return chain(x / y, (self, 1 / y), (other, -x / y**2))

    def __rsub__(self, other):
        return Dual(other) - self

    def __rtruediv__(self, other):
        return Dual(other) / self

    def __neg__(self):
        return chain(-self.value, (self, -1))

    def __abs__(self):
        return chain(abs(self.value), (self, np.sign(self.value)))

    __radd__, __rmul__ = __add__, __mul__


def plain(x):
    return x.value if isinstance(x, Dual) else float(x)


def chain(value, *terms):
    """`terms` pairs each operand with its partial derivative."""
    duals = [(x, partial) for x, partial in terms if isinstance(x, Dual)]
    return Dual(
        value,
        sum(x.slope * partial for x, partial in duals),
        sum(x.size * abs(partial) for x, partial in duals),
    )


def extreme(is_better, x, y):
    """Each operand has half of a tie. No random kernel ties with a literal."""
    share = 0.5 if plain(x) == plain(y) else float(is_better(plain(x), plain(y)))
    return chain(plain(x if share else y), (x, share), (y, 1 - share))


@kb.kernel
def _library(x: float) -> tuple[float, float, float, float, float, float]:
    return (
        math.sin(x),
        math.cos(x),
        math.tanh(x),
        math.exp(x),
        math.log1p(x),
        math.atan(x),
    )


def _function(number, derivative):
    """The library gives the value, so that the model takes the kernel's branches."""

    def apply(x):
        value = _library.map(1, plain(x), device="native")[number].item()
        return chain(value, (x, derivative(plain(x))))

    return apply


MATH = types.SimpleNamespace(
    sin=_function(0, math.cos),
    cos=_function(1, lambda x: -math.sin(x)),
    tanh=_function(2, lambda x: math.cosh(min(abs(x), 300)) ** -2),
    exp=_function(3, math.exp),
    log1p=_function(4, lambda x: 1 / (1 + x)),
    atan=_function(5, lambda x: 1 / (1 + x * x)),
    sqrt=lambda x: chain(math.sqrt(plain(x)), (x, 0.5 / math.sqrt(plain(x)))),
)
NAMES = {
    "math": MATH,
    "np": types.SimpleNamespace(zeros=lambda shape: np.full(shape, Dual(0), object)),
    "kb": types.SimpleNamespace(stop_gradient=plain),
    "min": functools.partial(extreme, float.__lt__),
    "max": functools.partial(extreme, float.__gt__),
}


class Rng:
    """Draws from a model of a stream, and adds up the scores in `chances`."""

    def __init__(self, stream, chances):
        self.stream, self.chances = stream, chances

    def _draw(self, name, *parameters, dtype=np.float64):
        return self.stream.draw(
            name, dtype, *(np.float64(plain(x)) for x in parameters)
        )

    def random(self):
        return float(self._draw("uniform"))

    def normal(self, loc=None, scale=None):
        if loc is None:
            return float(self._draw("normal"))
        return loc + scale * self.normal()

    def exponential(self, scale):
        return scale * float(self._draw("exponential"))

    def bernoulli(self, p):
        coin = bool(self._draw("bernoulli", p, dtype=np.bool_))
        self.chances.append(chain(0, (p, 1 / (plain(p) - (not coin)))))
        return coin

    def poisson(self, lam):
        count = int(self._draw("poisson", lam, dtype=np.int64))
        self.chances.append(chain(0, (lam, count / plain(lam) - 1)))
        return count

    def fold_in(self, number):
        return Rng(self.stream.fold_in(number), self.chances)


def as_inputs(values):
    """Numbers and arrays, as duals with one direction for each of their elements."""
    units = iter(np.eye(sum(map(np.size, values))))

    def seed(x):
        unit = next(units)
        return Dual(x, unit, unit)

    return [np.frompyfunc(seed, 1, 1)(x) for x in values]


def estimates(function, item, stream, arguments):
    """For each element of the item's results: its value, and its term of the
    derivative of the mean, scores included."""
    chances = []
    results = function(item, Rng(stream, chances), *arguments)
    score = sum(chances, Dual(0))
    results = results if isinstance(results, tuple) else (results,)
    return [
        chain(plain(x), (x, 1), (score, plain(x)))
        for result in results
        for x in np.ravel(result)
    ]
