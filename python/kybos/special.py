"""Special functions, under SciPy's names and with the same bits on every device.

Each works in a kernel. Called from Python it runs that same code, and gives a
number for numbers and an `Array` of the broadcast shape for arrays. The result
is f32 if the floats among the arrays and NumPy scalars are, and otherwise f64.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from kybos._types import func
from kybos._vectorize import Vectorized

__all__ = [
    "betainc",
    "betaln",
    "digamma",
    "erfcinv",
    "erfcx",
    "erfinv",
    "expit",
    "gamma",
    "gammainc",
    "gammaincc",
    "gammaln",
    "i0",
    "i0e",
    "i1",
    "i1e",
    "log_ndtr",
    "logaddexp",
    "logit",
    "ndtr",
    "ndtri",
    "xlogy",
]


@functools.cache
def _vectorized(function: Callable[..., Any], count: int, widens: bool) -> Vectorized:
    @func
    def typed(x: Any) -> Any:
        return np.float64(x) if widens else x

    def of_one(x: Any) -> Any:
        return function(x)

    def of_two(first: Any, second: Any) -> Any:
        return function(typed(first), typed(second))

    def of_three(a: Any, b: Any, x: Any) -> Any:
        return function(typed(a), typed(b), typed(x))

    callers: list[Callable[..., Any]] = [of_one, of_two, of_three]
    return Vectorized(callers[count - 1])


def _is_double(operand: Any) -> bool:
    # By name, as a tensor's dtype is not NumPy's.
    name = str(getattr(operand, "dtype", ""))
    return name.endswith("float64") or isinstance(operand, list | tuple)


def _apply(function: Callable[..., Any], *operands: Any) -> Any:
    # A kernel refuses to mix f32 and f64, but SciPy's callers expect to.
    widens = any(map(_is_double, operands))
    result = _vectorized(function, len(operands), widens)(*operands)
    if not all(isinstance(x, int | float | np.generic) for x in operands):
        return result
    number = np.asarray(result)[()]
    return number if any(isinstance(x, np.generic) for x in operands) else float(number)


def ndtr(x: Any, /) -> Any:
    """The chance that a standard normal is below `x`.

    Args:
        x: Any number.

    Example:
        >>> round(kb.special.ndtr(1.0), 4)
        0.8413
    """
    return _apply(ndtr, x)


def log_ndtr(x: Any, /) -> Any:
    """`log(ndtr(x))`, also where `ndtr` underflows or rounds to 1.

    Args:
        x: Any number.

    Example:
        >>> round(kb.special.log_ndtr(-40.0), 4)
        -804.6084
    """
    return _apply(log_ndtr, x)


def ndtri(p: Any, /) -> Any:
    """The standard normal quantile: the inverse of `ndtr`.

    Args:
        p: A chance, from 0 to 1.

    Example:
        >>> round(kb.special.ndtri(0.975), 4)
        1.96
    """
    return _apply(ndtri, p)


def erfinv(y: Any, /) -> Any:
    """The inverse of `math.erf`.

    Args:
        y: A number from -1 to 1.

    Example:
        >>> round(kb.special.erfinv(0.5), 4)
        0.4769
    """
    return _apply(erfinv, y)


def erfcinv(y: Any, /) -> Any:
    """The inverse of `math.erfc`.

    Args:
        y: A number from 0 to 2.

    Example:
        >>> round(kb.special.erfcinv(1e-20), 4)
        6.6016
    """
    return _apply(erfcinv, y)


def erfcx(x: Any, /) -> Any:
    """`exp(x * x) * erfc(x)`, which does not underflow for a large `x`.

    Args:
        x: Any number.

    Example:
        >>> round(kb.special.erfcx(30.0), 4)
        0.0188
    """
    return _apply(erfcx, x)


def gamma(x: Any, /) -> Any:
    """The gamma function.

    Args:
        x: Any number.

    Example:
        >>> round(kb.special.gamma(5.0), 4)
        24.0
    """
    return _apply(gamma, x)


def gammaln(x: Any, /) -> Any:
    """`log(abs(gamma(x)))`.

    Args:
        x: Any number.

    Example:
        >>> round(kb.special.gammaln(100.0), 4)
        359.1342
    """
    return _apply(gammaln, x)


def digamma(x: Any, /) -> Any:
    """The derivative of `gammaln`.

    Args:
        x: Any number.

    Example:
        >>> round(kb.special.digamma(1.0), 4)
        -0.5772
    """
    return _apply(digamma, x)


def betaln(a: Any, b: Any, /) -> Any:
    """`gammaln(a) + gammaln(b) - gammaln(a + b)`, without that sum's cancellation.

    Args:
        a: The first shape.
        b: The second shape.

    Example:
        >>> round(kb.special.betaln(2.0, 3.0), 4)
        -2.4849
    """
    return _apply(betaln, a, b)


def gammainc(a: Any, x: Any, /) -> Any:
    """The chance that a gamma variate of shape `a` is below `x`.

    Args:
        a: The shape, which is positive.
        x: The limit, from 0 up.

    Example:
        >>> round(kb.special.gammainc(2.0, 1.0), 4)
        0.2642
    """
    return _apply(gammainc, a, x)


def gammaincc(a: Any, x: Any, /) -> Any:
    """The chance that a gamma variate of shape `a` is above `x`.

    Args:
        a: The shape, which is positive.
        x: The limit, from 0 up.

    Example:
        >>> round(kb.special.gammaincc(2.0, 1.0), 4)
        0.7358
    """
    return _apply(gammaincc, a, x)


def betainc(a: Any, b: Any, x: Any, /) -> Any:
    """The chance that a beta variate of shapes `a` and `b` is below `x`.

    Args:
        a: The first shape, which is positive.
        b: The second shape, which is positive.
        x: The limit, from 0 to 1.

    Example:
        >>> round(kb.special.betainc(2.0, 3.0, 0.5), 4)
        0.6875
    """
    return _apply(betainc, a, b, x)


def expit(x: Any, /) -> Any:
    """The logistic function, `1 / (1 + exp(-x))`.

    Args:
        x: Any number.

    Example:
        >>> round(kb.special.expit(1.0), 4)
        0.7311
    """
    return _apply(expit, x)


def logit(p: Any, /) -> Any:
    """`log(p / (1 - p))`: the inverse of `expit`.

    Args:
        p: A chance, from 0 to 1.

    Example:
        >>> round(kb.special.logit(0.75), 4)
        1.0986
    """
    return _apply(logit, p)


def xlogy(x: Any, y: Any, /) -> Any:
    """`x * log(y)`, or 0 if `x` is 0 and `y` is not NaN.

    Args:
        x: The factor.
        y: The logarithm's argument.

    Example:
        >>> round(kb.special.xlogy(0.0, 0.0), 4)
        0.0
    """
    return _apply(xlogy, x, y)


def logaddexp(x: Any, y: Any, /) -> Any:
    """`log(exp(x) + exp(y))`, without overflow.

    Args:
        x: The logarithm of one term.
        y: That of the other.

    Example:
        >>> round(kb.special.logaddexp(1000.0, 1000.0), 4)
        1000.6931
    """
    return _apply(logaddexp, x, y)


def i0(x: Any, /) -> Any:
    """The modified Bessel function of the first kind and order 0.

    Args:
        x: Any number.

    Example:
        >>> round(kb.special.i0(1.0), 4)
        1.2661
    """
    return _apply(i0, x)


def i0e(x: Any, /) -> Any:
    """`exp(-abs(x)) * i0(x)`.

    Args:
        x: Any number.

    Example:
        >>> round(kb.special.i0e(1.0), 4)
        0.4658
    """
    return _apply(i0e, x)


def i1(x: Any, /) -> Any:
    """The modified Bessel function of the first kind and order 1.

    Args:
        x: Any number.

    Example:
        >>> round(kb.special.i1(1.0), 4)
        0.5652
    """
    return _apply(i1, x)


def i1e(x: Any, /) -> Any:
    """`exp(-abs(x)) * i1(x)`.

    Args:
        x: Any number.

    Example:
        >>> round(kb.special.i1e(1.0), 4)
        0.2079
    """
    return _apply(i1e, x)
