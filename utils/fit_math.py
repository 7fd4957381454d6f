#!/usr/bin/env python3
"""Fits the math library's polynomials and writes lib/Library/Math/Coefficients.h.

The results of the math functions and of the variates depend on every bit of it.
"""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mpmath import mp  # type: ignore[import-untyped, unused-ignore]
from remez import Function, Real, fit, round_to_bits

mp.prec = 400

OUTPUT = Path(__file__).resolve().parents[1] / "lib/Library/Math/Coefficients.h"
PRECISIONS = (24, 53)


@dataclass(frozen=True)
class Polynomial:
    """`weight` turns the polynomial's error into its function's relative error.

    `terms` and `intervals` hold f32's and f64's; a lone interval serves both.
    """

    name: str
    meaning: str
    target: Function
    weight: Function
    intervals: Sequence[tuple[Real, Real]]
    terms: tuple[int, int]


def odd_tail(
    name: str, function: Function, end: Real, terms: tuple[int, int]
) -> Polynomial:
    """P, where function(x) = x + x^3 P(x^2) up to `end`."""
    return Polynomial(
        f"{name}Tail",
        f"{name}(x) = x + x^3 P(x^2)",
        lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)),
        [(0, mp.mpf(end) ** 2)],
        terms,
    )


def exponentials() -> Iterator[Polynomial]:
    # The margin covers a quotient that rounds to the farther integer.
    reduced = [(-mp.ln2 * 0.5001, mp.ln2 * 0.5001)]

    def tail(r: Real) -> Real:
        return (mp.expm1(r) - r) / r**2

    meaning = "exp(r) = 1 + r + r^2 P(r)"
    yield Polynomial(
        "expTail", meaning, tail, lambda r: r**2 / mp.exp(r), reduced, (5, 10)
    )
    yield Polynomial(
        "expm1Tail", meaning, tail, lambda r: r**2 / mp.expm1(r), reduced, (6, 11)
    )
    yield Polynomial(
        "exp2Tail",
        "2^r = 1 + r P(r)",
        lambda r: (2**r - 1) / r,
        lambda r: r / 2**r,
        [(-0.5, 0.5)],
        (6, 11),
    )
    yield odd_tail("sinh", mp.sinh, 1, (3, 7))
    yield odd_tail("tanh", mp.tanh, 0.75, (6, 13))


def logarithms() -> Iterator[Polynomial]:
    fraction = [(mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)]
    ratio_squared = [(0, (3 - mp.sqrt(8)) ** 2)]

    def tail(f: Real) -> Real:
        return (mp.log1p(f) - f) / f**2

    def weight(f: Real) -> Real:
        return f**2 / mp.log1p(f)

    def atanh_ratio(z: Real) -> Real:
        return mp.atanh(mp.sqrt(z)) / mp.sqrt(z)

    meaning = "log(1 + f) = f + f^2 P(f)"
    yield Polynomial("logTail", meaning, tail, weight, fraction, (8, 0))
    yield Polynomial("logFineTail", meaning, tail, weight, fraction, (9, 0))
    yield Polynomial(
        "logRatioTail",
        "2 atanh(s) = 2 s + s^3 P(s^2)",
        lambda z: 2 * (atanh_ratio(z) - 1) / z,
        lambda z: z / (2 * atanh_ratio(z)),
        ratio_squared,
        (0, 7),
    )
    yield Polynomial(
        "powLogTail",
        "3 atanh(s) = 3 s + s^3 + s^5 P(s^2)",
        lambda z: (3 * atanh_ratio(z) - 3 - z) / z**2,
        lambda z: z**2 / (3 * atanh_ratio(z)),
        ratio_squared,
        (3, 7),
    )
    yield Polynomial(
        "cbrtEstimate",
        "cbrt(m) = P(m)",
        mp.cbrt,
        lambda m: 1 / mp.cbrt(m),
        [(1, 2)],
        (3, 6),
    )
    yield Polynomial(
        "cbrtCorrection",
        "1 / cbrt(1 - d) = 1 + d P(d)",
        lambda d: (1 / mp.cbrt(1 - d) - 1) / d,
        lambda d: d,
        [(-(2**-8), 2**-5), (-(2**-16), 2**-14)],
        (3, 3),
    )


def trigonometry() -> Iterator[Polynomial]:
    eighth_turn = mp.pi / 4 * 1.001
    yield odd_tail("sin", mp.sin, eighth_turn, (3, 6))
    yield Polynomial(
        "cosTail",
        "cos(x) = 1 - x^2 / 2 + x^4 P(x^2)",
        lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2,
        lambda z: z**2 / mp.cos(mp.sqrt(z)),
        [(0, eighth_turn**2)],
        (3, 6),
    )
    yield odd_tail("asin", mp.asin, 0.5, (5, 12))
    yield odd_tail("atan", mp.atan, 1, (9, 20))


def error_functions() -> Iterator[Polynomial]:
    def erfc_exponent(t: Real) -> Real:
        x = 2 * (1 + t) / (1 - t)
        return mp.log((x + 0.75) * mp.erfc(x)) + x**2 + 0.375

    yield Polynomial(
        "erfTail",
        "erf(x) = x + x P(x^2)",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)),
        [(0, 1)],
        (7, 12),
    )
    yield Polynomial(
        "erfExponent",
        "erf(x) = 1 - exp(P(x - 1) - x^2)",
        lambda u: mp.log(mp.erfc(u + 1)) + (u + 1) ** 2,
        lambda u: mp.erfc(u + 1),
        [(0, 3), (0, 5)],
        (7, 17),
    )
    yield Polynomial(
        "erfcExponent",
        "erfc(x) = exp(P((x - 2) / (x + 2)) - x^2 - 3/8) / (x + 3/4)",
        erfc_exponent,
        lambda _: 1,
        [(mp.mpf(-3) / 5, mp.mpf(end - 2) / (end + 2)) for end in (11, 28)],
        (10, 23),
    )


