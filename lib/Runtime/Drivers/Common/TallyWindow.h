// The bands of a tally that a GPU adds to in its own memory.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_TALLYWINDOW_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_TALLYWINDOW_H

#include "Collectors/TallyState.h"
#include "Drivers/Common/GpuDevice.h"
#include "kybos/Runtime/JournalAbi.h"

namespace kybos::detail {

/// Addends in other bands go to the host through the journal. A band joins the
/// window once enough have come that way to pay for a pass over its cells.
class TallyWindow {
public:
  TallyWindow(GpuDevice &device, const TallyState &tally);

  /// `slots` starts with the tally's first.
  void fillSlots(std::span<uint64_t> slots);
  /// Call it before each chunk's dispatches.
  void prepare(GpuStream &stream);

  /// Makes the keys of a journal's entries those of the tally's own cells.
  void foldCopies(std::span<uint64_t> keys) const;
  /// Counts each of those entries `weight` times, and says whether the window
  /// should widen.
  bool notice(std::span<const uint64_t> keys, size_t weight);
  /// The window must be empty.
  void widen();

  void clear() { isEmpty = true; }
  void emptyInto(Cells &cells);

private:
  int64_t ownCell(int64_t cell) const;
  bool isWorthHolding(unsigned band) const;
  size_t bytes() const;

  GpuDevice &device;
  int64_t batches;
  /// A small tally has several cells for each of its own, as more batches, so
  /// that fewer items wait for each other's atomics.
  int64_t copies;
  int64_t cells;
  unsigned firstBand = 0;
  unsigned bands = 0;
  std::array<size_t, Cells::finiteBands> noticed{};
  std::unique_ptr<GpuMemory> memory;
  /// Its memory is still to be zeroed.
  bool isEmpty = true;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_TALLYWINDOW_H
