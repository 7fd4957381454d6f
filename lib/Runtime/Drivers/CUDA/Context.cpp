#include "Drivers/CUDA/Context.h"

#include "Drivers/CUDA/Inlet.h"
#include "Drivers/CUDA/Stream.h"
#include "Support/Text.h"

using namespace kybos;
using namespace kybos::cuda;
using namespace kybos::detail;

namespace {

constexpr size_t logBytes = 8192;

class CudaBuffer final : public GpuBuffer {
public:
  CudaBuffer(const Context &context, size_t bytes) : memory(context) {
    context.call(context.api.allocate, &memory.handle, bytes);
  }

  uint64_t handle() const override { return memory.handle; }
  NativeHandles nativeHandles() const override {
    return {{"address", memory.handle}};
  }

private:
  Owned<Address, &Library::free> memory;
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

} // namespace

Context::Context(const Library &api, DeviceId device, unsigned multiprocessors)
    : api(api), multiprocessors(multiprocessors), device(device),
      foreignWork(std::make_unique<Inlet>(*this)) {
  api.call(api.retainContext, &primary, device);
}

Context::~Context() = default;

std::unique_ptr<GpuBuffer> Context::allocate(size_t bytes) {
  return std::make_unique<CudaBuffer>(*this, bytes);
}

/// The PTX itself says how each instruction rounds.
std::unique_ptr<GpuModule> Context::load(const Code &code, Precision) {
  return std::make_unique<Module>(*this, code);
}

std::unique_ptr<GpuStream> Context::makeStream() {
  return cuda::makeStream(*this);
}

NativeHandles Context::nativeHandles() {
  return {{"device", device},
          {"context", reinterpret_cast<uintptr_t>(primary)}};
}

void Context::followDefaultStream() { inlet().follow(legacyStream); }
