#ifndef KYBOS_LIB_TARGET_CPU_VECTORPHILOX_H
#define KYBOS_LIB_TARGET_CPU_VECTORPHILOX_H

#include "Lanes.h"
#include "kybos/Library/Streams.h"

namespace kybos::ir {

/// The i32 halves of an i64.
struct Halves {
  Expr low;
  Expr high;
};

Halves splitPair(Expr pair);
/// Of `base + i` in lane `i`, with no 64-bit vector on the way.
Halves splitCount(const Lanes &lanes, Expr base);

/// Philox for a unit whose widening multiply takes the even 32-bit lanes. Each
/// operand is a scalar or a vector, and work on scalars stays scalar.
Exprs computeEvenLanePhilox(const Lanes &lanes, Halves seed, Halves stream,
                            Halves block);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_VECTORPHILOX_H
