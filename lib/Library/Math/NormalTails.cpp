// ndtr, its logarithm and erfcx. A tail is a Gaussian times a slowly varying
// factor, which one polynomial gives all the way to infinity.

#include "Extended.h"

namespace kybos::ir::math {

/// ndtr(-x) exp(x^2 / 2), from 1/2 up.
static Expr scaledTail(Expr x) {
  return polynomialToInfinity(x, 4, ndtrTail) / (x + 1);
}

Expr ndtr(Expr x) {
  return either(
      abs(x) >= 0.5,
      [&] {
        Expr magnitude = clampMagnitude(x, Format(x).pick(15, 40));
        Wide exponent = exactProduct(magnitude, magnitude * -0.5);
        Expr tail = compose(timesExp(scaledTail(magnitude), exponent));
        return select(x < 0, tail, 1 - tail);
      },
      [&] { return x * horner(x * x, ndtrCentre) + 0.5; });
}

Expr logNdtr(Expr x) {
  return either(
      x <= -0.5,
      [&] {
        Expr factor = log(scaledTail(clampMagnitude(x, 0x1p60)));
        return factor - x * (x * 0.5);
      },
      [&] { return log1p(negate(ndtr(-x))); });
}

/// From 1/2 up.
static Expr erfcxOfLarge(Expr x) {
  Expr numerator = polynomialToInfinity(x, 3, erfcxTail);
  return unlessRare(numerator / (x + 0.5), x > 0x1p60, [&] {
    return select(isInf(x), x.like(0), carefulQuotient(numerator, x));
  });
}

Expr erfcx(Expr x) {
  return either(
      abs(x) >= 0.5,
      [&] {
        Expr ofMagnitude = erfcxOfLarge(abs(x));
        return unlessRare(ofMagnitude, x < 0, [&] {
          Expr magnitude = clampMagnitude(x, 30);
          Wide square = exactProduct(magnitude, magnitude);
          return compose(timesExp(x.like(2), square)) - ofMagnitude;
        });
      },
      [&] { return x * horner(x, erfcxCentre) + 1; });
}

} // namespace kybos::ir::math
