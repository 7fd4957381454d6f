// Numbers held as the sum of two floats, without a fused multiply-add.

#ifndef KYBOS_LIBRARY_MATH_WIDE_H
#define KYBOS_LIBRARY_MATH_WIDE_H

#include "Floats.h"

namespace kybos::ir::math {

struct Wide {
  Expr high;
  Expr low;

  Expr rounded() const { return high + low; }
};

/// A constant in two parts, of the same type as `like`.
inline Wide wideConstant(Expr like, const Coefficients &parts) {
  llvm::ArrayRef<double> values = Format(like).pick(parts);
  return {like.like(values[0]), like.like(values[1])};
}

/// Dekker's sum, exact if `larger` is zero or has the larger exponent.
inline Wide orderedSum(Expr larger, Expr smaller) {
  Expr sum = larger + smaller;
  return {sum, (larger - sum) + smaller};
}

/// Knuth's sum, which is always exact.
inline Wide exactSum(Expr a, Expr b) {
  Expr sum = a + b;
  Expr fromB = sum - a;
  Expr errorOfA = a - (sum - fromB);
  return {sum, errorOfA + (b - fromB)};
}

/// Truncates `x` to its leading significant bits.
inline Expr leadingBits(Expr x, int count) {
  int dropped = Format(x).fractionBits + 1 - count;
  return fromBits(toBits(x) & (~uint64_t{0} << dropped));
}

/// Splits `x` so that the product of two high parts is exact.
inline Wide halves(Expr x) {
  Expr high = leadingBits(x, Format(x).pick(12, 26));
  return {high, x - high};
}

inline Wide halves(Wide x) {
  auto [high, low] = halves(x.high);
  return {high, low + x.low};
}

/// The product of two results of halves(), good to about one and a half times
/// the type's precision.
inline Wide multiplyHalves(Wide a, Wide b) {
  Expr cross = a.high * b.low;
  return {a.high * b.high, a.low * b.rounded() + cross};
}

} // namespace kybos::ir::math

#endif // KYBOS_LIBRARY_MATH_WIDE_H
