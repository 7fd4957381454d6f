// Devices with a Vulkan 1.2 driver.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANDRIVER_H
#define KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANDRIVER_H

#include "kybos/Runtime/Driver.h"

namespace kybos::detail {

/// DeviceError if there is no loader or no driver.
Discovery discoverVulkanDevices();

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANDRIVER_H
