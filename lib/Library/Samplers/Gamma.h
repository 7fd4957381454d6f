// Gamma variates, for the distributions that are made from them.

#ifndef KYBOS_LIBRARY_SAMPLERS_GAMMA_H
#define KYBOS_LIBRARY_SAMPLERS_GAMMA_H

#include "Sampling.h"

namespace kybos::ir {

/// The parts of a substream, each of 2^32 groups of words. A sample has a
/// gamma variate in each of the first two at most.
enum class Part : uint8_t { First, Second, Boosts, Noncentrality };

/// Four words as wide as `like`.
Exprs readGroup(StreamExpr stream, Part part, Expr round, Expr like);

/// One attempt of Marsaglia and Tsang's method, at the shape `d + 1/3`. The
/// step is a normal over `3 sqrt(d)`.
struct GammaAttempt {
  Expr d;
  Expr step;
  Expr root = 1 + step;
  /// The step, as the root has it.
  Expr t = root - 1;

  /// Whether the step is so small that its logarithm's series serves.
  Expr isNear() const;
  Expr fails(Expr exponential) const;
  /// `d` times the cube of the root, or else the same as a series in the step.
  Expr variate(Expr usesSeries) const;
};

/// A standard gamma variate, of `shape + 1` if the shape is below 1.
Expr drawUnboosted(Expr shape, StreamExpr stream, Part part);

/// An exponential. Over a shape below 1, it is what to take from the logarithm
/// of the part's unboosted variate.
Expr drawBoost(StreamExpr stream, Part part, Expr like);

/// The first part's boost less the second's, for the shapes `a` and `b`.
Expr drawBoostGap(Expr a, Expr b, StreamExpr stream);

Expr drawGamma(Expr shape, Expr scale, StreamExpr stream, Part part);

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_SAMPLERS_GAMMA_H
