// The one place that knows Vulkan drivers by name.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANQUIRKS_H
#define KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANQUIRKS_H

#include "Drivers/Common/Gpu.h"
#include "Drivers/Vulkan/VulkanApi.h"

namespace kybos::detail::vulkan {

inline DriverQuirks quirksOf(VkDriverId driver) {
  if (driver != VK_DRIVER_ID_MESA_LLVMPIPE)
    return {};
  return {.driver = "lavapipe",
          .loopLimit = abi::lavapipeLoopLimit,
          .nestingLimit = abi::lavapipeNestingLimit,
          .needsDetours = true};
}

} // namespace kybos::detail::vulkan

#endif // KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANQUIRKS_H
