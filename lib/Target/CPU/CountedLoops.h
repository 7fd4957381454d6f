// Loops that a counter ends.

#ifndef KYBOS_LIB_TARGET_CPU_COUNTEDLOOPS_H
#define KYBOS_LIB_TARGET_CPU_COUNTEDLOOPS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace kybos::ir {

/// Whether the value is an i64 that the loop carries, and adds 1 to in each
/// trip.
bool isCounter(mlir::Value value, mlir::scf::WhileOp loop);

/// The comparison, if a condition is `a < b` of two i64s.
mlir::arith::CmpIOp asLess(mlir::Value condition);

/// Where one test before an innermost loop can stand for all of its checks,
/// this adds a copy that has none and runs in short stretches. LLVM can
/// vectorise that. The loop itself is left for when the test fails.
void addUncheckedLoops(mlir::func::FuncOp kernel);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_COUNTEDLOOPS_H
