// What the math functions share: a float's fields, polynomials and scaling.
//
// A device may flush subnormals in float arithmetic and comparisons, so they
// are read and built only through integers.

#ifndef KYBOS_LIBRARY_MATH_FLOATS_H
#define KYBOS_LIBRARY_MATH_FLOATS_H

#include "Coefficients.h"
#include "kybos/Library/Expr.h"

#include <limits>

namespace kybos::ir::math {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

/// The layout of f32 or f64, whichever is as wide as a value.
struct Format {
  explicit Format(Expr value) : isSingle(value.width() == 32) {}

  template <typename T>
  T pick(T f32, T f64) const {
    return isSingle ? f32 : f64;
  }
  llvm::ArrayRef<double> pick(const Coefficients &coefficients) const {
    return isSingle ? coefficients.f32 : coefficients.f64;
  }

  /// The bits of a number, rounded to this format.
  uint64_t bitsOf(double number) const;

  bool isSingle;
  int width = pick(32, 64);
  int fractionBits = pick(23, 52);
  int bias = pick(127, 1023);
  uint64_t signBit = uint64_t{1} << (width - 1);
  uint64_t smallestNormalBits = uint64_t{1} << fractionBits;
  uint64_t fractionMask = smallestNormalBits - 1;
  uint64_t oneBits = smallestNormalBits * bias;
  uint64_t infinityBits = signBit - smallestNormalBits;
};

Expr magnitudeBits(Expr x);
Expr signBit(Expr x);
Expr hasSignBit(Expr x);
/// Negates `x` where `sign`, which is the sign bit or zero, is set.
Expr flipSign(Expr x, Expr sign);
/// Whether |x| is above `limit` or NaN, in one comparison.
Expr exceeds(Expr x, double limit);
/// The smaller of |x| and `limit`, which is also what NaN gives.
Expr clampMagnitude(Expr x, double limit);

/// `value`, or `x` where that is so small that a function with slope 1 at the
/// origin rounds to it. This keeps subnormals and the sign of zero.
/// `value` must not be x + y, or LLVM makes this x + (y or -0), which flushes.
Expr orTinyArgument(Expr value, Expr x);
/// The value at `x` of an odd function with that slope, given its value at |x|.
Expr extendOdd(Expr atMagnitude, Expr x);

/// `usual`, unless `isRare`: then what `rare` builds, off the common path.
Expr unlessRare(Expr usual, Expr isRare, llvm::function_ref<Expr()> rare);
/// Builds both sides, and runs the one that `condition` picks.
Expr either(Expr condition, llvm::function_ref<Expr()> ifTrue,
            llvm::function_ref<Expr()> ifFalse);

/// Horner's rule: the fewest operations and the least rounding error.
Expr horner(Expr x, const Coefficients &coefficients);
/// Horner's rule in x^2 over the pairs c[2i] + c[2i+1] x: half as deep.
Expr polynomial(Expr x, const Coefficients &coefficients);

/// The integer nearest to a number below 2^(fractionBits - 1) in magnitude,
/// found by an addition that pushes the fraction out of the significand.
class NearestInteger {
public:
  explicit NearestInteger(Expr x);

  Expr asFloat() const;
  Expr asInteger() const;
  /// Agrees with asInteger() in its low 22 bits, and costs nothing.
  Expr lowBits() const { return toBits(shifted); }

private:
  double shifter;
  Expr shifted;
};

/// significand * 2^exponent, with an integer exponent of any size.
struct Scaled {
  Expr significand;
  Expr exponent;
};

/// Splits a finite non-zero |x|, subnormal or not. The significand is in [1,
/// 2).
Scaled normalize(Expr x);
/// Rounds a positive normal significand's value, to a subnormal, zero or
/// infinity if need be.
Expr compose(Scaled number);
/// x * 2^exponent, where both it and `x` are normal.
Expr addToExponent(Expr x, Expr exponent);

} // namespace kybos::ir::math

#endif // KYBOS_LIBRARY_MATH_FLOATS_H
