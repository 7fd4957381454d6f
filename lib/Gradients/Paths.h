// Which ops can run on the same path through a kernel. After a `return` or a
// `break`, a front end guards the rest with flags, so nesting does not tell.

#ifndef KYBOS_LIB_GRADIENTS_PATHS_H
#define KYBOS_LIB_GRADIENTS_PATHS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace kybos::ir {

/// What is known of the flags on a path that reaches some ops.
class Path {
public:
  explicit Path(mlir::Operation *reached);

  /// Adds that the branches round this op are taken, in the same turn of any
  /// loop that it shares with the first.
  void reach(mlir::Operation *op);

  void assume(mlir::Value flag, bool holds);

  /// False only where that is certain.
  bool isPossible() const;

  /// Whether this loop round the first op must end in the turn that ran it.
  bool ends(mlir::Operation *loop) const {
    return llvm::is_contained(endedLoops, loop);
  }

private:
  /// Looks for a way in which each open flag gets its value.
  bool explain(int &stepsLeft);

  llvm::SmallDenseMap<mlir::Value, bool> known;
  llvm::SmallVector<mlir::Value> open;
  llvm::SmallVector<mlir::Operation *> endedLoops;
  bool isContradictory = false;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_PATHS_H
