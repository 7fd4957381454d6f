// Copies between arrays with any strides, within one GPU device.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUCOPIER_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUCOPIER_H

#include "Drivers/Common/Gpu.h"
#include "kybos/Runtime/Array.h"

#include <mutex>

namespace kybos::detail {

class GpuDevice;

class GpuCopier {
public:
  explicit GpuCopier(GpuDevice &device) : device(device) {}

  /// As DeviceMemory::copyElementsOnDevice.
  bool copy(const Array &destination, const Array &source, bool overlaps);

private:
  struct Loaded {
    std::unique_ptr<GpuModule> module;
    std::unique_ptr<GpuEntry> entry;
  };

  bool canAddress(size_t elementBytes) const;
  GpuEntry &entryFor(size_t elementBytes);

  GpuDevice &device;
  std::mutex mutex;
  /// By the size of an element.
  std::map<size_t, Loaded> loaded;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUCOPIER_H
