// Each of these changes a copy of a kernel into the one that a request names.
// docs/derivatives.md gives its parameters and results.

#ifndef KYBOS_LIB_GRADIENTS_MODES_H
#define KYBOS_LIB_GRADIENTS_MODES_H

#include "Activity.h"

namespace kybos::ir {

void differentiateForward(KernelOp kernel, const Activity &activity);

/// For the modes `reverse` and `product`.
mlir::LogicalResult differentiateInReverse(KernelOp kernel,
                                           const Activity &activity,
                                           GradientOp request);

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_MODES_H
