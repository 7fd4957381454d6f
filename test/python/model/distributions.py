"""The single numbers of docs/distributions.md, one value at a time.

It shares no code with Kybos but the math functions, which the page takes as given.
Each sampler takes the variate or the substream, and then the parameters.
"""

import itertools
import math

import numpy as np

import kybos as kb
from kybos import special
from model import streams
from model.streams import (
    e,
    exp,
    exponential_of,
    f32,
    f64,
    flush,
    gamma_base,
    group,
    log,
    log1p,
    normals_of,
    stirling,
    uniform_of,
    weight,
)

NAMES = [
    *("lognormal", "gumbel", "laplace", "logistic", "pareto", "power", "rayleigh"),
    *("weibull", "triangular", "standard_cauchy", "standard_t", "vonmises", "wald"),
    *("loggamma", "chisquare", "noncentral_chisquare", "f", "noncentral_f"),
    *("geometric", "logseries", "negative_binomial", "zipf", "hypergeometric"),
    "truncated_normal",
]
FROM_A_WORD = {*NAMES[1:10], "geometric", "truncated_normal"}


def _library(function):
    @kb.vectorize
    def compiled(x):
        return function(x)

    def call(x):
        with kb.device_context("native"):
            return np.asarray(compiled(np.array([x])))[0]

    return call


expm1, atan = _library(math.expm1), _library(math.atan)
ndtr, ndtri = _library(special.ndtr), _library(special.ndtri)


def near(p):
    return e(1 - p) - ((1 - (1 - p)) - p)


def L(p, q):
    return e(q) if p >= 0.5 else near(p)


class Word:
    def __init__(self, w, T):
        self.T, width = T, streams.width_of(T)
        self.inverted = w ^ (2**width - 1)
        self.upper = w >= 2 ** (width - 1)
        self.sign = 1 if self.upper else -1
        m = self.inverted if self.upper else w
        self.t = t = T((m | 1) * 2.0**-32 if T is f32 else ((m >> 11) + 0.5) / 2**53)
        self.below, self.above = (1 - t, t) if self.upper else (t, 1 - t)
        self.X = e(t) if self.upper else near(t)
        a = 2 * (0.5 - t if t > 0.25 else t)
        sine = a * streams.horner(a * a, streams.coefficients("normalSine", T))
        cosine = streams.horner(a * a, streams.coefficients("normalCosine", T))
        self.sine, self.cosine = (cosine, sine) if t > 0.25 else (sine, cosine)

    def __invert__(self):
        return Word(self.inverted, self.T)


def clamp(x, low, high):
    return type(x)(min(max(x, low), high))


def finite(x):
    return flush(clamp(x, np.finfo(x).min, np.finfo(x).max))


def positive(x):
    return clamp(x, np.finfo(x).tiny, np.finfo(x).max)


def place(loc, scale, x):
    return finite(loc + flush(scale * x))


def count(x, k):
    return int(x) + k if x < 2.0**63 else 2**63 - 1


def triangular(v, left, mode, right):
    width = flush(right - left)
    rising, falling = (flush(flush(d) / width) for d in (mode - left, right - mode))
    if v.below <= rising:
        x = left + flush(width * np.sqrt(flush(v.below * rising)))
    else:
        x = right - flush(width * np.sqrt(flush(v.above * falling)))
    return clamp(flush(x), left, right)


def cauchy(w):
    return w.sign * (w.cosine / w.sine)


def standard_t(substream, df):
    T = type(df)
    w0, w1 = (Word(w, T) for w in group(substream, 0, T)[:2])
    d = min(df, T(2**60))
    g = expm1(w0.X / d)
    radius = np.sqrt(d * g) * np.sqrt(g * 0.5 + 1)
    return finite(w1.sign * (radius * max(w1.cosine, T(2**-60))))


def vonmises(substream, mu, kappa):
    T = type(mu)
    edge = np.nextafter(T(math.pi), T(0)) if T is f32 else T(math.pi)

    def wrap(x):
        turned = x - math.tau if x > edge else x + math.tau if x < -edge else x
        return clamp(turned, -edge, edge)

    least = 0.5 + 0.5 / (np.sqrt(1 + 4 * (kappa * kappa)) + 2 * kappa)
    h = least * 0.5
    spread, steep = np.sqrt(h) / np.sqrt(h + kappa), least * (kappa / (h + kappa))
    for g in itertools.count():
        words = group(substream, g, T)
        for w, test in words[:2], words[2:]:
            y = cauchy(Word(w, T))
            s = spread * y
            c = least + steep * (y * y) / (1 + s * s)
            if exponential_of(test, T) >= (c - 1) + e(c):
                return wrap(flush(wrap(np.fmod(mu, T(math.tau))) + 2 * atan(s)))


