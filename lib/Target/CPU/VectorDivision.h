#ifndef KYBOS_LIB_TARGET_CPU_VECTORDIVISION_H
#define KYBOS_LIB_TARGET_CPU_VECTORDIVISION_H

#include "Lanes.h"

namespace kybos::ir {

/// Whether the op is an integer division that LLVM would repeat for each lane.
bool needsVectorDivision(mlir::Operation *op);

/// That op on vectors. No divisor may be 0, nor -1 if the op is signed.
Expr divideVectors(const Lanes &lanes, mlir::Operation *op, Expr dividend,
                   Expr divisor);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_VECTORDIVISION_H
