// Tells the loops that a kernel's author wrote from those of samplers and math
// functions, which end after a few trips.

#ifndef KYBOS_TRANSFORMS_SOURCELOOPS_H
#define KYBOS_TRANSFORMS_SOURCELOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace kybos::ir {

/// The mark is a name on the location, which MLIR's patterns keep when they
/// rebuild a loop, as they do not keep attributes. Only speed depends on it.
inline constexpr llvm::StringLiteral sourceLoopName = "loop";

inline bool isSourceLoop(mlir::scf::WhileOp loop) {
  auto name = mlir::dyn_cast<mlir::NameLoc>(loop.getLoc());
  return name && name.getName() == sourceLoopName;
}

inline void markSourceLoop(mlir::scf::WhileOp loop) {
  if (!isSourceLoop(loop))
    loop->setLoc(mlir::NameLoc::get(
        mlir::StringAttr::get(loop.getContext(), sourceLoopName),
        loop.getLoc()));
}

} // namespace kybos::ir

#endif // KYBOS_TRANSFORMS_SOURCELOOPS_H
