// Kernels that `kybos-prepare` writes itself. It leaves them alone when it
// meets them again, so that it accepts its own output.

#ifndef KYBOS_TRANSFORMS_GENERATED_H
#define KYBOS_TRANSFORMS_GENERATED_H

#include "mlir/IR/Operation.h"

namespace kybos::ir {

inline constexpr llvm::StringLiteral generatedAttrName = "kybos.generated";

inline void markAsGenerated(mlir::Operation *kernel) {
  kernel->setAttr(generatedAttrName, mlir::UnitAttr::get(kernel->getContext()));
}

inline bool isGenerated(mlir::Operation *kernel) {
  return kernel->hasAttr(generatedAttrName);
}

} // namespace kybos::ir

#endif // KYBOS_TRANSFORMS_GENERATED_H