def normal_angle() -> Iterator[Polynomial]:
    def sine(z: Real) -> Real:
        return mp.sqrt(2) * mp.sinpi(mp.sqrt(z) / 2) / mp.sqrt(z)

    def cosine(z: Real) -> Real:
        return mp.sqrt(2) * mp.cospi(mp.sqrt(z) / 2)

    for name, meaning, target in (
        ("normalSine", "sqrt(2) sin(a pi / 2) = a P(a^2)", sine),
        ("normalCosine", "sqrt(2) cos(a pi / 2) = P(a^2)", cosine),
    ):
        yield Polynomial(name, meaning, target, reciprocal(target), [(0, 0.25)], (4, 7))


def reciprocal(function: Function) -> Function:
    return lambda x: 1 / function(x)


def split(value: Real, last_places: Sequence[int], bits: int) -> list[Real]:
    """Non-negative parts that end at the given binary places, then the rest."""
    parts = []
    for place in last_places:
        parts.append(mp.ldexp(mp.floor(mp.ldexp(value, place)), -place))
        value -= parts[-1]
    return [*parts, round_to_bits(value, bits)]


# A name, a value, and where its leading parts end in f32 and in f64. They are
# short so that the products and differences that use them are exact.
SPLIT_CONSTANTS = (
    ("ln2Parts", mp.ln2, [16], [42]),
    ("log10Of2Parts", mp.log10(2), [17], [43]),
    ("log2OfEParts", 1 / mp.ln2, [11], [25]),
    ("log10OfEParts", 1 / mp.ln10, [13], [27]),
    ("twoThirdsParts", mp.mpf(2) / 3, [12], [26]),
    ("halfPiParts", mp.pi / 2, [23], [52]),
    ("halfPiShortParts", mp.pi / 2, [12, 24, 37], [32, 53, 86]),
)


def literal(value: Real) -> str:
    digits, exponent = float(value).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}"


def rows(items: Sequence[str]) -> str:
    lines = (", ".join(items[i : i + 3]) for i in range(0, len(items), 3))
    return ",\n     ".join(lines)


def definition(name: str, per_type: Sequence[Sequence[Real]]) -> str:
    f32, f64 = (rows([literal(value) for value in values]) for values in per_type)
    return (
        f"inline constexpr Coefficients {name} = {{\n    {{{f32}}},\n    {{{f64}}}}};\n"
    )


def fitted(polynomial: Polynomial) -> str:
    per_type, errors = [], []
    intervals = polynomial.intervals[0], polynomial.intervals[-1]
    for bits, terms, interval in zip(
        PRECISIONS, polynomial.terms, intervals, strict=True
    ):
        coefficients: list[Real] = []
        if terms:
            coefficients, error = fit(
                polynomial.target, polynomial.weight, interval, terms, bits
            )
            errors.append(f"2^{float(mp.log(error, 2)):.1f}")
        per_type.append(coefficients)
    comment = f"/// {polynomial.meaning},\n/// to {' and '.join(errors)}.\n"
    return comment + definition(polynomial.name, per_type)


def two_over_pi() -> str:
    words = 20
    with mp.workprec(64 * (words + 1)):
        bits = int(mp.ldexp(2 / mp.pi, 64 * (words - 1)))
    items = [f"0x{bits >> 64 * k & (2**64 - 1):016x}" for k in reversed(range(words))]
    return (
        "/// 2 / pi in base 2^64, from its integer part down.\n"
        f"inline constexpr uint64_t twoOverPiWords[] =\n    {{{rows(items)}}};\n"
    )


PROLOGUE = """\
// Generated by utils/fit_math.py; do not edit.

#ifndef KYBOS_LIBRARY_MATH_COEFFICIENTS_H
#define KYBOS_LIBRARY_MATH_COEFFICIENTS_H

#include <cstdint>
#include <initializer_list>

namespace kybos::ir::math {

/// A polynomial from its lowest order up, or the parts that sum to a constant.
struct Coefficients {
  std::initializer_list<double> f32, f64;
};

// clang-format off
"""

EPILOGUE = """\
// clang-format on

} // namespace kybos::ir::math

#endif // KYBOS_LIBRARY_MATH_COEFFICIENTS_H
"""


def header() -> str:
    families = exponentials, logarithms, trigonometry, error_functions, normal_angle
    polynomials = [fitted(polynomial) for family in families for polynomial in family()]
    constants = [
        definition(name, [split(value, f32, 24), split(value, f64, 53)])
        for name, value, f32, f64 in SPLIT_CONSTANTS
    ]
    return "\n".join([PROLOGUE, *polynomials, *constants, two_over_pi(), EPILOGUE])


def write_or_check(output: Path, text: Callable[[], str], description: str) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--check", action="store_true", help="write nothing; fail if the file differs"
    )
    if not parser.parse_args().check:
        output.write_text(text())
    elif output.read_text() != text():
        sys.exit(f"{output} is not what {parser.prog} generates")


if __name__ == "__main__":
    write_or_check(OUTPUT, header, __doc__)
