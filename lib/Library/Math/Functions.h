// The math functions, by the file that defines them. docs/math.md gives their
// methods and errors.

#ifndef KYBOS_LIBRARY_MATH_FUNCTIONS_H
#define KYBOS_LIBRARY_MATH_FUNCTIONS_H

#include "Wide.h"

namespace kybos::ir::math {

// Exact.cpp
Expr abs(Expr x);
Expr copySign(Expr magnitude, Expr sign);
Expr isNan(Expr x);
Expr isInf(Expr x);
Expr isFinite(Expr x);
Expr floor(Expr x);
Expr ceil(Expr x);
Expr trunc(Expr x);
Expr round(Expr x);
Expr roundEven(Expr x);
Expr maximum(Expr a, Expr b);
Expr minimum(Expr a, Expr b);
Expr maximumNumber(Expr a, Expr b);
Expr minimumNumber(Expr a, Expr b);
Expr fmod(Expr x, Expr y);

// Exponential.cpp
Expr exp(Expr x);
Expr exp2(Expr x);
Expr expm1(Expr x);
Expr sinh(Expr x);
Expr cosh(Expr x);
Expr tanh(Expr x);

/// exp(x), where that is known to be normal.
Expr expInRange(Expr x);

/// A significand near 1, not yet rounded, times 2^exponent.
struct WideScaled {
  Wide significand;
  Expr exponent;
};
/// exp(x) to a fraction of an ULP, for |x| up to `expSaturation`.
WideScaled expWide(Wide x);
/// A magnitude beyond which exp, sinh and cosh are zero or infinite.
inline double expSaturation(Format format) { return format.pick(128, 1024); }

// Logarithm.cpp
Expr log(Expr x);
Expr log2(Expr x);
Expr log10(Expr x);
Expr log1p(Expr x);

/// (1 + fraction) * 2^exponent, with 1 + fraction in [sqrt(1/2), sqrt(2)]. Both
/// are floats.
struct LogArgument {
  Expr fraction;
  Expr exponent;
};
/// Where the logarithm is infinite or NaN, the exponent is that value.
LogArgument reduceForLog(Expr x);
/// -log(x * 2^scale) for a positive normal `x`; -0 where that product is 1.
Expr negatedLog(Expr x, int scale);

// Power.cpp
Expr pow(Expr x, Expr y);
Expr cbrt(Expr x);
Expr hypot(Expr x, Expr y);

/// log(x) with a dozen extra bits, since pow magnifies its error up to 745
/// times. The parts may overlap.
Wide logWide(Expr x);

// Trigonometry.cpp
Expr sin(Expr x);
Expr cos(Expr x);
Expr tan(Expr x);

// InverseTrigonometry.cpp
Expr asin(Expr x);
Expr acos(Expr x);
Expr atan(Expr x);
Expr atan2(Expr y, Expr x);

// InverseHyperbolic.cpp
/// `log`, or a GPU's approximation to it. It serves for large arguments.
using Logarithm = Expr (*)(Expr);
Expr asinh(Expr x, Logarithm logarithm);
Expr acosh(Expr x, Logarithm logarithm);
Expr atanh(Expr x);

// ErrorFunction.cpp
Expr erf(Expr x);
Expr erfc(Expr x);

// Variates.cpp
/// Carries a point of one quarter turn around the circle, by the half turn and
/// the reflection that the word's two low bits ask for.
std::array<Expr, 2> aroundCircle(Expr radius, Expr sine, Expr cosine,
                                 Expr angleWord);

} // namespace kybos::ir::math

#endif // KYBOS_LIBRARY_MATH_FUNCTIONS_H
