"""docs/sfc64.md, one value at a time. The words are those of NumPy's SFC64."""

import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple

import mpmath
import numpy as np

from model import streams
from model.streams import PAIR, WORD, Stream, e, f32, f64, flush

LAYERS = 2048


class Curve(NamedTuple):
    """The density exp(-exponent(x)). Its edges are whole steps of the grid."""

    exponent: Callable
    inverse: Callable
    grid: float
    tail_start: float
    base_width: float


NORMAL = Curve(
    lambda x: 0.5 * (x * x),
    lambda exponent: mpmath.sqrt(2 * exponent),
    2.0**-18,
    1105466 * 2.0**-18,
    1167630 * 2.0**-18,
)
EXPONENTIAL = Curve(
    lambda x: x,
    lambda exponent: exponent,
    2.0**-17,
    1313720 * 2.0**-17,
    1444792 * 2.0**-17,
)


def inverted(stream):
    return Stream(PAIR - 1 - stream.seed, stream.number)


class Words:
    def __init__(self, stream):
        first, second = inverted(stream).words(0, 64)
        b = (first ^ first >> 32) * 0x9E3779B97F4A7C15 % PAIR
        b ^= b >> 32
        c = (second - 1 - (b ^ b >> 11)) * pow(9, -1, PAIR) % PAIR
        state = np.array([(first - b) % PAIR, b, c, 0], np.uint64)
        self.oracle = np.random.SFC64()
        self.oracle.state = self.oracle.state | {"state": {"state": state}}

    def take(self):
        return int(self.oracle.random_raw())

    def substream(self):
        return Stream(*map(int, self.oracle.state["state"]["state"][1:3]))


@functools.cache
def ziggurat(curve):
    """The area of a layer, and each one's width, inner edge and floor."""
    with mpmath.workdps(40):
        top = float(mpmath.exp(-curve.exponent(mpmath.mpf(curve.tail_start))))
        area = curve.base_width * top
        layers = [(curve.base_width, curve.tail_start, 0.0)]
        while len(layers) < LAYERS:
            width, floor = layers[-1][1] + curve.grid, top
            top = floor + area / width
            edge = curve.inverse(-mpmath.log(top)) if top < 1 else 0
            layers.append((width, int(edge / curve.grid) * curve.grid, floor))
    return area, layers


def open_uniform(w):
    return f64(((w >> 12) + 0.5) / 2**52)


def point_under(curve, w, substream):
    area, layers = ziggurat(curve)
    for block in itertools.count(2**56):
        width, inner, floor = layers[w % LAYERS]
        x = open_uniform(w) * width
        if x < inner:
            return x
        for_height, following = substream.words(block, 64)
        height, excess = floor + open_uniform(for_height) * (area / width), 0
        if w % LAYERS == 0:
            excess = e((width - x) / (width - inner))
            x = inner + excess * (width - inner)
        if e(height) + excess > curve.exponent(x):
            return x
        w = following


def ziggurat_normal(w, substream):
    return (-1 if w & LAYERS else 1) * point_under(NORMAL, w, substream)


def attempts(z, w, substream, T):
    yield z, streams.uniform_of(w, T)
    for block in itertools.count():
        words = substream.words(block, streams.width_of(T))
        if T is f32:
            z, w = streams.normals_of(words[0], words[1], T)[0], words[2]
        else:
            z, w = ziggurat_normal(words[0], substream.child(2**32 + block)), words[1]
        yield z, streams.uniform_of(w, T)


def passes(d, s, u):
    T = type(d)
    r = 1 + s
    if u * min(r, T(1)) > (0.75 * d) * ((s * s) * (s * s)):
        return True
    t = r - 1
    if r <= 0:
        return False
    if abs(t) < (2**-6 if T is f32 else 2**-13):
        tail = ((t * t) * (t * t)) * 0.25
    else:
        tail = t * (1 + t * (t * T(1 / 3) - 0.5)) + e(r)
    return e(1 - u) >= 3 * (d * tail)


