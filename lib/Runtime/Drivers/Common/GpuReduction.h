// The results of a launch that reduces, from the kernel's scratch to the host.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUREDUCTION_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUREDUCTION_H

#include "Drivers/Common/GpuDevice.h"
#include "Launches/Modes.h"

namespace kybos::detail {

/// The launch's totals are left alone until `publish`, so that a launch can be
/// started again.
class GpuReduction {
public:
  /// `entries` holds the entry that each accumulator's layout names, or null.
  GpuReduction(GpuDevice &device, std::span<GpuEntry *const> entries,
               const Launch &launch);

  /// The most items in a dispatch.
  int64_t maxItems() const { return capacity; }

  /// Whether the host adds some rows. A chunk must then be one dispatch.
  bool copiesRows() const;

  /// Points the kernel's results at the scratch.
  void fillSlots(std::span<uint64_t> arguments, int64_t first) const;
  /// Adds what the last dispatch stored.
  void add(GpuStream &stream, int64_t first, int64_t count);
  /// Fetches the words, unless they are sure to hold another chunk.
  void endChunk(GpuStream &stream, bool isLast);
  /// Call this once the chunk is done.
  void mergeFetched();
  void publish() const { mergeAll(totalsOf(launch), own); }

private:
  struct Part {
    int64_t length;
    DeviceLayout layout;
    /// Null if the host adds the rows.
    GpuEntry *entry;
    std::unique_ptr<GpuMemory> scratch;
    /// Null if the layout has none.
    std::unique_ptr<GpuMemory> words;
    std::vector<int64_t> fetched;
    /// The rows of `lastPiece`, if the host adds them.
    std::vector<std::byte> copied;
  };

  /// Lowers the capacity as far as `fewest`, if memory is short.
  void allocateScratch(int64_t fewest);

  GpuDevice &device;
  const Launch &launch;
  Accumulators own;
  std::vector<Part> parts;
  int64_t capacity = 0;
  /// Those in the words on the device.
  int64_t rows = 0;
  Items lastPiece = 0;
  bool isFetched = false;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUREDUCTION_H
