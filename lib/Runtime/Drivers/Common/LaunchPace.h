// What the last launch of an entry says of the time that the next will take.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_LAUNCHPACE_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_LAUNCHPACE_H

#include "Drivers/Common/ChunkPacer.h"
#include "kybos/Runtime/Offloader.h"

#include <mutex>

namespace kybos::detail {

/// Without a loop, an item costs the same whatever its arguments are. With one,
/// the cost is taken to grow by the factor by which each scalar and each extent
/// has changed, in either direction. What arrays hold is not known.
class LaunchPace {
public:
  using Seconds = ChunkPacer::Seconds;

  explicit LaunchPace(bool hasLoops) : hasLoops(hasLoops) {}

  struct Forecast {
    Seconds time = Seconds::max();
    /// What ChunkPacer should start with.
    int64_t firstChunk = 0;
  };

  Forecast forecast(const Launch &launch) const;
  void record(const Launch &launch, Seconds took);

private:
  struct Sample {
    std::vector<double> sizes;
    double items;
    Seconds took;
  };

  std::vector<double> sizesOf(const Launch &launch) const;

  const bool hasLoops;
  mutable std::mutex mutex;
  std::map<LaunchMode, Sample> last;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_LAUNCHPACE_H
