#ifndef KYBOS_LIB_COMPILER_SIGNATURES_H
#define KYBOS_LIB_COMPILER_SIGNATURES_H

#include "kybos/Dialect/Dialect.h"
#include "kybos/Runtime/Artifact.h"

namespace kybos::ir {

/// All that follows from a type.
Parameter describeParameter(std::string name, mlir::Type type, DType dtype);
Result describeResult(mlir::Type type, DType dtype);

Signature readSignature(KernelOp kernel);

/// The functions of a unit's module, with no code yet.
Artifact readSignatures(mlir::ModuleOp module);

} // namespace kybos::ir

#endif // KYBOS_LIB_COMPILER_SIGNATURES_H
