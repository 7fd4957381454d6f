// The one form of loop that reverse mode runs backwards.

#ifndef KYBOS_LIB_GRADIENTS_REVERSE_COUNTEDLOOP_H
#define KYBOS_LIB_GRADIENTS_REVERSE_COUNTEDLOOP_H

#include "kybos/Library/Expr.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace kybos::ir {

bool isDefinedIn(mlir::Operation *op, mlir::Value value);

/// An `scf.while` that also carries the number of its step, and that step's
/// place on a tape that wraps round. A step is the loop's first region and,
/// unless it is the last step, the second.
class CountedLoop {
public:
  /// Replaces the loop, but keeps its blocks.
  CountedLoop(mlir::scf::WhileOp source, mlir::Value tapeLength);

  mlir::scf::WhileOp get() const { return loop; }

  /// Of the step in which a block of the loop runs, at any depth.
  mlir::Value getStep(mlir::Block *block) const;
  mlir::Value getPlace(mlir::Block *block) const;
  mlir::Value getLastStep() const;

  /// What the source's loop carried into a step.
  mlir::Block::BlockArgListType getState() const;

  /// Whether a part of the state follows from the step's number, as a counter
  /// does. Such a value is never stored, so it stays the same for all lanes.
  bool isPredictable(mlir::BlockArgument carried) const;
  mlir::Value predict(mlir::BlockArgument carried, Expr step) const;

  /// Builds a copy that runs from a step whose place is 0 until `end`, which is
  /// not past the last step. It gives the state there.
  Exprs repeat(llvm::ArrayRef<Expr> state, Expr first, Expr end) const;

private:
  mlir::Value origin(mlir::Value value) const;
  mlir::Value findStride(mlir::BlockArgument carried) const;

  mutable mlir::scf::WhileOp loop;
  mlir::Value tapeLength;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_REVERSE_COUNTEDLOOP_H
