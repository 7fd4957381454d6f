// Arithmetic with more precision or more range than one float has, for the
// special functions.

#ifndef KYBOS_LIBRARY_MATH_EXTENDED_H
#define KYBOS_LIBRARY_MATH_EXTENDED_H

#include "Special.h"
#include "SpecialCoefficients.h"

namespace kybos::ir::math {

// These keep nearly twice the type's precision, for finite operands whose parts
// do not overlap. An overflow gives NaN.
inline Wide widen(Expr x) { return {x, x.like(0)}; }
Wide exactProduct(Expr a, Expr b);
Wide exactProduct(Expr a, Expr b, Wide halvesOfB);
inline Wide operator-(Wide x) { return {-x.high, -x.low}; }
Wide operator+(Wide a, Wide b);
Wide operator+(Wide a, Expr b);
inline Wide operator-(Wide a, Wide b) { return a + -b; }
inline Wide operator-(Wide a, Expr b) { return a + -b; }
Wide operator*(Wide a, Wide b);
Wide operator*(Wide a, Expr b);
Wide operator/(Wide a, Wide b);
inline Wide halved(Wide x) { return {x.high * 0.5, x.low * 0.5}; }

Wide selectWide(Expr condition, Wide ifTrue, Wide ifFalse);
Wide eitherWide(Expr condition, llvm::function_ref<Wide()> ifTrue,
                llvm::function_ref<Wide()> ifFalse);

// These have a dozen extra bits. A logarithm's argument is positive and finite.
Wide logOf(Expr x);
Wide logOf(Wide x);
Wide log1pOf(Wide x);
/// 1 - log1p(x) / x, for |x| up to `nearOne`.
Wide log1pShortfall(Wide x);
inline constexpr double nearOne = 0.28;

/// factor * exp(exponent), for a positive normal factor. An exponent of NaN
/// counts as a very low one.
Scaled timesExp(Expr factor, Wide exponent);

// These give the same bits on a device that flushes subnormals.
Expr isZero(Expr x);
/// False for -0.
Expr isNegative(Expr x);
/// Whether |x| is so small that a product with it might underflow.
Expr isTiny(Expr x);
Expr negate(Expr x);
/// x * 2^exponent for a finite `x`.
Expr timesPowerOfTwo(Expr x, int exponent);
Expr carefulProduct(Expr a, Expr b);
Expr carefulSum(Expr a, Expr b);
/// For a positive normal numerator and a finite denominator that is not zero.
Expr carefulQuotient(Expr numerator, Expr denominator);

/// P((x - centre) / (x + centre)), for any positive `x` up to infinity.
Expr polynomialToInfinity(Expr x, double centre,
                          const Coefficients &coefficients);

} // namespace kybos::ir::math

#endif // KYBOS_LIBRARY_MATH_EXTENDED_H
