#ifndef KYBOS_LIB_TRANSFORMS_SQUEEZES_H
#define KYBOS_LIB_TRANSFORMS_SQUEEZES_H

#include "mlir/IR/Operation.h"

namespace kybos::ir {

/// Decides a comparison of `u` with `exp(z)` from `z` and a rough logarithm of
/// `u`, and computes the exponential only if those are close. The answer is the
/// same, but it is ready a few instructions after `z` is.
void squeezeExponentials(mlir::Operation *root);

} // namespace kybos::ir

#endif // KYBOS_LIB_TRANSFORMS_SQUEEZES_H
