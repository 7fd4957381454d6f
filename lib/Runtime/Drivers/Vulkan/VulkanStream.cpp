#include "Drivers/Vulkan/VulkanStream.h"

#include "Drivers/Vulkan/VulkanBuffer.h"
#include "Drivers/Vulkan/VulkanPipeline.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <cstring>

namespace kybos::detail::vulkan {
namespace {

constexpr size_t stagingBytes = 4 << 20;
/// The most that vkCmdUpdateBuffer takes.
constexpr size_t spilledBytes = 65536;

VkBuffer bufferOf(GpuBuffer &buffer) {
  return static_cast<Buffer &>(buffer).get();
}

class Stream final : public GpuStream {
public:
  explicit Stream(Context &context)
      : context(context), api(context.api),
        staging(context, stagingBytes, Location::Host),
        spilled(context, spilledBytes, Location::Device),
        fence(context.create(
            "vkCreateFence", api.vkCreateFence, api.vkDestroyFence,
            VkFenceCreateInfo{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO})),
        pool(context.create(
            "vkCreateCommandPool", api.vkCreateCommandPool,
            api.vkDestroyCommandPool,
            VkCommandPoolCreateInfo{
                .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                .queueFamilyIndex = context.found.queueFamily})) {
    VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool.get(),
        .commandBufferCount = 1};
    context.check(
        api.vkAllocateCommandBuffers(context.device(), &info, &commands),
        "vkAllocateCommandBuffers");
  }

  ~Stream() override {
    if (isInFlight)
      awaitFence();
  }

  void zero(GpuBuffer &buffer, size_t bytes) override {
    api.vkCmdFillBuffer(next(), bufferOf(buffer), 0, bytes, 0);
  }

  void write(GpuBuffer &buffer, size_t offset,
             std::span<const std::byte> bytes) override {
    for (size_t done = 0; done < bytes.size();) {
      auto [place, count] = stage(bytes.size() - done);
      std::memcpy(staging.mapped() + place, &bytes[done], count);
      copy(buffer, offset + done, staging, place, count);
      done += count;
    }
  }

  void read(GpuBuffer &buffer, size_t offset,
            std::span<std::byte> bytes) override {
    for (size_t done = 0; done < bytes.size();) {
      auto [place, count] = stage(bytes.size() - done);
      copy(staging, place, buffer, offset + done, count);
      reads.emplace_back(place, bytes.subspan(done, count));
      done += count;
    }
  }

  void copy(GpuBuffer &to, size_t toOffset, GpuBuffer &from, size_t fromOffset,
            size_t bytes) override {
    VkBufferCopy region{fromOffset, toOffset, bytes};
    api.vkCmdCopyBuffer(next(), bufferOf(from), bufferOf(to), 1, &region);
  }

  void dispatch(GpuEntry &entry, std::span<const uint64_t> arguments,
                int64_t workItems) override {
    abi::PushConstants constants;
    size_t pushed = std::min(arguments.size(), constants.firstArguments.size());
    std::ranges::copy(arguments.first(pushed),
                      constants.firstArguments.begin());
    if (auto rest = arguments.subspan(pushed); !rest.empty()) {
      if (rest.size_bytes() > spilledBytes)
        throw DeviceError(concat("a kernel's arguments take ",
                                 arguments.size_bytes(),
                                 " bytes, but the limit on Vulkan is ",
                                 spilledBytes + pushed * sizeof(uint64_t)));
      api.vkCmdUpdateBuffer(next(), spilled.get(), 0, rest.size_bytes(),
                            rest.data());
      constants.rest = spilled.handle();
    }
    api.vkCmdBindPipeline(next(), VK_PIPELINE_BIND_POINT_COMPUTE,
                          static_cast<Pipeline &>(entry).handle.get());
    api.vkCmdPushConstants(commands, context.layout(),
                           VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(constants),
                           &constants);
    api.vkCmdDispatch(commands, (workItems - 1) / abi::workgroupSize + 1, 1, 1);
  }

  void finish() override {
    if (!isRecording)
      return;
    barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    isRecording = false;
    context.check(api.vkEndCommandBuffer(commands), "vkEndCommandBuffer");
    context.submit(commands, fence.get());
    isInFlight = true;
    context.check(awaitFence(), "vkWaitForFences");
    isInFlight = false;

    for (auto [place, bytes] : reads)
      std::memcpy(bytes.data(), staging.mapped() + place, bytes.size());
    reads.clear();
    staged = 0;
    VkFence handle = fence.get();
    context.check(api.vkResetFences(context.device(), 1, &handle),
                  "vkResetFences");
    context.check(api.vkResetCommandPool(context.device(), pool.get(), 0),
                  "vkResetCommandPool");
  }

private:
  /// Vulkan promises that this returns even if the device is lost.
  VkResult awaitFence() {
    VkFence handle = fence.get();
    return api.vkWaitForFences(context.device(), 1, &handle, true, UINT64_MAX);
  }

  /// The place and size of some staging memory, at most `wanted` bytes.
  std::pair<size_t, size_t> stage(size_t wanted) {
    if (staged == stagingBytes)
      finish();
    size_t count = std::min(wanted, stagingBytes - staged);
    staged += count;
    return {staged - count, count};
  }

  /// Orders a command after all before it on the queue, from any stream.
  VkCommandBuffer next() {
    if (!isRecording) {
      VkCommandBufferBeginInfo info{
          .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
          .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
      context.check(api.vkBeginCommandBuffer(commands, &info),
                    "vkBeginCommandBuffer");
      isRecording = true;
    }
    barrier(workStages, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    return commands;
  }

  void barrier(VkPipelineStageFlags stages, VkAccessFlags access) {
    VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                            .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                            .dstAccessMask = access};
    api.vkCmdPipelineBarrier(commands, workStages, stages, 0, 1, &barrier, 0,
                             nullptr, 0, nullptr);
  }

  static constexpr VkPipelineStageFlags workStages =
      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;

  Context &context;
  const Api &api;
  Buffer staging;
  /// The arguments that do not fit in the push constants.
  Buffer spilled;
  Owned<VkFence> fence;
  Owned<VkCommandPool> pool;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  bool isRecording = false;
  bool isInFlight = false;
  size_t staged = 0;
  /// Places in the staging memory, and where their bytes go.
  std::vector<std::pair<size_t, std::span<std::byte>>> reads;
};

} // namespace

std::unique_ptr<GpuStream> makeStream(Context &context) {
  return std::make_unique<Stream>(context);
}

} // namespace kybos::detail::vulkan