def gamma(z, test_word, boost_word, substream, shape, scale):
    T = type(shape)
    d = (shape + 1 if shape < 1 else shape) - T(1 / 3)
    c = T(1 / 3) / np.sqrt(d)
    s = next(
        c * z for z, u in attempts(z, test_word, substream, T) if passes(d, c * z, u)
    )
    r = 1 + s
    x = d * (r * r * r) if s < -0.125 else d + d * (s * (3 + s * (3 + s)))
    if shape == 0:
        return shape
    if shape < 1:
        boost = streams.exponential_of(boost_word, T)
        return flush(streams.exp((streams.log(scale) - e(x)) - boost / shape))
    return flush(x * scale)


def families_of(name, T):
    if name == "gamma":
        return [2, 0, 0] if T is f32 else [3, 1, 1]
    return [streams.family_of(name, T)]


def variates_of(w, family):
    if family == 5:
        return [w >> 16 * i & 0xFFFF for i in range(4)]
    if family == 2:
        return streams.normals_of(w % WORD, w // WORD, f32)
    return [w % WORD, w // WORD] if family == 0 else [w]


def sample_from(variates, substream, name, T, parameters):
    v, *others = variates
    if families_of(name, T)[0] == 3:
        v = ziggurat_normal(v, substream)
    if name == "gamma":
        return gamma(v, *others, substream, *map(flush, parameters))
    if name == "exponential":
        if T is f32:
            x = max(streams.exponential_of(v, T), f32(2**-26))
        else:
            x = point_under(EXPONENTIAL, v, substream)
        return flush(flush(parameters[0]) * x) if parameters else x
    return streams.sample_from(v, substream, name, T, parameters)


def fill(generator, position, count, name, dtype, *parameters):
    tag = 0x200 + 2 * streams.DISTRIBUTIONS.index(name) + streams.is_wide(name, dtype)
    runs = (generator if tag == 0x200 else generator.derive(tag)).derive(6)
    substreams = runs.derive(0x100 + streams.family_of(name, dtype))
    families = families_of(name, dtype)
    rows_per_step = len(variates_of(0, families[0]))

    @functools.cache
    def words_of(run):
        words = Words(runs.plus(run))
        return [[words.take() for _ in families] for _ in range(64)]

    def sample(k):
        step, place = divmod(k // 32 % 64, rows_per_step)
        words = words_of(k // 2048 * 32 + k % 32)[step]
        pairs = zip(words, families, strict=True)
        variates = [variates_of(w, family)[place] for w, family in pairs]
        return sample_from(variates, substreams.plus(k), name, dtype, parameters)

    return np.array([sample(k) for k in range(position, position + count)])


class ItemRng:
    def __init__(self, stream):
        self.stream, self.words = stream, Words(stream)
        self.spare_normals = []
        self.has_shared_digit = True

    @classmethod
    def of_launch(cls, generator, position, item):
        return cls(generator.derive(1).child(position).plus(item))

    def draw(self, name, dtype, *parameters):
        family = streams.family_of(name, dtype)
        if family == 5 and self.has_shared_digit:
            self.has_shared_digit = False
            own = inverted(self.stream)
            return streams.sample(own, 5 << 56, 0, name, dtype, parameters)
        place = -len(self.spare_normals) % 4 if family == 2 else 0
        variates = [self.take(each) for each in families_of(name, dtype)]
        substream = self.words.substream().plus(place)
        return sample_from(variates, substream, name, dtype, parameters)

    def take(self, family):
        if family != 2:
            return variates_of(self.words.take(), family)[0]
        if not self.spare_normals:
            for _ in range(2):
                self.spare_normals += variates_of(self.words.take(), family)
        return self.spare_normals.pop(0)

    def fold_in(self, x):
        return ItemRng(self.stream.derive(3).child(x))
