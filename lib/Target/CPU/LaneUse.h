// Counts, as a kernel runs, how much of its work goes to lanes that are idle.

#ifndef KYBOS_LIB_TARGET_CPU_LANEUSE_H
#define KYBOS_LIB_TARGET_CPU_LANEUSE_H

#include "Lanes.h"
#include "Steps.h"

namespace kybos::ir {

/// The outermost of the source's loops that some lanes leave before others.
Loops findUnevenLoops(mlir::func::FuncOp kernel,
                      const llvm::DenseSet<mlir::Value> &varying);

/// Work is a guess at the instructions that one vector takes. It only decides
/// when lanes get new items, so no result depends on it.
class LaneUse {
public:
  /// The builder must be in the function's entry block.
  LaneUse(const Lanes &lanes, mlir::func::FuncOp kernel);

  /// Each loop calls this in each trip.
  void countTrip(mlir::scf::WhileOp loop) const;

  /// An uneven loop calls the first before it starts, and the second in each
  /// trip.
  void enterUneven() const;
  void countIdle(Expr live) const;

  /// Whether so much has been wasted that lanes should be refilled from now on.
  Expr endVector() const;

  /// A pause pays once idle lanes have wasted as much as it costs to run the
  /// rest of the kernel, which is the work since a loop was last left. The
  /// limit is half of that, since the trip that passes it is wasted too.
  Expr findWasteLimit() const;
  Expr hasWasted(Expr limit) const;
  void leavePausable() const;

private:
  Expr read(mlir::Value counter) const;
  Expr work() const { return read(workDone); }

  const Lanes &lanes;
  int64_t workOutsideLoops;
  mlir::Value workDone;
  /// The work at the last count of idle lanes.
  mlir::Value workCounted;
  /// Work times the lanes that were idle in it.
  mlir::Value waste;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_LANEUSE_H
