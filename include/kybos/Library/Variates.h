// Standard variates as pure functions of random words. An i32 word gives an
// f32, and an i64 word an f64. docs/math.md defines each of them.

#ifndef KYBOS_LIBRARY_VARIATES_H
#define KYBOS_LIBRARY_VARIATES_H

#include "kybos/Library/Expr.h"

#include <array>

namespace kybos::ir {

/// The word's top 24 or 53 bits as a fraction in [0, 1).
Expr standardUniform(Expr word);

Expr standardExponential(Expr word);

/// Two independent normals, by the Box-Muller transform.
std::array<Expr, 2> standardNormalPair(Expr radiusWord, Expr angleWord);

/// Nearly the same f32 pair, from a GPU's approximate functions.
std::array<Expr, 2> hardwareNormalPair(Expr radiusWord, Expr angleWord);

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_VARIATES_H
