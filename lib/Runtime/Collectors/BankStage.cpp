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

template <size_t Size>
static void spread(const uint64_t *words, size_t count, std::byte *first,
                   size_t stride) {
  for (size_t i = 0; i < count; ++i)
    std::memcpy(first + i * stride, &words[i], Size);
}

/// Where each entry belongs, if they are ordered by item and otherwise as they
/// are.
static std::vector<size_t> findPlaces(const std::vector<int64_t> &items) {
  std::vector<size_t> places(items.size());
  auto [lowest, highest] = std::ranges::minmax(items);
  if (highest - lowest > 8 * std::ssize(items)) {
    std::vector<size_t> order(items.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [&](size_t i) { return std::pair(items[i], i); });
    for (size_t place = 0; place < order.size(); ++place)
      places[order[place]] = place;
    return places;
  }
  std::vector<size_t> next(highest - lowest + 1);
  for (int64_t item : items)
    ++next[item - lowest];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), size_t{0});
  for (size_t i = 0; i < items.size(); ++i)
    places[i] = next[items[i] - lowest]++;
  return places;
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
  // Growing and ordering the pending entries take several times their size.
  size_t passing = 2 * (pending.size() + items.size() * 2 * sizeof(int64_t));
  bytes += more;
  size_t all = *staged += more;
  if (Access::state(bank).bytes + all + passing > limit)
    throw OutOfMemoryError(concat(
        "the bank would take more than half of the host's memory, ", limit,
        " bytes; launch fewer items at a time, and clear it in "
        "between"));
}

void BankStage::take(Entries entries) {
  size_t stride = Access::state(bank).entryBytes;
  reserve(entries.count * stride);
  size_t offset = pending.size();
  pending.resize(offset + entries.count * stride);
  items.insert(items.end(), entries.column(0),
               entries.column(0) + entries.count);
  size_t word = 1;
  for (const Field &field : bank.fields()) {
    size_t size = sizeOf(field.dtype);
    auto *copy = size == 8   ? spread<8>
                 : size == 4 ? spread<4>
                 : size == 2 ? spread<2>
                             : spread<1>;
    copy(entries.column(word++), entries.count, &pending[offset], stride);
    offset += size;
  }
}

void BankStage::endRange() {
  if (items.empty())
    return;
  BankRun run{items.front(), pending};
  if (!std::ranges::is_sorted(items)) {
    size_t size = Access::state(bank).entryBytes;
    std::vector<size_t> places = findPlaces(items);
    for (size_t i = 0; i < places.size(); ++i)
      std::memcpy(&run.bytes[places[i] * size], &pending[i * size], size);
  }
  // A thread or a device takes its ranges in rising order.
  runs.push_back(std::move(run));
  pending.clear();
  items.clear();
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
