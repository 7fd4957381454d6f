"""The definition in docs/sobol.md, on top of SciPy's unscrambled points."""

import functools
from importlib.resources import files

import numpy as np
from scipy.stats import qmc

from model.streams import Stream

DIMENSIONS = 21201
WORD = 2**32


def scipys_points(dimensions, count):
    """The first 32 digits of each coordinate, with a row for each point."""
    points = qmc.Sobol(dimensions, scramble=False, bits=32).random(count)
    return (points * WORD).astype(np.uint64)


@functools.cache
def _joe_and_kuo():
    with (files("scipy.stats") / "_sobol_direction_numbers.npz").open("rb") as file:
        return dict(np.load(file))


@functools.cache
def direction_numbers(dimension):
    """Sobol's recurrence, for the indices that SciPy cannot reach in time."""
    polynomial = int(_joe_and_kuo()["poly"][dimension])
    s = polynomial.bit_length() - 1
    m = _joe_and_kuo()["vinit"][dimension, :s].tolist() if s else [1] * 52
    while len(m) < 52:
        following = m[-s]
        for k in range(1, s + 1):
            following ^= (polynomial >> s - k & 1) * (m[-k] << k)
        m.append(following)
    return [number * WORD >> j + 1 for j, number in enumerate(m)]


def coordinate(dimension, index):
    gray, digits = index ^ index >> 1, 0
    for j, number in enumerate(direction_numbers(dimension)):
        digits ^= (gray >> j & 1) * number
    return digits


def reverse(word):
    return sum((word >> j & 1) << 31 - j for j in range(32))


def mix(x):
    x = x % WORD
    x = (x ^ x >> 16) * 0x85EBCA6B % WORD
    x = (x ^ x >> 13) * 0xC2B2AE35 % WORD
    return x ^ x >> 16


def stream_of(state, item):
    seed = Stream(state.seed, state.stream).derive(1).child(state.position).seed
    return Stream(seed, (state.replicates - 1 << 52) + item)


def scrambled(state, item, dimension, digits):
    """The 64-bit word of a coordinate. The last two may be arrays of uint64."""
    index, replicate = divmod(item, state.replicates)
    keys = stream_of(state, replicate).block(0xFD << 56)
    a, b, c = (mix(key + dimension * 0x9E3779B9) for key in keys[:3])
    x = (reverse(digits) + a) % WORD
    x = (x ^ x * 0x6A09E666) % WORD
    x = x * (a >> 16 | 1) % WORD
    x = (x ^ x * 0xBB67AE86) % WORD
    x = (x * (b | 1) + c) % WORD
    return reverse(x) << 32 | mix(x ^ keys[3] ^ mix(index >> 32))


def word(state, item, dimension):
    if dimension >= DIMENSIONS:
        return stream_of(state, item).words(dimension, 64)[0]
    digits = coordinate(dimension, item // state.replicates)
    return scrambled(state, item, dimension, digits)
