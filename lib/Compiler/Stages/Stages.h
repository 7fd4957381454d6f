// Telling how far a module has come, so that one stage can read what another
// has printed. The checks report through diagnostics.

#ifndef KYBOS_LIB_COMPILER_STAGES_STAGES_H
#define KYBOS_LIB_COMPILER_STAGES_STAGES_H

#include "kybos/Runtime/Signature.h"
#include "kybos/Target/Target.h"

namespace kybos::ir {

/// What `kybos-record-signatures` leaves on a module.
inline constexpr llvm::StringLiteral signaturesAttrName = "kybos.signatures";

inline bool isMarkedPortable(mlir::ModuleOp module) {
  return module->hasAttr(signaturesAttrName);
}

/// Accepts a source, and what `kybos-prepare` makes of one.
llvm::LogicalResult checkSource(mlir::ModuleOp module);

/// Accepts what `kybos-portable` leaves, with or without hardware math.
llvm::LogicalResult checkPortable(mlir::ModuleOp module, bool hasHardwareMath);

/// The kernels of a module that is marked as portable.
llvm::FailureOr<std::vector<Signature>>
readRecordedSignatures(mlir::ModuleOp module);

} // namespace kybos::ir

#endif // KYBOS_LIB_COMPILER_STAGES_STAGES_H
