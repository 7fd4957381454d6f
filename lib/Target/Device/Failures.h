// How a work item keeps its first failure, and reports it.

#ifndef KYBOS_LIB_TARGET_DEVICE_FAILURES_H
#define KYBOS_LIB_TARGET_DEVICE_FAILURES_H

#include "Turn.h"
#include "kybos/Dialect/Dialect.h"

namespace kybos::ir {

class Failures {
public:
  /// The builder must be in the function's entry block.
  explicit Failures(mlir::ImplicitLocOpBuilder &builder);

  /// Replaces the checks, and makes what may follow one depend on it.
  void lowerChecks(mlir::Block &body);
  /// Fails an item whose loops may have been cut short. `count` is the ABI's.
  void guardLoops(Expr count);
  void report(FlatMemory memory, Expr workItem, const Turn &turn);

private:
  void lowerChecks(mlir::Operation *op, bool &mayHaveFailed);
  void lower(CheckOp check);
  Expr index(size_t number) const { return intConstant(builder, 64, number); }
  Expr isAlive() const;

  mlir::ImplicitLocOpBuilder &builder;
  FlatMemory site;
  FlatMemory details;
  /// The most details that a check has.
  size_t detailCount = 0;
  llvm::DenseSet<mlir::Operation *> holdsCheck;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_DEVICE_FAILURES_H
