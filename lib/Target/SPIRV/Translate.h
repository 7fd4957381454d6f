#ifndef KYBOS_LIB_TARGET_SPIRV_TRANSLATE_H
#define KYBOS_LIB_TARGET_SPIRV_TRANSLATE_H

#include "Environment.h"
#include "mlir/IR/BuiltinOps.h"

namespace kybos::ir::spirv {

/// Writes the entries that kybos-legalize-for-spirv has left.
llvm::LogicalResult translate(mlir::ModuleOp module, Writer &writer,
                              Environment &environment);

} // namespace kybos::ir::spirv

#endif // KYBOS_LIB_TARGET_SPIRV_TRANSLATE_H
