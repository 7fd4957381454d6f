// docs/math.md defines these operation by operation: they are a seed's bits.

#include "kybos/Library/Variates.h"

#include "Functions.h"

namespace kybos::ir {

using math::Format;

/// 1 + (the word's top 52 bits) * 2^-52, which needs no conversion.
static Expr betweenOneAndTwo(Expr word) {
  return fromBits((word >> 12) | Format(word).oneBits);
}

static Expr toSingle(Expr integer) {
  return toFloat(integer, integer.builder().getF32Type());
}

Expr standardUniform(Expr word) {
  if (Format(word).isSingle)
    return toSingle(word >> 8) * 0x1p-24;
  // Taking away 1 - 2^-53 instead of 1 adds the 53rd bit, exactly.
  Expr lastBit = (word >> 11) & 1;
  return betweenOneAndTwo(word) - fromBits(Format(word).oneBits - lastBit);
}

/// -log(u) for a uniform u that is never 0. In f32, u may round to 1.
static Expr negatedLogOfUniform(Expr word) {
  if (Format(word).isSingle)
    return math::negatedLog(toSingle((word >> 1) | 1), -31);
  return math::negatedLog(betweenOneAndTwo(word) - (1 - 0x1p-53), 0);
}

Expr standardExponential(Expr word) {
  Expr value = negatedLogOfUniform(word);
  return Format(word).isSingle ? math::abs(value) : value;
}

/// An angle in [-1/2, 1/2] quarter turns from all but the word's low bits. An
/// odd numerator makes it symmetric and never zero.
static Expr reducedAngle(Expr word) {
  if (Format(word).isSingle)
    return toSingle(shiftRightSigned(word, 1) | 1) * 0x1p-31;
  return fromBits(toBits(betweenOneAndTwo(word)) | 1) - 1.5;
}

std::array<Expr, 2> math::aroundCircle(Expr radius, Expr sine, Expr cosine,
                                       Expr angleWord) {
  Format format(angleWord);
  radius = flipSign(radius, angleWord << (format.width - 1));
  Expr swaps = (angleWord << (format.width - 2)) < 0;
  return {radius * select(swaps, sine, cosine),
          radius * select(swaps, cosine, sine)};
}

std::array<Expr, 2> standardNormalPair(Expr radiusWord, Expr angleWord) {
  // The radius lacks a factor of sqrt(2), which the polynomials carry.
  Expr radius = squareRoot(negatedLogOfUniform(radiusWord));
  Expr angle = reducedAngle(angleWord);
  Expr square = angle * angle;
  Expr sine = angle * math::horner(square, math::normalSine);
  Expr cosine = math::horner(square, math::normalCosine);
  return math::aroundCircle(radius, sine, cosine, angleWord);
}

} // namespace kybos::ir
