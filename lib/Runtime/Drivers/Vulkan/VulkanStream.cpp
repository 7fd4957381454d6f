#include "Drivers/Vulkan/VulkanStream.h"

#include "Drivers/Common/StagedStream.h"
#include "Drivers/Vulkan/VulkanBuffer.h"
#include "Drivers/Vulkan/VulkanPipeline.h"

#include <algorithm>

namespace kybos::detail::vulkan {
namespace {

constexpr VkPipelineStageFlags workStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;

VkBuffer bufferOf(GpuBuffer &buffer) {
  return static_cast<Buffer &>(buffer).get();
}

/// Commands that go to the queue together.
class Submission {
public:
  explicit Submission(Context &context)
      : context(context), api(context.api),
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

  ~Submission() {
    if (isInFlight)
      awaitFence(forEver);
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

  void start() {
    if (!isRecording)
      return;
    barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    isRecording = false;
    context.check(api.vkEndCommandBuffer(commands), "vkEndCommandBuffer");
    context.submit(commands, fence.get());
    isInFlight = true;
  }

  void await(const std::function<void()> &watch) {
    if (!isInFlight)
      return;
    VkResult result = VK_SUCCESS;
    while ((result = awaitFence(watch ? GpuStream::watchPeriod : forEver)) ==
           VK_TIMEOUT)
      if (watch)
        watch();
    context.check(result, "vkWaitForFences");
    isInFlight = false;
    VkFence handle = fence.get();
    context.check(api.vkResetFences(context.device(), 1, &handle),
                  "vkResetFences");
    context.check(api.vkResetCommandPool(context.device(), pool.get(), 0),
                  "vkResetCommandPool");
  }

private:
  using Patience = std::chrono::duration<uint64_t, std::nano>;
  static constexpr Patience forEver = Patience::max();

  /// Vulkan promises that this returns even if the device is lost.
  VkResult awaitFence(Patience patience) {
    VkFence handle = fence.get();
    return api.vkWaitForFences(context.device(), 1, &handle, true,
                               patience.count());
  }

  void barrier(VkPipelineStageFlags stages, VkAccessFlags access) {
    VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                            .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                            .dstAccessMask = access};
    api.vkCmdPipelineBarrier(commands, workStages, stages, 0, 1, &barrier, 0,
                             nullptr, 0, nullptr);
  }

  Context &context;
  const Api &api;
  Owned<VkFence> fence;
  Owned<VkCommandPool> pool;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  bool isRecording = false;
  bool isInFlight = false;
};

class Stream final : public StagedStream {
public:
  explicit Stream(Context &context)
      : context(context), api(context.api),
        staged(context, 2 * halfBytes, Location::Host),
        spilled(context, spilledBytes, Location::Device),
        submissions{Submission(context), Submission(context)} {}

  void zero(GpuBuffer &buffer, size_t bytes) override {
    api.vkCmdFillBuffer(next(), bufferOf(buffer), 0, bytes, 0);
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
      api.vkCmdUpdateBuffer(next(), spilled.get(), 0, rest.size_bytes(),
                            rest.data());
      constants.rest = spilled.handle();
    }
    VkCommandBuffer commands = next();
    api.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                          static_cast<Pipeline &>(entry).handle.get());
    api.vkCmdPushConstants(commands, context.layout(),
                           VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(constants),
                           &constants);
    api.vkCmdDispatch(commands, (workItems - 1) / abi::workgroupSize + 1, 1, 1);
  }

private:
  std::byte *staging() override { return staged.mapped(); }
  void upload(GpuBuffer &to, size_t offset, size_t place,
              size_t bytes) override {
    copy(to, offset, staged, place, bytes);
  }
  void download(size_t place, GpuBuffer &from, size_t offset,
                size_t bytes) override {
    copy(staged, place, from, offset, bytes);
  }
  void start() override { submissions[currentHalf()].start(); }
  void await(unsigned half) override { submissions[half].await(watch); }

  VkCommandBuffer next() { return submissions[currentHalf()].next(); }

  Context &context;
  const Api &api;
  Buffer staged;
  /// The arguments that do not fit in the push constants.
  Buffer spilled;
  /// Last, so that they wait for the device before the buffers go.
  std::array<Submission, 2> submissions;
};

} // namespace

std::unique_ptr<GpuStream> makeStream(Context &context) {
  return std::make_unique<Stream>(context);
}

} // namespace kybos::detail::vulkan
