// Tells the loops that a kernel's author wrote from those of samplers and math
// functions, which end after a few trips.

#ifndef KYBOS_TRANSFORMS_SOURCELOOPS_H
#define KYBOS_TRANSFORMS_SOURCELOOPS_H

#include "kybos/Library/RareBranches.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace kybos::ir {

inline constexpr llvm::StringLiteral sourceLoopName = "loop";

inline bool isSourceLoop(mlir::scf::WhileOp loop) {
  return hasMark(loop, sourceLoopName);
}

inline void markSourceLoop(mlir::scf::WhileOp loop) {
  if (!isSourceLoop(loop))
    loop->setLoc(withMark(loop.getLoc(), sourceLoopName));
}

} // namespace kybos::ir

#endif // KYBOS_TRANSFORMS_SOURCELOOPS_H
