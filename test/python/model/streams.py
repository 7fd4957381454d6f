"""docs/streams.md and the variates of docs/math.md, one value at a time.

It shares no code with Kybos. Only `exp`, `log` and `log1p`, which the page takes
as given and MPFR checks elsewhere, come from the library.
"""

import functools
import itertools
import math
import re
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import mpmath
import numpy as np

import kybos as kb

f32, f64 = np.float32, np.float64
WORD, PAIR = 2**32, 2**64
MULTIPLIERS = 0xD2511F53, 0xCD9E8D57
KEY_STEPS = 0x9E3779B9, 0xBB67AE85
DISTRIBUTIONS = [
    *("bits", "uniform", "normal", "exponential", "integers"),
    *("bernoulli", "gamma", "beta", "poisson", "binomial"),
]


class Stream(NamedTuple):
    seed: int
    number: int

    def block(self, index):
        key = [self.seed % WORD, self.seed // WORD]
        x = [index % WORD, index // WORD, self.number % WORD, self.number // WORD]
        for _ in range(10):
            high0, low0 = divmod(x[0] * MULTIPLIERS[0], WORD)
            high1, low1 = divmod(x[2] * MULTIPLIERS[1], WORD)
            x = [high1 ^ x[1] ^ key[0], low1, high0 ^ x[3] ^ key[1], low0]
            key = [(k + step) % WORD for k, step in zip(key, KEY_STEPS, strict=True)]
        return x

    def words(self, index, width):
        x = self.block(index)
        if width == 16:
            return [half for word in x for half in (word % 2**16, word >> 16)]
        return x if width == 32 else [x[0] + x[1] * WORD, x[2] + x[3] * WORD]

    def child(self, index):
        return Stream(*self.words(index % PAIR, 64))

    def derive(self, tag):
        return self.child(0xFF << 56 | tag)

    def plus(self, i):
        return Stream(self.seed, (self.number + i) % PAIR)


def width_of(dtype):
    return 8 * np.dtype(dtype).itemsize


@functools.cache
def coefficients(name, T):
    header = Path(__file__).parents[3] / "lib/Library/Math/Coefficients.h"
    lists = re.search(
        name + r" = \{\s*\{(.*?)\},\s*\{(.*?)\}", header.read_text(), re.S
    )
    return [T(float.fromhex(c)) for c in lists[1 if T is f32 else 2].split(",")]


def horner(x, c):
    return functools.reduce(lambda s, term: s * x + term, reversed(c))


def paired(x, c):
    pairs = [c[i : i + 2] for i in range(0, len(c), 2)]
    return horner(x * x, [x * p[1] + p[0] if len(p) == 2 else p[0] for p in pairs])


def e(u):
    T = type(u)
    m, k = np.frexp(u)
    if m < T(math.sqrt(0.5)):
        m, k = 2 * m, k - 1
    f = m - 1
    if T is f32:
        t = (f * f) * paired(f, coefficients("logTail", T))
    else:
        s = f / (f + 2)
        t = s * ((s * s) * paired(s * s, coefficients("logRatioTail", T)) - f)
    return T(k) * -T(math.log(2)) - (t + f)


def uniform_of(w, T):
    return f32((w >> 8) * 2.0**-24) if T is f32 else f64((w >> 11) * 2.0**-53)


def e_of(w, T):
    return e(
        f32((w >> 1 | 1) * 2.0**-31) if T is f32 else f64(((w >> 12) + 0.5) / 2**52)
    )


def exponential_of(w, T):
    return abs(e_of(w, T))


def normals_of(w, v, T):
    if T is f32:
        a = f32(((v - (v >> 31) * WORD) >> 1 | 1) * 2.0**-31)
    else:
        a = f64((v >> 12 | 1) * 2.0**-52 - 0.5)
    r = np.sqrt(e_of(w, T)) * (-1 if v & 1 else 1)
    c = horner(a * a, coefficients("normalCosine", T))
    s = a * horner(a * a, coefficients("normalSine", T))
    return [r * s, r * c] if v & 2 else [r * c, r * s]


@kb.vectorize
def _exp(x):
    return math.exp(x)


@kb.vectorize
def _log(x):
    return math.log(x)


@kb.vectorize
def _log1p(x):
    return math.log1p(x)


def _on_scalars(function):
    def call(x):
        with kb.device_context("native"):
            return np.asarray(function(np.array([x])))[0]

    return call


exp, log, log1p = map(_on_scalars, (_exp, _log, _log1p))


def flush(x):
    return type(x)(0) if abs(x) <= np.finfo(type(x)).tiny else x


def integers(v, substream, width, low, high):
    span = high - low
    for block in itertools.count():
        if v * span % 2**width >= 2**width % span:
            return low + (v * span >> width)
        v = substream.words(block, width)[0]


def bernoulli(v, substream, p):
    rest = Fraction(float(p))
    for block in itertools.count():
        digit, rest = divmod(rest * 2**16, 1)
        if v != digit or rest == 0:
            return v < digit
        v = substream.words(block, 16)[0]


def group(substream, g, T):
    if T is f32:
        return substream.block(g)
    return substream.words(2 * g, 64) + substream.words(2 * g + 1, 64)


def gamma_base(substream, shape, first_group):
    T = type(shape)
    third = T(1 / 3)
    d = (shape + 1 if shape < 1 else shape) - third
    c = third / np.sqrt(d)
    for g in itertools.count(first_group):
        w = group(substream, g, T)
        for z, word in zip(normals_of(w[0], w[1], T), w[2:], strict=True):
            s = c * z
            r = 1 + s
            t = r - 1
            if r <= 0:
                continue
            if abs(t) < (2**-6 if T is f32 else 2**-13):
                tail = ((t * t) * (t * t)) * 0.25
                x = d + d * (s * (3 + s * (3 + s)))
            else:
                tail = t * (1 + t * (t * third - 0.5)) + e(r)
                x = d * (r * r * r)
            if exponential_of(word, T) >= 3 * (d * tail):
                return x


def boosts(substream, T):
    return [exponential_of(w, T) for w in group(substream, 2**33, T)[:2]]


def gamma(substream, shape, scale):
    x = gamma_base(substream, shape, 0)
    if shape == 0:
        return shape
    if shape < 1:
        boost = boosts(substream, type(x))[0]
        return flush(exp((log(scale) - e(x)) - boost / shape))
    return flush(x * scale)


def beta(substream, a, b):
    x, y, m = gamma_base(substream, a, 0), gamma_base(substream, b, 2**32), min(a, b)
    ta, tb = (
        flush(boost * flush(m / shape)) if shape < 1 else type(m)(0)
        for boost, shape in zip(boosts(substream, type(m)), (a, b), strict=True)
    )
    odds = exp((e(x) - e(y)) + flush(ta - tb) / m) if m < 1 else y / x
    return flush(1 / (1 + odds))


def stirling(n):
    if n <= 15:
        with mpmath.workdps(40):
            n = mpmath.mpf(float(n))
            approximation = (
                (n + 0.5) * mpmath.log(n) - n + mpmath.log(2 * mpmath.pi) / 2
            )
            return float(mpmath.loggamma(n + 1) - approximation)
    q = (1 / n) * (1 / n)
    inner = 1 / 1260 - q * (1 / 1680 - q * (1 / 1188))
    return (1 / 12 - q * (1 / 360 - q * inner)) * (1 / n)


def weight(k, d, mean):
    return ((d + 1) - (k + 0.5) * log1p((d + 1) * (1 / mean))) - stirling(k + 1)


def invert(substream, mass, ratio):
    u = uniform_of(substream.words(0, 64)[0], f64)
    for k in itertools.count():
        following = mass * ratio(k)
        if not (u >= mass and following > 2**-64):
            return k
        u, mass = u - mass, following


def reject(substream, mean, a, b, shift, floor, scale, top, log_mass):
    whole = np.floor(mean)
    for block in itertools.count():
        u0, u1 = (uniform_of(w, f64) for w in substream.words(block, 64))
        u, v = (u0 - 0.5) + 2**-54, 1 - u1
        margin = 0.5 - abs(u)
        i = 1 / margin
        j = np.floor((2 * a * i + b) * u + ((mean - whole) + shift))
        if (margin >= 0.07 and v <= floor) or (
            -whole <= j <= top
            and abs(j) <= 2**40
            and -e(v * scale / (a * (i * i) + b)) <= log_mass(j)
        ):
            return int(whole) + int(j)


def poisson(substream, lam):
    if lam < 10:
        return invert(substream, exp(-lam), lambda k: lam * (1 / (k + 1)))
    s, whole = np.sqrt(lam), np.floor(lam)
    b = 0.931 + 2.53 * s
    floor = 0.9277 - 3.6224 / (b - 2)
    scale = (1.1239 + 1.1328 / (b - 3.4)) * (s * math.sqrt(2 * math.pi))

    def log_mass(j):
        return weight(whole + j, j - (lam - whole), lam)

    a = 0.02483 * b - 0.059
    return reject(substream, lam, a, b, 0.43, floor, scale, math.inf, log_mass)


def binomial(substream, trials, p):
    if p > 0.5:
        return trials - binomial(substream, trials, 1 - p)
    n = f64(trials)
    mean = n * p
    if mean < 10:
        mass = exp(n * log1p(-p))
        return invert(
            substream, mass, lambda k: (n - k) * (p / (1 - p)) * (1 / (k + 1))
        )
    s, whole = np.sqrt(mean * (1 - p)), np.floor(mean)
    f, top, b = mean - whole, n - whole, 1.15 + 2.53 * s
    a = (0.0248 * b - 0.0873) + 0.01 * p

    def m(j):
        return weight(whole + j, j - f, mean) + weight(top - j, -(j - f), n - mean)

    mode = m(np.floor(f + p))
    floor, scale = 0.92 - 4.2 / b, (2.83 + 5.1 / b) * s
    return reject(substream, mean, a, b, 0.5, floor, scale, top, lambda j: m(j) - mode)


def is_wide(name, dtype):
    return name != "bernoulli" and width_of(dtype) == 64


def family_of(name, dtype):
    if DISTRIBUTIONS.index(name) >= 6:
        return 4
    if name == "bernoulli":
        return 5
    return 2 * (name == "normal") + is_wide(name, dtype)


def digit_of(stream, base, k):
    if base and k == 0:
        place = stream.number % 8
        return stream.plus(-place).words(0xFE << 56, 16)[place]
    block, place = divmod(k - 1 if base else k, 8)
    return stream.words(base + block, 16)[place]


def variate_of(stream, base, k, family):
    if family == 4:
        return None
    if family == 5:
        return digit_of(stream, base, k)
    width, T = (64, f64) if family % 2 else (32, f32)
    block, place = divmod(k, 128 // width)
    words = stream.words(base + block, width)
    if family < 2:
        return words[place]
    return normals_of(words[place & ~1], words[place | 1], T)[place % 2]


def sample_from(v, substream, name, T, parameters):
    """Float parameters must be NumPy scalars of the type that they are used in."""
    parameters = [flush(x) if isinstance(x, np.floating) else x for x in parameters]
    match name, parameters:
        case "bits", _:
            return T(v)
        case "integers", _:
            return T(integers(v, substream, width_of(T), *parameters))
        case "bernoulli", _:
            return T(bernoulli(v, substream, *parameters))
        case "uniform", []:
            return uniform_of(v, T)
        case "uniform", [low, high]:
            x = flush(low + flush(flush(high - low) * uniform_of(v, T)))
            return x if x < high else low
        case "exponential", []:
            return exponential_of(v, T)
        case "exponential", [scale]:
            return flush(scale * exponential_of(v, T))
        case "normal", []:
            return v
        case "normal", [loc, scale]:
            return flush(loc + flush(scale * v))
    method = {"gamma": gamma, "beta": beta, "poisson": poisson, "binomial": binomial}
    return T(method[name](substream, *parameters))


def sample(stream, base, k, name, T, parameters):
    family = family_of(name, T)
    substream = stream.derive(0x100 + family).plus(k)
    v = variate_of(stream, base, k, family)
    return sample_from(v, substream, name, T, parameters)


def fill(generator, position, count, name, dtype, *parameters):
    tag = 0x200 + 2 * DISTRIBUTIONS.index(name) + is_wide(name, dtype)
    stream = generator if tag == 0x200 else generator.derive(tag)
    places = range(position, position + count)
    return np.array([sample(stream, 0, k, name, dtype, parameters) for k in places])


class ItemRng:
    def __init__(self, stream):
        self.stream = stream
        self.counts = [0] * 6

    @classmethod
    def of_launch(cls, generator, position, item):
        return cls(generator.derive(1).child(position).plus(item))

    def draw(self, name, dtype, *parameters):
        family = family_of(name, dtype)
        k = self.counts[family]
        self.counts[family] += 1
        return sample(self.stream, family << 56, k, name, dtype, parameters)

    def fold_in(self, x):
        return ItemRng(self.stream.derive(3).child(x))


def permuted(generator, position, n, index):
    key = generator.derive(5).child(position).block(n)
    last = max(n, 16) - 1
    columns = 2 ** math.ceil(last.bit_length() / 2)
    rows = last // columns + 1

    def hashed(x, a, b):
        h = (x ^ a) * MULTIPLIERS[0] % WORD
        return (h ^ h >> 16 ^ b) * MULTIPLIERS[1] % WORD

    while True:
        row, column = divmod(index, columns)
        for turn in range(max(4, 96 // last.bit_length())):
            steps = zip(key, KEY_STEPS + MULTIPLIERS, strict=True)
            k = [(word + turn * step) % WORD for word, step in steps]
            row = (row + hashed(column, k[0], k[1]) * rows // WORD) % rows
            column = (column + hashed(row, k[2], k[3]) * columns // WORD) % columns
        index = row * columns + column
        if index < n:
            return index
