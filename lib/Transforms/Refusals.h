// Why an op or a type stays out, and what to write in its place.

#ifndef KYBOS_LIB_TRANSFORMS_REFUSALS_H
#define KYBOS_LIB_TRANSFORMS_REFUSALS_H

#include "mlir/IR/Operation.h"

namespace kybos::ir {

llvm::LogicalResult refuse(mlir::Operation *op);
llvm::LogicalResult refuse(mlir::Operation *op, mlir::Type type);

} // namespace kybos::ir

#endif // KYBOS_LIB_TRANSFORMS_REFUSALS_H
