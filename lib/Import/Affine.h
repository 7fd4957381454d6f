#ifndef KYBOS_LIB_IMPORT_AFFINE_H
#define KYBOS_LIB_IMPORT_AFFINE_H

#include "mlir/IR/BuiltinOps.h"

namespace kybos::ir {

/// Replaces affine ops by those of arith, memref and scf.
llvm::LogicalResult lowerAffine(mlir::ModuleOp module);

} // namespace kybos::ir

#endif // KYBOS_LIB_IMPORT_AFFINE_H
