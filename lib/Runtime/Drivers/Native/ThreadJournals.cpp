#include "Drivers/Native/ThreadJournals.h"

#include "Arrays/ArrayMemory.h"
#include "Collectors/BankState.h"

#include <utility>

using namespace kybos;
using namespace kybos::detail;

ThreadJournals::ThreadJournals(const Launch &launch, std::span<uint64_t> slots)
    : launch(launch), stages(launch.staging->makeEmpty()) {
  std::vector<size_t> starts = abi::journalSlots(launch.kernel.signature());
  for (size_t i = 0; i < stages.size(); ++i) {
    // One more cache line keeps the columns in different sets of the cache.
    size_t capacity = stages[i]->bestCount() + abi::widestVector + 8;
    memories.push_back(ProcessMemory::allocate(
        sizeof(Journal) +
            stages[i]->wordsPerEntry() * capacity * sizeof(uint64_t),
        false));
    auto *journal = new (memories.back()->hostData())
        Journal{this, stages[i].get(), capacity, {.drain = drain}};
    slots[starts[i] + abi::JournalMemory] =
        reinterpret_cast<uintptr_t>(&journal->header);
    slots[starts[i] + abi::JournalCapacity] = capacity;
  }
}

void ThreadJournals::drain(abi::Journal *header) noexcept {
  auto *journal = reinterpret_cast<Journal *>(
      reinterpret_cast<std::byte *>(header) - offsetof(Journal, header));
  ThreadJournals &owner = *journal->owner;
  size_t count = std::exchange(header->count, 0);
  if (count == 0 || owner.error)
    return;
  if (const auto *bank = dynamic_cast<BankStage *>(journal->stage))
    owner.bankedWords += static_cast<int64_t>(count * bank->wordsPerEntry());
  try {
    journal->stage->take({reinterpret_cast<const uint64_t *>(header + 1), count,
                          journal->capacity});
  } catch (...) {
    owner.error = std::current_exception();
    owner.launch.control->stopAt = 0;
  }
}

void ThreadJournals::endRange() {
  for (const auto &memory : memories)
    drain(&reinterpret_cast<Journal *>(memory->hostData())->header);
  if (error)
    std::rethrow_exception(error);
  for (const auto &stage : stages)
    stage->endRange();
}

int64_t ThreadJournals::takeBankedWords() {
  return std::exchange(bankedWords, 0);
}
