// Parts of the gamma function's logarithm, in two floats. The beta function and
// the incomplete functions are built from them.

#ifndef KYBOS_LIBRARY_MATH_LOGGAMMA_H
#define KYBOS_LIBRARY_MATH_LOGGAMMA_H

#include "Extended.h"

namespace kybos::ir::math {

/// Asymptotic series serve from here up.
inline constexpr double stirlingStart = 8;

/// Below 2 to this power, a shape's effect is linear, so it can be scaled up.
inline int lowestShapeExponent(Format format) { return format.pick(-34, -70); }

/// x minus the nearest integer.
Expr offsetFromInteger(Expr x);
/// Whether `x` is zero, a negative integer or minus infinity.
Expr isPole(Expr x);
/// log |sin(pi x) / pi|, where `x` is no integer.
Wide logSine(Expr x);

/// x log(x) - x - gammaln(x) for a positive `x`: the logarithm of the highest
/// value of t^x exp(-t) / gamma(x). It grows only as log(x) / 2.
Wide logGammaPeak(Expr x, Wide logOfX);
/// That of `a` and that of `b`, less that of their sum: the logarithm of the
/// highest value of t^a (1 - t)^b / beta(a, b).
Wide logBetaPeak(Expr a, Wide logOfA, Expr b, Wide logOfB, Wide logOfSum);

// The errors of these two shrink with `step`, which is between 0 and 1.
/// gammaln(1 + step).
Wide logGammaPastOne(Expr step);
/// gammaln(x + step) - gammaln(x).
Wide logGammaRise(Expr x, Expr step);

} // namespace kybos::ir::math

#endif // KYBOS_LIBRARY_MATH_LOGGAMMA_H
