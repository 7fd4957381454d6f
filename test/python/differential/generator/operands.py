"""The numbers that random kernels are given, and small pieces of their text."""

import math

import numpy as np

from differential.model import arithmetic as a
from differential.model.arithmetic import BOOL, INTEGERS


def number(r, T, edges=0.35, subnormals=True):
    """A Python number that `T` holds exactly."""
    if T is BOOL:
        return r.random() < 0.5
    if T in INTEGERS:
        values, bits = a.VALUES[T], a.BITS[T]
        if r.random() < edges:
            power = 2 ** r.choice([7, 8, 24, 31, 32, 53, 63, r.randrange(bits)])
            centre = r.choice([0, values[0], values[-1], bits, power, -power])
            return a.wrap(centre + r.choice([-1, 0, 0, 1]), T)
        if r.random() < 0.25:
            return a.wrap(r.getrandbits(r.choice([bits, r.randint(1, bits)])), T)
        return r.randint(max(values[0], -9), 12)
    info = np.finfo(T)
    if r.random() < edges:
        x = r.choice(
            [
                *(0.0, 0.0, 1.0, 0.5, 2.5, math.inf, math.nan, info.max, info.eps),
                *(2.0 ** r.choice([7, 8, 23, 24, 31, 32, 52, 53, 63, 64]), math.pi / 2),
                math.ldexp(r.random(), r.randint(info.minexp // 3, info.maxexp)),
                *[info.tiny, info.smallest_subnormal, info.tiny * r.random()]
                * subnormals,
            ]
        )
        if 1 <= x < info.max and r.random() < 0.2:
            x = np.nextafter(T(x), T(r.choice([0, math.inf])))
        return float(T(x)) * r.choice([1, -1])
    return float(T(r.choice([r.uniform(-1, 1), r.gauss(2, 6), r.randint(-8, 16) / 2])))


def literal(x):
    text = repr(x).replace("nan", "math.nan").replace("inf", "math.inf")
    return f"({text})" if text.startswith("-") else text


def indented(lines):
    return ["    " + line for line in lines]
