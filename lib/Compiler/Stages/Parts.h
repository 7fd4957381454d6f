// A target takes one function at a time, in a module of its own: a part.

#ifndef KYBOS_LIB_COMPILER_STAGES_PARTS_H
#define KYBOS_LIB_COMPILER_STAGES_PARTS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace kybos::ir {

/// Whether it is a kernel, flattened or not.
bool isKernel(mlir::Operation *op);

/// Copies a function of a prepared or portable module, and what it refers to.
mlir::OwningOpRef<mlir::ModuleOp> extractPart(mlir::Operation *function);

/// Moves exported parts into an empty module.
void mergeParts(llvm::ArrayRef<mlir::OwningOpRef<mlir::ModuleOp>> parts,
                mlir::ModuleOp whole);

} // namespace kybos::ir

#endif // KYBOS_LIB_COMPILER_STAGES_PARTS_H
