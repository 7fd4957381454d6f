#include "Floats.h"

#include <bit>

namespace kybos::ir::math {

uint64_t Format::bitsOf(double number) const {
  return isSingle ? std::bit_cast<uint32_t>(static_cast<float>(number))
                  : std::bit_cast<uint64_t>(number);
}

Expr magnitudeBits(Expr x) { return toBits(x) & (Format(x).signBit - 1); }

Expr signBit(Expr x) { return toBits(x) & Format(x).signBit; }

Expr hasSignBit(Expr x) { return toBits(x) < 0; }

Expr flipSign(Expr x, Expr sign) { return fromBits(toBits(x) ^ sign); }

Expr exceeds(Expr x, double limit) {
  return magnitudeBits(x) > Format(x).bitsOf(limit);
}

Expr clampMagnitude(Expr x, double limit) {
  return fromBits(signedMin(magnitudeBits(x), Format(x).bitsOf(limit)));
}

Expr orTinyArgument(Expr value, Expr x) {
  return select(magnitudeBits(x) < Format(x).bitsOf(0x1p-60), x, value);
}

Expr extendOdd(Expr atMagnitude, Expr x) {
  return orTinyArgument(flipSign(atMagnitude, signBit(x)), x);
}

Expr unlessRare(Expr usual, Expr isRare, llvm::function_ref<Expr()> rare) {
  return either(isRare, rare, [&] { return usual; });
}

Expr either(Expr condition, llvm::function_ref<Expr()> ifTrue,
            llvm::function_ref<Expr()> ifFalse) {
  return branch(
      condition, [&] { return Exprs{ifTrue()}; },
      [&] { return Exprs{ifFalse()}; })[0];
}

Expr horner(Expr x, const Coefficients &coefficients) {
  llvm::ArrayRef<double> terms = Format(x).pick(coefficients);
  Expr sum = x.like(terms.back());
  for (double term : llvm::reverse(terms.drop_back()))
    sum = sum * x + term;
  return sum;
}

Expr polynomial(Expr x, const Coefficients &coefficients) {
  llvm::ArrayRef<double> terms = Format(x).pick(coefficients);
  auto pairAt = [&](size_t i) {
    return i + 1 < terms.size() ? x * terms[i + 1] + terms[i]
                                : x.like(terms[i]);
  };
  Expr square = x * x;
  size_t index = (terms.size() - 1) / 2 * 2;
  Expr sum = pairAt(index);
  for (; index > 0; index -= 2) {
    Expr pair = pairAt(index - 2);
    sum = sum * square + pair;
  }
  return sum;
}

NearestInteger::NearestInteger(Expr x)
    : shifter(Format(x).pick(0x1.8p23, 0x1.8p52)), shifted(x + shifter) {}

Expr NearestInteger::asFloat() const { return shifted - shifter; }

Expr NearestInteger::asInteger() const {
  return lowBits() - Format(shifted).bitsOf(shifter);
}

Scaled normalize(Expr x) {
  Format format(x);
  Expr bits = magnitudeBits(x);
  Expr isSubnormal = bits < format.smallestNormalBits;
  // 1.fraction - 1 is a subnormal's value times 2^(bias - 1), exactly.
  Expr raised = toBits(fromBits(bits | format.oneBits) - 1);
  bits = select(isSubnormal, raised, bits);
  Expr bias = select(isSubnormal, bits.like(2 * format.bias - 1),
                     bits.like(format.bias));
  return {fromBits((bits & format.fractionMask) | format.oneBits),
          (bits >> format.fractionBits) - bias};
}

Expr compose(Scaled number) {
  Format format(number.significand);
  Expr bits = toBits(number.significand);
  Expr biased = (bits >> format.fractionBits) + number.exponent;
  Expr field = signedMax(biased, -format.width) << format.fractionBits;
  Expr normal = field | (bits & format.fractionMask);
  // Adding 1 to the value times 2^(bias - 1) rounds it as a subnormal would.
  Expr raised = fromBits(normal + (format.oneBits - format.smallestNormalBits));
  Expr subnormal = toBits(raised + 1) - format.oneBits;
  Expr finite = select(biased > 0, normal, subnormal);
  return fromBits(
      select(biased > 2 * format.bias, bits.like(format.infinityBits), finite));
}

Expr addToExponent(Expr x, Expr exponent) {
  return fromBits(toBits(x) + (exponent << Format(x).fractionBits));
}

} // namespace kybos::ir::math
