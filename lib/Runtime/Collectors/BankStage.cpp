#include "Collectors/BankState.h"
#include "Support/Text.h"
#include "kybos/Runtime/Exceptions.h"
#include "kybos/System/Linux.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// Bounds that are at most twice as far from the first item as they need be.
/// Exact ones would take a branch that cannot be predicted, for each item.
std::pair<uint64_t, uint64_t> findBounds(std::span<const uint64_t> items) {
  if (items.empty())
    return {UINT64_MAX, 0};
  uint64_t first = items.front(), below = 0, above = 0;
  for (uint64_t item : items) {
    uint64_t distance = item - first, isBelow = -(distance >> 63);
    below |= -distance & isBelow;
    above |= distance & ~isBelow;
  }
  return {first - std::min(first, below), first + above};
}

/// Says where each entry belongs, if they are ordered by item and otherwise as
/// they came.
class Places {
public:
  explicit Places(const std::vector<PendingEntries> &blocks, size_t count) {
    uint64_t highest = 0;
    for (const PendingEntries &block : blocks) {
      auto [low, high] = findBounds(block.items());
      lowest = std::min(lowest, low);
      highest = std::max(highest, high);
    }
    if (highest - lowest > 8 * count) {
      for (const PendingEntries &block : blocks)
        std::ranges::copy(block.items(), std::back_inserter(sparse));
      std::ranges::sort(sparse);
    }
    next.resize(sparse.empty() ? highest - lowest + 1 : count);
    for (const PendingEntries &block : blocks)
      forEachPlace(block.items(), [](uint64_t, size_t &place) { ++place; });
    std::exclusive_scan(next.begin(), next.end(), next.begin(), size_t{0});
  }

  /// Replaces each item with the offset of its entry.
  void take(std::span<uint64_t> items, size_t stride) {
    forEachPlace(items, [stride](uint64_t &item, size_t &place) {
      item = place++ * stride;
    });
  }

private:
  template <typename Item, typename Body>
  void forEachPlace(std::span<Item> items, Body body) {
    if (sparse.empty())
      for (uint64_t first = lowest; Item &item : items)
        body(item, next[item - first]);
    else
      for (Item &item : items)
        body(item,
             next[std::ranges::lower_bound(sparse, item) - sparse.begin()]);
  }

  uint64_t lowest = UINT64_MAX;
  /// The entries' items, if these are too far apart to have a count for each.
  std::vector<uint64_t> sparse;
  std::vector<size_t> next;
};

/// Blocks that a thread has finished with. The allocator would give them back
/// to the system after each launch, and faulting them in again takes longer
/// than a simple kernel does to fill them.
class SpareBlocks {
public:
  std::vector<uint64_t> take() {
    if (blocks.empty())
      return {};
    std::vector<uint64_t> block = std::move(blocks.back());
    blocks.pop_back();
    words -= block.capacity();
    block.clear();
    return block;
  }

  void offer(std::vector<uint64_t> block) {
    size_t more = block.capacity();
    if (words + more > maxWords)
      return;
    blocks.push_back(std::move(block));
    words += more;
  }

private:
  static constexpr size_t maxWords = size_t{1} << 19;
  std::vector<std::vector<uint64_t>> blocks;
  size_t words = 0;
};

thread_local SpareBlocks spareBlocks;

} // namespace

template <size_t Size>
static void spread(const uint64_t *words, std::span<const uint64_t> offsets,
                   std::byte *field) {
  for (size_t i = 0; i < offsets.size(); ++i)
    std::memcpy(field + offsets[i], &words[i], Size);
}

BankStage::BankStage(Bank bank)
    : bank(std::move(bank)), staged(std::make_shared<std::atomic<size_t>>()) {}

std::unique_ptr<Stage> BankStage::makeEmpty() const {
  auto empty = std::make_unique<BankStage>(bank);
  empty->staged = staged;
  return empty;
}

/// The system may promise more memory than it has, and kill the process that
/// uses it. Reading a bank copies it, so half is all that can be of use.
void BankStage::reserve(size_t more) {
  static const uint64_t limit = physicalMemoryBytes() / 2;
  // Ordering the pending entries takes their words, and a few more for each.
  size_t passing = pendingCount * (wordsPerEntry() + 2) * sizeof(uint64_t);
  bytes += more;
  size_t all = *staged += more;
  if (Access::state(bank).bytes + all + passing > limit)
    throw OutOfMemoryError(concat(
        "the bank would take more than half of the host's memory, ", limit,
        " bytes; launch fewer items at a time, and clear it in "
        "between"));
}

void BankStage::take(Entries entries) {
  reserve(entries.count * Access::state(bank).entryBytes);
  PendingEntries block{entries.count, spareBlocks.take()};
  block.words.reserve(entries.count * wordsPerEntry());
  for (size_t word = 0; word < wordsPerEntry(); ++word)
    block.words.insert(block.words.end(), entries.column(word),
                       entries.column(word) + entries.count);
  pending.push_back(std::move(block));
  pendingCount += entries.count;
}

void BankStage::endRange() {
  if (pendingCount == 0)
    return;
  size_t stride = Access::state(bank).entryBytes;
  Places places(pending, pendingCount);
  BankRun run{0, std::vector<std::byte>(pendingCount * stride)};
  for (PendingEntries &block : pending) {
    std::span<uint64_t> offsets(block.words.data(), block.count);
    if (block.count > 0)
      run.item = static_cast<int64_t>(block.items().back());
    places.take(offsets, stride);
    std::byte *first = run.bytes.data();
    const uint64_t *column = block.words.data();
    for (const Field &field : bank.fields()) {
      size_t size = sizeOf(field.dtype);
      auto *copy = size == 8   ? spread<8>
                   : size == 4 ? spread<4>
                   : size == 2 ? spread<2>
                               : spread<1>;
      column += block.count;
      copy(column, offsets, first);
      first += size;
    }
    spareBlocks.offer(std::move(block.words));
  }
  // A thread or a device takes its ranges in rising order.
  runs.push_back(std::move(run));
  pending.clear();
  pendingCount = 0;
}

void BankStage::absorb(Stage &other) {
  auto &source = static_cast<BankStage &>(other);
  bytes += std::exchange(source.bytes, 0);
  runs.merge(source.runs, [](const BankRun &first, const BankRun &second) {
    return first.item < second.item;
  });
}

void BankStage::absorb(const Bank &other) {
  BankState &source = Access::state(other);
  reserve(source.bytes);
  runs.splice(runs.end(), source.runs);
  source.bytes = 0;
}

void BankStage::commit() noexcept {
  BankState &state = Access::state(bank);
  state.runs.splice(state.runs.end(), runs);
  state.bytes += bytes;
}
