#include "Drivers/OpenCL/OpenCLContext.h"

#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <mutex>

namespace kybos::detail::opencl {
namespace {

/// A CPU runs a workgroup on one thread, with all its local arrays on the
/// stack.
constexpr size_t cpuWorkgroupSize = 64;

uint64_t toWord(const void *handle) {
  return reinterpret_cast<uintptr_t>(handle);
}

struct Buffer final : GpuBuffer {
  explicit Buffer(Owned<cl_mem> memory) : memory(std::move(memory)) {}
  uint64_t handle() const override { return toWord(memory.get()); }
  NativeHandles nativeHandles() const override {
    return {{"buffer", handle()}};
  }

  Owned<cl_mem> memory;
};

cl_mem memoryOf(GpuBuffer &buffer) {
  return static_cast<Buffer &>(buffer).memory.get();
}

struct Entry final : GpuEntry {
  Entry(Owned<cl_kernel> kernel, size_t workgroupSize)
      : kernel(std::move(kernel)), workgroupSize(workgroupSize) {}

  /// The kernel holds its arguments from being set until it is queued.
  std::mutex mutex;
  Owned<cl_kernel> kernel;
  size_t workgroupSize;
};

Owned<cl_program> makeProgram(const FoundDevice &device, cl_context context,
                              const Code &code) {
  std::vector<uint32_t> hinted;
  auto image = std::as_bytes(std::span(code.image));
  if (device.misvectorizes) {
    hinted = abi::withVectorHints(code);
    image = std::as_bytes(std::span(hinted));
  }
  return create("clCreateProgramWithIL", device.api.clReleaseProgram,
                device.api.clCreateProgramWithIL, context, image.data(),
                image.size());
}

class Module final : public GpuModule {
public:
  Module(const FoundDevice &device, cl_context context, const Code &code)
      : device(device), api(device.api),
        program(makeProgram(device, context, code)) {
    cl_int status =
        api.clBuildProgram(program.get(), 1, &device.id, "", nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE)
      throw DeviceError("the OpenCL driver cannot compile the kernel:\n" +
                        queryText(api.clGetProgramBuildInfo, program.get(),
                                  device.id, CL_PROGRAM_BUILD_LOG));
    check(status, "clBuildProgram");
  }

  std::unique_ptr<GpuEntry> makeEntry(const std::string &name) override {
    auto kernel = create("clCreateKernel", api.clReleaseKernel,
                         api.clCreateKernel, program.get(), name.c_str());
    auto largest =
        queryValue<size_t>(api.clGetKernelWorkGroupInfo, kernel.get(),
                           device.id, CL_KERNEL_WORK_GROUP_SIZE);
    size_t wanted = device.isCpu ? cpuWorkgroupSize : abi::workgroupSize;
    return std::make_unique<Entry>(std::move(kernel),
                                   std::min(wanted, std::bit_floor(largest)));
  }

private:
  const FoundDevice &device;
  const Api &api;
  Owned<cl_program> program;
};

Owned<cl_command_queue> makeQueue(const FoundDevice &device,
                                  cl_context context) {
  return create("clCreateCommandQueue", device.api.clReleaseCommandQueue,
                device.api.clCreateCommandQueue, context, device.id,
                cl_command_queue_properties{0});
}

class Stream final : public GpuStream {
public:
  Stream(const FoundDevice &device, cl_context context)
      : api(device.api), linksLate(device.isPocl && device.isCpu),
        queue(makeQueue(device, context)) {}
  ~Stream() override { api.clFinish(queue.get()); }

  void zero(GpuBuffer &buffer, size_t bytes) override {
    static constexpr uint64_t pattern = 0;
    enqueue("clEnqueueFillBuffer", api.clEnqueueFillBuffer, memoryOf(buffer),
            &pattern, sizeof(pattern), 0, bytes);
  }
  void write(GpuBuffer &buffer, size_t offset,
             std::span<const std::byte> bytes) override {
    enqueue("clEnqueueWriteBuffer", api.clEnqueueWriteBuffer, memoryOf(buffer),
            CL_FALSE, offset, bytes.size(), bytes.data());
  }
  void read(GpuBuffer &buffer, size_t offset,
            std::span<std::byte> bytes) override {
    enqueue("clEnqueueReadBuffer", api.clEnqueueReadBuffer, memoryOf(buffer),
            CL_FALSE, offset, bytes.size(), bytes.data());
  }
  void copy(GpuBuffer &to, size_t toOffset, GpuBuffer &from, size_t fromOffset,
            size_t bytes) override {
    enqueue("clEnqueueCopyBuffer", api.clEnqueueCopyBuffer, memoryOf(from),
            memoryOf(to), fromOffset, toOffset, bytes);
  }

