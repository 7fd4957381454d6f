// Division and square root for devices that do not round them correctly.
//
// Both give the IEEE result for every operand, even where floats flush their
// subnormals. They ask the device only for f32 estimates near 1.

#ifndef KYBOS_LIBRARY_ROUNDING_H
#define KYBOS_LIBRARY_ROUNDING_H

#include "kybos/Library/Expr.h"

namespace kybos::ir {

/// Sees every estimate and may replace it, so that a test can add an error.
using EstimateHook = llvm::function_ref<Expr(Expr)>;

Expr roundedQuotient(Expr dividend, Expr divisor, EstimateHook hook = nullptr);
Expr roundedSquareRoot(Expr operand, EstimateHook hook = nullptr);

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_ROUNDING_H
