// What the samplers of counts share. All of it is in f64.

#ifndef KYBOS_LIBRARY_SAMPLERS_COUNTS_H
#define KYBOS_LIBRARY_SAMPLERS_COUNTS_H

#include "Sampling.h"

namespace kybos::ir {

inline constexpr double negligibleMass = 0x1p-64;

/// The two uniforms of a block.
std::array<Expr, 2> drawUniforms(StreamExpr stream, Expr round);

/// Walks up the distribution. `ratio(k)` is the mass at k + 1 over that at k.
/// The walk ends before a mass that is not above `cutoff`.
Expr invertCount(StreamExpr stream, Expr massAtZero,
                 llvm::function_ref<Expr(Expr)> ratio, Expr cutoff);

/// log(n!) less Stirling's approximation of it, for a whole n from 1 on.
Expr stirlingError(Expr n);

/// The logarithm of sqrt(2 pi mean) times Poisson's mass at `count`, which is
/// `mean + excess`. No two large terms cancel, however large the mean.
Expr logWeight(Expr count, Expr excess, Expr mean);

Expr drawPoisson(Expr mean, StreamExpr stream);

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_SAMPLERS_COUNTS_H
