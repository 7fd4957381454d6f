"""Exact sums, means and standard errors, as docs/reproducibility.md defines them.

Each function takes a list of Python numbers, and rounds its answer once.
"""

import math
from fractions import Fraction


def _rounded(x):
    try:
        return float(x)
    except OverflowError:
        return math.inf if x > 0 else -math.inf


def _rounded_root(x):
    # No midpoint of two floats lies strictly between neighbouring multiples of this.
    unit = Fraction(1, 2**1075)
    below = math.isqrt(math.floor(x / unit**2)) * unit
    return _rounded(below if below**2 == x else below + unit / 2)


def _not_finite(values):
    return [x for x in values if not math.isfinite(x)]


def total(values):
    if not any(isinstance(x, float) for x in values):
        return sum(values)
    return sum(_not_finite(values)) or _rounded(sum(map(Fraction, values)))


def mean(values):
    if not values:
        return math.nan
    return sum(_not_finite(values)) or float(sum(map(Fraction, values)) / len(values))


def standard_error(values):
    n = len(values)
    if n < 2 or _not_finite(values):
        return math.nan
    centre = sum(map(Fraction, values)) / n
    return _rounded_root(sum((Fraction(x) - centre) ** 2 for x in values) / (n - 1) / n)
