// What the samplers that invert a word share, and how they keep a sample in its
// support. docs/distributions.md has the same names.

#ifndef KYBOS_LIBRARY_SAMPLERS_INVERSION_H
#define KYBOS_LIBRARY_SAMPLERS_INVERSION_H

#include "Sampling.h"

namespace kybos::ir {

/// A uniform u in (0, 1) that grows with its word. It is held as the distance
/// to the nearer end, so that both tails have the same precision.
struct OpenUniform {
  explicit OpenUniform(Expr word);

  /// u and 1 - u.
  Expr below() const { return select(isUpper, 1 - tail, tail); }
  Expr above() const { return select(isUpper, tail, 1 - tail); }
  /// -log(1 - u), which is never 0.
  Expr exponential() const;
  /// The quantile of a symmetric distribution, from its magnitude at `tail`.
  Expr withSign(Expr magnitude) const {
    return select(isUpper, magnitude, -magnitude);
  }

  Expr isUpper;
  /// In (0, 1/2].
  Expr tail;
};

/// -log(1 - p). `complement` is 1 - p, which is read only from p = 1/2 on.
Expr negatedLogOfComplement(Expr p, Expr complement);

/// These two give the bound for a NaN.
inline Expr atLeast(Expr x, Expr bound) { return select(x > bound, x, bound); }
inline Expr atMost(Expr x, Expr bound) { return select(x < bound, x, bound); }
inline Expr atLeast(Expr x, double bound) { return atLeast(x, x.like(bound)); }
inline Expr atMost(Expr x, double bound) { return atMost(x, x.like(bound)); }

/// The largest finite and the smallest normal number of a value's type.
double largestLike(Expr x);
double smallestLike(Expr x);

/// The nearest finite number, flushed.
Expr keepFinite(Expr x);
/// The nearest number that is finite, positive and normal.
Expr keepPositive(Expr x);
/// loc + scale * x, kept finite.
Expr shiftAndScale(Expr loc, Expr scale, Expr x);

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_SAMPLERS_INVERSION_H
