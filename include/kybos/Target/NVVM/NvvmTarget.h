#ifndef KYBOS_TARGET_NVVM_NVVMTARGET_H
#define KYBOS_TARGET_NVVM_NVVMTARGET_H

#include "kybos/Target/Target.h"

namespace kybos::ir {

/// The target of the cuda backend.
void addNvvmTargets(Targets &targets);

/// What its exported modules use. The JIT loads none of them.
void registerNvvmDialects(mlir::DialectRegistry &registry);

/// Gives a module of the LLVM dialect NVVM's kernels and thread numbers.
void exportNvvmModule(mlir::ModuleOp module);

} // namespace kybos::ir

#endif // KYBOS_TARGET_NVVM_NVVMTARGET_H
