#include "Extended.h"

namespace kybos::ir::math {

Wide exactProduct(Expr a, Expr b) { return exactProduct(a, b, halves(b)); }

Wide exactProduct(Expr a, Expr b, Wide halvesOfB) {
  Wide x = halves(a), y = halvesOfB;
  Expr product = a * b;
  Expr error = x.high * y.high - product;
  error = error + x.high * y.low;
  error = error + x.low * y.high;
  return {product, error + x.low * y.low};
}

Wide operator+(Wide a, Wide b) {
  Wide sum = exactSum(a.high, b.high);
  return orderedSum(sum.high, sum.low + (a.low + b.low));
}

Wide operator+(Wide a, Expr b) {
  Wide sum = exactSum(a.high, b);
  return orderedSum(sum.high, sum.low + a.low);
}

Wide operator*(Wide a, Wide b) {
  Wide product = exactProduct(a.high, b.high);
  Expr cross = a.high * b.low;
  return orderedSum(product.high, product.low + (cross + a.low * b.high));
}

Wide operator*(Wide a, Expr b) {
  Wide product = exactProduct(a.high, b);
  return orderedSum(product.high, product.low + a.low * b);
}

Wide operator/(Wide a, Wide b) {
  Expr quotient = a.high / b.high;
  Wide product = exactProduct(quotient, b.high);
  Expr remainder = ((a.high - product.high) - product.low) + a.low;
  return orderedSum(quotient, (remainder - quotient * b.low) / b.high);
}

Wide selectWide(Expr condition, Wide ifTrue, Wide ifFalse) {
  return {select(condition, ifTrue.high, ifFalse.high),
          select(condition, ifTrue.low, ifFalse.low)};
}

Wide eitherWide(Expr condition, llvm::function_ref<Wide()> ifTrue,
                llvm::function_ref<Wide()> ifFalse) {
  auto flatten = [](Wide x) { return Exprs{x.high, x.low}; };
  Exprs parts = branch(
      condition, [&] { return flatten(ifTrue()); },
      [&] { return flatten(ifFalse()); });
  return {parts[0], parts[1]};
}

Wide logOf(Expr x) {
  auto [high, low] = logWide(x);
  return orderedSum(high, low);
}

Wide logOf(Wide x) {
  auto [high, low] = logWide(x.high);
  Expr correction = select(isTiny(x.high), low.like(0), x.low / x.high);
  return orderedSum(high, low + correction);
}

/// With s = x / (2 + x), log1p(x) = 2 atanh(s) and 2 s / x = 1 - s.
Wide log1pShortfall(Wide x) {
  Expr one = x.high.like(1);
  Wide s = x / (x + one.like(2));
  Wide square = s * s;
  Wide series = orderedSum(one, square.high * horner(square.high, powLogTail));
  Wide excess = square * series * wideConstant(one, oneThird);
  return s + (s - one) * excess;
}

Wide log1pOf(Wide x) {
  return eitherWide(
      abs(x.high) < nearOne, [&] { return x - x * log1pShortfall(x); },
      [&] { return logOf(x + x.high.like(1)); });
}

Scaled timesExp(Expr factor, Wide exponent) {
  double limit = expSaturation(Format(factor));
  Expr saturated =
      select(exponent.high > 0, factor.like(limit), factor.like(-limit));
  auto [power, scale] = expWide(
      selectWide(abs(exponent.high) < limit, exponent, widen(saturated)));
  return {power.rounded() * factor, scale};
}

Expr isZero(Expr x) { return equal(magnitudeBits(x), 0); }

Expr isNegative(Expr x) { return hasSignBit(x) & ~isZero(x); }

Expr isTiny(Expr x) { return magnitudeBits(x) < Format(x).bitsOf(0x1p-60); }

Expr negate(Expr x) { return fromBits(toBits(x) ^ Format(x).signBit); }

Expr timesPowerOfTwo(Expr x, int exponent) {
  Scaled parts = normalize(x);
  Expr magnitude = compose({parts.significand, parts.exponent + exponent});
  return select(isZero(x), x, copySign(magnitude, x));
}

Expr carefulProduct(Expr a, Expr b) {
  return unlessRare(a * b, isTiny(a) | isTiny(b), [&] {
    Scaled x = normalize(a), y = normalize(b);
    Expr magnitude =
        compose({x.significand * y.significand, x.exponent + y.exponent});
    // Only its class matters beside a zero, an infinity or a NaN.
    auto isOrdinary = [](Expr v) { return isFinite(v) & ~isZero(v); };
    auto standIn = [&](Expr v) { return select(isOrdinary(v), v.like(1), v); };
    magnitude = select(isOrdinary(a) & isOrdinary(b), magnitude,
                       standIn(a) * standIn(b));
    return copySign(magnitude, flipSign(a, signBit(b)));
  });
}

Expr carefulSum(Expr a, Expr b) {
  return unlessRare(a + b, isTiny(a) & isTiny(b), [&] {
    Expr raised = timesPowerOfTwo(a, 100);
    return timesPowerOfTwo(raised + timesPowerOfTwo(b, 100), -100);
  });
}

Expr carefulQuotient(Expr numerator, Expr denominator) {
  auto [significand, exponent] = normalize(denominator);
  return copySign(compose({numerator / significand, -exponent}), denominator);
}

Expr polynomialToInfinity(Expr x, double centre,
                          const Coefficients &coefficients) {
  Expr finite = clampMagnitude(x, 0x1p60);
  Expr distance = finite - centre;
  return horner(distance / (finite + centre), coefficients);
}

} // namespace kybos::ir::math
