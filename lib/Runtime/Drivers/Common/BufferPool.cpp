#include "Drivers/Common/BufferPool.h"

#include "kybos/Runtime/Error.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

static constexpr size_t smallestBlock = 256;
/// Keeps the search short.
static constexpr size_t maxIdleBlocks = 256;

/// Eight classes for each power of two waste at most an eighth.
size_t BufferPool::sizeClassOf(size_t bytes) const {
  size_t step = std::max(std::bit_floor(bytes) / 8, smallestBlock);
  size_t rounded = (bytes + step - 1) / step * step;
  return rounded <= std::min(maxAllocation, idleLimit) ? rounded : bytes;
}

BufferPool::Block BufferPool::take(GpuContext &context, size_t bytes) {
  size_t capacity = sizeClassOf(bytes);
  {
    std::lock_guard lock(mutex);
    if (auto found = std::ranges::find(idle, capacity, &Block::capacity);
        found != idle.end()) {
      Block block = std::move(*found);
      idle.erase(found);
      idleBytes -= capacity;
      return block;
    }
  }
  try {
    return {context.allocate(capacity), capacity};
  } catch (const OutOfMemoryError &) {
    if (!trim() && capacity == bytes)
      throw;
  }
  return {context.allocate(bytes), bytes};
}

void BufferPool::giveBack(Block block) {
  if (block.capacity > idleLimit ||
      block.capacity != sizeClassOf(block.capacity))
    return;
  // Declared first, so that they are freed outside the lock.
  std::list<Block> evicted;
  std::lock_guard lock(mutex);
  idleBytes += block.capacity;
  idle.push_front(std::move(block));
  while (idleBytes > idleLimit || idle.size() > maxIdleBlocks) {
    idleBytes -= idle.back().capacity;
    evicted.splice(evicted.end(), idle, std::prev(idle.end()));
  }
}

bool BufferPool::trim() {
  std::list<Block> evicted;
  std::lock_guard lock(mutex);
  evicted.swap(idle);
  idleBytes = 0;
  return !evicted.empty();
}
