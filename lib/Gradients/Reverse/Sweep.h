// The backward sweep: it carries adjoints from a kernel's results to its
// inputs.

#ifndef KYBOS_LIB_GRADIENTS_REVERSE_SWEEP_H
#define KYBOS_LIB_GRADIENTS_REVERSE_SWEEP_H

#include "../Activity.h"
#include "Checkpoints.h"

#include <deque>

namespace kybos::ir {

/// The adjoint of a value is the derivative, with respect to it, of a weighted
/// sum of the results. The sweep's code follows the kernel's own in one block.
class Sweep {
public:
  /// Takes the adjoint of an element that was read from an input array.
  using Deposit = llvm::function_ref<void(mlir::memref::LoadOp, Expr)>;

  /// `builder` stands at the end of the block that holds the kernel's code.
  Sweep(KernelOp kernel, const Activity &activity, GradientMethod method,
        mlir::ImplicitLocOpBuilder &builder);

  /// Gives a result, or an element of one, its weight in the sum.
  void seed(mlir::Value result, mlir::ValueRange indices, Expr weight);

  /// `total` is the weighted sum, an f64, and is needed only for scores.
  mlir::LogicalResult run(Expr total, Deposit deposit);

  /// Gives an adjoint that is complete, and forgets it.
  Expr take(mlir::Value value);

private:
  using Values = llvm::SmallVector<mlir::Value>;

  void findActive(const Activity &activity);
  void hoist(mlir::Block &top);
  void forget(mlir::Operation *op);
  bool isActive(mlir::Value value) const { return active.contains(value); }
  bool movesAdjoints(mlir::Operation *op) const;
  Values findCaptures(mlir::Operation *op) const;
  Values findStaleArrays(mlir::Operation *loop) const;

  void add(mlir::Value value, Expr adjoint);
  Exprs takeAll(mlir::ValueRange values);
  void setAll(mlir::ValueRange values, llvm::ArrayRef<Expr> given);

  void undo(mlir::Operation *op);
  void undoArithmetic(mlir::Operation *op);
  void undoLoad(mlir::memref::LoadOp load);
  void undoStore(mlir::memref::StoreOp store);
  void undoBranch(mlir::scf::IfOp choice);
  void undoLoop(mlir::Operation *loop);
  mlir::scf::WhileOp asWhile(mlir::Operation *loop);
  Exprs undoStep(const CountedLoop &loop, Expr isLast,
                 llvm::ArrayRef<mlir::Value> ofResults,
                 mlir::ValueRange captures, llvm::ArrayRef<Expr> given);
  Exprs undoBlock(mlir::Block &block, mlir::ValueRange wanted);

  KernelOp kernel;
  GradientMethod method;
  mlir::ImplicitLocOpBuilder &builder;
  llvm::SmallVector<unsigned> streamWords;
  llvm::SmallVector<mlir::Operation *> forwardOps;

  llvm::DenseSet<mlir::Value> active;
  llvm::DenseSet<mlir::Operation *> scored;
  /// A value that is left out has the adjoint zero.
  llvm::DenseMap<mlir::Value, mlir::Value> adjoints;
  /// The adjoints of each active local array's elements.
  llvm::DenseMap<mlir::Value, mlir::Value> shadows;
  /// The local arrays that are stored to in or after the code being undone.
  llvm::DenseSet<mlir::Value> overwritten;

  Expr total;
  Deposit deposit;
  Tape *tape = nullptr;
  std::deque<Rewinder> loops;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_REVERSE_SWEEP_H
