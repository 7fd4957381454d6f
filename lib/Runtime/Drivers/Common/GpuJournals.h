// The journals of a launch on a GPU. The host empties them after each chunk.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUJOURNALS_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUJOURNALS_H

#include "Drivers/Common/TallyWindow.h"
#include "Launches/Staging.h"

namespace kybos::detail {

/// An item cannot wait for a journal to be emptied. So chunks are sized by the
/// entries of those before them, and if one overflows all the same, the launch
/// starts again with what it has learnt.
class GpuJournals {
public:
  enum class Fit : uint8_t { Fitted, NeedsRestart, NeedsSmallerChunks };

  GpuJournals(GpuDevice &device, const Launch &launch);

  /// Drops all that was collected.
  void restart();
  /// Gives how many of `count` items the next chunk should have, and fills the
  /// slots for it.
  int64_t planChunk(int64_t count, std::span<uint64_t> slots);
  /// These two go round the chunk's dispatches.
  void beginChunk(GpuStream &stream);
  void endChunk(GpuStream &stream);
  /// Takes the entries of a chunk of `count` items that is done, if all fitted.
  Fit drain(int64_t count);
  /// The windows are read only for a launch that has succeeded.
  void deliver(bool hasSucceeded);

private:
  struct Journal {
    size_t slot;
    size_t wordsPerEntry;
    std::optional<TallyWindow> window;
    size_t capacity = 0;
    std::unique_ptr<GpuMemory> memory;
    double entriesPerItem = 0;
    /// What the last chunk left in the header.
    std::array<uint32_t, 2> counts{};

    size_t usualLimit() const;
  };

  void reserve(Journal &journal, size_t capacity);
  std::vector<uint64_t> readColumns(Journal &journal, size_t columns,
                                    size_t count);
  Fit makeRoom(Journal &journal, int64_t count);

  GpuDevice &device;
  const Launch &launch;
  Stages stages;
  std::vector<Journal> journals;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUJOURNALS_H
