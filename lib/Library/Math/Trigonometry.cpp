// sin, cos and tan: |x| = n pi/2 + r, and two polynomials in r.

#include "Functions.h"

#include "mlir/IR/BuiltinTypes.h"

#include <cmath>
#include <numbers>

namespace kybos::ir::math {

namespace {
/// An angle as `quadrant` quarter turns, modulo 4, plus `rest` radians.
struct ReducedAngle {
  Expr quadrant;
  Wide rest;
};

struct SineAndCosine {
  Expr sine;
  Expr cosine;
};
} // namespace

/// Cody and Waite's reduction. All but the last part of pi/2 are so short that
/// their multiples, and the first two differences, are exact.
static ReducedAngle reduceModerate(Expr x) {
  llvm::ArrayRef<double> parts = Format(x).pick(halfPiShortParts);
  NearestInteger n(x * (2 / std::numbers::pi));
  Expr count = n.asFloat();
  Expr exact = x - count * parts[0];
  exact = exact - count * parts[1];
  Wide rest = orderedSum(exact, count * -parts[2]);
  return {n.lowBits(), {rest.high, rest.low - count * parts[3]}};
}

/// One zero word, then the fraction of 2/pi, in words as wide as `like`.
static mlir::DenseElementsAttr twoOverPiTable(Expr like) {
  unsigned width = like.width();
  llvm::SmallVector<llvm::APInt> words;
  if (width == 64) {
    for (uint64_t word : twoOverPiWords)
      words.emplace_back(64, word);
  } else {
    for (unsigned half = 1; half <= 8; ++half)
      words.push_back(llvm::APInt(64, twoOverPiWords[half / 2])
                          .extractBits(32, half % 2 ? 0 : 32));
  }
  auto type = mlir::RankedTensorType::get({static_cast<int64_t>(words.size())},
                                          like.type());
  return mlir::DenseElementsAttr::get(type, words);
}

/// The three words of the table that start at a bit position.
static std::array<Expr, 3> windowOfTwoOverPi(Expr position) {
  Format format(position);
  mlir::DenseElementsAttr table = twoOverPiTable(position);
  Expr first = position >> format.pick(5, 6);
  Expr shift = position & (format.width - 1);
  std::array<Expr, 3> window;
  Expr word = lookup(table, first);
  for (int i = 0; i < 3; ++i) {
    Expr next = lookup(table, first + (i + 1));
    // Two shifts, since one by the whole width is undefined.
    Expr carried = (next >> 1) >> ((format.width - 1) - shift);
    window[i] = (word << shift) | carried;
    word = next;
  }
  return window;
}

/// The signed two-word fraction (high:low) / 2^(2 width), as floats.
static Wide fractionToFloats(Expr high, Expr low, mlir::Type type) {
  int width = high.width(), quarter = width / 4;
  auto piece = [&](Expr bits, int place) {
    return toFloat(bits, type) * std::ldexp(1.0, -place);
  };
  Expr first = piece(shiftRightSigned(high, quarter), 3 * quarter);
  Expr middle = (high << 3 * quarter) >> quarter;
  Expr second = piece(middle | (low >> 2 * quarter), 6 * quarter);
  Expr third = piece((low << 2 * quarter) >> 2 * quarter, 8 * quarter);
  Wide sum = orderedSum(first, second);
  return orderedSum(sum.high, sum.low + third);
}

/// Payne and Hanek's reduction: the significand times just those bits of 2/pi
/// that give neither whole turns nor a negligible amount.
static ReducedAngle reduceHuge(Expr x) {
  Format format(x);
  int width = format.width;
  Expr bits = toBits(x);
  Expr significand = (bits & format.fractionMask) | format.smallestNormalBits;
  Expr position = (bits >> format.fractionBits) -
                  (format.bias + format.fractionBits + 2 - width);
  auto [top, middle, bottom] = windowOfTwoOverPi(signedMax(position, 0));

  // Quarter turns in fixed point, with two bits before the point.
  Expr fromBottom = multiplyHigh(significand, bottom);
  Expr low = significand * middle + fromBottom;
  Expr carry = resizeUnsigned(unsignedLess(low, fromBottom), width);
  Expr high = multiplyHigh(significand, middle) + carry;
  high = significand * top + high;

  Expr quadrant = (high + (format.signBit >> 2)) >> (width - 2);
  Expr spill = low >> (width - 2);
  Wide turns = fractionToFloats((high << 2) | spill, low << 2, x.type());
  Wide rest =
      multiplyHalves(halves(turns), halves(wideConstant(x, halfPiParts)));
  rest = orderedSum(rest.high, rest.low);
  return {quadrant,
          {select(isFinite(x), rest.high, x.like(notANumber)), rest.low}};
}

static ReducedAngle reduceMagnitude(Expr x) {
  auto flatten = [](ReducedAngle angle) {
    return Exprs{angle.quadrant, angle.rest.high, angle.rest.low};
  };
  Expr magnitude = abs(x);
  ReducedAngle usual = reduceModerate(magnitude);
  Exprs parts = branch(
      exceeds(x, Format(x).pick(0x1p11, 0x1p20)),
      [&] { return flatten(reduceHuge(magnitude)); },
      [&] { return flatten(usual); });
  return {parts[0], {parts[1], parts[2]}};
}

static SineAndCosine evaluate(Wide angle) {
  auto [r, low] = angle;
  Expr square = r * r;
  Expr sineTail = polynomial(square, sinTail);
  sineTail = r * square * sineTail + low;
  Expr cosineTail = polynomial(square, cosTail);
  cosineTail = square * square * cosineTail;
  cosineTail = cosineTail - r * low;
  return {r + sineTail, (cosineTail - square * 0.5) + 1};
}

static Expr isOdd(Expr quadrant) {
  return (quadrant << (quadrant.width() - 1)) < 0;
}

static Expr sineOf(ReducedAngle angle) {
  Format format(angle.quadrant);
  auto [sine, cosine] = evaluate(angle.rest);
  Expr sign = (angle.quadrant << (format.width - 2)) & format.signBit;
  return flipSign(select(isOdd(angle.quadrant), cosine, sine), sign);
}

Expr sin(Expr x) { return extendOdd(sineOf(reduceMagnitude(x)), x); }

Expr cos(Expr x) {
  ReducedAngle angle = reduceMagnitude(x);
  return sineOf({angle.quadrant + 1, angle.rest});
}

Expr tan(Expr x) {
  ReducedAngle angle = reduceMagnitude(x);
  auto [sine, cosine] = evaluate(angle.rest);
  Expr isCotangent = isOdd(angle.quadrant);
  Expr numerator = select(isCotangent, -cosine, sine);
  return extendOdd(numerator / select(isCotangent, sine, cosine), x);
}

} // namespace kybos::ir::math
