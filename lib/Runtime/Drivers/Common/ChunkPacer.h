// Sizes the chunks of a launch by the clock. A display GPU's watchdog resets
// the device after a dispatch of a few seconds, and only between chunks can a
// launch be cancelled.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_CHUNKPACER_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_CHUNKPACER_H

#include "kybos/Runtime/DeviceAbi.h"

#include <algorithm>
#include <chrono>

namespace kybos::detail {

class ChunkPacer {
public:
  using Seconds = std::chrono::duration<double>;
  /// A thousand times the cost of a wait, and a hundredth of a watchdog's time.
  static constexpr Seconds chunkTime{0.02};
  /// A short time says little, and later items may cost more.
  static constexpr int64_t maxGrowth = 16;

  /// A fast GPU ends a whole dispatch of light items in little more time than a
  /// wait for it takes.
  static constexpr int64_t maxDispatches = 16;
  static constexpr int64_t maxItems = maxDispatches * abi::maxDispatchItems;

  /// An item's cost is unknown, so with no `start` it begins at the smallest.
  explicit ChunkPacer(int64_t saturatingItems, int64_t start = 0)
      : smallest(std::clamp<int64_t>(
            saturatingItems / abi::workgroupSize * abi::workgroupSize,
            abi::workgroupSize, abi::maxDispatchItems)) {
    aimAt(static_cast<double>(start));
  }

  /// Whole workgroups.
  int64_t items() const { return next; }

  void record(int64_t count, Seconds took) {
    // Mostly overhead, if it is a launch's remainder.
    if (count < next && took < chunkTime)
      return;
    aimAt(static_cast<double>(count) *
          (chunkTime / std::max(took, chunkTime / maxGrowth)));
  }

private:
  void aimAt(double wanted) {
    auto limited =
        static_cast<int64_t>(std::min(wanted, static_cast<double>(maxItems)));
    next = std::max<int64_t>(limited / smallest, 1) * smallest;
  }

  int64_t smallest;
  int64_t next = 0;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_CHUNKPACER_H
