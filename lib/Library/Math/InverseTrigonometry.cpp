// Inverse trigonometry: a multiple of pi/2, plus or minus an odd polynomial.

#include "Functions.h"

namespace kybos::ir::math {

/// x + x * square * P(square), not yet rounded.
static Wide oddSeries(Expr x, Expr square, const Coefficients &tail) {
  Expr sum = polynomial(square, tail);
  return {x, x * square * sum};
}

/// quarterTurns * pi/2 + factor * angle, where both products are exact.
static Expr addQuarterTurns(Expr quarterTurns, Expr factor, Wide angle) {
  Wide halfPi = wideConstant(factor, halfPiParts);
  Expr offset = quarterTurns * halfPi.high;
  Wide sum = orderedSum(offset, factor * angle.high);
  Expr low = quarterTurns * halfPi.low + sum.low;
  return sum.high + (low + factor * angle.low);
}

static Expr choose(Expr condition, Expr like, double ifTrue, double ifFalse) {
  Expr first = like.like(ifTrue);
  return select(condition, first, like.like(ifFalse));
}

/// asin(|x|), or where `isNearOne` acos(|x|) / 2 = asin(sqrt((1 - |x|) / 2)).
/// The root is NaN outside the domain.
static Wide reducedArcsine(Expr x, Expr isNearOne) {
  Expr magnitude = abs(x);
  Expr halfGap = (1 - magnitude) * 0.5;
  Expr sine = select(isNearOne, squareRoot(halfGap), magnitude);
  return oddSeries(sine, select(isNearOne, halfGap, x * x), asinTail);
}

Expr asin(Expr x) {
  Expr isNearOne = abs(x) > 0.5;
  Wide angle = reducedArcsine(x, isNearOne);
  Expr turns = choose(isNearOne, x, 1, 0);
  Expr magnitude = addQuarterTurns(turns, choose(isNearOne, x, -2, 1), angle);
  return extendOdd(magnitude, x);
}

Expr acos(Expr x) {
  Expr isNearOne = abs(x) > 0.5;
  Wide angle = reducedArcsine(x, isNearOne);
  Expr turnsNearOne = choose(hasSignBit(x), x, 2, 0);
  Expr turns = select(isNearOne, turnsNearOne, x.like(1));
  Expr factor = choose(isNearOne, x, 2, -1);
  return addQuarterTurns(turns, flipSign(factor, signBit(x)), angle);
}

Expr atan(Expr x) {
  Expr magnitude = abs(x);
  Expr isSteep = magnitude > 1;
  Expr divisor = select(isSteep, clampMagnitude(x, 0x1p60), x.like(1));
  Expr slope = select(isSteep, 1 / divisor, magnitude);
  Wide angle = oddSeries(slope, slope * slope, atanTail);
  Expr turns = choose(isSteep, x, 1, 0);
  Expr result = addQuarterTurns(turns, choose(isSteep, x, -1, 1), angle);
  return extendOdd(result, x);
}

/// smaller / larger for any two magnitudes, with atan2's rules that 0 / 0 is 0
/// and infinity / infinity is 1.
static Expr slopeOfExtremes(Expr smaller, Expr larger) {
  Scaled dividend = normalize(smaller), divisor = normalize(larger);
  Expr quotient = dividend.significand / divisor.significand;
  Expr slope = compose({quotient, dividend.exponent - divisor.exponent});
  Expr isFlat = equal(toBits(smaller), 0) | isInf(larger);
  slope = select(isFlat, slope.like(0), slope);
  slope = select(isInf(smaller), slope.like(1), slope);
  return select(isNan(larger), larger, slope);
}

Expr atan2(Expr y, Expr x) {
  Format format(x);
  Expr yBits = magnitudeBits(y), xBits = magnitudeBits(x);
  Expr isSteep = yBits > xBits;
  Expr smaller = fromBits(select(isSteep, xBits, yBits));
  Expr larger = fromBits(select(isSteep, yBits, xBits));
  double limit = format.pick(0x1p60, 0x1p500);
  Expr slope = either((smaller > 1 / limit) & (larger < limit),
                      [&] { return smaller / larger; },
                      [&] { return slopeOfExtremes(smaller, larger); });

  Expr turnsIfFlat = choose(hasSignBit(x), x, 2, 0);
  Expr turns = select(isSteep, x.like(1), turnsIfFlat);
  Expr factor = choose(isSteep, x, -1, 1);
  factor = flipSign(factor, signBit(x));
  Expr result =
      addQuarterTurns(turns, factor, oddSeries(slope, slope * slope, atanTail));
  result = select(equal(turns, 0), orTinyArgument(result, slope), result);
  return flipSign(result, signBit(y));
}

} // namespace kybos::ir::math
