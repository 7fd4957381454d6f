#ifndef KYBOS_LIB_IMPORT_VIEWS_H
#define KYBOS_LIB_IMPORT_VIEWS_H

#include "mlir/IR/BuiltinOps.h"

namespace kybos::ir {

/// Erases every view, after its loads and stores have been pointed at the array
/// behind it. Reports a view that has any other use.
llvm::LogicalResult foldViews(mlir::ModuleOp module);

} // namespace kybos::ir

#endif // KYBOS_LIB_IMPORT_VIEWS_H
