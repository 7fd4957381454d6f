// betaln. The terms of the three gamma functions that grow quickly are
// cancelled on paper, and negative arguments are reflected.

#include "LogGamma.h"

namespace kybos::ir::math {

Wide logBetaPeak(Expr a, Wide logOfA, Expr b, Wide logOfB, Wide logOfSum) {
  // The sum's rounding is carried by the term that is linear in its logarithm.
  Wide sum = exactSum(a, b);
  Wide ofRounded = logOfSum - sum.low / sum.high;
  Wide ofSum = logGammaPeak(sum.high, ofRounded) + sum.low / sum.high * 0.5;
  Wide ofA = logGammaPeak(a, logOfA);
  return ofA + logGammaPeak(b, logOfB) - ofSum;
}

/// For `large` >= `small` > 0, where `large` is not tiny.
static Wide logBetaOfOrdered(Expr large, Expr small) {
  Wide logOfLarge = logOf(large), logOfSmall = logOf(small);
  Wide ratio = widen(small) / widen(large);
  Wide growth = log1pOf(ratio);
  Wide logOfSum = logOfLarge + growth;
  // log1p(ratio) / ratio, which must survive the ratio's underflow.
  Wide slope =
      selectWide(isTiny(ratio.high), widen(large.like(1)), growth / ratio);
  Wide powers = (logOfSmall - logOfSum - slope) * small;
  // The peak changes too slowly to matter where the sum would overflow.
  Expr bounded = select(isInf(large + small), small.like(1), small);
  return powers - logBetaPeak(large, logOfLarge, bounded, logOfSmall, logOfSum);
}

static Expr logBetaOfPositive(Expr a, Expr b) {
  // Near the origin beta(a, b) is 1 / a + 1 / b, so both can be scaled up.
  Scaled large = normalize(maximum(a, b)), small = normalize(minimum(a, b));
  Expr lift = signedMax(lowestShapeExponent(Format(a)) - large.exponent, 0);
  auto lifted = [&](Scaled x) {
    return compose({x.significand, x.exponent + lift});
  };
  Expr liftedLarge = lifted(large);
  Wide value = logBetaOfOrdered(liftedLarge, lifted(small));
  Wide ln2 = wideConstant(a, ln2Parts);
  Expr lifts = toFloat(resizeSigned(lift, 32), a.type());
  Expr result = (value + ln2.high * lifts + ln2.low * lifts).high;
  result = select(isNan(result), a.like(-infinity), result);
  return select(equal(a, 1) & equal(b, 1), a.like(0), result);
}

/// What the reflection formula adds, for `low` < 0 and `low` <= `high`.
static Expr reflectionTerms(Expr low, Expr high, Expr sum) {
  Expr lowIsPole = isPole(low), bothNegative = isNegative(high);
  // The rounded sum may have lost its distance from a pole.
  Expr first = offsetFromInteger(low), second = offsetFromInteger(high);
  Wide parts = exactSum(first, second);
  Expr offsets =
      select(abs(parts.high) > 0.5, offsetFromInteger(parts.high) + parts.low,
             carefulSum(first, second));
  Expr sumIsWhole = isZero(offsets);
  Expr ofSum = select(sumIsWhole, low.like(-infinity), logSine(offsets).high);
  Expr ofLow = select(lowIsPole, low.like(-infinity), logSine(low).high);
  Expr ofHigh = select(isPole(high), low.like(-infinity), logSine(high).high);

  Expr divisor = log(select(bothNegative, 1 - sum, high));
  Expr ofOne = select(lowIsPole & sumIsWhole, low.like(0), ofSum - ofLow);
  Expr ofBoth = select(lowIsPole | isPole(high), low.like(infinity),
                       (ofSum - ofLow) - (ofHigh + divisor));
  return select(bothNegative, ofBoth,
                select(toBits(sum) > 0, -ofLow - divisor, ofOne));
}

Expr betaln(Expr a, Expr b) {
  Expr low = minimum(a, b), high = maximum(a, b);
  Expr isReflected = isNegative(low), bothNegative = isNegative(high);
  Expr sum = carefulSum(low, high);
  Expr isInverted = isReflected & (bothNegative | (toBits(sum) > 0));
  Expr first = select(isReflected, 1 - select(isInverted, low, sum), low);
  Expr second = select(isInverted, select(bothNegative, 1 - high, sum), high);
  Expr value = logBetaOfPositive(first, second);
  value = unlessRare(value, isReflected, [&] {
    Expr terms = reflectionTerms(low, high, sum);
    Expr total = terms + select(isInverted, -value, value);
    return select(isInf(terms), terms, total);
  });

  Expr atInfinity = select(isReflected, a.like(infinity), a.like(-infinity));
  value = select(isFinite(low) & isFinite(high), value, atInfinity);
  value = select(isZero(a) | isZero(b), a.like(infinity), value);
  // SciPy has no value if both are infinitely large.
  return select(low < infinity, value, a.like(notANumber));
}

} // namespace kybos::ir::math
