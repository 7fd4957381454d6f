#ifndef KYBOS_LIB_TARGET_CPU_VECTORPHILOX_H
#define KYBOS_LIB_TARGET_CPU_VECTORPHILOX_H

#include "Lanes.h"
#include "kybos/Library/Streams.h"

namespace kybos::ir {

/// Philox for a unit whose widening multiply takes the even 32-bit lanes. Each
/// operand is a scalar or a vector, and work on scalars stays scalar.
Exprs computeEvenLanePhilox(const Lanes &lanes, StreamExpr stream, Expr block);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_VECTORPHILOX_H
