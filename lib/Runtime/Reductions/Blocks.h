// Adding many values to an exact sum at once.

#ifndef KYBOS_LIB_RUNTIME_REDUCTIONS_BLOCKS_H
#define KYBOS_LIB_RUNTIME_REDUCTIONS_BLOCKS_H

#include "kybos/Runtime/ExactSum.h"

namespace kybos::detail {

enum NonFinite : uint8_t {
  PlusInfinity = 1,
  MinusInfinity = 2,
  NotANumber = 4
};

struct Totals {
  SumDigits &sum;
  /// Null if they are not wanted.
  SquareDigits *squares;
  uint8_t &nonFinite;
};

/// `stride` counts elements.
void addValues(Totals totals, DType dtype, const void *values, size_t count,
               size_t stride);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_REDUCTIONS_BLOCKS_H
