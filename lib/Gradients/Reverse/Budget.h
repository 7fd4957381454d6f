// Shares an item's local memory among the loops that run backwards.

#ifndef KYBOS_LIB_GRADIENTS_REVERSE_BUDGET_H
#define KYBOS_LIB_GRADIENTS_REVERSE_BUDGET_H

#include "Checkpoints.h"

#include <deque>

namespace kybos::ir {

/// Gives each loop the length of its tape and its number of checkpoints. They
/// fit any device if they can, and else a CPU. It reports a kernel for which
/// even that is too small.
mlir::LogicalResult shareMemory(KernelOp kernel, std::deque<Rewinder> &loops);

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_REVERSE_BUDGET_H