  void dispatch(GpuEntry &erased, std::span<const uint64_t> arguments,
                int64_t workItems) override {
    static_assert(sizeof(cl_mem) == sizeof(cl_ulong),
                  "a word is passed alike as a buffer and as a number");
    auto &entry = static_cast<Entry &>(erased);
    size_t local = entry.workgroupSize;
    size_t global = (workItems + local - 1) / local * local;
    std::lock_guard lock(entry.mutex);
    for (size_t i = 0; i < arguments.size(); ++i)
      check(api.clSetKernelArg(entry.kernel.get(), i, sizeof(uint64_t),
                               &arguments[i]),
            "clSetKernelArg");
    enqueue(runKernel, api.clEnqueueNDRangeKernel, entry.kernel.get(), 1,
            nullptr, &global, &local);
  }

  /// `clFinish` may succeed although a command has failed.
  void finish() override {
    if (watch && !commands.empty()) {
      check(api.clFlush(queue.get()), "clFlush");
      pollUntil([&] {
        return statusOf(commands.back().second.get()) <= CL_COMPLETE;
      });
    }
    check(api.clFinish(queue.get()), "clFinish");
    for (const auto &[call, event] : commands) {
      cl_int status = statusOf(event.get());
      if (status == poclFailure && linksLate && call == runKernel)
        throw DeviceError("PoCL could not run the kernel; it needs the linker "
                          "`ld` on PATH, and a cache folder that it can write");
      if (status < 0)
        check(status, concat("the command of ", call));
    }
    commands.clear();
  }

  /// A driver may put off allocating a buffer until its first use.
  void makeResident(cl_mem memory) {
    enqueue("clEnqueueMigrateMemObjects", api.clEnqueueMigrateMemObjects, 1,
            &memory, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
    finish();
  }

private:
  cl_int statusOf(cl_event event) const {
    return queryValue<cl_int>(api.clGetEventInfo, event,
                              CL_EVENT_COMMAND_EXECUTION_STATUS);
  }

  template <typename Function, typename... Arguments>
  void enqueue(std::string_view call, Function function,
               Arguments... arguments) {
    cl_event event = nullptr;
    check(function(queue.get(), arguments..., 0, nullptr, &event), call);
    commands.emplace_back(call, Owned<cl_event>(event, api.clReleaseEvent));
  }

  static constexpr std::string_view runKernel = "clEnqueueNDRangeKernel";
  static constexpr cl_int poclFailure = -1;

  const Api &api;
  /// PoCL links a kernel only when it first runs.
  bool linksLate;
  Owned<cl_command_queue> queue;
  std::vector<std::pair<std::string_view, Owned<cl_event>>> commands;
};

Owned<cl_context> makeContext(const FoundDevice &device) {
  std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM,
      reinterpret_cast<cl_context_properties>(device.platform), 0};
  return create("clCreateContext", device.api.clReleaseContext,
                device.api.clCreateContext, properties.data(), 1, &device.id,
                nullptr, nullptr);
}

class Context final : public GpuContext {
public:
  explicit Context(const FoundDevice &found)
      : device(found), context(makeContext(device)),
        lentQueue(makeQueue(device, context.get())) {}

  std::unique_ptr<GpuBuffer> allocate(size_t bytes) override {
    auto memory = create("clCreateBuffer", device.api.clReleaseMemObject,
                         device.api.clCreateBuffer, context.get(),
                         cl_mem_flags{CL_MEM_READ_WRITE}, bytes, nullptr);
    std::lock_guard lock(mutex);
    std::unique_ptr<Stream> stream = std::move(allocator);
    if (!stream)
      stream = std::make_unique<Stream>(device, context.get());
    stream->makeResident(memory.get());
    allocator = std::move(stream);
    return std::make_unique<Buffer>(std::move(memory));
  }

  std::unique_ptr<GpuModule> load(const Code &code, Precision) override {
    return std::make_unique<Module>(device, context.get(), code);
  }

  std::unique_ptr<GpuStream> makeStream() override {
    return std::make_unique<Stream>(device, context.get());
  }

  NativeHandles nativeHandles() override {
    return {{"platform", toWord(device.platform)},
            {"device", toWord(device.id)},
            {"context", toWord(context.get())},
            {"queue", toWord(lentQueue.get())}};
  }

private:
  const FoundDevice device;
  Owned<cl_context> context;
  Owned<cl_command_queue> lentQueue;
  std::mutex mutex;
  /// Null after a failure.
  std::unique_ptr<Stream> allocator;
};

} // namespace

std::unique_ptr<GpuContext> openContext(const FoundDevice &device) {
  return std::make_unique<Context>(device);
}

} // namespace kybos::detail::opencl
