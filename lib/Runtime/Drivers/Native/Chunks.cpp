#include "Drivers/Native/Chunks.h"

#include "Arrays/ArrayMemory.h"
#include "Drivers/Native/ChunkSizes.h"
#include "Drivers/Native/ThreadJournals.h"
#include "Launches/Modes.h"
#include "Threads/Alarm.h"
#include "Threads/Locks.h"
#include "Threads/ThreadPool.h"
#include "kybos/Process/FloatModes.h"

#include <algorithm>
#include <utility>

using namespace kybos;
using namespace kybos::detail;

namespace {

using Clock = std::chrono::steady_clock;

/// The results of one call in a sum should stay in the first-level cache.
constexpr int64_t scratchBytes = 16384;
/// Long rows may leave it, as each column costs something in every piece.
constexpr int64_t wantedRows = 512;
constexpr int64_t maxScratchBytes = 65536;
/// A call that refills its lanes must have many items.
constexpr int64_t refilledScratchBytes = 1 << 20;

/// Leaves a call's results and journals undelivered.
struct OutOfTime {};

/// One launch, as all of its threads share it.
class Run {
public:
  Run(const Entry &entry, const Launch &launch, int64_t grain,
      std::optional<Clock::time_point> deadline = {})
      : entry(entry), launch(launch), control(*launch.control),
        slots(launch.slots()), end(launch.items.first + launch.items.count),
        grain(grain), deadline(deadline),
        threads(std::min<int64_t>(launch.queue.threads(),
                                  (launch.items.count - 1) / grain + 1)),
        next(launch.items.first) {}

  std::optional<abi::Failure> execute() {
    runWithHelpers(threads - 1, [this] { participate(); });
    if (error)
      std::rethrow_exception(error);
    return isOutOfTime ? std::nullopt : std::optional(failure);
  }

private:
  /// What one thread passes to the kernel.
  struct Caller {
    std::span<const uint64_t> slots;
    /// A copy, for a thread that has memory of its own in it.
    std::vector<uint64_t> ownSlots;
    std::optional<ThreadJournals> journals;
  };

  void participate() noexcept {
    DefaultFloatModes modes;
    try {
      Caller caller{slots};
      if (launch.staging || reducesResults(launch.mode))
        caller.slots = caller.ownSlots = slots;
      if (launch.staging)
        caller.journals.emplace(launch, caller.ownSlots);
      if (reducesResults(launch.mode))
        reduce(caller);
      else
        forEachChunk(caller, [&](int64_t first, int64_t count) {
          call(caller, first, count);
        });
      if (caller.journals)
        std::move(*caller.journals).deliver();
    } catch (const OutOfTime &) {
      isOutOfTime = true;
    } catch (...) {
      control.stopAt = 0;
      std::lock_guard lock(mutexFor(this));
      if (!error)
        error = std::current_exception();
    }
  }

  /// Chunks are claimed in order, so all items below a failure have an owner.
  template <typename Body>
  void forEachChunk(Caller &caller, Body body) {
    ChunkSizes sizes(grain, threads);
    int64_t first = next;
    while (first < std::min(end, control.stopAt.load())) {
      int64_t count = sizes.choose(end - first, refills);
      if (!next.compare_exchange_weak(first, first + count))
        continue;
      body(first, count);
      control.itemsDone += count;
      sizes.learn(count, refills,
                  caller.journals ? caller.journals->takeBankedWords() : 0);
      first = next;
    }
  }

  /// Whether every item has its result.
  bool call(Caller &caller, int64_t first, int64_t count) {
    abi::NativeFrame frame{
        caller.slots.data(), first, count, &control.stopAt, {}};
    std::optional<Alarm> alarm;
    if (deadline)
      alarm.emplace(control.stopAt, *deadline);
    entry(&frame);
    if (alarm && alarm->stop())
      throw OutOfTime();
    if (frame.hasRefilled && !refills)
      refills = true;
    if (caller.journals)
      caller.journals->endRange();
    if (int64_t item = frame.failure.item; item != abi::noFailure) {
      int64_t stop = control.stopAt;
      while (item < stop && !control.stopAt.compare_exchange_weak(stop, item))
        continue;
      std::lock_guard lock(mutexFor(this));
      if (item < failure.item)
        failure = frame.failure;
    }
    return control.stopAt >= first + count;
  }

  /// The kernel stores a piece of its results in scratch, to be added up.
  void reduce(Caller &caller) {
    const std::vector<Result> &results = launch.kernel.signature().results;
    int64_t itemBytes = 0;
    for (const Result &result : results)
      itemBytes += result.length.value_or(1) * sizeOf(result.dtype);
    std::span<uint64_t> resultSlots =
        std::span(caller.ownSlots).last(2 * results.size());
    int64_t piece = 0;
    std::unique_ptr<Memory> scratch;
    std::vector<const std::byte *> rows;
    auto makeRoom = [&] {
      int64_t wanted =
          wholeGrains((refills ? refilledScratchBytes
                               : std::clamp(wantedRows * itemBytes,
                                            scratchBytes, maxScratchBytes)) /
                          std::max<int64_t>(itemBytes, 1),
                      abi::widestVector);
      if (std::exchange(piece, wanted) == wanted)
        return;
      scratch = ProcessMemory::allocate(piece * itemBytes, false);
      rows.clear();
      std::byte *free = scratch->hostData();
      for (const Result &result : results) {
        resultSlots[2 * rows.size()] = reinterpret_cast<uintptr_t>(free);
        rows.push_back(free);
        free += piece * result.length.value_or(1) * sizeOf(result.dtype);
      }
    };
    Accumulators own = makeAccumulators(launch);

    auto addPiece = [&](int64_t first, int64_t count) {
      for (size_t i = 0; i < results.size(); ++i)
        resultSlots[2 * i + 1] =
            -static_cast<uint64_t>(first) * results[i].length.value_or(1);
      if (!call(caller, first, count))
        return false;
      for (size_t i = 0; i < results.size(); ++i)
        own[i]->add(rows[i], first, count);
      return true;
    };
    forEachChunk(caller, [&](int64_t first, int64_t count) {
      makeRoom();
      while (count > 0 && addPiece(first, std::min(count, piece))) {
        first += std::min(count, piece);
        count -= piece;
      }
    });

    Accumulators totals = totalsOf(launch);
    std::lock_guard lock(mutexFor(this));
    mergeAll(totals, own);
  }

  const Entry &entry;
  const Launch &launch;
  LaunchControl &control;
  const std::vector<uint64_t> slots;
  const int64_t end;
  const int64_t grain;
  const std::optional<Clock::time_point> deadline;
  const int64_t threads;
  bool isOutOfTime = false;
  std::atomic<bool> refills = false;
  alignas(64) std::atomic<int64_t> next;
  abi::Failure failure;
  std::exception_ptr error;
};

} // namespace

abi::Failure detail::runInChunks(const Entry &entry, const Launch &launch,
                                 int64_t grain) {
  return *Run(entry, launch, grain).execute();
}

std::optional<abi::Failure> detail::runUntil(const Entry &entry,
                                             const Launch &launch,
                                             Clock::time_point deadline) {
  return Run(entry, launch, abi::widestVector, deadline).execute();
}
