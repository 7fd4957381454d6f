#include "Drivers/LevelZero/LevelZeroContext.h"

#include "kybos/Runtime/Error.h"

#include <mutex>

namespace kybos::detail::level_zero {
namespace {

/// That of a cache line, which suits every element and vector.
constexpr size_t alignment = 64;

uint64_t toWord(const void *handle) {
  return reinterpret_cast<uintptr_t>(handle);
}

class Buffer final : public GpuBuffer {
public:
  Buffer(const FoundDevice &device, ze_context_handle_t context, size_t bytes)
      : api(device.api), context(context) {
    ze_device_mem_alloc_desc_t how{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    KYBOS_ZE_CALL(api, zeMemAllocDevice, context, &how, bytes, alignment,
                  device.handle, &address);
  }
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() override { api.zeMemFree(context, address); }

  uint64_t handle() const override { return toWord(address); }
  NativeHandles nativeHandles() const override {
    return {{"address", handle()}};
  }
  std::byte *start() const { return static_cast<std::byte *>(address); }

private:
  const Api &api;
  ze_context_handle_t context;
  void *address = nullptr;
};

std::byte *addressIn(GpuBuffer &buffer, size_t offset) {
  return static_cast<Buffer &>(buffer).start() + offset;
}

struct Entry final : GpuEntry {
  explicit Entry(Owned<ze_kernel_handle_t> kernel)
      : kernel(std::move(kernel)) {}

  /// The kernel holds its arguments from being set until it is appended.
  std::mutex mutex;
  Owned<ze_kernel_handle_t> kernel;
};

std::string textOf(const Api &api, ze_module_build_log_handle_t log) {
  size_t size = 0;
  KYBOS_ZE_CALL(api, zeModuleBuildLogGetString, log, &size, nullptr);
  std::vector<char> text(size + 1);
  KYBOS_ZE_CALL(api, zeModuleBuildLogGetString, log, &size, text.data());
  return text.data();
}

Owned<ze_module_handle_t> build(const FoundDevice &device,
                                ze_context_handle_t context, const Code &code) {
  const Api &api = device.api;
  ze_module_desc_t source{
      .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
      .format = ZE_MODULE_FORMAT_IL_SPIRV,
      .inputSize = code.image.size(),
      .pInputModule = reinterpret_cast<const uint8_t *>(code.image.data()),
      .pBuildFlags = ""};
  ze_module_handle_t module = nullptr;
  ze_module_build_log_handle_t log = nullptr;
  ze_result_t result =
      api.zeModuleCreate(context, device.handle, &source, &module, &log);
  Owned<ze_module_build_log_handle_t> held(log, api.zeModuleBuildLogDestroy);
  if (result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE)
    throw DeviceError("the Level Zero driver cannot compile the kernel:\n" +
                      textOf(api, log));
  check(result, "zeModuleCreate");
  return {module, api.zeModuleDestroy};
}

class Module final : public GpuModule {
public:
  Module(const FoundDevice &device, ze_context_handle_t context,
         const Code &code)
      : device(device), module(build(device, context, code)) {}

