// Works out the ranges of a kernel's integers, from its loops and branches.

#ifndef KYBOS_LIB_TARGET_CPU_INDEXRANGES_H
#define KYBOS_LIB_TARGET_CPU_INDEXRANGES_H

#include "Steps.h"

namespace kybos::ir {

/// Erases the checks of indices that cannot be out of range. A lane that a mask
/// has left out still loads, so only a lone lane may also skip the position.
void dropNeedlessChecks(mlir::func::FuncOp kernel, bool isOneLane);

/// The innermost loops that only a counter ends, and soon.
Loops findShortLoops(mlir::func::FuncOp kernel);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_INDEXRANGES_H
