#include "Drivers/Common/BufferPool.h"

#include <algorithm>
#include <utility>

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

std::optional<BufferPool::Block> BufferPool::reuse(size_t bytes) {
  std::lock_guard lock(mutex);
  auto found = std::ranges::find(idle, sizeClassOf(bytes), &Block::capacity);
  if (found == idle.end())
    return std::nullopt;
  Block block = std::move(*found);
  idle.erase(found);
  idleBytes -= block.capacity;
  return block;
}

std::list<BufferPool::Block> BufferPool::giveBack(Block block) {
  std::list<Block> evicted;
  if (block.capacity > idleLimit ||
      block.capacity != sizeClassOf(block.capacity)) {
    evicted.push_back(std::move(block));
    return evicted;
  }
  std::lock_guard lock(mutex);
  idleBytes += block.capacity;
  idle.push_front(std::move(block));
  while (idleBytes > idleLimit || idle.size() > maxIdleBlocks) {
    idleBytes -= idle.back().capacity;
    evicted.splice(evicted.end(), idle, std::prev(idle.end()));
  }
  return evicted;
}

std::list<BufferPool::Block> BufferPool::takeIdle() {
  std::lock_guard lock(mutex);
  idleBytes = 0;
  return std::exchange(idle, {});
}
