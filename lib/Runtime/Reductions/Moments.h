// The runtime's way into the digits of sums and estimates.

#ifndef KYBOS_LIB_RUNTIME_REDUCTIONS_MOMENTS_H
#define KYBOS_LIB_RUNTIME_REDUCTIONS_MOMENTS_H

#include "Reductions/Blocks.h"
#include "Reductions/Dyadic.h"

namespace kybos::detail {

struct Moments {
  /// Adds the rows of the items from `first` on, each value to its column.
  static void addRows(std::span<ExactSum> columns, const std::byte *rows,
                      int64_t first, size_t count);
  static void addRows(std::span<Estimate> columns, const std::byte *rows,
                      int64_t first, size_t count);

  /// Rounded once.
  static double divide(const ExactSum &sum, uint64_t divisor);

  static bool isFinite(const ExactSum &sum) { return sum.nonFinite == 0; }
  /// These leave out infinities and NaN.
  static Dyadic valueOf(const ExactSum &sum) { return Dyadic(sum.finite); }
  static Dyadic squaresOf(const Estimate &estimate) {
    return Dyadic(estimate.squares);
  }

  /// The estimate of the values y - b (c - mean), with the b that makes their
  /// variance least. `products` is the sum of y c over the same items.
  static Estimate controlled(const Estimate &y, const Estimate &c,
                             const Dyadic &products, double mean);
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_REDUCTIONS_MOMENTS_H