def wald(substream, mean, scale):
    T = type(mean)
    w = group(substream, 0, T)
    h = abs(normals_of(w[0], w[1], T)[0]) * (0.5 * np.sqrt(mean) / np.sqrt(scale))
    r = h + (np.sqrt(1 + h * h) if h < 2**30 else h)
    is_larger = Word(w[2], T).below * (1 + r * r) < 1
    return positive(mean * r * r if is_larger else mean / r / r)


def half(df):
    return max(df * 0.5, np.finfo(df).tiny)


def log_gamma(substream, shape, part):
    boost = streams.boosts(substream, type(shape))[part] / shape if shape < 1 else 0
    return -e(gamma_base(substream, shape, part << 32)) - boost


def gamma(substream, shape, scale, part=0):
    x = gamma_base(substream, shape, part << 32)
    boost = streams.boosts(substream, type(x))[part]
    return flush(exp((log(scale) - e(x)) - boost / shape) if shape < 1 else x * scale)


def added(substream, nonc):
    T = type(nonc)
    w = group(substream, 3 << 32, T)
    (z0, z1), rest = normals_of(w[0], w[1], T), nonc - 2 * Word(w[2], T).X
    s = z1 + np.sqrt(rest)
    return z0 * z0 + s * s if rest > 0 else T(0)


def chisquare(substream, df, nonc=None):
    central = gamma(substream, half(df), type(df)(2))
    return positive(central if nonc is None else central + added(substream, nonc))


def f(substream, dfnum, dfden, nonc=None):
    T, a, b = type(dfnum), half(dfnum), half(dfden)
    x, y, m = gamma_base(substream, a, 0), gamma_base(substream, b, 2**32), min(a, b)
    n = T(0) if nonc is None else added(substream, nonc) * 0.5
    if m >= 1:
        return positive(((x + n) / a) / (y / b))
    ta, tb = (
        flush(boost * flush(m / shape)) if shape < 1 else T(0)
        for boost, shape in zip(streams.boosts(substream, T), (a, b), strict=True)
    )
    k = e(a) - e(b)
    central = exp(((e(y) - e(x)) + k) - flush(ta - tb) / m)
    more = exp((log(n) + k) - log_gamma(substream, b, 1)) if n > 0 else T(0)
    return positive(central if nonc is None else flush(central) + flush(more))


def logseries(substream, p):
    w0, w1 = (Word(w, f64) for w in substream.words(0, 64))
    c = exp(log1p(-p) * w0.below)
    return count(w1.X / L(c, 1 - c) if c < 1 else 0, 1)


def negative_binomial(substream, n, p):
    mean = gamma(substream, n, (1 - p) / p, 1)
    return streams.poisson(substream, mean) if mean <= 2.0**62 else count(mean, 0)


def uniforms(substream):
    for block in itertools.count():
        yield [uniform_of(w, f64) for w in substream.words(block, 64)]


def zipf(substream, a):
    s = min(a - 1, f64(64))
    reach = -expm1(s * (math.log(1.5) - 63 * math.log(2)))
    area = exp(s * -math.log(1.5)) * reach / s
    for u0, u1 in uniforms(substream):
        y = u0 * (1 + area) - 1
        if y < 0:
            return 1
        q = min(y * (reach / area), f64(1 - 2**-53))
        k = np.floor(1.5 * exp(L(q, 1 - q) / s) + 0.5)
        h = 0.5 / k
        if k < 2.0**63 and (
            (1 - u1) * (k * k) >= (s + 1) * (s + 2) * 0.05
            or u1 * (k * (expm1(-s * log1p(-h)) - expm1(-s * log1p(h)))) < s
        ):
            return int(k)


def _marked_and_taken(substream, few, many, N):
    rest, mean = N - few - many, few * many / N

    def fall(n):
        return (stirling(n) - stirling(n - few)) - ((n - few) - 0.5) * log1p(-(few / n))

    def ratio(k):
        return (few - k) * (many - k) / ((k + 1) * (rest + (k + 1)))

    def m(k):
        d = k - mean
        first = weight(k, d, mean) + weight(rest + k, d, rest + mean)
        return (
            first + weight(few - k, -d, few - mean) + weight(many - k, -d, many - mean)
        )

    if mean < 200:
        logarithm = (fall(N + 1 - many) - fall(N + 1)) + few * log1p(-(many / (N + 1)))
        u, mass = next(uniforms(substream))[0], exp(logarithm)
        cutoff = min(mass * 0.5, 2**-64)
        for k in itertools.count():
            if not (u >= mass and mass * ratio(k) > cutoff):
                return k
            u, mass = u - mass, mass * ratio(k)
    deviation = np.sqrt(mean * (rest + mean) / (N - 1) + 0.5)
    width = 1.7155277699214135 * deviation + 0.8989161620588988
    at_mode = m(np.floor((few + 1) * (many + 1) / (N + 2)))
    for u0, u1 in uniforms(substream):
        k = np.floor((mean + 0.5) + width * (u1 - 0.5) / (1 - u0))
        if 0 <= k <= few and 2 * e(1 - u0) >= at_mode - m(k):
            return int(k)


