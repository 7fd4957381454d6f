// Commands for a Vulkan device, with the host's bytes staged on their way.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANSTREAM_H
#define KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANSTREAM_H

#include "Drivers/Vulkan/VulkanContext.h"

namespace kybos::detail::vulkan {

/// The most that vkCmdUpdateBuffer takes.
inline constexpr size_t spilledBytes = 65536;
inline constexpr size_t maxArgumentBytes =
    sizeof(abi::PushConstants::firstArguments) + spilledBytes;

std::unique_ptr<GpuStream> makeStream(Context &context);

} // namespace kybos::detail::vulkan

#endif // KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANSTREAM_H
