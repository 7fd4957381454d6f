#include "kybos/Runtime/CudaArrays.h"

#include "Arrays/Buffer.h"
#include "Drivers/CUDA/Inlet.h"
#include "Drivers/Common/GpuDevice.h"
#include "Support/Text.h"

using namespace kybos;
using namespace kybos::detail;

namespace {

class ForeignBuffer final : public GpuBuffer {
public:
  ForeignBuffer(uint64_t address, std::shared_ptr<void> owner)
      : address(address), owner(std::move(owner)) {}

  uint64_t handle() const override { return address; }
  NativeHandles nativeHandles() const override {
    return {{"address", address}};
  }

private:
  uint64_t address;
  std::shared_ptr<void> owner;
};

GpuDevice &driverOf(const Device &device) {
  auto *driver = dynamic_cast<GpuDevice *>(&device.driver());
  if (!driver || device.backend() != Backend::Cuda)
    throw ValueError(concat(device.filterString(), " is not a CUDA device"));
  return *driver;
}

template <typename Body>
auto withContext(const Device &device, Body body) {
  GpuDevice &driver = driverOf(device);
  VendorCalls calls(Backend::Cuda);
  return body(static_cast<cuda::Context &>(driver.context()));
}

} // namespace

int kybos::cudaOrdinal(const Device &device) {
  return std::stoi(driverOf(device).properties().details.at("ordinal"));
}

Device kybos::cudaDevice(int ordinal) {
  std::vector<Device> usable = devices("cuda");
  for (const Device &device : usable)
    if (cudaOrdinal(device) == ordinal)
      return device;
  // With none at all, selection knows why.
  if (usable.empty())
    return Device("cuda");
  throw DeviceError(
      concat("CUDA's device ", ordinal, " does not exist, is ",
             "hidden or is unusable; `kybos devices` says which"));
}

Device kybos::cudaDeviceAt(uint64_t address) {
  // The question needs no context, and opening one on another card costs
  // memory.
  Device first("cuda");
  VendorCalls calls(first.backend());
  static const cuda::Library api;
  int ordinal = 0;
  cuda::Status status = api.getPointerAttribute(
      &ordinal, cuda::PointerAttribute::Ordinal, address);
  if (status == cuda::Status::InvalidValue)
    throw ValueError(concat("the address ", address, " is not CUDA's memory"));
  api.check(status, api.getPointerAttribute.symbol);
  return cudaDevice(ordinal);
}

Array kybos::wrapCuda(const Device &device, uint64_t address, Shape shape,
                      DType dtype, Shape strides, std::shared_ptr<void> owner,
                      bool readOnly) {
  GpuDevice &driver = driverOf(device);
  // This checks the layout and finds the lowest address, and reads nothing.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  Array array = Array::wrap(reinterpret_cast<void *>(address), std::move(shape),
                            dtype, std::move(strides), nullptr, readOnly);
  Buffer &buffer = Access::state(array);
  buffer.device = device;
  if (array.size() == 0) {
    buffer.memory = driver.allocate(sizeof(uint64_t));
    return array;
  }
  BufferPool::Block block{std::make_unique<ForeignBuffer>(
                              buffer.memory->handle(), std::move(owner)),
                          0};
  buffer.memory = std::make_unique<GpuMemory>(driver, std::move(block),
                                              GpuMemory::Sharing::AnyStream);
  return array;
}

void kybos::followCudaStream(const Device &device, CudaStreamHandle stream) {
  withContext(device,
              [&](cuda::Context &context) { context.inlet().follow(stream); });
}

CudaStreamHandle kybos::cudaInlet(const Device &device) {
  return withContext(
      device, [](cuda::Context &context) { return context.inlet().handle(); });
}

uint64_t kybos::lendToCuda(const Array &array,
                           std::optional<CudaStreamHandle> stream) {
  driverOf(array.device());
  array.wait();
  auto &memory = static_cast<GpuMemory &>(array.memory());
  // Memory that came in, or from the pool, may still be another stream's.
  withContext(array.device(),
              [](cuda::Context &context) { context.inlet().await(); });
  memory.share(stream && *stream <= cuda::legacyStream
                   ? GpuMemory::Sharing::DefaultStream
                   : GpuMemory::Sharing::AnyStream);
  return memory.handle() + array.offset() * sizeOf(array.dtype());
}
