"""mpmath's values of the special functions, and the distance from them in ULP."""

import math

import numpy as np
import scipy.special
from mpmath import mp


def erfcx(x):
    if x > 1e6:
        return (1 - 1 / (2 * x * x)) / (x * mp.sqrt(mp.pi))
    return mp.exp(x * x) * mp.erfc(x) if x > -1e6 else mp.inf


def ndtr(x):
    return mp.ncdf(min(max(x, -1000), 1000))


def log_ndtr(x):
    if x < 0:
        return mp.log(erfcx(-x / mp.sqrt(2)) / 2) - x * x / 2
    return mp.log1p(-ndtr(-x))


def erfcinv(c):
    if c > 1:
        return -erfcinv(2 - c)
    x = mp.mpf(scipy.special.erfcinv(max(float(c), 1e-320)))
    for _ in range(4 if c < 1e-300 else 1):
        x += mp.log(mp.erfc(x) / c) * erfcx(x) * mp.sqrt(mp.pi) / 2
    return x


def erfinv(y):
    if abs(y) < 1e-15:
        return y * mp.sqrt(mp.pi) / 2
    return erfcinv(1 - y)


def gammaln(x):
    return mp.loggamma(x).real


def digamma(x):
    return (
        mp.digamma(x)
        if x > 0
        else mp.digamma(1 - x) - mp.pi * mp.cospi(x) / mp.sinpi(x)
    )


def with_room(*numbers):
    """Enough precision for sums in which terms of these sizes cancel."""
    return mp.workprec(mp.prec + sum(abs(mp.mag(x)) for x in numbers))


def betaln(a, b):
    with with_room(a, b):
        return gammaln(a) + gammaln(b) - gammaln(a + b)


def log_beta_tail(a, b, x):
    """Below the mean, from a series of positive terms or else by quadrature."""
    log_power = a * mp.log(x) + b * mp.log1p(-x) - betaln(a, b)
    if log_power < -1000:
        return log_power
    if min(a, b) < 1e4 and x < 0.99:
        total, term, n = 1, 1, 0
        while term > mp.eps * total:
            term *= (a + b + n) * x / (a + 1 + n)
            total, n = total + term, n + 1
        return log_power + mp.log(total / a)
    scale = 1 / (abs(a - (a + b) * x) + mp.sqrt((a + b) * x * (1 - x)))
    return log_power + log_integral(
        lambda u: -a * u - (a + b) * mp.log1p(x * mp.expm1(-u)), min(scale, 1)
    )


def log_integral(exponent, scale):
    """Of exp(exponent(u)) from 0 up, where that falls off over `scale` or less."""
    precision = mp.prec

    def integrand(t):
        with mp.workprec(precision):
            return mp.exp(exponent(t * scale))

    ends = [0, 2]
    while integrand(ends[-1]) > 1e-22:
        ends.append(min(2 * ends[-1], ends[-1] + 8))
    with mp.workprec(70):
        return mp.log(mp.quad(integrand, ends, method="gauss-legendre") * scale)


def betainc(a, b, x):
    with with_room(a, b, x):
        if x * (a + b + 2) < a + 1:
            return mp.exp(log_beta_tail(a, b, x))
        if b < 1 and 1 - x > 0.99:
            return mp.betainc(a, b, 0, x, regularized=True)
        return -mp.expm1(log_beta_tail(b, a, 1 - x))


def gamma_tails(a, x):
    with with_room(a):
        log_power = a * mp.log(x) - x - mp.loggamma(a)
        if x < a + 8 and a < 1e4:
            lower = mp.exp(log_power) / a * mp.hyp1f1(1, a + 1, x)
            return lower, 1 - lower
        side = 1 if x > a else -1
        if log_power > -1000:
            log_power += log_integral(
                lambda u: a * side * u - x * mp.expm1(side * u),
                1 / (abs(a - x) + mp.sqrt(x)),
            )
        tail = mp.exp(max(log_power, -1000))
        return (1 - tail, tail)[::side]


def bessel(order, is_scaled):
    def value(x):
        if abs(x) > 1e25:
            size = 1 / mp.sqrt(2 * mp.pi * abs(x)) if is_scaled else mp.inf
            return size * mp.sign(x) ** order
        return mp.besseli(order, x) * mp.exp(-abs(x) if is_scaled else 0)

    return value


EXACT = {
    "ndtr": ndtr,
    "log_ndtr": log_ndtr,
    "ndtri": lambda p: -mp.sqrt(2) * erfcinv(2 * p),
    "erfinv": erfinv,
    "erfcinv": erfcinv,
    "erfcx": erfcx,
    "gamma": mp.gamma,
    "gammaln": gammaln,
    "digamma": digamma,
    "betaln": betaln,
    "gammainc": lambda a, x: gamma_tails(a, x)[0],
    "gammaincc": lambda a, x: gamma_tails(a, x)[1],
    "betainc": betainc,
    "expit": lambda x: 1 / (1 + mp.exp(-x)),
    "logit": lambda p: mp.log(p / (1 - p)),
    "xlogy": lambda x, y: x * mp.log(y),
    "logaddexp": lambda x, y: max(x, y) + mp.log1p(mp.exp(-abs(x - y))),
    "i0": bessel(0, False),
    "i0e": bessel(0, True),
    "i1": bessel(1, False),
    "i1e": bessel(1, True),
}

# Where a function is a difference that can cancel, the size of its terms.
SIZE_OF_TERMS = {
    "gammaln": lambda x: 1 if x < 0 else 0,
    "digamma": lambda x: math.log(3 - x) if x < 0 else 0,
    "betaln": lambda a, b: (
        1 if min(a, b) > 0 else 8 - min(a, b) + math.log(max(a, b, 1))
    ),
    "logaddexp": lambda x, y: -max(x, y),
}


def ulp_error(actual, exact, least=0):
    """In the spacing of floats at `exact`, or at `least` if that is larger."""
    limits = np.finfo(type(actual))
    if math.isnan(actual):
        return math.inf
    # Infinity is the value that follows the largest finite one.
    end = mp.ldexp(1, limits.maxexp)
    actual, exact = (max(min(x, end), -end) for x in (mp.mpf(float(actual)), exact))
    _, binade = mp.frexp(max(abs(exact), least, float(limits.smallest_normal)))
    return float(mp.ldexp(abs(actual - exact), limits.nmant + 1 - binade))


def errors(name, operands, results):
    found = []
    with mp.workprec(120):
        for *point, result in zip(*operands, results, strict=True):
            point = [float(x) for x in point]
            least = SIZE_OF_TERMS[name](*point) if name in SIZE_OF_TERMS else 0
            found.append(ulp_error(result, EXACT[name](*map(mp.mpf, point)), least))
    return np.array(found)
