#include "Drivers/Vulkan/VulkanContext.h"

#include "Drivers/Vulkan/VulkanBuffer.h"
#include "Drivers/Vulkan/VulkanPipeline.h"
#include "Drivers/Vulkan/VulkanStream.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

namespace kybos::detail::vulkan {

static VkDevice createDevice(const FoundDevice &found, uint32_t queueCount) {
  std::vector<float> priorities(queueCount, 0.5F);
  VkDeviceQueueCreateInfo queue{.sType =
                                    VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                .queueFamilyIndex = found.queueFamily,
                                .queueCount = queueCount,
                                .pQueuePriorities = priorities.data()};
  VkPhysicalDeviceFeatures features{.shaderFloat64 = found.hasF64,
                                    .shaderInt64 = true,
                                    .shaderInt16 = found.hasInt16};
  VkPhysicalDeviceVulkan11Features features11{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
      .storageBuffer16BitAccess = found.hasStorage16};
  VkPhysicalDeviceVulkan12Features features12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = &features11,
      .storageBuffer8BitAccess = found.hasStorage8,
      .shaderInt8 = found.hasInt8,
      .bufferDeviceAddress = true};
  VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                          .pNext = &features12,
                          .queueCreateInfoCount = 1,
                          .pQueueCreateInfos = &queue,
                          .pEnabledFeatures = &features};
  VkDevice device = VK_NULL_HANDLE;
  check(found.api->vkCreateDevice(found.id, &info, nullptr, &device),
        "vkCreateDevice");
  return device;
}

Context::Context(FoundDevice device)
    : found(std::move(device)), api(*found.api) {
  uint32_t queueCount = std::min<uint32_t>(found.queueCount, queues.size());
  logical = {createDevice(found, queueCount),
             [this](VkDevice old) { api.vkDestroyDevice(old, nullptr); }};
  for (uint32_t i = 0; i < queues.size(); ++i)
    api.vkGetDeviceQueue(logical.get(), found.queueFamily, i % queueCount,
                         &queues[i]);

  VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            sizeof(abi::PushConstants)};
  pipelineLayout =
      create("vkCreatePipelineLayout", api.vkCreatePipelineLayout,
             api.vkDestroyPipelineLayout,
             VkPipelineLayoutCreateInfo{
                 .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                 .pushConstantRangeCount = 1,
                 .pPushConstantRanges = &range});
  memory = std::make_unique<MemoryAllocator>(*this);
}

Context::~Context() = default;

std::unique_ptr<GpuBuffer> Context::allocate(size_t bytes) {
  return std::make_unique<Buffer>(*this, bytes, Location::Device);
}

std::unique_ptr<GpuModule> Context::load(const Code &code,
                                         Precision precision) {
  return loadModule(*this, code, precision);
}

std::unique_ptr<GpuStream> Context::makeStream() {
  return vulkan::makeStream(*this);
}

NativeHandles Context::nativeHandles() {
  return {{"instance", toWord(api.instance)},
          {"physical_device", toWord(found.id)},
          {"device", toWord(device())},
          {"queue_family", found.queueFamily},
          {"queue", toWord(queues[1])}};
}

void Context::submit(VkCommandBuffer commands, VkFence fence) {
  VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                    .commandBufferCount = 1,
                    .pCommandBuffers = &commands};
  refuseIfLost();
  std::lock_guard lock(queueMutex);
  // Not `check`: whoever has submitted must get to wait for the fence.
  if (VkResult result = api.vkQueueSubmit(queues[0], 1, &info, fence);
      result != VK_SUCCESS)
    check(result, "vkQueueSubmit");
}

void Context::check(VkResult result, std::string_view call) {
  if (result == VK_ERROR_DEVICE_LOST)
    isLost = true;
  refuseIfLost();
  vulkan::check(result, call);
}

void Context::refuseIfLost() const {
  if (isLost)
    throw DeviceError(concat(
        "the vulkan device ", found.properties.deviceName,
        " was lost (VK_ERROR_DEVICE_LOST), and its arrays with it; an item may "
        "have run longer than the GPU's watchdog allows"));
}

} // namespace kybos::detail::vulkan
