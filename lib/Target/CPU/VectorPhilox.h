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

class VectorPhilox {
public:
  /// x86's widening multiply takes the even 32-bit lanes.
  VectorPhilox(const Lanes &lanes, bool multipliesEvenLanes)
      : lanes(lanes), multipliesEvenLanes(multipliesEvenLanes) {}

  /// Each half is a scalar or a vector. The words are vectors if any is.
  Exprs block(Halves seed, Halves stream, Halves index) const;

  const Lanes &lanes;

private:
  bool multipliesEvenLanes;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_VECTORPHILOX_H
