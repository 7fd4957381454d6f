// Exponentials and hyperbolic functions: x = n ln 2 + r, and a polynomial in r.

#include "Functions.h"

#include <numbers>

namespace kybos::ir::math {

static NearestInteger multipleOfLn2(Expr x) {
  return NearestInteger(x * std::numbers::log2e);
}

/// x - n ln 2, whose high part is exact.
static Wide subtractLn2s(Expr x, const NearestInteger &n) {
  llvm::ArrayRef<double> ln2 = Format(x).pick(ln2Parts);
  Expr count = n.asFloat();
  return {x - count * ln2[0], count * -ln2[1]};
}

static Expr expOfReduced(Expr r) {
  Expr tail = polynomial(r, expTail);
  return (r * r * tail + r) + 1;
}

/// significand * 2^n as an exponential's value at `x`, where that may not be
/// normal. It is zero or infinite from |x| = `saturation` on.
static Expr extremeExponential(Expr significand, const NearestInteger &n,
                               Expr x, double saturation) {
  Expr saturated = select(x < 0, x.like(0), x + infinity);
  return select(abs(x) < saturation, compose({significand, n.asInteger()}),
                saturated);
}

Expr expInRange(Expr x) {
  NearestInteger n = multipleOfLn2(x);
  return addToExponent(expOfReduced(subtractLn2s(x, n).rounded()), n.lowBits());
}

/// An r, and what to add to the bits of exp(r) to get exp(x).
static Exprs reduceForExp(Expr x) {
  Format format(x);
  NearestInteger n = multipleOfLn2(x);
  Expr r = subtractLn2s(x, n).rounded();
  Expr adjustment = n.lowBits() << format.fractionBits;
  return branch(
      exceeds(x, format.pick(87, 708)),
      [&] {
        Expr value =
            extremeExponential(expOfReduced(r), n, x, expSaturation(format));
        return Exprs{x.like(0), toBits(value) - format.oneBits};
      },
      [&] { return Exprs{r, adjustment}; });
}

Expr exp(Expr x) {
  // Below ln(2) / 2 the reduction changes nothing, and it is a third of the
  // work. The steps of a simulation are mostly that small.
  Exprs reduced = branch(
      exceeds(x, 0.346), [&] { return reduceForExp(x); },
      [&] { return Exprs{x, toBits(x).like(0)}; });
  return fromBits(toBits(expOfReduced(reduced[0])) + reduced[1]);
}

Expr exp2(Expr x) {
  Format format(x);
  NearestInteger n(x);
  Expr r = x - n.asFloat();
  Expr significand = r * polynomial(r, exp2Tail) + 1;
  Expr usual = addToExponent(significand, n.lowBits());
  return unlessRare(usual, exceeds(x, format.bias - 1), [&] {
    return extremeExponential(significand, n, x, 2 * format.bias);
  });
}

/// constant + expm1(r), for a constant that is zero or at least 1/2 in size.
static Wide addExpm1(Expr constant, Wide r) {
  Expr tail = polynomial(r.high, expm1Tail);
  Expr square = r.high * r.high;
  Wide sum = orderedSum(constant, r.high);
  Expr small = (r.low * r.high + r.low) + sum.low;
  return {sum.high, square * tail + small};
}

WideScaled expWide(Wide x) {
  NearestInteger n = multipleOfLn2(x.rounded());
  Wide r = subtractLn2s(x.high, n);
  r = exactSum(r.high, r.low + x.low);
  return {addExpm1(x.high.like(1), r), n.asInteger()};
}

/// 2^-n, or a stand-in that is as negligible beside 1 if n is large.
static Expr inversePowerOfTwo(Expr n) {
  Format format(n);
  return fromBits((format.bias - signedMin(n, 100)) << format.fractionBits);
}

Expr expm1(Expr x) {
  Format format(x);
  // The result is -1 from here down.
  double lowest = format.pick(-18, -38);
  Expr clamped = select(x < lowest, x.like(lowest), x);
  NearestInteger n = multipleOfLn2(clamped);
  Wide r = subtractLn2s(clamped, n);
  Expr exponent = n.asInteger();
  // expm1(x) = 2^n ((1 - 2^-n) + expm1(r)).
  Wide constant = exactSum(x.like(1), -inversePowerOfTwo(exponent));
  Wide sum = addExpm1(constant.high, orderedSum(r.high, r.low));
  Expr significand = sum.high + (sum.low + constant.low);
  Expr usual = orTinyArgument(addToExponent(significand, exponent), x);
  return unlessRare(usual, ~(x < format.pick(88, 709)), [&] {
    return select(x < expSaturation(format), compose({significand, exponent}),
                  x + infinity);
  });
}

/// (exp(|x|) + sign exp(-|x|)) / 2.
static Expr halfSumOfExponentials(Expr x, int sign) {
  Expr magnitude = clampMagnitude(x, expSaturation(Format(x)));
  auto [growing, n] = expWide({magnitude, x.like(0)});
  Expr decaying = inversePowerOfTwo(n + n) / growing.rounded();
  Wide sum = orderedSum(growing.high, sign > 0 ? decaying : -decaying);
  Expr result = compose({sum.high + (sum.low + growing.low), n - 1});
  return select(isNan(x), x, result);
}

/// x + x^3 P(x^2).
static Expr oddSeries(Expr x, const Coefficients &tail) {
  Expr magnitude = abs(x), square = x * x;
  Expr sum = polynomial(square, tail);
  return extendOdd(magnitude * square * sum + magnitude, x);
}

Expr sinh(Expr x) {
  return either(
      abs(x) < 1, [&] { return oddSeries(x, sinhTail); },
      [&] { return copySign(halfSumOfExponentials(x, -1), x); });
}

Expr cosh(Expr x) { return halfSumOfExponentials(x, 1); }

Expr tanh(Expr x) {
  return either(
      abs(x) >= 0.75,
      [&] {
        Expr growing = expInRange(clampMagnitude(x, 20) * 2);
        return copySign(1 - 2 / (growing + 1), x);
      },
      [&] { return oddSeries(x, tanhTail); });
}

} // namespace kybos::ir::math
