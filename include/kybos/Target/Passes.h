// The passes of the targets that go through LLVM. Passes.td describes each.

#ifndef KYBOS_TARGET_PASSES_H
#define KYBOS_TARGET_PASSES_H

#include "kybos/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace kybos::ir {

#define GEN_PASS_DECL
#include "kybos/Target/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "kybos/Target/Passes.h.inc"

} // namespace kybos::ir

#endif // KYBOS_TARGET_PASSES_H
