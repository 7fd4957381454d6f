// The types that the ops of a distribution may have.

#ifndef KYBOS_DIALECT_DISTRIBUTION_H
#define KYBOS_DIALECT_DISTRIBUTION_H

#include "kybos/Runtime/Distribution.h"
#include "mlir/IR/Operation.h"

namespace kybos::ir {

/// Reports on `op` if the distribution has no samples of this type, or takes
/// other parameters.
llvm::LogicalResult verifyDraw(mlir::Operation *op,
                               const Distribution &distribution,
                               mlir::Type sampleType,
                               mlir::TypeRange parameterTypes);

/// The same, and also if no distribution has this name.
llvm::LogicalResult verifyDraw(mlir::Operation *op, llvm::StringRef name,
                               mlir::Type sampleType,
                               mlir::TypeRange parameterTypes);

/// The same for a fill, whose parameters may be arrays.
llvm::LogicalResult verifyFill(mlir::Operation *op,
                               llvm::StringRef distribution,
                               mlir::Type sampleType,
                               mlir::TypeRange parameterTypes);

} // namespace kybos::ir

#endif // KYBOS_DIALECT_DISTRIBUTION_H
