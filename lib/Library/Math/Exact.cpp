// The functions whose result is exact: signs, classes, rounding, order, fmod.

#include "Functions.h"

#include "mlir/IR/Matchers.h"

#include <cmath>

namespace kybos::ir::math {

Expr abs(Expr x) { return fromBits(magnitudeBits(x)); }

Expr copySign(Expr magnitude, Expr sign) {
  Expr bits = magnitudeBits(magnitude);
  return fromBits(bits | signBit(sign));
}

Expr isNan(Expr x) { return magnitudeBits(x) > Format(x).infinityBits; }

Expr isInf(Expr x) { return equal(magnitudeBits(x), Format(x).infinityBits); }

Expr isFinite(Expr x) { return magnitudeBits(x) < Format(x).infinityBits; }

/// Rounds |x| to the nearest integer, ties to even, lets `adjust` pick a
/// neighbour instead, and restores the sign.
static Expr
roundMagnitude(Expr x,
               llvm::function_ref<Expr(Expr magnitude, Expr nearest)> adjust) {
  double firstWithoutFraction = Format(x).pick(0x1p23, 0x1p52);
  Expr magnitude = abs(x);
  Expr nearest = (magnitude + firstWithoutFraction) - firstWithoutFraction;
  Expr rounded = adjust(magnitude, nearest);
  rounded = flipSign(rounded, signBit(x));
  return select(magnitude < firstWithoutFraction, rounded, x);
}

static Expr towardZero(Expr magnitude, Expr nearest) {
  return select(nearest > magnitude, nearest - 1, nearest);
}

/// Compares bits, since a subnormal must round up to 1.
static Expr awayFromZero(Expr magnitude, Expr nearest) {
  return select(toBits(nearest) < toBits(magnitude), nearest + 1, nearest);
}

Expr floor(Expr x) {
  return roundMagnitude(x, [&](Expr magnitude, Expr nearest) {
    return select(hasSignBit(x), awayFromZero(magnitude, nearest),
                  towardZero(magnitude, nearest));
  });
}

Expr ceil(Expr x) {
  return roundMagnitude(x, [&](Expr magnitude, Expr nearest) {
    return select(hasSignBit(x), towardZero(magnitude, nearest),
                  awayFromZero(magnitude, nearest));
  });
}

Expr trunc(Expr x) { return roundMagnitude(x, towardZero); }

Expr round(Expr x) {
  return roundMagnitude(x, [](Expr magnitude, Expr nearest) {
    return select(equal(magnitude - nearest, 0.5), nearest + 1, nearest);
  });
}

Expr roundEven(Expr x) {
  return roundMagnitude(x, [](Expr, Expr nearest) { return nearest; });
}

/// Whether a < b, with -0 below +0. Equal operands may give either answer.
static Expr precedes(Expr a, Expr b) {
  Expr aBits = toBits(a), bBits = toBits(b);
  Expr bothNegative = (aBits & bBits) < 0;
  return (aBits < bBits) ^ bothNegative;
}

static Expr pickOrNan(Expr takeB, Expr a, Expr b) {
  return select((takeB | isNan(b)) & ~isNan(a), b, a);
}

static Expr pickNumber(Expr takeB, Expr a, Expr b) {
  return select((takeB | isNan(a)) & ~isNan(b), b, a);
}

/// Whether `x` is a number beyond a constant bound, in one comparison. Gives
/// nothing unless the bound is +0 or far from the subnormals.
static std::optional<Expr> passesConstant(Expr x, Expr bound, bool isUpper) {
  llvm::APFloat constant(0.0);
  if (!mlir::matchPattern(bound.value(), mlir::m_ConstantFloat(&constant)))
    return std::nullopt;
  Format format(x);
  if (constant.isPosZero())
    return isUpper ? unsignedLess(toBits(x) - 1, format.infinityBits)
                   : toBits(x) <= (format.signBit | format.infinityBits);
  // With the bound itself, a driver could use its own maximum, which flushes.
  constant.next(/*nextDown=*/!isUpper);
  double first = constant.convertToDouble();
  if (!std::isfinite(first) || std::abs(first) < 0x1p-120)
    return std::nullopt;
  return isUpper ? x >= first : x <= first;
}

static Expr keepWithin(Expr a, Expr b, bool isUpper) {
  for (auto [x, bound] : {std::pair(a, b), std::pair(b, a)})
    if (std::optional<Expr> passes = passesConstant(x, bound, isUpper))
      return select(*passes, bound, x);
  return pickOrNan(isUpper ? precedes(b, a) : precedes(a, b), a, b);
}

Expr maximum(Expr a, Expr b) { return keepWithin(a, b, /*isUpper=*/false); }

Expr minimum(Expr a, Expr b) { return keepWithin(a, b, /*isUpper=*/true); }

Expr maximumNumber(Expr a, Expr b) { return pickNumber(precedes(a, b), a, b); }

Expr minimumNumber(Expr a, Expr b) { return pickNumber(precedes(b, a), a, b); }

/// (dividend << shift) mod divisor, for two significands as integers. Each step
/// takes as many quotient bits as a float estimate gets right to within one.
static Expr shiftedRemainder(Expr dividend, Expr shift, Expr divisor,
                             mlir::Type floatType) {
  Format format(divisor);
  Expr reciprocal = 1 / toFloat(divisor, floatType);
  auto subtractIfFits = [&](Expr rest) {
    return select(rest < divisor, rest, rest - divisor);
  };
  return repeatWhile(
      {subtractIfFits(dividend), shift},
      [](llvm::ArrayRef<Expr> state) { return state[1] > 0; },
      [&](llvm::ArrayRef<Expr> state) {
        Expr step = signedMin(state[1], format.fractionBits - 2);
        Expr estimate =
            toFloat(state[0], floatType) * addToExponent(reciprocal, step);
        Expr quotient = toInteger(estimate, format.width);
        // Both terms wrap, but their difference is small.
        Expr rest = (state[0] << step) - quotient * divisor;
        rest = select(rest < 0, rest + divisor, subtractIfFits(rest));
        return Exprs{rest, state[1] - step};
      })[0];
}

Expr fmod(Expr x, Expr y) {
  Format format(x);
  auto asInteger = [&](Scaled number) {
    return (toBits(number.significand) & format.fractionMask) |
           format.smallestNormalBits;
  };
  Expr isInvalid = ~isFinite(x) | isNan(y) | equal(magnitudeBits(y), 0);
  Expr isTrivial = isInvalid | (magnitudeBits(x) < magnitudeBits(y));
  Expr trivial = select(isInvalid, x.like(notANumber), x);
  return unlessRare(trivial, ~isTrivial, [&] {
    Scaled dividend = normalize(x), divisor = normalize(y);
    Expr rest = shiftedRemainder(asInteger(dividend),
                                 dividend.exponent - divisor.exponent,
                                 asInteger(divisor), x.type());
    Expr magnitude = compose(
        {toFloat(rest, x.type()), divisor.exponent - format.fractionBits});
    return flipSign(select(equal(rest, 0), x.like(0), magnitude), signBit(x));
  });
}

} // namespace kybos::ir::math
