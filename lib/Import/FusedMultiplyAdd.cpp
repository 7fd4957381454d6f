// Vulkan lets a device round an fma twice, and x86-64-v2 has none. So it is
// computed in integers, which also keeps subnormals on every device.

#include "FusedMultiplyAdd.h"

using namespace kybos::ir;

Expr kybos::ir::countOnes(Expr word) {
  word = word - ((word >> 1) & 0x5555555555555555);
  word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333);
  word = (word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f;
  return (word * 0x0101010101010101) >> 56;
}

Expr kybos::ir::countLeadingZeros(Expr word) {
  for (int shift = 1; shift < 64; shift *= 2)
    word = word | (word >> shift);
  return countOnes(~word);
}

namespace {
struct Layout {
  explicit Layout(Expr number) : width(number.width()) {}

  unsigned width;
  int fractionBits = width == 32 ? 23 : 52;
  int bias = width == 32 ? 127 : 1023;
  int64_t unit = int64_t{1} << fractionBits;
  int64_t infinity = (2 * bias + 1) * unit;
};

/// A finite float's magnitude is significand * 2^exponent, with bit 62 the
/// highest that is set. All three fields are i64.
struct Parts {
  Expr magnitude;
  Expr significand;
  Expr exponent;
};

/// 128 bits.
struct Pair {
  Expr high;
  Expr low;
};
} // namespace

static Parts split(Expr number) {
  Layout layout(number);
  Expr magnitude = resizeUnsigned(toBits(number), 64) &
                   (layout.infinity + (layout.unit - 1));
  Expr field = signedMax(magnitude >> layout.fractionBits, 1);
  Expr whole = magnitude - ((field - 1) << layout.fractionBits);
  Expr shift = countLeadingZeros(whole) - 1;
  return {magnitude, whole << shift,
          field - shift - (layout.bias + layout.fractionBits)};
}

static Expr toWord(Expr flag) { return resizeUnsigned(flag, 64); }

static Pair choose(Expr condition, Pair ifTrue, Pair ifFalse) {
  return {select(condition, ifTrue.high, ifFalse.high),
          select(condition, ifTrue.low, ifFalse.low)};
}

static Pair negate(Pair x) {
  return {~x.high + toWord(equal(x.low, 0)), -x.low};
}

/// Sets the lowest bit if any that was set is lost.
static Pair shiftRight(Pair x, Expr amount) {
  amount = signedMin(amount, 127);
  Expr isFar = amount > 63;
  Expr lost = select(isFar, x.low, amount.like(0));
  x = choose(isFar, {amount.like(0), x.high}, x);
  amount = amount & 63;
  lost = lost | ((x.low << 1) << (63 - amount));
  return {x.high >> amount, (x.low >> amount) |
                                ((x.high << 1) << (63 - amount)) |
                                toWord(notEqual(lost, 0))};
}

/// The bits of the float nearest to x * 2^exponent, for an x above 0.
static Expr round(Pair x, Expr exponent, Layout layout) {
  Expr isShort = equal(x.high, 0);
  x = choose(isShort, {x.low, x.low.like(0)}, x);
  Expr zeros = countLeadingZeros(x.high) & 63;
  Expr top = (x.high << zeros) | ((x.low >> 1) >> (63 - zeros));
  // Bit 61 leads, so that the additions below cannot wrap.
  top = (top >> 2) | toWord(notEqual((top & 3) | (x.low << zeros), 0));
  Expr field = exponent + (127 + layout.bias) - zeros - (toWord(isShort) << 6);
  Expr stored = signedMin(signedMax(field, 1), 2 * layout.bias + 1);
  Expr dropped =
      signedMin(signedMax(1 - field, 0) + (61 - layout.fractionBits), 63);
  Expr half = top.like(1) << (dropped - 1);
  Expr rounded = (top + (half - 1) + ((top >> dropped) & 1)) >> dropped;
  return unsignedMin(((stored - 1) << layout.fractionBits) + rounded,
                     layout.infinity);
}

Expr kybos::ir::fusedMultiplyAdd(Expr a, Expr b, Expr c) {
  Layout layout(a);
  Parts x = split(a), y = split(b), z = split(c);
  Pair product{multiplyHigh(x.significand, y.significand),
               x.significand * y.significand};
  Pair addend{z.significand >> 1, z.significand.like(0)};
  Expr productExponent = x.exponent + y.exponent;
  Expr addendExponent =
      select(equal(z.magnitude, 0), productExponent, z.exponent - 63);
  Expr exponent = signedMax(productExponent, addendExponent);
  product = shiftRight(product, exponent - productExponent);
  addend = shiftRight(addend, exponent - addendExponent);

  Expr productIsNegative = (toBits(a) ^ toBits(b)) < 0;
  Expr addendIsNegative = toBits(c) < 0;
  addend = choose(productIsNegative ^ addendIsNegative, negate(addend), addend);
  Expr low = product.low + addend.low;
  Pair sum{product.high + addend.high + toWord(unsignedLess(low, product.low)),
           low};
  Expr flips = sum.high < 0;
  Expr bits = round(choose(flips, negate(sum), sum), exponent, layout) |
              (toWord(productIsNegative ^ flips) << (layout.width - 1));
  bits = select(equal(sum.high | sum.low, 0), bits.like(0), bits);

  // A product that is zero, infinite or NaN needs no rounding.
  Expr largest = signedMax(x.magnitude, y.magnitude);
  Expr hasZero = equal(signedMin(x.magnitude, y.magnitude), 0);
  Expr isInfinite = equal(largest, layout.infinity);
  Expr addendBits = resizeUnsigned(toBits(c), 64);
  Expr productSign = toWord(productIsNegative) << (layout.width - 1);
  bits =
      select(hasZero | equal(z.magnitude, layout.infinity), addendBits, bits);
  bits =
      select(hasZero & equal(z.magnitude, 0), addendBits & productSign, bits);
  bits = select(isInfinite, productSign | layout.infinity, bits);
  Expr cancels = equal(z.magnitude, layout.infinity) &
                 (productIsNegative ^ addendIsNegative);
  Expr isNan = (signedMax(largest, z.magnitude) > layout.infinity) |
               (isInfinite & (hasZero | cancels));
  bits = select(isNan, bits.like(layout.infinity + layout.unit / 2), bits);
  return fromBits(resizeUnsigned(bits, layout.width));
}
