// How branches and loops pass values on.

#ifndef KYBOS_LIB_GRADIENTS_FLOW_H
#define KYBOS_LIB_GRADIENTS_FLOW_H

#include "mlir/IR/Operation.h"

namespace kybos::ir {

/// Each target holds the value of one of the sources.
struct Channel {
  llvm::SmallVector<mlir::OpOperand *, 2> sources;
  llvm::SmallVector<mlir::Value, 2> targets;
};

/// Those of an `scf.if`, `scf.for` or `scf.while`, and none of any other op.
llvm::SmallVector<Channel> channelsOf(mlir::Operation *op);

/// The values that decide which of such an op's regions run, and how often.
llvm::SmallVector<mlir::Value> controlsOf(mlir::Operation *op);

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_FLOW_H
