// An item that leaves a loop early has no more use for what the loop carries,
// such as its stream's state. A vector need not blend those values for it.

#ifndef KYBOS_LIB_TARGET_CPU_SOLESIDES_H
#define KYBOS_LIB_TARGET_CPU_SOLESIDES_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace kybos::ir {

/// For each result, the only side whose items ever read it, or else null.
llvm::SmallVector<mlir::Region *> findSoleSides(mlir::scf::IfOp choice);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_SOLESIDES_H
