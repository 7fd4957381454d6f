// Three ways to find the lower tail of a beta distribution. The tails of a
// gamma distribution are the limits in which one of the two shapes is infinite.

#ifndef KYBOS_LIBRARY_MATH_BETATAIL_H
#define KYBOS_LIBRARY_MATH_BETATAIL_H

#include "Extended.h"

namespace kybos::ir::math {

/// The part below `z` of the distribution with shapes `p` and `q`, where `z` is
/// at most the mean of the one whose shapes are raised to 1. The fields
/// overlap, since the caller can find each without cancellation or underflow.
struct BetaTail {
  Expr p, q;
  Expr z, oneMinusZ, qTimesZ;
  /// p - (p + q) z.
  Expr distance;
  /// (p + q) z (1 - z).
  Expr curvature;
};

/// For `p` < 1: the tail is z^p / (p beta(p, q)) times 1 plus this.
Expr tailSeries(const BetaTail &tail);

/// For `p` >= 1: the tail divided by z^p (1 - z)^q / beta(p, q), where that is
/// not negligible.
Expr tailRatio(const BetaTail &tail);

} // namespace kybos::ir::math

#endif // KYBOS_LIBRARY_MATH_BETATAIL_H
