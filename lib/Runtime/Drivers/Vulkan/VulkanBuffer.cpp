#include "Drivers/Vulkan/VulkanBuffer.h"

#include "kybos/Runtime/Error.h"

namespace kybos::detail::vulkan {

static constexpr VkDeviceSize slabBytes = 4 << 20;
static constexpr VkDeviceSize largestShared = slabBytes / 8;

uint32_t MemoryAllocator::chooseType(uint32_t allowed,
                                     Location location) const {
  const VkPhysicalDeviceMemoryProperties &memory = context.found.memory;
  constexpr VkMemoryPropertyFlags mappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  // Reading memory that the host does not cache is very slow.
  std::vector<VkMemoryPropertyFlags> bestFirst{
      mappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, mappable};
  if (location == Location::Device)
    bestFirst = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  // A driver lists first the types with no more flags than are wanted.
  for (VkMemoryPropertyFlags wanted : bestFirst)
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type)
      if ((allowed >> type & 1) &&
          (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
        return type;
  throw DeviceError("the Vulkan driver offers no memory for a buffer");
}

MemoryAllocator::Range MemoryAllocator::allocateAlone(VkDeviceSize bytes,
                                                      uint32_t type,
                                                      Location location) {
  const VkPhysicalDeviceMemoryProperties &memory = context.found.memory;
  if (bytes > memory.memoryHeaps[memory.memoryTypes[type].heapIndex].size)
    throw OutOfMemoryError("that is more than its memory heap holds");
  VkMemoryAllocateFlagsInfo addressable{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  return {context.create(
      "vkAllocateMemory", context.api.vkAllocateMemory,
      context.api.vkFreeMemory,
      VkMemoryAllocateInfo{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                           .pNext = location == Location::Device ? &addressable
                                                                 : nullptr,
                           .allocationSize = bytes,
                           .memoryTypeIndex = type})};
}

MemoryAllocator::Range
MemoryAllocator::allocate(const VkMemoryRequirements &needs,
                          Location location) {
  uint32_t type = chooseType(needs.memoryTypeBits, location);
  if (location == Location::Host || needs.size > largestShared)
    return allocateAlone(needs.size, type, location);

  // No hole is filled again, since the pool above reuses whole buffers.
  std::lock_guard lock(mutex);
  Range range{slab.lock(), (slabUsed + needs.alignment - 1) / needs.alignment *
                               needs.alignment};
  if (!range.memory || type != slabType ||
      range.offset + needs.size > slabBytes) {
    range = allocateAlone(slabBytes, type, location);
    slab = range.memory;
    slabType = type;
  }
  slabUsed = range.offset + needs.size;
  return range;
}

Buffer::Buffer(Context &context, size_t bytes, Location location) {
  const Api &api = context.api;
  VkBufferUsageFlags usage =
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  if (location == Location::Device)
    usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
             VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  buffer = context.create(
      "vkCreateBuffer", api.vkCreateBuffer, api.vkDestroyBuffer,
      VkBufferCreateInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                         .size = bytes,
                         .usage = usage});
  VkMemoryRequirements needs;
  api.vkGetBufferMemoryRequirements(context.device(), get(), &needs);
  range = context.allocator().allocate(needs, location);
  context.check(api.vkBindBufferMemory(context.device(), get(),
                                       range.memory.get(), range.offset),
                "vkBindBufferMemory");

  if (location == Location::Host) {
    context.check(api.vkMapMemory(context.device(), range.memory.get(), 0,
                                  VK_WHOLE_SIZE, 0, &mapping),
                  "vkMapMemory");
    return;
  }
  VkBufferDeviceAddressInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = get()};
  address = api.vkGetBufferDeviceAddress(context.device(), &info);
}

} // namespace kybos::detail::vulkan
