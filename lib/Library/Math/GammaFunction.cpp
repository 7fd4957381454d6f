// gamma and gammaln, both from the logarithm in two floats. A small argument is
// moved next to 2 by the recurrence, a large one takes Stirling's series, and a
// negative one is reflected.

#include "LogGamma.h"

namespace kybos::ir::math {

Expr offsetFromInteger(Expr x) {
  return select(abs(x) < 0.5, x, x - roundEven(x));
}

Expr isPole(Expr x) { return isZero(x) | ((x <= -1) & equal(x, roundEven(x))); }

Wide logSine(Expr x) {
  Expr offset = abs(offsetFromInteger(x));
  Expr square = offset * offset;
  return logOf(offset) + square * horner(square, logSincTail);
}

/// gammaln(2 + z), for |z| up to 1/2.
static Wide nearTwo(Expr z) {
  return (wideConstant(z, logGammaSlope) + z * horner(z, logGammaNearTwo)) * z;
}

/// From -1/2 to `stirlingStart`.
static Wide logGammaOfSmall(Expr x) {
  Expr one = x.like(1);
  Exprs falling = repeatWhile(
      {x, one, x.like(0)},
      [](llvm::ArrayRef<Expr> state) { return state[0] > 2.5; },
      [](llvm::ArrayRef<Expr> state) -> Exprs {
        Expr factor = state[0] - 1;
        Wide product = Wide{state[1], state[2]} * factor;
        return {factor, product.high, product.low};
      });
  Expr isBelowOne = x < 0.5, isBelowTwo = x < 1.5;
  Expr z =
      select(isBelowOne, x, falling[0] - select(isBelowTwo, one, x.like(2)));

  Expr magnitude = abs(x);
  Wide rising = selectWide(isBelowOne & ~isTiny(x),
                           orderedSum(one, x) * magnitude, widen(magnitude));
  Wide factors =
      logOf(selectWide(isBelowTwo, rising, {falling[1], falling[2]}));
  return nearTwo(z) + selectWide(isBelowTwo, -factors, factors);
}

static Wide logGammaPeakOfLarge(Expr x, Wide logOfX) {
  Expr inverse = 1 / x;
  Expr correction = inverse * horner(inverse * inverse, stirlingTail);
  return halved(logOfX) - wideConstant(x, halfLogOfTwoPi) - correction;
}

Wide logGammaPeak(Expr x, Wide logOfX) {
  return eitherWide(
      x < stirlingStart,
      [&] { return (logOfX - x.like(1)) * x - logGammaOfSmall(x); },
      [&] { return logGammaPeakOfLarge(x, logOfX); });
}

Wide logGammaPastOne(Expr step) {
  return eitherWide(
      step < 0.5, [&] { return nearTwo(step) - log1pOf(widen(step)); },
      [&] { return nearTwo(step - 1); });
}

/// The change in Stirling's correction, P(1 / x^2) / x. A divided difference
/// finds it without subtracting two values.
static Expr riseOfCorrection(Expr x, Expr step) {
  Expr before = 1 / x, after = 1 / (x + step);
  Expr value = x.like(0), difference = value;
  for (double term : llvm::reverse(Format(x).pick(stirlingTail))) {
    difference = difference * (before * before) + value;
    value = value * (after * after) + term;
  }
  Expr slope = before * (before + after) * difference + value;
  return -step * before * after * slope;
}

Wide logGammaRise(Expr x, Expr step) {
  // The recurrence's product of 1 + step / (x + k), less 1.
  Expr zero = x.like(0);
  Exprs state = repeatWhile(
      {zero, zero, zero},
      [&](llvm::ArrayRef<Expr> state) { return x + state[0] < stirlingStart; },
      [&](llvm::ArrayRef<Expr> state) -> Exprs {
        Wide ratio = widen(step) / exactSum(x, state[0]);
        Wide excess{state[1], state[2]};
        excess = excess + ratio * (excess + x.like(1));
        return {state[0] + 1, excess.high, excess.low};
      });
  Wide large = exactSum(x, state[0]);
  Expr ratio = step / large.high;
  Expr shortfall = log1pShortfall(widen(ratio)).high;
  Expr rest = (step - 0.5) * (ratio - ratio * shortfall);
  rest = rest - step * shortfall;
  rest = rest + riseOfCorrection(large.high, step);
  Wide ofLarge = logOf(large) * step + rest;
  return ofLarge - log1pOf({state[1], state[2]});
}

/// log |gamma(x)|. It is NaN at a pole, at infinity and where it overflows.
static Wide logGammaWide(Expr x) {
  Expr isReflected = x <= -0.5;
  Expr argument = select(isReflected, -x, x);
  Wide direct = eitherWide(
      argument < stirlingStart, [&] { return logGammaOfSmall(argument); },
      [&] {
        Wide logarithm = logOf(argument);
        Wide lead = (logarithm - x.like(1)) * argument;
        return lead - logGammaPeakOfLarge(argument, logarithm);
      });
  return eitherWide(
      isReflected,
      [&] {
        Wide sum = direct + logOf(argument);
        return -(sum + logSine(x));
      },
      [&] { return direct; });
}

Expr gammaln(Expr x) {
  Expr value = logGammaWide(x).high;
  value = select(isNan(value), x.like(infinity), value);
  return select(isFinite(x), value, x);
}

Expr gamma(Expr x) {
  // LLVM would make a comparison of floats a minimum, which flushes.
  Expr finite = select(toBits(x) > Format(x).bitsOf(200), x.like(200), x);
  Expr value = compose(timesExp(x.like(1), logGammaWide(finite)));
  return unlessRare(value, ~(x >= 0x1p-60), [&] {
    Expr half = floor(x) * 0.5;
    Expr withSign = select(equal(half, floor(half)), value, negate(value));
    withSign = select(isPole(x) | isNan(x), x.like(notANumber), withSign);
    return select(isZero(x), copySign(x.like(infinity), x), withSign);
  });
}

} // namespace kybos::ir::math
