// The passes of the CUDA target. Passes.td describes each.

#ifndef KYBOS_TARGET_NVVM_PASSES_H
#define KYBOS_TARGET_NVVM_PASSES_H

#include "kybos/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace kybos::ir {

#define GEN_PASS_DECL
#include "kybos/Target/NVVM/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "kybos/Target/NVVM/Passes.h.inc"

} // namespace kybos::ir

#endif // KYBOS_TARGET_NVVM_PASSES_H
