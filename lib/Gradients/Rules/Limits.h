#ifndef KYBOS_LIB_GRADIENTS_RULES_LIMITS_H
#define KYBOS_LIB_GRADIENTS_RULES_LIMITS_H

#include "mlir/IR/Value.h"

namespace kybos::ir::rules {

/// What a value nears as some x goes to either infinity, if it is made of
/// literals and of functions of x that level off: 0 and 1 for 1 / (1 + exp(x)).
/// For any other value there are none.
llvm::SmallVector<double, 2> findLimits(mlir::Value value);

} // namespace kybos::ir::rules

#endif // KYBOS_LIB_GRADIENTS_RULES_LIMITS_H
