// Buffers, and the memory behind them.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANBUFFER_H
#define KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANBUFFER_H

#include "Drivers/Vulkan/VulkanContext.h"

namespace kybos::detail::vulkan {

enum class Location : uint8_t { Device, Host };

/// A device may allow as few as 4096 allocations, so small buffers share one.
class MemoryAllocator {
public:
  struct Range {
    /// It is freed with the last range in it.
    std::shared_ptr<VkDeviceMemory_T> memory;
    VkDeviceSize offset = 0;
  };

  explicit MemoryAllocator(Context &context) : context(context) {}
  Range allocate(const VkMemoryRequirements &needs, Location location);

private:
  uint32_t chooseType(uint32_t allowed, Location location) const;
  Range allocateAlone(VkDeviceSize bytes, uint32_t type, Location location);

  Context &context;
  std::mutex mutex;
  std::weak_ptr<VkDeviceMemory_T> slab;
  VkDeviceSize slabUsed = 0;
  uint32_t slabType = 0;
};

class Buffer final : public GpuBuffer {
public:
  Buffer(Context &context, size_t bytes, Location location);

  uint64_t handle() const override { return address; }
  NativeHandles nativeHandles() const override {
    return {{"buffer", toWord(get())}, {"address", address}};
  }
  VkBuffer get() const { return buffer.get(); }
  /// For a buffer on the host. It needs no flush.
  std::byte *mapped() const { return static_cast<std::byte *>(mapping); }

private:
  MemoryAllocator::Range range;
  Owned<VkBuffer> buffer;
  VkDeviceAddress address = 0;
  void *mapping = nullptr;
};

} // namespace kybos::detail::vulkan

#endif // KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANBUFFER_H
