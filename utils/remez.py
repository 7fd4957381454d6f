"""Weighted minimax polynomials whose coefficients are floating-point numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeAlias

from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

Real: TypeAlias = Any  # mpmath has no type stubs.
Function: TypeAlias = Callable[[Real], Real]

POINTS_PER_TERM = 32
MAX_EXCHANGES = 50


@dataclass(frozen=True)
class Sample:
    """The monomials and the target at one point, each times the weight."""

    basis: list[Real]
    target: Real

    def error(self, coefficients: Sequence[Real]) -> Real:
        return mp.fdot(self.basis, coefficients) - self.target


def round_to_bits(value: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +value


def _sample(
    target: Function, weight: Function, low: Real, high: Real, terms: int
) -> list[Sample]:
    """Chebyshev nodes, which crowd where the error swings fastest."""
    count = POINTS_PER_TERM * terms
    samples = []
    for index in range(count):
        position = mp.cospi(mp.mpf(2 * index + 1) / (2 * count))
        x = (low + high) / 2 - position * (high - low) / 2
        scale = abs(weight(x))
        samples.append(Sample([scale * x**k for k in range(terms)], scale * target(x)))
    return samples


def _alternating_peaks(errors: Sequence[Real], count: int) -> list[int]:
    runs = groupby(range(len(errors)), key=lambda index: errors[index] > 0)
    peaks = [max(run, key=lambda index: abs(errors[index])) for _, run in runs]
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def _exchange(samples: Sequence[Sample], terms: int) -> list[Real]:
    """Remez's algorithm, which ends exactly because the points are finite."""
    reference = [k * (len(samples) - 1) // terms for k in range(terms + 1)]
    for _ in range(MAX_EXCHANGES):
        rows = [[*samples[i].basis, (-1) ** k] for k, i in enumerate(reference)]
        *coefficients, _ = mp.lu_solve(rows, [samples[i].target for i in reference])
        errors = [sample.error(coefficients) for sample in samples]
        peaks = _alternating_peaks(errors, terms + 1)
        if peaks == reference:
            return list(coefficients)
        reference = peaks
    raise ArithmeticError("the Remez exchange did not converge")


def _round_in_turn(
    samples: Sequence[Sample], exact: Sequence[Real], bits: int
) -> list[Real]:
    """Rounds from the lowest order up; the rest absorb each rounding error."""
    columns = list(zip(*(sample.basis for sample in samples), strict=True))
    gram = mp.matrix([[mp.fdot(a, b) for a in columns] for b in columns])
    result = list(exact)
    for k in range(len(result)):
        rounded = round_to_bits(result[k], bits)
        excess, result[k] = rounded - result[k], rounded
        if k + 1 < len(result):
            projection = mp.lu_solve(gram[k + 1 :, k + 1 :], gram[k + 1 :, k])
            for offset, share in enumerate(projection, start=k + 1):
                result[offset] -= excess * share
    return result


def fit(
    target: Function,
    weight: Function,
    interval: tuple[Real, Real],
    terms: int,
    bits: int,
) -> tuple[list[Real], Real]:
    """Coefficients of `bits` bits, lowest first, and their worst weighted error."""
    samples = _sample(target, weight, mp.mpf(interval[0]), mp.mpf(interval[1]), terms)
    coefficients = _round_in_turn(samples, _exchange(samples, terms), bits)
    return coefficients, max(abs(sample.error(coefficients)) for sample in samples)
