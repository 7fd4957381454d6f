#include "Arrays/ArrayMemory.h"
#include "Collectors/TallyState.h"
#include "Support/Text.h"
#include "kybos/Process/Fork.h"
#include "kybos/Runtime/Exceptions.h"
#include "kybos/Runtime/JournalAbi.h"
#include "kybos/System/Linux.h"

#include <algorithm>
#include <numeric>

using namespace kybos;
using namespace kybos::detail;

static constexpr size_t maxAxes = 8;
static constexpr int64_t briefCells = 1 << 16;

static std::string describeKind(const Shape &shape,
                                std::optional<int64_t> batches) {
  return concat("shape ", describe(shape),
                batches ? concat(" with ", *batches, " batches") : "");
}

/// Refuses a tally of which not even one band would fit.
static void checkRoom(const Shape &shape, const TallyOptions &options) {
  auto require = [&](std::string_view place, uint64_t room, size_t cellBytes) {
    auto bytes = static_cast<double>(cellBytes * options.batches.value_or(1));
    for (int64_t extent : shape)
      bytes *= static_cast<double>(std::max<int64_t>(extent, 1));
    if (room != 0 && bytes > static_cast<double>(room))
      throw OutOfMemoryError(
          concat(place, " cannot hold a tally of ",
                 describeKind(shape, options.batches), ": it has ", room,
                 " bytes, and each bin takes at least ", cellBytes,
                 " for each batch; use fewer bins or batches"));
  };
  if (options.device && options.device->backend() != Backend::Native)
    require(options.device->filterString(),
            options.device->properties().memoryBytes,
            abi::windowWords * sizeof(uint32_t));
  static const uint64_t hostBytes = physicalMemoryBytes();
  require("the host", hostBytes, Cells::bytesPerCell);
}

Tally::Tally(Shape shape, const TallyOptions &options) {
  if (shape.size() > maxAxes)
    throw ValueError(
        concat("a tally has at most ", maxAxes, " axes, not ", shape.size()));
  if (std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; }))
    throw ValueError(
        concat("a tally's shape cannot be negative: ", describe(shape)));
  if (options.batches &&
      (*options.batches < 2 || *options.batches > maxBatches))
    throw ValueError(concat("a tally needs from 2 to ", maxBatches,
                            " batches, or none, not ", *options.batches));
  checkRoom(shape, options);
  int64_t bins = std::accumulate(shape.begin(), shape.end(), int64_t{1},
                                 std::multiplies());
  state = std::make_shared<TallyState>(
      std::move(shape), options, bins,
      std::vector<int64_t>(options.batches.value_or(1)));
}

int64_t TallyState::count() const {
  return std::accumulate(items.begin(), items.end(), int64_t{0});
}

Cells &TallyState::settle() {
  // A child would find a number both in its old place and in its new one.
  ForkDelay delay;
  if (parts.empty())
    parts.emplace_back(cellCount());
  for (; parts.size() > 1; parts.pop_back())
    parts.front().absorb(parts.back());
  return parts.front();
}

void TallyState::access(const std::function<void(Cells &)> &use) {
  runAlone(hazards, cellCount() <= briefCells, [&] { use(settle()); });
}

const Shape &Tally::shape() const { return state->shape; }
std::optional<int64_t> Tally::batches() const { return state->options.batches; }
std::optional<Device> Tally::device() const { return state->options.device; }

int64_t Tally::count() const {
  int64_t count = 0;
  runAlone(state->hazards, true, [&] { count = state->count(); });
  return count;
}

std::vector<double> Tally::total() const {
  std::vector<double> totals;
  state->access([&](Cells &cells) { totals = totalsOver(*state, cells, 1); });
  return totals;
}

std::vector<double> Tally::mean() const {
  std::vector<double> means;
  state->access([&](Cells &cells) {
    int64_t count = state->count();
    means = count != 0 ? totalsOver(*state, cells, count)
                       : std::vector(state->bins,
                                     std::numeric_limits<double>::quiet_NaN());
  });
  return means;
}

std::vector<double> Tally::standardError() const {
  if (!batches())
    throw ValueError("a standard error comes from batches, and this tally has "
                     "none; create it with batches=16, for example");
  std::vector<double> errors;
  state->access([&](Cells &cells) { errors = standardErrors(*state, cells); });
  return errors;
}

size_t Tally::bytes() const {
  size_t bytes = 0;
  state->access([&](Cells &cells) { bytes = cells.bytes(); });
  return bytes;
}

Tally Tally::merge(const Tally &other) const {
  if (shape() != other.shape() || batches() != other.batches())
    throw ValueError(concat("cannot merge a tally of ",
                            describeKind(shape(), batches()), " with one of ",
                            describeKind(other.shape(), other.batches())));
  Tally merged(shape(), state->options);
  TallyState &sum = *merged.state;
  for (TallyState *source : {state.get(), other.state.get()})
    source->access([&](Cells &cells) {
      if (source->count() > INT64_MAX - sum.count())
        throw OverflowError("a tally counts fewer than 2^63 items");
      sum.settle().add(cells);
      std::ranges::transform(sum.items, source->items, sum.items.begin(),
                             std::plus());
    });
  return merged;
}

void Tally::clear() const {
  runAlone(state->hazards, true, [&] {
    ForkDelay delay;
    state->parts.clear();
    std::ranges::fill(state->items, 0);
  });
}

TallyStage::TallyStage(Tally tally) : tally(std::move(tally)) {
  part.emplace_back(target().cellCount());
}

std::unique_ptr<Stage> TallyStage::makeEmpty() const {
  return std::make_unique<TallyStage>(tally);
}

void TallyStage::reserveItems(int64_t count) {
  // No earlier launch leaves its part lying about while this one runs.
  Access::state(tally).settle();
  items.resize(target().batches());
  if (count >
      INT64_MAX - std::accumulate(items.begin(), items.end(), target().count()))
    throw OverflowError("a tally counts fewer than 2^63 items");
}

void TallyStage::countItems(int64_t first, int64_t count) {
  reserveItems(count);
  int64_t batches = target().batches();
  for (int64_t i = 0; i < std::min(count, batches); ++i)
    items[(first + i) % batches] += (count - 1 - i) / batches + 1;
}

void TallyStage::absorb(const Tally &other) {
  TallyState &source = Access::state(other);
  reserveItems(source.count());
  std::ranges::transform(items, source.items, items.begin(), std::plus());
  cells().absorb(source.settle());
}

void TallyStage::absorb(Stage &other) {
  cells().absorb(static_cast<TallyStage &>(other).cells());
}

void TallyStage::commit() noexcept {
  TallyState &state = Access::state(tally);
  state.parts.splice(state.parts.end(), part);
  for (size_t batch = 0; batch < items.size(); ++batch)
    state.items[batch] += items[batch];
}
