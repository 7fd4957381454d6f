// Cuts a kernel into steps, so that its lanes need not keep up with each other.

#ifndef KYBOS_LIB_TARGET_CPU_STEPS_H
#define KYBOS_LIB_TARGET_CPU_STEPS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace kybos::ir {

using Loops = llvm::DenseSet<mlir::Operation *>;

/// A copy of a kernel whose body is a list of `if (step == n)`, and which is
/// run again and again until `step` is `done`. All that one step leaves for
/// another is in local arrays of one element, where an i1 is an i32 of 0 or -1.
///
/// Each of the chosen loops is a step of its own, which loads the loop's first
/// values from such arrays. A lane can therefore be paused between two trips,
/// by storing its values there and leaving out the rest of the step.
struct SteppedKernel {
  static constexpr int32_t start = 0, done = -1;

  /// None of the loops may be inside another.
  SteppedKernel(mlir::func::FuncOp kernel, const Loops &loops);

  mlir::OwningOpRef<mlir::func::FuncOp> function;
  /// From the kernel's values to their copies.
  mlir::IRMapping copies;
  /// The copies of the chosen loops, and the arrays that hold their values.
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Value>> pausable;
  /// The local i32 that holds the number of an item's next step.
  mlir::Value step;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_STEPS_H
