// The Asian option of examples/asian_option.mlir, as others would write it.

#ifndef KYBOS_BENCHMARKS_RIVALS_H
#define KYBOS_BENCHMARKS_RIVALS_H

#include "kybos/Runtime/Philox.h"

#include <span>

namespace kybos::bench {

/// The kernel's parameters, for the fifth of Linetsky's cases.
struct Option {
  static constexpr int steps = 64;
  static constexpr double rate = 0.05, price = 0.2464156905;
  float spot = 2;
  float strike = 2;
  float drift = (rate - 0.125) / steps;
  float shock = 0.5 / 8;
};

void payoffsByPlainLoop(const Option &option, std::span<float> payoffs);

/// The very bits of the kernel, for a multiple of 64 paths.
void payoffsByHand(const Option &option, Stream launch,
                   std::span<float> payoffs);

} // namespace kybos::bench

#endif // KYBOS_BENCHMARKS_RIVALS_H
