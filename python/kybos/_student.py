"""Student's t distribution, in decimal arithmetic, which is the same everywhere."""

from __future__ import annotations

import decimal
import functools
from decimal import Decimal

# A level may be within 1e-16 of 1, and the degrees of freedom near 1e19.
_CONTEXT = decimal.Context(prec=70)
_NEGLIGIBLE = Decimal("1e-50")
_HALF = Decimal("0.5")
_PI = Decimal("3.14159265358979323846264338327950288419716939937510582097494")


def _scale(freedom: int) -> Decimal:
    """1 / B(1/2, freedom/2)."""
    if freedom <= 10_000:
        scale = 1 / _PI if freedom % 2 else _HALF
        for step in range(2 - freedom % 2, freedom, 2):
            scale = scale * (step + 1) / step
        return scale
    # Stirling's series for log(Gamma(z + 1/2) / Gamma(z)), to within 1e-35.
    z = Decimal(freedom) / 2
    rest = -1 / (8 * z) + 1 / (192 * z**3) - 1 / (640 * z**5) + 17 / (14336 * z**7)
    return (z / _PI).sqrt() * rest.exp()


def _beta(x: Decimal, a: Decimal, b: Decimal) -> Decimal:
    """The incomplete beta integral, for an x of at most 1/2."""
    term = total = Decimal(1)
    step = 0
    while term > total * _NEGLIGIBLE:
        term *= (a + b + step) * x / (a + 1 + step)
        total += term
        step += 1
    return x**a * (1 - x) ** b * total / a


@functools.lru_cache(maxsize=64)
def critical_value(level: float, freedom: int) -> float:
    """The t for which the chance of a value between -t and t is `level`."""
    with decimal.localcontext(_CONTEXT):
        scale, half = _scale(freedom), Decimal(freedom) / 2
        t = chance = Decimal(0)
        # The chance is concave in t, so Newton's steps rise and never overshoot.
        while True:
            rest = freedom / (freedom + t * t)
            slope = 2 * scale * rest ** (half + _HALF) / Decimal(freedom).sqrt()
            step = (Decimal(level) - chance) / slope
            t += step
            if step <= t * Decimal("1e-12"):
                return float(t)
            x = t * t / (freedom + t * t)
            if x <= _HALF:
                chance = scale * _beta(x, _HALF, half)
            else:
                chance = 1 - scale * _beta(1 - x, half, _HALF)
