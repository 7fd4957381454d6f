// Between upstream's ops and `kybos.pinned`. docs/passes.md has the reasons.

#ifndef KYBOS_TRANSFORMS_PINNING_H
#define KYBOS_TRANSFORMS_PINNING_H

#include "kybos/Dialect/Dialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace kybos::ir {

/// Leaves nothing under `root` whose meaning MLIR's passes could change, but
/// for ops that `isPinnable` does not know.
void pin(mlir::Operation *root);

/// Whether `pin` makes this op safe, or it is safe already.
bool isPinnable(mlir::Operation *op);

/// Replaces one op, which has no regions, by a `kybos.pinned`.
void pinOp(mlir::Operation *op, bool isPure);

bool holdsPinnedOps(mlir::Operation *root);

/// Restores the ops. A pass that reads any op that `pin` replaces starts with
/// this. It reports a `kybos.pinned` that stands for no valid op.
llvm::LogicalResult unpin(mlir::Operation *root);

/// The pattern that frees a division, a shift or a cast whose last operand has
/// become a constant on which Kybos and MLIR agree.
llvm::LogicalResult unpinIfHarmless(PinnedOp pinned,
                                    mlir::PatternRewriter &rewriter);

/// Makes a loop an `scf.while` whose counter cannot overflow and whose step is
/// checked.
void convertToWhile(mlir::scf::ForOp loop);

} // namespace kybos::ir

#endif // KYBOS_TRANSFORMS_PINNING_H
