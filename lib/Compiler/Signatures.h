#ifndef KYBOS_LIB_COMPILER_SIGNATURES_H
#define KYBOS_LIB_COMPILER_SIGNATURES_H

#include "kybos/Runtime/Artifact.h"
#include "mlir/IR/BuiltinOps.h"

namespace kybos::ir {

/// The functions of a prepared module, with no code yet.
Artifact readSignatures(mlir::ModuleOp module);

} // namespace kybos::ir

#endif // KYBOS_LIB_COMPILER_SIGNATURES_H
