"""The 16-bit floats, which the model holds as f32, and `kb.bitcast`."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

import kybos as kb
from differential.model import values as v
from differential.model.arithmetic import f32, u32


class Half(NamedTuple):
    digits: int
    lowest_exponent: int
    """Of a normal number, as `math.frexp` counts."""
    highest_exponent: int

    def spacing(self, x):
        return 2.0 ** (max(math.frexp(x)[1], self.lowest_exponent) - self.digits)

    def limited(self, x):
        return f32(x * math.inf if abs(x) >= 2.0**self.highest_exponent else x)

    def nearest(self, x):
        x = float(x)
        return self.limited(np.rint(x / self.spacing(x)) * self.spacing(x))

    def at_random(self, x, word):
        if not math.isfinite(x):
            return f32(x)
        steps = abs(Fraction(float(x))) / Fraction(self.spacing(x))
        size = math.floor(steps + Fraction(word, 2**32)) * self.spacing(x)
        return self.limited(math.copysign(size, x))


HALVES = {kb.f16: Half(11, -13, 16), kb.bf16: Half(8, -125, 128)}


@v.rule(*HALVES, named=True)
def rounded(half, x):
    v.require_numbers(x)
    return v.apply(f32, v.watched(HALVES[half].nearest), x)


def rounded_at_random(rng, x, half):
    def run(rng, x):
        return HALVES[half.constant].at_random(x, int(rng.draw("bits", u32)))

    return v.computed(f32, v.watched(run), rng, x)


@v.rule(kb.bitcast)
def _bitcast(x, dtype):
    T = v.TYPES[dtype.constant]
    return v.apply(T, lambda y: v.load(np.array([y], x.type).view(T), 0), x)
