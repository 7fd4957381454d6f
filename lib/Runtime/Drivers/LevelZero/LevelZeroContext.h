// One open Level Zero device.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_LEVELZERO_LEVELZEROCONTEXT_H
#define KYBOS_LIB_RUNTIME_DRIVERS_LEVELZERO_LEVELZEROCONTEXT_H

#include "Drivers/Common/Gpu.h"
#include "Drivers/LevelZero/LevelZeroApi.h"

namespace kybos::detail::level_zero {

struct FoundDevice {
  Api api;
  ze_driver_handle_t driver;
  ze_device_handle_t handle;
  /// The group of queues that both compute and copy.
  uint32_t queueGroup;
  uint32_t workgroupSize;
};

std::unique_ptr<GpuContext> openContext(const FoundDevice &device);

} // namespace kybos::detail::level_zero

#endif // KYBOS_LIB_RUNTIME_DRIVERS_LEVELZERO_LEVELZEROCONTEXT_H
