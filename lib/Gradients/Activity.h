// Which values of a kernel need a derivative.

#ifndef KYBOS_LIB_GRADIENTS_ACTIVITY_H
#define KYBOS_LIB_GRADIENTS_ACTIVITY_H

#include "kybos/Dialect/Dialect.h"
#include "llvm/ADT/SmallBitVector.h"

namespace kybos::ir {

/// A value is active if it depends on an input and bears on a result or a
/// score. An array is one value here, whatever its elements hold and when.
class Activity {
public:
  /// Reports whatever has no derivative, such as a jump. If it succeeds, each
  /// active value has a rule, the only regions are those of `scf.if`, `scf.for`
  /// and `scf.while`, no parameter is written, and arrays are only loaded,
  /// stored, measured, cast and returned.
  static mlir::FailureOr<Activity>
  analyze(KernelOp kernel, llvm::ArrayRef<mlir::BlockArgument> inputs,
          GradientMethod method);

  llvm::ArrayRef<mlir::BlockArgument> getInputs() const { return inputs; }

  /// These look through casts of an array.
  bool isActive(mlir::Value value) const;
  /// Whether it is active on account of the input with this number.
  bool isActive(mlir::Value value, size_t input) const;

  /// Whether this is a draw, or a `kybos.scored`, that adds the score of each
  /// active operand. Its value is then not active.
  bool isScored(mlir::Operation *op) const { return scored.contains(op); }
  bool hasScores() const { return !scored.empty(); }

private:
  llvm::SmallVector<mlir::BlockArgument> inputs;
  llvm::DenseMap<mlir::Value, llvm::SmallBitVector> active;
  llvm::DenseSet<mlir::Operation *> scored;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_ACTIVITY_H