  std::unique_ptr<GpuEntry> makeEntry(const std::string &name) override {
    const Api &api = device.api;
    ze_kernel_desc_t which{.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                           .pKernelName = name.c_str()};
    auto kernel = create("zeKernelCreate", api.zeKernelDestroy,
                         api.zeKernelCreate, module.get(), &which);
    KYBOS_ZE_CALL(api, zeKernelSetGroupSize, kernel.get(), device.workgroupSize,
                  1, 1);
    return std::make_unique<Entry>(std::move(kernel));
  }

private:
  const FoundDevice &device;
  Owned<ze_module_handle_t> module;
};

Owned<ze_command_queue_handle_t> makeQueue(const FoundDevice &device,
                                           ze_context_handle_t context) {
  ze_command_queue_desc_t how{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                              .ordinal = device.queueGroup,
                              .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
  return create("zeCommandQueueCreate", device.api.zeCommandQueueDestroy,
                device.api.zeCommandQueueCreate, context, device.handle, &how);
}

Owned<ze_command_list_handle_t> makeList(const FoundDevice &device,
                                         ze_context_handle_t context) {
  ze_command_list_desc_t how{.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                             .commandQueueGroupOrdinal = device.queueGroup};
  return create("zeCommandListCreate", device.api.zeCommandListDestroy,
                device.api.zeCommandListCreate, context, device.handle, &how);
}

/// Nothing reaches the device before `finish`.
class Stream final : public GpuStream {
public:
  Stream(const FoundDevice &device, ze_context_handle_t context)
      : api(device.api), workgroupSize(device.workgroupSize),
        queue(makeQueue(device, context)), commands(makeList(device, context)) {
  }
  ~Stream() override { api.zeCommandQueueSynchronize(queue.get(), UINT64_MAX); }

  void zero(GpuBuffer &buffer, size_t bytes) override {
    static constexpr uint8_t pattern = 0;
    append("zeCommandListAppendMemoryFill", api.zeCommandListAppendMemoryFill,
           addressIn(buffer, 0), &pattern, sizeof(pattern), bytes);
  }
  void write(GpuBuffer &buffer, size_t offset,
             std::span<const std::byte> bytes) override {
    appendCopy(addressIn(buffer, offset), bytes.data(), bytes.size());
  }
  void read(GpuBuffer &buffer, size_t offset,
            std::span<std::byte> bytes) override {
    appendCopy(bytes.data(), addressIn(buffer, offset), bytes.size());
  }
  void copy(GpuBuffer &to, size_t toOffset, GpuBuffer &from, size_t fromOffset,
            size_t bytes) override {
    appendCopy(addressIn(to, toOffset), addressIn(from, fromOffset), bytes);
  }

  void dispatch(GpuEntry &erased, std::span<const uint64_t> arguments,
                int64_t workItems) override {
    auto &entry = static_cast<Entry &>(erased);
    ze_group_count_t groups{
        static_cast<uint32_t>((workItems + workgroupSize - 1) / workgroupSize),
        1, 1};
    std::lock_guard lock(entry.mutex);
    // A word is passed alike as an address and as a number.
    for (uint32_t i = 0; i < arguments.size(); ++i)
      KYBOS_ZE_CALL(api, zeKernelSetArgumentValue, entry.kernel.get(), i,
                    sizeof(uint64_t), &arguments[i]);
    append("zeCommandListAppendLaunchKernel",
           api.zeCommandListAppendLaunchKernel, entry.kernel.get(), &groups);
  }

  void finish() override {
    ze_command_list_handle_t list = commands.get();
    KYBOS_ZE_CALL(api, zeCommandListClose, list);
    KYBOS_ZE_CALL(api, zeCommandQueueExecuteCommandLists, queue.get(), 1, &list,
                  nullptr);
    ze_result_t result = ZE_RESULT_NOT_READY;
    auto isDoneWithin = [&](uint64_t nanoseconds) {
      result = api.zeCommandQueueSynchronize(queue.get(), nanoseconds);
      return result != ZE_RESULT_NOT_READY;
    };
    if (watch)
      pollUntil([&] { return isDoneWithin(0); });
    else
      isDoneWithin(UINT64_MAX);
    check(result, "zeCommandQueueSynchronize");
    KYBOS_ZE_CALL(api, zeCommandListReset, list);
  }

private:
  /// The commands of a list overlap unless a barrier parts them.
  template <typename Function, typename... Arguments>
  void append(std::string_view call, Function function,
              Arguments... arguments) {
    KYBOS_ZE_CALL(api, zeCommandListAppendBarrier, commands.get(), nullptr, 0,
                  nullptr);
    check(function(commands.get(), arguments..., nullptr, 0, nullptr), call);
  }

  void appendCopy(void *to, const void *from, size_t bytes) {
    append("zeCommandListAppendMemoryCopy", api.zeCommandListAppendMemoryCopy,
           to, from, bytes);
  }

  const Api &api;
  uint32_t workgroupSize;
  Owned<ze_command_queue_handle_t> queue;
  Owned<ze_command_list_handle_t> commands;
};

Owned<ze_context_handle_t> makeContext(const FoundDevice &device) {
  ze_context_desc_t how{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  return create("zeContextCreate", device.api.zeContextDestroy,
                device.api.zeContextCreate, device.driver, &how);
}

class Context final : public GpuContext {
public:
  explicit Context(const FoundDevice &found)
      : device(found), context(makeContext(device)),
        lentQueue(makeQueue(device, context.get())) {}

  std::unique_ptr<GpuBuffer> allocate(size_t bytes) override {
    auto buffer = std::make_unique<Buffer>(device, context.get(), bytes);
    // Otherwise a lack of memory may show only at a launch.
    KYBOS_ZE_CALL(device.api, zeContextMakeMemoryResident, context.get(),
                  device.handle, buffer->start(), bytes);
    return buffer;
  }

  std::unique_ptr<GpuModule> load(const Code &code, Precision) override {
    return std::make_unique<Module>(device, context.get(), code);
  }

  std::unique_ptr<GpuStream> makeStream() override {
    return std::make_unique<Stream>(device, context.get());
  }

  NativeHandles nativeHandles() override {
    return {{"driver", toWord(device.driver)},
            {"device", toWord(device.handle)},
            {"context", toWord(context.get())},
            {"queue_group", device.queueGroup},
            {"queue", toWord(lentQueue.get())}};
  }

private:
  const FoundDevice device;
  Owned<ze_context_handle_t> context;
  Owned<ze_command_queue_handle_t> lentQueue;
};

} // namespace

std::unique_ptr<GpuContext> openContext(const FoundDevice &device) {
  return std::make_unique<Context>(device);
}

} // namespace kybos::detail::level_zero
