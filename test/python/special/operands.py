"""Seeded arguments for each special function, from all over its domain."""

import numpy as np


class Operands:
    def __init__(self, dtype, count, seed=17):
        self.dtype, self.count = dtype, count
        self.rng = np.random.default_rng(seed)
        limits = np.finfo(dtype)
        self.lowest, self.highest = limits.minexp - limits.nmant, limits.maxexp - 0.01
        self.digits = limits.nmant

    def uniform(self, low, high):
        return self.rng.uniform(low, high, self.count)

    def powers(self, low, high):
        return np.exp2(np.floor(self.uniform(low, high - 1))) * self.uniform(1, 2)

    def mix(self, *choices):
        return np.choose(self.rng.integers(len(choices), size=self.count), choices)

    def signed(self, x):
        return self.mix(x, -x)

    def positive(self):
        reach = -self.lowest * np.log(2)
        return self.mix(
            self.powers(self.lowest, self.highest),
            self.powers(self.lowest, self.lowest + 2 * self.digits),
            self.powers(-8, 8),
            self.uniform(0, 3),
            self.uniform(0, 10),
            self.uniform(0, np.sqrt(2 * reach)),
            self.uniform(0, reach),
            np.ceil(self.uniform(0, 20)) / 2
            + self.signed(self.powers(2 - self.digits, -2)),
        )

    def fraction(self):
        return self.mix(
            self.uniform(0, 1),
            self.uniform(0, 1),
            self.powers(-14, 0),
            self.powers(self.lowest, 0),
            1 - self.powers(-self.digits, 0),
            0.5 + self.signed(self.powers(-self.digits, -2)),
        )

    def shape(self):
        return self.mix(
            self.uniform(0, 2),
            self.powers(-8, 8),
            self.powers(0, 10),
            self.powers(-self.digits, self.digits),
            self.powers(self.lowest, self.highest),
        )

    def deviations(self):
        return self.signed(
            self.mix(self.uniform(0, 2), self.uniform(0, np.sqrt(-self.lowest)))
        )

    def of_gamma_tails(self):
        a = self.shape()
        near = np.abs(a + self.deviations() * np.sqrt(np.maximum(a, 1)))
        return a, self.mix(near, near, self.positive())

    def of_betainc(self):
        a, b = self.shape(), self.shape()
        spread = np.sqrt(1 / np.maximum(a, 1) + 1 / np.maximum(b, 1))
        odds = np.maximum(b, 1) / np.maximum(a, 1) * np.exp(self.deviations() * spread)
        return a, b, self.mix(1 / (1 + odds), 1 / (1 + odds), self.fraction())

    def of(self, name):
        """Columns of arguments at which the function is defined."""
        with np.errstate(all="ignore"):
            columns = np.array(self._columns(name)).astype(self.dtype)
        valid = (np.isfinite(columns) & (columns != 0)).all(axis=0)
        if name in ("ndtri", "logit", "erfinv", "betainc"):
            valid &= np.abs(columns[-1]) < 1
        if name in ("gamma", "gammaln", "digamma", "betaln"):
            for x in (*columns, (columns / 2).sum(axis=0) * 2):
                valid &= (x > 0) | (x != np.floor(x))
        return list(columns[:, valid])

    def _columns(self, name):
        match name:
            case "ndtri" | "logit":
                return [self.fraction()]
            case "erfinv":
                return [self.signed(self.fraction())]
            case "erfcinv":
                return [2 * self.fraction()]
            case "gammainc" | "gammaincc":
                return self.of_gamma_tails()
            case "betainc":
                return self.of_betainc()
            case "betaln":
                a, b = (self.mix(*[self.shape()] * 4, -self.positive()) for _ in "ab")
                return a, b
            case "xlogy":
                return self.signed(self.positive()), self.positive()
            case "logaddexp":
                return self.signed(self.positive()), self.signed(self.positive())
        return [self.signed(self.positive())]
