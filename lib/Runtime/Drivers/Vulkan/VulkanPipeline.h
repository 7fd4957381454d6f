// SPIR-V modules and their compute pipelines.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANPIPELINE_H
#define KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANPIPELINE_H

#include "Drivers/Vulkan/VulkanContext.h"

namespace kybos::detail::vulkan {

struct Pipeline final : GpuEntry {
  explicit Pipeline(Owned<VkPipeline> handle) : handle(std::move(handle)) {}
  Owned<VkPipeline> handle;
};

std::unique_ptr<GpuModule> loadModule(Context &context, const Code &code,
                                      Precision precision);

} // namespace kybos::detail::vulkan

#endif // KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANPIPELINE_H
