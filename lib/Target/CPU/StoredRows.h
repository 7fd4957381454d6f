// Finds the stores with which an item fills neighbouring elements, as it does
// for a row of results that has been kept in registers.

#ifndef KYBOS_LIB_TARGET_CPU_STOREDROWS_H
#define KYBOS_LIB_TARGET_CPU_STOREDROWS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace kybos::ir {

/// Whether the next op with an effect stores the next element.
bool rowGoesOnAfter(mlir::memref::StoreOp store);

/// The stores of the row that ends with this one, in order.
llvm::SmallVector<mlir::memref::StoreOp>
rowEndingAt(mlir::memref::StoreOp last);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_STOREDROWS_H
