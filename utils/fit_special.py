#!/usr/bin/env python3
"""Fits the special functions' polynomials and writes their header.

That is lib/Library/Math/SpecialCoefficients.h. The functions' results, and the
normals of Sobol points, depend on every bit of it.
"""

import functools
from collections.abc import Iterator
from statistics import NormalDist

from fit_math import (
    OUTPUT,
    PRECISIONS,
    Polynomial,
    definition,
    fitted,
    reciprocal,
    write_or_check,
)
from mpmath import mp  # type: ignore[import-untyped, unused-ignore]
from remez import Function, Real, round_to_bits

QUADRATURE_NODES = (16, 32)


def relative(
    name: str,
    meaning: str,
    target: Function,
    interval: tuple[Real, Real],
    terms: tuple[int, int],
) -> Polynomial:
    """One whose own relative error is as small as can be."""
    target = functools.cache(target)
    return Polynomial(name, meaning, target, reciprocal(target), [interval], terms)


def to_infinity(
    name: str,
    meaning: str,
    target: Function,
    start: float,
    centre: int,
    terms: tuple[int, int],
) -> Polynomial:
    """P, where target(x) = P(t) from `start` up."""
    return relative(
        name,
        f"{meaning}, t = (x - {centre}) / (x + {centre})",
        lambda t: target(centre * (1 + t) / (1 - t)),
        (mp.mpf(start - centre) / (start + centre), 1),
        terms,
    )


def erfcx(x: Real) -> Real:
    return mp.exp(x * x) * mp.erfc(x)


def normal_tails() -> Iterator[Polynomial]:
    yield relative(
        "ndtrCentre",
        "ndtr(x) = 1/2 + x P(x^2)",
        lambda z: (mp.ncdf(mp.sqrt(z)) - 0.5) / mp.sqrt(z),
        (0, 0.25),
        (5, 9),
    )
    yield to_infinity(
        "ndtrTail",
        "ndtr(-x) = exp(-x^2 / 2) P(t) / (x + 1)",
        lambda x: (x + 1) * erfcx(x / mp.sqrt(2)) / 2,
        0.5,
        4,
        (11, 25),
    )
    yield relative(
        "erfcxCentre",
        "erfcx(x) = 1 + x P(x)",
        lambda x: (erfcx(x) - 1) / x,
        (-0.5, 0.5),
        (11, 18),
    )
    yield to_infinity(
        "erfcxTail",
        "erfcx(x) = P(t) / (x + 1/2)",
        lambda x: (x + 0.5) * erfcx(x),
        0.5,
        3,
        (11, 24),
    )


@functools.cache
def erfcinv(c: Real) -> Real:
    x = mp.mpf(-NormalDist().inv_cdf(max(float(c) / 2, 1e-320))) / mp.sqrt(2)
    for _ in range(6):
        x += mp.log(mp.erfc(x) / c) * erfcx(x) * mp.sqrt(mp.pi) / 2
    return x


def inverse(name: str, square_of_scale: int) -> Iterator[Polynomial]:
    """Of the function that is erfinv times a scale."""
    scale = mp.sqrt(square_of_scale)

    def ratio(w: Real) -> Real:
        y = mp.sqrt(-mp.expm1(-w))
        return scale * erfcinv(1 - y) / y

    def shortfall(v: Real) -> Real:
        t = mp.exp(v + 4) / square_of_scale
        return 1 - erfcinv(square_of_scale * mp.exp(-t)) / mp.sqrt(t)

    yield Polynomial(
        f"{name}Centre",
        f"{name} = y ({name}Slope + w P(w - 3)), w = -log(1 - y^2)",
        lambda u: (ratio(u + 3) - scale * mp.sqrt(mp.pi) / 2) / (u + 3),
        lambda u: (u + 3) / ratio(u + 3),
        [(-3, 3.25)],
        (10, 24),
    )
    ends = [mp.log(square_of_scale * t) - 4 for t in (6.9, 104, 745)]
    yield Polynomial(
        f"{name}Tail",
        f"|{name}| = r - r P(log(r^2) - 4), r^2 = -{square_of_scale} log(tail)",
        shortfall,
        lambda _: 1,
        [(ends[0], ends[1]), (ends[0], ends[2])],
        (8, 23),
    )


def inverses() -> Iterator[Polynomial]:
    yield from inverse("erfinv", 1)
    yield from inverse("ndtri", 2)


def digamma_root() -> Real:
    return mp.findroot(mp.digamma, 1.46)


