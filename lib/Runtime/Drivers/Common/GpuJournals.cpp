#include "Drivers/Common/GpuJournals.h"

#include "Support/Text.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

static constexpr size_t firstWords = size_t{1} << 17;
/// Only a single item can make a journal larger.
static constexpr size_t usualWords = size_t{1} << 23;
/// The count in the header has 32 bits.
static constexpr size_t maxEntries = size_t{1} << 31;

size_t GpuJournals::Journal::usualLimit() const {
  return std::max(capacity, usualWords / wordsPerEntry);
}

GpuJournals::GpuJournals(GpuDevice &device, const Launch &launch)
    : device(device), launch(launch), stages(launch.staging->makeEmpty()) {
  std::vector<size_t> starts = abi::journalSlots(launch.kernel.signature());
  for (size_t i = 0; i < stages.size(); ++i) {
    Journal &journal =
        journals.emplace_back(starts[i], stages[i]->wordsPerEntry());
    reserve(journal, std::max<size_t>(firstWords / journal.wordsPerEntry, 1));
    if (const auto *tally = dynamic_cast<TallyStage *>(stages[i].get()))
      journal.window.emplace(device, tally->target());
  }
}

void GpuJournals::reserve(Journal &journal, size_t capacity) {
  if (capacity <= journal.capacity)
    return;
  if (capacity > maxEntries)
    throw OutOfMemoryError(concat("one item of kernel `", launch.kernel.name(),
                                  "` appends or prints too ", "much for ",
                                  device.title(),
                                  "; split the work among more items"));
  journal.memory.reset();
  journal.memory =
      device.allocate(sizeof(abi::Journal) +
                      capacity * journal.wordsPerEntry * sizeof(uint64_t));
  journal.capacity = capacity;
}

void GpuJournals::restart() {
  for (size_t i = 0; i < stages.size(); ++i) {
    stages[i] = stages[i]->makeEmpty();
    if (journals[i].window)
      journals[i].window->clear();
  }
}

int64_t GpuJournals::planChunk(int64_t count, std::span<uint64_t> slots) {
  for (size_t i = 0; i < stages.size(); ++i) {
    Journal &journal = journals[i];
    bool isWanted = stages[i]->wantsMore();
    if (double perItem = 2 * journal.entriesPerItem; isWanted && perItem > 0) {
      double entries = std::min(perItem * static_cast<double>(count),
                                static_cast<double>(journal.usualLimit()));
      reserve(journal, std::min(std::bit_ceil(static_cast<size_t>(entries)),
                                journal.usualLimit()));
      count = std::clamp<int64_t>(
          static_cast<int64_t>(static_cast<double>(journal.capacity) / perItem),
          1, count);
    }
    std::span<uint64_t> own = slots.subspan(journal.slot);
    own[abi::JournalMemory] = journal.memory->handle();
    own[abi::JournalCapacity] = isWanted ? journal.capacity : 0;
    if (journal.window)
      journal.window->fillSlots(own);
  }
  return count;
}

void GpuJournals::beginChunk(GpuStream &stream) {
  for (Journal &journal : journals) {
    stream.zero(journal.memory->buffer(), sizeof(journal.counts));
    if (journal.window)
      journal.window->prepare(stream);
  }
}

void GpuJournals::endChunk(GpuStream &stream) {
  for (Journal &journal : journals)
    stream.read(journal.memory->buffer(), 0,
                std::as_writable_bytes(std::span(journal.counts)));
}

std::vector<uint64_t> GpuJournals::readColumns(Journal &journal, size_t columns,
                                               size_t count) {
  std::vector<uint64_t> words(columns * count);
  device.execute([&](GpuStream &stream) {
    for (size_t i = 0; i < columns; ++i)
      stream.read(
          journal.memory->buffer(),
          sizeof(abi::Journal) + i * journal.capacity * sizeof(uint64_t),
          std::as_writable_bytes(std::span(words).subspan(i * count, count)));
  });
  return words;
}

GpuJournals::Fit GpuJournals::makeRoom(Journal &journal, int64_t count) {
  size_t needed = std::max<size_t>(journal.counts[0], journal.capacity + 1);
  if (journal.window &&
      journal.window->notice(readColumns(journal, 1, journal.capacity),
                             needed / journal.capacity)) {
    journal.window->clear();
    journal.window->widen();
    return Fit::NeedsRestart;
  }
  if (count > 1 && needed > journal.usualLimit())
    return Fit::NeedsSmallerChunks;
  reserve(journal, count > 1 ? std::min(2 * needed, journal.usualLimit())
                             : std::max(needed, 2 * journal.capacity));
  return Fit::NeedsRestart;
}

GpuJournals::Fit GpuJournals::drain(int64_t count) {
  Fit fit = Fit::Fitted;
  for (size_t i = 0; i < stages.size(); ++i)
    if (auto [entries, hasOverflowed] = journals[i].counts;
        hasOverflowed && stages[i]->wantsMore())
      fit = std::max(fit, makeRoom(journals[i], count));
  if (fit != Fit::Fitted)
    return fit;

  for (size_t i = 0; i < stages.size(); ++i) {
    Journal &journal = journals[i];
    size_t entries = stages[i]->wantsMore() ? journal.counts[0] : 0;
    journal.entriesPerItem =
        static_cast<double>(entries) / static_cast<double>(count);
    if (entries == 0)
      continue;
    std::vector<uint64_t> words =
        readColumns(journal, journal.wordsPerEntry, entries);
    std::span<uint64_t> keys = std::span(words).first(entries);
    if (journal.window)
      journal.window->foldCopies(keys);
    stages[i]->take({words.data(), entries, entries});
    stages[i]->endRange();
    if (journal.window && journal.window->notice(keys, 1)) {
      journal.window->emptyInto(static_cast<TallyStage &>(*stages[i]).cells());
      journal.window->widen();
    }
  }
  return fit;
}

void GpuJournals::deliver(bool hasSucceeded) {
  for (size_t i = 0; i < stages.size(); ++i)
    if (hasSucceeded && journals[i].window)
      journals[i].window->emptyInto(
          static_cast<TallyStage &>(*stages[i]).cells());
  launch.staging->deliver(std::move(stages));
}
