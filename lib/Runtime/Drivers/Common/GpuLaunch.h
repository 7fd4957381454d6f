// Runs a launch of any size on a GPU device, chunk by chunk.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPULAUNCH_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPULAUNCH_H

#include "Drivers/Common/ChunkPacer.h"
#include "Drivers/Common/GpuDevice.h"
#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

struct GpuEntries {
  GpuEntry &kernel;
  /// One for each result, if the launch reduces them.
  std::vector<GpuEntry *> accumulators;
  /// Null if the code has none.
  GpuMemory *tables = nullptr;
  /// Whether the kernel can report abi::loopLimitSite.
  bool mayBeCutShort = false;
  /// Whether the kernel has anything to report.
  bool mayFail = true;
  bool hasLoops = true;
};

/// Those of the kernel's entry, with the items still to be filled in.
std::vector<uint64_t> argumentsOf(const Launch &launch,
                                  const GpuEntries &entries, GpuMemory &report);

/// Gives the lowest failing item. A cancelled launch just returns.
abi::Failure runOnGpu(GpuDevice &device, const GpuEntries &entries,
                      const Launch &launch, ChunkPacer &pacer);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPULAUNCH_H
