// Indices that differ among the lanes with no pattern. A gather takes about two
// cycles an element, which is as long as dozens of a kernel's other operations.

#ifndef KYBOS_LIB_TARGET_CPU_GATHERS_H
#define KYBOS_LIB_TARGET_CPU_GATHERS_H

#include "Group.h"
#include "LaneValues.h"
#include "kybos/Dialect/Dialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace kybos::ir {

/// One test for the whole vector shows that its indices are usual ones, which
/// need neither wrapping nor a check of each lane.
void lowerPosition(PositionOp op, const Lanes &lanes, LaneValues &values,
                   const Group &group);

/// Where the elements that the load could read lie close together, it loads
/// them all and permutes them in registers.
Expr gather(mlir::memref::LoadOp load, const Lanes &lanes, LaneValues &values);

/// AVX2's gathers are slow on AMD's processors, and on many of Intel's. This
/// replaces those of a finished function's innermost loops with plain loads.
void expandGathers(mlir::Operation *function, const Lanes &lanes);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_GATHERS_H
