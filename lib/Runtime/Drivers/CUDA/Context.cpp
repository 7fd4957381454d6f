#include "Drivers/CUDA/Context.h"

#include "Support/Text.h"
#include "Threads/Locks.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::cuda;
using namespace kybos::detail;

namespace {

/// A thread takes several items only once each multiprocessor has this many
/// blocks, so that the last of them leave it idle for little of the time.
constexpr int64_t blocksToShareOut = 64;
constexpr int64_t maxItemsPerThread = 8;
constexpr size_t logBytes = 8192;

class Context final : public GpuContext {
public:
  Context(const Library &api, DeviceId device, unsigned multiprocessors)
      : api(api), multiprocessors(multiprocessors), device(device) {
    api.call(api.retainContext, &primary, device);
  }

  std::unique_ptr<GpuBuffer> allocate(size_t bytes) override;
  std::unique_ptr<GpuModule> load(const Code &code, Precision) override;
  std::unique_ptr<GpuStream> makeStream() override;
  NativeHandles nativeHandles() override {
    return {{"device", device},
            {"context", reinterpret_cast<uintptr_t>(primary)}};
  }

  /// Calls a function in this context, and leaves the thread's own current.
  template <typename Signature, typename... Arguments>
  Status attempt(const Function<Signature> &function,
                 Arguments... arguments) const noexcept {
    if (Status status = api.pushContext(primary); status != Status::Success)
      return status;
    Status status = function(arguments...);
    CUctx_st *popped = nullptr;
    api.popContext(&popped);
    return status;
  }
  template <typename Signature, typename... Arguments>
  void call(const Function<Signature> &function, Arguments... arguments) const {
    api.check(attempt(function, arguments...), function.symbol);
  }

  const Library api;
  const int64_t multiprocessors;

private:
  DeviceId device;
  CUctx_st *primary = nullptr;
};

/// Owns a handle. A lost device cannot destroy it, and has no need to.
template <typename Handle, auto Destroy>
struct Owned {
  explicit Owned(const Context &context) : context(context) {}
  Owned(const Owned &) = delete;
  Owned &operator=(const Owned &) = delete;
  ~Owned() {
    if (handle)
      context.attempt(context.api.*Destroy, handle);
  }

  const Context &context;
  Handle handle{};
};

class Buffer final : public GpuBuffer {
public:
  Buffer(const Context &context, size_t bytes) : memory(context) {
    context.call(context.api.allocate, &memory.handle, bytes);
  }

  uint64_t handle() const override { return memory.handle; }
  NativeHandles nativeHandles() const override {
    return {{"address", memory.handle}};
  }

private:
  Owned<Address, &Library::free> memory;
};

struct Entry final : GpuEntry {
  CUfunc_st *function = nullptr;
  /// Whether any grid runs all of its work items.
  bool loopsOverGrid = false;
};

class Module final : public GpuModule {
public:
  Module(const Context &context, const Code &code) : module(context) {
    std::string text(reinterpret_cast<const char *>(code.image.data()),
                     code.image.size());
    std::string log(logBytes, '\0');
    std::array options{JitOption::ErrorLog, JitOption::ErrorLogBytes};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    std::array<void *, 2> values{log.data(),
                                 reinterpret_cast<void *>(logBytes)};
    Status status =
        context.attempt(context.api.loadModule, &module.handle, text.c_str(),
                        options.size(), options.data(), values.data());
    context.api.check(status, "compiling PTX for the device", log.c_str());
  }

  std::unique_ptr<GpuEntry> makeEntry(const std::string &name) override {
    const Context &context = module.context;
    auto entry = std::make_unique<Entry>();
    entry->loopsOverGrid = name == abi::kernelEntry;
    context.api.check(context.attempt(context.api.getFunction, &entry->function,
                                      module.handle, name.c_str()),
                      concat("finding the entry ", name));
    return entry;
  }

private:
  Owned<CUmod_st *, &Library::unloadModule> module;
};

class Stream final : public GpuStream {
public:
  explicit Stream(const Context &context)
      : context(context), api(context.api), stream(context), done(context) {
    context.call(api.createStream, &stream.handle, NonBlockingStream);
    context.call(api.createEvent, &done.handle, SleepingEvent | UntimedEvent);
  }
  ~Stream() override { context.attempt(api.waitForStream, stream.handle); }

  void zero(GpuBuffer &buffer, size_t bytes) override {
    context.call(api.fill, buffer.handle(), 0, bytes, stream.handle);
  }
  void write(GpuBuffer &buffer, size_t offset,
             std::span<const std::byte> bytes) override {
    context.call(api.upload, buffer.handle() + offset, bytes.data(),
                 bytes.size(), stream.handle);
  }
  void read(GpuBuffer &buffer, size_t offset,
            std::span<std::byte> bytes) override {
    // A copy to pageable memory blocks, by spinning, until the kernels before
    // it are done.
    if (isComputing)
      finish();
    context.call(api.download, bytes.data(), buffer.handle() + offset,
                 bytes.size(), stream.handle);
  }
  void copy(GpuBuffer &to, size_t toOffset, GpuBuffer &from, size_t fromOffset,
            size_t bytes) override {
    context.call(api.copy, to.handle() + toOffset, from.handle() + fromOffset,
                 bytes, stream.handle);
  }

  void dispatch(GpuEntry &target, std::span<const uint64_t> arguments,
                int64_t workItems) override {
    const auto &entry = static_cast<Entry &>(target);
    int64_t blocks = (workItems - 1) / abi::workgroupSize + 1;
    if (entry.loopsOverGrid) {
      int64_t itemsPerThread = std::clamp<int64_t>(
          blocks / (context.multiprocessors * blocksToShareOut), 1,
          maxItemsPerThread);
      blocks = (blocks - 1) / itemsPerThread + 1;
    }
    pointers.clear();
    for (const uint64_t &argument : arguments)
      pointers.push_back(const_cast<uint64_t *>(&argument));
    context.call(api.launch, entry.function, blocks, 1, 1, abi::workgroupSize,
                 1, 1, 0, stream.handle, pointers.data(), nullptr);
    isComputing = true;
  }

  /// Waiting for the stream itself would spin, unless the flags of the context
  /// were changed for everything else that shares it.
  void finish() override {
    context.call(api.recordEvent, done.handle, stream.handle);
    Status status = Status::NotReady;
    if (spinUntil([&] {
          status = context.attempt(api.queryEvent, done.handle);
          return status != Status::NotReady;
        }))
      api.check(status, api.queryEvent.symbol);
    else
      context.call(api.waitForEvent, done.handle);
    isComputing = false;
  }

private:
  const Context &context;
  const Library &api;
  Owned<CUstream_st *, &Library::destroyStream> stream;
  Owned<CUevent_st *, &Library::destroyEvent> done;
  std::vector<void *> pointers;
  bool isComputing = false;
};

} // namespace

std::unique_ptr<GpuBuffer> Context::allocate(size_t bytes) {
  return std::make_unique<Buffer>(*this, bytes);
}

/// The PTX itself says how each instruction rounds.
std::unique_ptr<GpuModule> Context::load(const Code &code, Precision) {
  return std::make_unique<Module>(*this, code);
}

std::unique_ptr<GpuStream> Context::makeStream() {
  return std::make_unique<Stream>(*this);
}

std::unique_ptr<GpuContext> cuda::openContext(const Library &api,
                                              DeviceId device,
                                              unsigned multiprocessors) {
  return std::make_unique<Context>(api, device, multiprocessors);
}
