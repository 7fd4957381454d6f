// The numbers by which compiled code says where it failed.

#ifndef KYBOS_TARGET_FAILURESITES_H
#define KYBOS_TARGET_FAILURESITES_H

#include "kybos/Runtime/Artifact.h"
#include "mlir/IR/Operation.h"

namespace kybos::ir {

/// Numbers every check and, in a host program, every call of the runtime.
std::vector<FailureSite> numberFailureSites(mlir::Operation *root);

/// 0 for an op that has no number.
int64_t getFailureSite(mlir::Operation *op);

} // namespace kybos::ir

#endif // KYBOS_TARGET_FAILURESITES_H
