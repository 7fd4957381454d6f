// From the writer's words to MLIR's own ops for SPIR-V.

#ifndef KYBOS_LIB_TARGET_SPIRV_EXPORT_H
#define KYBOS_LIB_TARGET_SPIRV_EXPORT_H

#include "kybos/Runtime/Artifact.h"
#include "mlir/IR/BuiltinOps.h"

namespace kybos::ir::spirv {

/// The same module, with a variable in place of each phi. MLIR's deserializer
/// takes no phi where a loop ends.
std::vector<uint32_t> demotePhis(llvm::ArrayRef<uint32_t> module);

/// Leaves one op of that name in the module: a `spirv.module` or, for code with
/// tables, a `gpu.binary`.
llvm::LogicalResult replaceByCode(mlir::ModuleOp module, llvm::StringRef name,
                                  const Code &code);

} // namespace kybos::ir::spirv

#endif // KYBOS_LIB_TARGET_SPIRV_EXPORT_H
