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

/// Adds each x[i] * y[i]. The total means nothing unless all are finite.
void addProducts(SquareDigits &total, const double *x, const double *y,
                 size_t count);

/// Neighbouring columns of a result, which one vector holds.
inline constexpr size_t tileWidth = 8;
/// Adds such columns of `count` rows, which start `stride` elements apart.
void addTile(std::span<const Totals, tileWidth> totals, DType dtype,
             const void *rows, size_t count, size_t stride);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_REDUCTIONS_BLOCKS_H
