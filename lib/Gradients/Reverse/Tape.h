// Brings the values of a kernel's forward run to the code that runs backwards.

#ifndef KYBOS_LIB_GRADIENTS_REVERSE_TAPE_H
#define KYBOS_LIB_GRADIENTS_REVERSE_TAPE_H

#include "CountedLoop.h"
#include "Shelves.h"

namespace kybos::ir {

/// Backward code is first written as if the forward values were in scope. A
/// tape then recomputes each one that it uses, or stores and loads it.
class Tape {
public:
  /// For the branches outside all loops, which run at most once.
  explicit Tape(Rack &rack) : rack(rack) {}
  /// For a loop's own blocks and branches. `step` and `place` say which step
  /// the backward code is undoing.
  Tape(Rack &rack, const CountedLoop &loop, mlir::Value step,
       mlir::Value place);

  bool isInLoop() const { return loop != nullptr; }

  /// Leaves in `backward` no use of a value that `forward` defines.
  void recall(mlir::Block &forward, mlir::Block &backward);

  /// Stores a value where `forward` stands, and takes it where `backward` does.
  mlir::Value carry(mlir::Value value, mlir::ImplicitLocOpBuilder &forward,
                    mlir::ImplicitLocOpBuilder &backward);

private:
  bool isFree(mlir::Value value) const;
  void findFreeValues(mlir::Block &block);
  bool isWorthRecomputing(mlir::Operation *op, mlir::Block &backward) const;
  mlir::Value rebuild(mlir::Value value, mlir::Block &backward);

  Rack &rack;
  const CountedLoop *loop = nullptr;
  mlir::Value step;
  mlir::Value place;
  /// What follows from the step's number and from values outside the loop.
  llvm::DenseSet<mlir::Value> free;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_REVERSE_TAPE_H
