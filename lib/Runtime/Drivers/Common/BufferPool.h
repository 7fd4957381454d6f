// Keeps freed buffers for reuse, since a driver's own allocations are slow and
// may wait for the whole device.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_BUFFERPOOL_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_BUFFERPOOL_H

#include "Drivers/Common/Gpu.h"

#include <list>
#include <mutex>

namespace kybos::detail {

class BufferPool {
public:
  struct Block {
    std::unique_ptr<GpuBuffer> buffer;
    size_t capacity;
  };

  /// `idleLimit` is the most bytes that it keeps unused.
  BufferPool(size_t maxAllocation, size_t idleLimit)
      : maxAllocation(maxAllocation), idleLimit(idleLimit) {}

  /// `bytes` is a multiple of 8 that does not exceed the largest allocation.
  std::optional<Block> reuse(size_t bytes);
  /// What to allocate, so that the block can be reused.
  size_t sizeClassOf(size_t bytes) const;
  /// Gives the blocks that it has no room for.
  [[nodiscard]] std::list<Block> giveBack(Block block);
  /// Gives all the blocks that are unused.
  [[nodiscard]] std::list<Block> takeIdle();

private:
  const size_t maxAllocation;
  const size_t idleLimit;
  std::mutex mutex;
  /// The most recent first.
  std::list<Block> idle;
  size_t idleBytes = 0;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_BUFFERPOOL_H
