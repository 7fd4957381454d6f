// The special functions, by the file that defines them. docs/special.md gives
// their methods and errors.

#ifndef KYBOS_LIBRARY_MATH_SPECIAL_H
#define KYBOS_LIBRARY_MATH_SPECIAL_H

#include "Functions.h"

namespace kybos::ir::math {

// NormalTails.cpp
Expr ndtr(Expr x);
Expr logNdtr(Expr x);
Expr erfcx(Expr x);

// NormalQuantiles.cpp
Expr ndtri(Expr p);
Expr erfinv(Expr y);
Expr erfcinv(Expr y);

// GammaFunction.cpp
Expr gamma(Expr x);
Expr gammaln(Expr x);

// Digamma.cpp
Expr digamma(Expr x);

// BetaFunction.cpp
Expr betaln(Expr a, Expr b);

// Incomplete.cpp
Expr gammainc(Expr a, Expr x);
Expr gammaincc(Expr a, Expr x);
Expr betainc(Expr a, Expr b, Expr x);

// Logistic.cpp
Expr expit(Expr x);
Expr logit(Expr p);
Expr xlogy(Expr x, Expr y);
Expr logaddexp(Expr x, Expr y);

// Bessel.cpp
Expr i0(Expr x);
Expr i0e(Expr x);
Expr i1(Expr x);
Expr i1e(Expr x);

} // namespace kybos::ir::math

#endif // KYBOS_LIBRARY_MATH_SPECIAL_H