def gammas() -> Iterator[Polynomial]:
    def stirling(z: Real) -> Real:
        x = 1 / mp.sqrt(z)
        return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)

    def digamma_tail(z: Real) -> Real:
        x = 1 / mp.sqrt(z)
        return (mp.log(x) - 1 / (2 * x) - mp.digamma(x)) / z

    root = digamma_root()
    yield relative(
        "logGammaNearTwo",
        "gammaln(2 + z) = z (logGammaSlope + z P(z))",
        lambda z: (mp.loggamma(2 + z) / z - (1 - mp.euler)) / z,
        (-0.5, 0.5),
        (9, 19),
    )
    yield relative(
        "stirlingTail",
        "gammaln(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x",
        stirling,
        (0, mp.mpf(1) / 64),
        (3, 7),
    )
    yield relative(
        "logSincTail",
        "log(sin(pi r) / (pi r)) = r^2 P(r^2)",
        lambda z: mp.log(mp.sincpi(mp.sqrt(z))) / z,
        (0, 0.25),
        (7, 15),
    )
    yield relative(
        "cotangentTail",
        "pi cot(pi r) = (1 - 4 r^2) (1 + r^2 P(r^2)) / r",
        lambda z: (mp.cospi(mp.sqrt(z)) / mp.sincpi(mp.sqrt(z)) / (1 - 4 * z) - 1) / z,
        (0, 0.25),
        (7, 15),
    )
    yield relative(
        "digammaNearRoot",
        "digamma(x) = (x - digammaRoot) P(x - 7/4)",
        lambda u: mp.digamma(u + 1.75) / (u + 1.75 - root),
        (-0.75, 0.75),
        (12, 26),
    )
    yield relative(
        "digammaTail",
        "digamma(x) = log(x) - 1 / (2 x) - P(1 / x^2) / x^2",
        digamma_tail,
        (0, mp.mpf(1) / 64),
        (2, 6),
    )


def integrands() -> Iterator[Polynomial]:
    yield relative(
        "expCurvature",
        "exp(u) = 1 + u + u^2 P(u)",
        lambda u: (mp.expm1(u) - u) / u**2,
        (-1, 1),
        (8, 14),
    )
    yield relative(
        "log1pSlope", "log1p(w) = w P(w)", lambda w: mp.log1p(w) / w, (0, 0.25), (6, 13)
    )


def bessel(order: int) -> Iterator[Polynomial]:
    def series(z: Real) -> Real:
        return (mp.hyp0f1(order + 1, z / 4) - 1) / z

    lead = "x / 2 " if order else ""
    yield relative(
        f"i{order}Centre",
        f"i{order}(x) = {lead}(1 + x^2 P(x^2))",
        series,
        (0, 4),
        (5, 9),
    )

    def scaled(x: Real) -> Real:
        return mp.sqrt(x) * mp.exp(-x) * mp.besseli(order, x)

    meaning = f"i{order}e(x) = P(t) / sqrt(x)"
    yield relative(
        f"i{order}Middle",
        f"{meaning}, t = (x - 4) / (x + 4)",
        lambda t: scaled(4 * (1 + t) / (1 - t)),
        (mp.mpf(-1) / 3, mp.mpf(1) / 3),
        (10, 21),
    )
    yield relative(
        f"i{order}Tail",
        f"{meaning}, t = 16 / x - 1",
        lambda t: scaled(16 / (t + 1)),
        (-1, 1),
        (6, 23),
    )


def bessels() -> Iterator[Polynomial]:
    yield from bessel(0)
    yield from bessel(1)


def in_two_parts(name: str, value: Real) -> str:
    highs = [(round_to_bits(value, bits), bits) for bits in PRECISIONS]
    return definition(name, [[x, round_to_bits(value - x, bits)] for x, bits in highs])


def constants() -> Iterator[str]:
    yield in_two_parts("erfinvSlope", mp.sqrt(mp.pi) / 2)
    yield in_two_parts("ndtriSlope", mp.sqrt(mp.pi / 2))
    yield in_two_parts("logGammaSlope", 1 - mp.euler)
    yield in_two_parts("halfLogOfTwoPi", mp.log(2 * mp.pi) / 2)
    yield in_two_parts("digammaRoot", digamma_root())
    yield in_two_parts("oneThird", mp.mpf(1) / 3)


def quadrature() -> Iterator[str]:
    """Gauss and Legendre's rule on [0, 1], from the highest node down."""
    rules = [mp.gauss_quadrature(count, "legendre01") for count in QUADRATURE_NODES]
    for part, name in enumerate(("quadratureNodes", "quadratureWeights")):
        yield definition(
            name,
            [
                [round_to_bits(value, bits) for value in reversed(list(rule[part]))]
                for rule, bits in zip(rules, PRECISIONS, strict=True)
            ],
        )


PROLOGUE = """\
// Generated by utils/fit_special.py; do not edit.

#ifndef KYBOS_LIBRARY_MATH_SPECIALCOEFFICIENTS_H
#define KYBOS_LIBRARY_MATH_SPECIALCOEFFICIENTS_H

#include "Coefficients.h"

namespace kybos::ir::math {

// clang-format off
"""

EPILOGUE = """\
// clang-format on

} // namespace kybos::ir::math

#endif // KYBOS_LIBRARY_MATH_SPECIALCOEFFICIENTS_H
"""


def header() -> str:
    families = normal_tails, inverses, gammas, integrands, bessels
    polynomials = [fitted(polynomial) for family in families for polynomial in family()]
    return "\n".join([PROLOGUE, *polynomials, *constants(), *quadrature(), EPILOGUE])


if __name__ == "__main__":
    write_or_check(OUTPUT.with_name("SpecialCoefficients.h"), header, __doc__)