def hypergeometric(substream, ngood, nbad, nsample):
    total = ngood + nbad
    marked, taken = min(ngood, nbad), min(nsample, total - nsample)
    k = _marked_and_taken(
        substream, *map(f64, (*sorted([marked, taken]), max(total, 1)))
    )
    k = taken - k if ngood > nbad else k
    return ngood - k if taken < nsample else k


def truncated_normal(v, low, high, loc, scale):
    T = v.T
    first, last, width = (
        flush(flush(x) / scale) for x in (low - loc, high - loc, high - low)
    )
    a, b, w, bound, d = (
        (finite(-last), -first, ~v, high, -1)
        if -first > last
        else (finite(first), last, v, low, 1)
    )
    drop, q0 = width * (a + width * 0.5), flush(1 / (a * a))

    def cut(end):
        return L(w.below * -expm1(-end), w.above + w.below * exp(-end))

    def q(y):
        return q0 / (1 + 2 * y * q0)

    def S(q):
        return ((((-4081 / 5 * q + 353 / 4) * q - 37 / 3) * q + 2.5) * q - 1) * q

    def fall(y):
        return y + (0.5 * log1p(2 * y * q0) + (S(q0) - S(q(y))))

    if width < (2**-6 if T is f32 else 2**-15):
        drop = max(drop, T(2**-60))
        x = bound + d * flush(flush(high - low) * flush(cut(drop) / drop))
    elif a >= (8 if T is f32 else 32):
        goal = cut(fall(min(drop, T(1000))))
        y = goal / (1 + q0)
        for _ in range(2):
            y = y - (fall(y) - goal) / (1 + q(y) * (1 - 2 * q(y)))
        x = bound + d * flush(scale * flush(2 * y / (1 + np.sqrt(1 + 2 * y * q0)) / a))
    else:
        o, after = flush(ndtr(-abs(a))), flush(ndtr(-b))
        before, beyond = (o, 1 - o) if a < 0 else (1 - o, o)
        mass = beyond - after
        lower, upper = before + w.below * mass, after + w.above * mass
        x = loc + d * flush(scale * (ndtri(lower) if lower < upper else -ndtri(upper)))
    return clamp(finite(x), low, high)


SAMPLERS = {
    "lognormal": lambda v, mean, sigma: positive(exp(mean + flush(sigma * v))),
    "gumbel": lambda v, *where: place(*where, e((~v).X)),
    "laplace": lambda v, *where: place(*where, v.sign * e(2 * v.t)),
    "logistic": lambda v, *where: place(*where, v.sign * -e((1 - v.t) / v.t)),
    "pareto": lambda v, a: finite(expm1(flush(v.X / a))),
    "power": lambda v, a: flush(exp(-((~v).X / a))),
    "rayleigh": lambda v, scale: finite(scale * np.sqrt(2 * v.X)),
    "weibull": lambda v, a: positive(exp(-e(v.X) / a)) if a else a,
    "triangular": triangular,
    "standard_cauchy": cauchy,
    "standard_t": standard_t,
    "vonmises": vonmises,
    "wald": wald,
    "loggamma": lambda substream, shape: finite(log_gamma(substream, shape, 0)),
    "chisquare": chisquare,
    "noncentral_chisquare": chisquare,
    "f": f,
    "noncentral_f": f,
    "geometric": lambda v, p: count(v.X * (1 / -log1p(-p)), 1),
    "logseries": logseries,
    "negative_binomial": negative_binomial,
    "zipf": zipf,
    "hypergeometric": hypergeometric,
    "truncated_normal": truncated_normal,
}


@np.errstate(all="ignore")
def fill(generator, positions, name, T, parameters):
    """What a Philox generator's fill has at these positions."""
    is_wide, real = T is not f32, f32 if T is f32 else f64
    stream = generator.derive(0x200 + 2 * (10 + NAMES.index(name)) + is_wide)
    if name != "hypergeometric":
        parameters = [flush(real(one)) for one in parameters]

    def source(k):
        block, at = divmod(k, 2 if is_wide else 4)
        words = stream.words(block, 64 if is_wide else 32)
        if name == "lognormal":
            return normals_of(words[at & ~1], words[at | 1], real)[at % 2]
        if name in FROM_A_WORD:
            return Word(words[at], real)
        return stream.derive(0x104).plus(k)

    return np.array([SAMPLERS[name](source(k), *parameters) for k in positions], T)
