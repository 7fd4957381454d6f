// Each function counts in units of its result's last place. It starts a little
// below the estimate, and the exact integer remainder then gives the last few
// digits, as in long division. The terms of a remainder wrap, but it is small.

#include "kybos/Library/Rounding.h"

#include "Floats.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace kybos::ir;
using namespace kybos::ir::math;

/// An estimate may be just under this many floats off. Those below 1 lie twice
/// as close, so this covers 3 ULP of any result in [1, 2).
static constexpr int slack = 8;

namespace {
struct Remainder {
  Expr digits;
  Expr rest;

  /// Takes the digit if its cost is left.
  void tryDigit(int digit, Expr cost) {
    Expr fits = rest >= cost;
    digits = select(fits, digits + digit, digits);
    rest = select(fits, rest - cost, rest);
  }
};
} // namespace

static Expr observe(Expr estimate, EstimateHook hook) {
  return hook ? hook(estimate) : estimate;
}

static Expr toSingle(Expr x) {
  auto &builder = x.builder();
  return {builder,
          mlir::arith::TruncFOp::create(builder, builder.getF32Type(), x)};
}

static Expr toDouble(Expr x) {
  auto &builder = x.builder();
  return {builder, mlir::arith::ExtFOp::create(builder, builder.getF64Type(),
                                               x.value())};
}

/// Vulkan promises no more of an f64 division or root than of an f32 one, so
/// these two refine an f32 estimate by Newton's method.
static Expr estimateQuotient(Expr a, Expr b, EstimateHook hook) {
  if (Format(a).isSingle)
    return observe(a / b, hook);
  Expr reciprocal = toDouble(observe(1 / toSingle(b), hook));
  reciprocal = reciprocal + reciprocal * (1 - b * reciprocal);
  Expr quotient = a * reciprocal;
  return observe(quotient + reciprocal * (a - quotient * b), hook);
}

static Expr estimateRoot(Expr x, EstimateHook hook) {
  if (Format(x).isSingle)
    return observe(squareRoot(x), hook);
  Expr single = observe(squareRoot(toSingle(x)), hook);
  Expr slope = toDouble(observe(0.5 / single, hook)), root = toDouble(single);
  for (int step = 0; step < 2; ++step)
    root = root + slope * (x - root * root);
  return observe(root, hook);
}

/// A number in [1, 2) as an integer. It goes on counting floats outside that.
static Expr toUnits(Expr significand) {
  Format format(significand);
  return toBits(significand) - (format.oneBits - format.smallestNormalBits);
}

static Expr isAbnormal(Expr bits) {
  Format format(bits);
  return ~unsignedLess(
      bits - format.smallestNormalBits,
      bits.like(format.infinityBits - format.smallestNormalBits));
}

/// Gives some number in [1, 2) for a zero, an infinity or NaN.
static Scaled split(Expr x, Expr mayBeSubnormal) {
  Format format(x);
  Exprs parts = branch(
      mayBeSubnormal,
      [&] {
        Scaled number = normalize(x);
        return Exprs{number.significand, number.exponent};
      },
      [&] {
        Expr bits = magnitudeBits(x);
        return Exprs{fromBits((bits & format.fractionMask) | format.oneBits),
                     (bits >> format.fractionBits) - format.bias};
      });
  return {parts[0], parts[1]};
}

/// The leading one adds itself to the exponent, and so does a carry.
static Expr pack(Expr digits, Expr roundsUp, Expr biasedExponent) {
  return digits + resizeUnsigned(roundsUp, digits.width()) +
         ((biasedExponent - 1) << Format(digits).fractionBits);
}

/// Rounds to a subnormal or zero, given a biased exponent below 1.
static Expr packTiny(Remainder quotient, Expr biasedExponent) {
  Format format(biasedExponent);
  Expr digits = (quotient.digits << 1) |
                resizeUnsigned(notEqual(quotient.rest, 0), format.width);
  Expr shift = unsignedMin(1 - biasedExponent, format.fractionBits + 2) + 1;
  Expr half = 1 << (shift - 1);
  return (digits + (half - 1) + ((digits >> shift) & 1)) >> shift;
}

Expr kybos::ir::roundedQuotient(Expr x, Expr y, EstimateHook hook) {
  Format format(x);
  Expr xBits = magnitudeBits(x), yBits = magnitudeBits(y);
  Expr xIsRare = isAbnormal(xBits), yIsRare = isAbnormal(yBits);
  Scaled a = split(x, xIsRare), b = split(y, yIsRare);

  // Doubling the smaller dividend puts the quotient in [1, 2).
  Expr dividend = toUnits(a.significand), divisor = toUnits(b.significand);
  Expr doubles = resizeUnsigned(dividend < divisor, format.width);
  Expr biased = a.exponent - b.exponent - doubles + format.bias;
  Expr estimate = estimateQuotient(addToExponent(a.significand, doubles),
                                   b.significand, hook);
  Remainder quotient{toUnits(estimate) - slack};
  quotient.rest =
      (dividend << (doubles + format.fractionBits)) - quotient.digits * divisor;
  for (int digit = slack; digit > 0; digit /= 2)
    quotient.tryDigit(digit, divisor * digit);

  // Only a subnormal quotient can be a tie.
  Expr usual = pack(quotient.digits, (quotient.rest << 1) > divisor, biased);
  Expr overflows = biased > 2 * format.bias, underflows = biased < 1;
  Expr magnitude =
      unlessRare(usual, xIsRare | yIsRare | overflows | underflows, [&] {
        Expr infinite = usual.like(format.infinityBits);
        Expr isHuge = equal(xBits, infinite) | equal(yBits, 0);
        Expr isZero = equal(yBits, infinite) | equal(xBits, 0);
        Expr isNan = (isHuge & isZero) | (signedMax(xBits, yBits) > infinite);
        Expr bits = select(underflows, packTiny(quotient, biased), usual);
        bits = select(overflows | isHuge, infinite, bits);
        bits = select(isZero, bits.like(0), bits);
        return select(isNan, bits.like(format.bitsOf(notANumber)), bits);
      });
  return fromBits(magnitude | ((toBits(x) ^ toBits(y)) & format.signBit));
}

Expr kybos::ir::roundedSquareRoot(Expr x, EstimateHook hook) {
  Format format(x);
  Expr bits = toBits(x), isRare = isAbnormal(bits);
  Scaled a = split(x, isRare);

  // An even exponent leaves an operand in [1, 4) and a root in [1, 2).
  Expr doubles = a.exponent & 1;
  Expr estimate = estimateRoot(addToExponent(a.significand, doubles), hook);
  Remainder root{toUnits(estimate) - slack};
  root.rest = (toUnits(a.significand) << (doubles + format.fractionBits)) -
              root.digits * root.digits;
  for (int digit = slack; digit > 0; digit /= 2)
    root.tryDigit(digit, ((root.digits << 1) + digit) * digit);

  Expr usual = pack(root.digits, root.rest > root.digits,
                    shiftRightSigned(a.exponent, 1) + format.bias);
  return fromBits(unlessRare(usual, isRare, [&] {
    Expr isOwnRoot =
        equal(magnitudeBits(x), 0) | equal(bits, format.infinityBits);
    Expr isInDomain = unsignedLess(bits, format.infinityBits);
    return select(
        isOwnRoot, bits,
        select(isInDomain, usual, bits.like(format.bitsOf(notANumber))));
  }));
}
