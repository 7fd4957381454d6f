// One open Vulkan device.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANCONTEXT_H
#define KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANCONTEXT_H

#include "Drivers/Common/Gpu.h"
#include "Drivers/Vulkan/VulkanApi.h"

#include <mutex>

namespace kybos::detail::vulkan {

/// What discovery learns of a device that it can use.
struct FoundDevice {
  std::shared_ptr<const Api> api;
  VkPhysicalDevice id;
  VkPhysicalDeviceProperties properties;
  VkPhysicalDeviceMemoryProperties memory;
  uint32_t queueFamily;
  uint32_t queueCount;
  DriverQuirks quirks;
  bool hasF64;
  bool hasInt8;
  bool hasStorage8;
  bool hasInt16;
  bool hasStorage16;
  abi::FloatControlsByWidth floatControls;
};

template <typename Handle>
using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks *);

template <typename Handle>
struct Destroyer {
  void operator()(Handle handle) const { destroy(device, handle, nullptr); }
  VkDevice device;
  Destroy<Handle> destroy;
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Handle>>;

inline uint64_t toWord(const void *handle) {
  return reinterpret_cast<uintptr_t>(handle);
}

class MemoryAllocator;

class Context final : public GpuContext {
public:
  explicit Context(FoundDevice found);
  ~Context() override;

  std::unique_ptr<GpuBuffer> allocate(size_t bytes) override;
  std::unique_ptr<GpuModule> load(const Code &code,
                                  Precision precision) override;
  std::unique_ptr<GpuStream> makeStream() override;
  NativeHandles nativeHandles() override;

  VkDevice device() const { return logical.get(); }
  VkPipelineLayout layout() const { return pipelineLayout.get(); }
  MemoryAllocator &allocator() { return *memory; }

  /// Calls a `vkCreate...` function.
  template <typename Handle, typename Create, typename Info>
  Owned<Handle> create(std::string_view call, Create function,
                       Destroy<Handle> destroy, const Info &info) {
    Handle handle = VK_NULL_HANDLE;
    check(function(device(), &info, nullptr, &handle), call);
    return Owned<Handle>(handle, {device(), destroy});
  }

  void submit(VkCommandBuffer commands, VkFence fence);
  /// Once the device is lost, this throws whatever the result.
  void check(VkResult result, std::string_view call);

  const FoundDevice found;
  const Api &api;

private:
  void refuseIfLost() const;

  std::unique_ptr<VkDevice_T, std::function<void(VkDevice)>> logical;
  std::atomic<bool> isLost{false};
  Owned<VkPipelineLayout> pipelineLayout;
  std::unique_ptr<MemoryAllocator> memory;
  std::mutex queueMutex;
  /// Kybos's own, and one to lend. They are the same if the device has one.
  std::array<VkQueue, 2> queues{};
};

} // namespace kybos::detail::vulkan

#endif // KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANCONTEXT_H
