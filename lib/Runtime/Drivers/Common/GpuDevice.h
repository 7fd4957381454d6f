// The runtime's driver interface on top of Gpu.h.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUDEVICE_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUDEVICE_H

#include "Devices/VendorGuard.h"
#include "Drivers/Common/BufferPool.h"
#include "kybos/Runtime/Error.h"

namespace kybos::detail {

class GpuMemory;

/// Its locks are taken only within VendorCalls, so never by a forked child.
class GpuDevice final : public DeviceDriver {
public:
  explicit GpuDevice(GpuDescription description);

  const DeviceProperties &properties() const override {
    return facts.properties;
  }
  std::unique_ptr<Memory> allocate(size_t bytes, bool zeroed) override;
  std::shared_ptr<Executable> load(const Code &code) override;
  NativeHandles nativeHandles() override;

  const GpuDescription &description() const { return facts; }
  Backend backend() const { return facts.backend; }
  /// For example "the vulkan device llvmpipe".
  std::string title() const;

  /// Opens the device if need be. Call it within VendorCalls.
  GpuContext &context();
  std::unique_ptr<GpuMemory> allocate(size_t bytes);
  /// Runs the commands that `record` gives to a stream, and waits for them.
  void execute(const std::function<void(GpuStream &)> &record);

  /// Calls `make` again, with the pool emptied, if memory runs out.
  template <typename Make>
  auto trimmingIfNeeded(Make make) {
    try {
      return make();
    } catch (const OutOfMemoryError &) {
      if (!pool.trim())
        throw;
    }
    return make();
  }

private:
  friend class GpuMemory;
  std::unique_ptr<GpuStream> takeStream();

  const GpuDescription facts;
  std::mutex mutex;
  std::unique_ptr<GpuContext> opened;
  std::vector<std::unique_ptr<GpuStream>> idleStreams;
  BufferPool pool;
};

class GpuMemory final : public Memory {
public:
  GpuMemory(GpuDevice &device, BufferPool::Block block);

  std::byte *hostData() override { return nullptr; }
  uint64_t handle() override { return buffer().handle(); }
  void read(size_t offset, std::span<std::byte> bytes) override;
  void write(size_t offset, std::span<const std::byte> bytes) override;
  bool copyOnDevice(size_t offset, Memory &source, size_t sourceOffset,
                    size_t bytes) override;
  NativeHandles nativeHandles() override;

  GpuBuffer &buffer() { return *loan->block.buffer; }

private:
  struct Loan {
    ~Loan() { pool.giveBack(std::move(block)); }
    BufferPool &pool;
    BufferPool::Block block;
  };

  GpuDevice &device;
  VendorPointer<Loan> loan;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUDEVICE_H
