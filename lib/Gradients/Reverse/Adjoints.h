// The arithmetic of adjoints, which tells two kinds of zero apart.
//
// A value that does not reach the result, such as the side of a choice that is
// not taken, has the adjoint -0. It stays so, whatever the slopes before it.
// One that does reach the result, but where that is level, has +0. Times an
// infinite slope, this may stand for any number, and so it gives NaN. Sums need
// no care, since only -0 + -0 is -0.

#ifndef KYBOS_LIB_GRADIENTS_REVERSE_ADJOINTS_H
#define KYBOS_LIB_GRADIENTS_REVERSE_ADJOINTS_H

#include "../Rules.h"

namespace kybos::ir {

/// That of a float of this type which does not reach the result.
Expr noAdjoint(mlir::ImplicitLocOpBuilder &builder, mlir::Type type);

/// A result with a weight of zero is left out.
Expr adjointOfWeight(Expr weight);

/// An operand's share of the adjoint of `result`.
Expr pullBack(const Partial &partial, Expr result, Expr adjoint);

/// A parameter's share, if the weighted results add up to `total`.
Expr pullBackScore(const Partial &score, Expr total);

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_REVERSE_ADJOINTS_H
