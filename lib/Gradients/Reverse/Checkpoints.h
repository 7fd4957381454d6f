// Visits a loop's steps from the last to the first, however many there are, in
// a fixed amount of memory. docs/reverse-mode.md describes the schedule.

#ifndef KYBOS_LIB_GRADIENTS_REVERSE_CHECKPOINTS_H
#define KYBOS_LIB_GRADIENTS_REVERSE_CHECKPOINTS_H

#include "Tape.h"

namespace kybos::ir {

/// The tape holds a loop's last steps. Earlier ones are put on it again, a
/// segment at a time, by replaying the loop from a checkpoint.
class Rewinder {
public:
  /// Builds the backward code of one step, which maps adjoints to adjoints.
  using Undo = llvm::function_ref<Exprs(Tape &, Expr isLast,
                                        llvm::ArrayRef<Expr> adjoints)>;

  /// `knownSteps` is given if the loop always takes that many.
  Rewinder(KernelOp kernel, mlir::scf::WhileOp source,
           std::optional<int64_t> knownSteps,
           llvm::ArrayRef<unsigned> streamWords);

  const CountedLoop &getLoop() const { return loop; }

  /// Builds the code that undoes all `steps`. `arrays` are the local arrays
  /// that the loop reads and that may have changed since it started.
  Exprs rewind(Expr steps, llvm::ArrayRef<mlir::Value> arrays,
               llvm::ArrayRef<Expr> adjoints, Undo undo);

  /// These are known once `rewind` has run.
  int64_t getBytesPerStep() const { return tape.getBytesPerPlace(); }
  int64_t getBytesPerCheckpoint() const {
    return checkpoints.getBytesPerPlace();
  }
  std::optional<int64_t> getKnownSteps() const { return knownSteps; }

  /// One of these must be called last. Neither changes a bit of the result.
  void holdEveryStep();
  void hold(int64_t steps, int64_t checkpointCount);

private:
  Exprs undoSteps(Expr first, Expr end, Expr steps,
                  llvm::ArrayRef<Expr> adjoints, Undo undo);
  void addReplay(Expr end, Expr top, llvm::ArrayRef<mlir::Value> arrays);
  Expr hopFrom(Expr place, Expr distance) const;

  /// Constants whose values are set last.
  mlir::arith::ConstantOp tapeLength, lastPlace, lastEarlyPlace;
  CountedLoop loop;
  std::optional<int64_t> knownSteps;
  Rack tape, checkpoints, unchanging;
  /// What is not needed if the tape holds every step.
  mlir::scf::IfOp replay, earlyCheckpoint;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_REVERSE_CHECKPOINTS_H
