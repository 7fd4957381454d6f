#ifndef KYBOS_TRANSFORMS_REUSELOADS_H
#define KYBOS_TRANSFORMS_REUSELOADS_H

#include "kybos/Dialect/Dialect.h"

namespace kybos::ir {

/// Reads an element of an argument once, where a block reads it again with no
/// store to any argument in between. MLIR's CSE stops at each check.
void reuseLoads(KernelOp kernel);

} // namespace kybos::ir

#endif // KYBOS_TRANSFORMS_REUSELOADS_H
