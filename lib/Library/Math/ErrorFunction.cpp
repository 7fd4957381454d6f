// erf and erfc: a polynomial near zero, and exp(-x^2 + a polynomial) beyond.

#include "Functions.h"

#include <numbers>

namespace kybos::ir::math {

/// erf(x) - x, for |x| up to 1.
static Expr erfExcess(Expr x) { return x * horner(x * x, erfTail); }

static Expr erfNearZero(Expr x) {
  Expr usual = x + erfExcess(x);
  // The excess of a tiny argument could underflow.
  return unlessRare(usual, abs(x) < 0x1p-60, [&] {
    auto [significand, exponent] = normalize(x);
    Expr excess = significand * (2 * std::numbers::inv_sqrtpi - 1);
    Expr magnitude = compose({significand + excess, exponent});
    return select(equal(magnitudeBits(x), 0), x, copySign(magnitude, x));
  });
}

Expr erf(Expr x) {
  return either(
      abs(x) >= 1,
      [&] {
        Expr magnitude = clampMagnitude(x, Format(x).pick(4, 6));
        Expr exponent = polynomial(magnitude - 1, erfExponent);
        return copySign(1 - expInRange(exponent - magnitude * magnitude), x);
      },
      [&] { return erfNearZero(x); });
}

/// erfc(x) from 1/2 to where it is zero. The polynomial sits in the exponent,
/// where it is small and so adds little error.
static Expr erfcOfLarge(Expr x) {
  Expr distance = x - 2;
  Expr exponent = horner(distance / (x + 2), erfcExponent);
  auto [head, rest] = halves(x);
  Wide large = exactSum(-head * head, x.like(-0.375));
  Expr small = large.low - rest * (x + head);
  WideScaled power = expWide({large.high, small + exponent});
  Expr significand = power.significand.rounded();
  return compose({significand / (x + 0.75), power.exponent});
}

Expr erfc(Expr x) {
  return either(
      abs(x) >= 0.5,
      [&] {
        Expr tail = erfcOfLarge(clampMagnitude(x, Format(x).pick(11, 28)));
        return select(x < 0, 2 - tail, tail);
      },
      [&] {
        Expr excess = erfExcess(x);
        return (1 - x) - excess;
      });
}

} // namespace kybos::ir::math
