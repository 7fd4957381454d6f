// pow as exp(y log x) in extended precision, and the cube root.

#include "Functions.h"

namespace kybos::ir::math {

/// With s = f / (2 + f), log(1 + f) = (2/3) (3 s + s^3 + s^5 P(s^2)).
Wide logWide(Expr x) {
  auto [f, k] = reduceForLog(x);
  Expr reciprocal = 1 / (f + 2);
  Expr head = halves(f * reciprocal).high;
  Wide fParts = halves(f);
  Expr residual = (f - head * 2) - head * fParts.high;
  Expr rest = (residual - head * fParts.low) * reciprocal;
  Expr s = head + rest;

  Expr headSquared = head * head;
  Wide squareParts = halves(headSquared);
  Expr cubeHigh = squareParts.high * head;
  Expr cubeLow = rest * (s * (s + head) + headSquared);
  cubeLow = squareParts.low * head + cubeLow;
  Expr higher = (cubeHigh + cubeLow) * (s * s);
  higher = higher * horner(s * s, powLogTail);

  Wide series = orderedSum(head * 3, cubeHigh);
  series.low = (rest * 3 + (cubeLow + series.low)) + higher;
  Wide ofFraction =
      multiplyHalves(halves(series), wideConstant(x, twoThirdsParts));
  Wide ln2 = wideConstant(x, ln2Parts);
  Wide sum = orderedSum(k * ln2.high, ofFraction.high);
  return {sum.high, (k * ln2.low + sum.low) + ofFraction.low};
}

/// Turns `magnitude`, which is |x|^y wherever `isInRange`, into C99's pow(x,
/// y).
static Expr powSpecialCases(Expr x, Expr y, Expr magnitude, Expr isInRange) {
  Format format(x);
  Expr xBits = magnitudeBits(x), yBits = magnitudeBits(y);
  Expr grows = (xBits > format.oneBits) ^ hasSignBit(y);
  Expr result =
      select(isInRange, magnitude, select(grows, x.like(infinity), x.like(0)));
  result = select(equal(xBits, format.oneBits), x.like(1), result);

  auto isInteger = [](Expr v) {
    return equal(toBits(roundEven(v)), toBits(v));
  };
  Expr yIsInteger = isInteger(y);
  Expr yIsOdd = yIsInteger & (abs(y) >= 1) & ~isInteger(y * 0.5);
  result = select(yIsOdd, copySign(result, x), result);

  Expr hasNoRealRoot =
      hasSignBit(x) & notEqual(xBits, 0) & isFinite(x) & ~yIsInteger;
  result =
      select(hasNoRealRoot | isNan(x) | isNan(y), x.like(notANumber), result);
  Expr isOne = equal(yBits, 0) | equal(toBits(x), format.oneBits);
  return select(isOne, x.like(1), result);
}

Expr pow(Expr x, Expr y) {
  Format format(x);
  Wide logarithm = halves(logWide(abs(x)));
  Wide product = multiplyHalves(logarithm, halves(y));
  WideScaled power = expWide(product);
  Expr significand = power.significand.rounded();
  // A zero, an infinity or a NaN in either operand makes this NaN or infinite.
  Expr size = abs(product.rounded());
  Expr isRare = ~(size < format.pick(87, 708)) | hasSignBit(x);
  return unlessRare(addToExponent(significand, power.exponent), isRare, [&] {
    return powSpecialCases(x, y, compose({significand, power.exponent}),
                           size < expSaturation(format));
  });
}

Expr cbrt(Expr x) {
  Format format(x);
  auto [significand, exponent] = normalize(x);
  // Divides by 3 with a product, which needs a positive dividend.
  constexpr int offset = 400;
  Expr third = (((exponent + 3 * offset) * 21846) >> 16) - offset;
  Expr spare = exponent - third * 3;
  Expr reduced = addToExponent(significand, spare);

  Expr rootOfSpare =
      select(equal(spare, 1), x.like(1.259921), x.like(1.587401));
  rootOfSpare = select(equal(spare, 0), x.like(1), rootOfSpare);
  // With a third of the precision, the estimate's cube is exact.
  Expr estimate = leadingBits(horner(significand, cbrtEstimate) * rootOfSpare,
                              format.pick(8, 17));
  Expr shortfall = (reduced - estimate * estimate * estimate) / reduced;
  Expr correction = estimate * shortfall;
  Expr root = correction * horner(shortfall, cbrtCorrection) + estimate;
  Expr isOrdinary = notEqual(magnitudeBits(x), 0) & isFinite(x);
  return select(isOrdinary, copySign(addToExponent(root, third), x), x);
}

/// hypot of two magnitudes in order. No square can overflow, and a term that is
/// subnormal is too small to change the sum unless `large` is tiny.
static Expr orderedHypot(Expr large, Expr small) {
  Expr ratio = small / large;
  Expr excess = small * ratio;
  return large + excess / (1 + squareRoot(1 + ratio * ratio));
}

static Expr tinyHypot(Expr large, Expr small) {
  constexpr int scale = 100;
  auto orZero = [](Expr value, Expr magnitude) {
    return select(equal(toBits(magnitude), 0), magnitude, value);
  };
  auto scaleUp = [&](Expr magnitude) {
    auto [significand, exponent] = normalize(magnitude);
    return addToExponent(significand, exponent + scale);
  };
  Expr scaledLarge = scaleUp(large);
  Expr scaled = orderedHypot(scaledLarge, orZero(scaleUp(small), small));
  return orZero(compose({scaled, toBits(scaled).like(-scale)}), large);
}

Expr hypot(Expr x, Expr y) {
  // A NaN has the largest bits, so it reaches the result.
  Expr a = magnitudeBits(x), b = magnitudeBits(y);
  Expr large = fromBits(signedMax(a, b)), small = fromBits(signedMin(a, b));
  Expr usual = orderedHypot(large, small);
  Expr length = unlessRare(usual, large < 0x1p-60,
                           [&] { return tinyHypot(large, small); });
  Expr isInfinite = isInf(x);
  isInfinite = isInfinite | isInf(y);
  return select(isInfinite, x.like(infinity), length);
}

} // namespace kybos::ir::math
