// Logarithms: x = (1 + f) 2^k, and log(1 + f) = f + a small tail.

#include "Functions.h"
#include "kybos/Library/Math.h"

#include <numbers>

namespace kybos::ir::math {

/// Splits x * 2^scale for a positive normal `x`.
static LogArgument reduceNormal(Expr x, int scale) {
  Format format(x);
  uint64_t lowestBits = format.bitsOf(std::numbers::sqrt2 / 2);
  // The subtraction borrows from the exponent just where the range wraps.
  uint64_t offset = scale * format.smallestNormalBits - lowestBits;
  Expr shifted, exponent;
  if (format.isSingle) {
    shifted = toBits(x) + offset;
    exponent =
        toFloat(shiftRightSigned(shifted, format.fractionBits), x.type());
  } else {
    // AVX2 has neither that shift nor that conversion for 64 bits.
    shifted = toBits(x) + (offset + format.oneBits);
    Expr biased = shifted >> format.fractionBits;
    exponent =
        fromBits(biased | format.bitsOf(0x1p52)) - (0x1p52 + format.bias);
  }
  return {fromBits((shifted & format.fractionMask) + lowestBits) - 1, exponent};
}

/// The logarithm of zero, of a negative number, of infinity or of NaN.
static Expr logOfSpecial(Expr x) {
  Expr nonZero = select(hasSignBit(x), x.like(notANumber), x);
  return select(equal(magnitudeBits(x), 0), x.like(-infinity), nonZero);
}

/// Whether the bits are in [lowestBits, infinity).
static Expr isFiniteFrom(Expr x, uint64_t lowestBits) {
  return unsignedLess(toBits(x) - lowestBits,
                      Format(x).infinityBits - lowestBits);
}

LogArgument reduceForLog(Expr x) {
  Format format(x);
  LogArgument usual = reduceNormal(x, 0);
  Exprs parts = branch(
      ~isFiniteFrom(x, format.smallestNormalBits),
      [&] {
        // 1.fraction - 1 is a subnormal's value times 2^(bias - 1), exactly.
        Expr raised = fromBits(toBits(x) | format.oneBits) - 1;
        auto [fraction, exponent] = reduceNormal(raised, 0);
        exponent = exponent - (format.bias - 1);
        return Exprs{fraction,
                     select(isFiniteFrom(x, 1), exponent, logOfSpecial(x))};
      },
      [&] { return Exprs{usual.fraction, usual.exponent}; });
  return {parts[0], parts[1]};
}

/// log(1 + f) - f. A polynomial in f serves f32; f64 would need 20 terms, which
/// cost more than the division in log(1 + f) = 2 atanh(f / (2 + f)).
static Expr tailOfLog(Expr f, const Coefficients &singleTail) {
  if (Format(f).isSingle) {
    Expr sum = polynomial(f, singleTail);
    return f * f * sum;
  }
  Expr ratio = f / (f + 2);
  Expr square = ratio * ratio;
  return ratio * (square * polynomial(square, logRatioTail) - f);
}

Expr log(Expr x) {
  auto [f, k] = reduceForLog(x);
  Expr ofFraction = tailOfLog(f, logTail) + f;
  return k * std::numbers::ln2 + ofFraction;
}

Expr negatedLog(Expr x, int scale) {
  auto [f, k] = reduceNormal(x, scale);
  Expr ofFraction = tailOfLog(f, logTail) + f;
  return k * -std::numbers::ln2 - ofFraction;
}

/// log(1 + f) times a constant in two parts.
static Wide scaledLog(Expr f, const Coefficients &factor) {
  Wide natural = halves({f, tailOfLog(f, logFineTail)});
  return multiplyHalves(natural, wideConstant(f, factor));
}

Expr log2(Expr x) {
  auto [f, k] = reduceForLog(x);
  return k + scaledLog(f, log2OfEParts).rounded();
}

/// k * constant + rest, for a constant in two parts.
static Expr addMultiple(Expr k, const Coefficients &parts, Wide rest) {
  Wide constant = wideConstant(k, parts);
  Expr small = rest.high + (k * constant.low + rest.low);
  return k * constant.high + small;
}

Expr log10(Expr x) {
  auto [f, k] = reduceForLog(x);
  return addMultiple(k, log10Of2Parts, scaledLog(f, log10OfEParts));
}

Expr log1p(Expr x) {
  Format format(x);
  Expr sum = x + 1;
  auto [f, k] = reduceNormal(sum, 0);
  // The sum's rounding error e adds e / sum = e 2^-k / (1 + f), for which three
  // terms of the series are enough.
  Expr inverseScale =
      fromBits(signedMax(toBits(f + 1) - toBits(sum) + format.oneBits, 0));
  Expr lost = (x - (sum - 1)) * inverseScale;
  Expr correction = lost * ((f * f - f) + 1);
  Expr tail = tailOfLog(f, logFineTail) + correction;
  Expr usual = orTinyArgument(addMultiple(k, ln2Parts, {f, tail}), x);
  return unlessRare(usual, ~isFiniteFrom(sum, 1),
                    [&] { return logOfSpecial(sum); });
}

} // namespace kybos::ir::math

kybos::ir::RoughLogarithm
kybos::ir::roughLogarithmBeside(Expr x, Expr z, std::optional<Expr> errorOfZ) {
  using namespace math;
  // The cubic is within 0.0006 of log(1 + f), and rounding adds at most 0.0001.
  // What is left of the margin is far more than the error of exp.
  constexpr double margin = 0x1p-10;
  auto [f, k] = reduceNormal(x, 0);
  Expr value = k * std::numbers::ln2 + f * (1.0017 + f * (f * 0.3085 - 0.5227));
  Expr least = errorOfZ ? *errorOfZ + margin : z.like(margin);
  return {value, ~(isFiniteFrom(x, Format(x).smallestNormalBits) &
                   (abs(value - z) > least))};
}
