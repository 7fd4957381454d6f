// An array's memory on a GPU device.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUMEMORY_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUMEMORY_H

#include "Arrays/DeviceMemory.h"
#include "Drivers/Common/Abandonment.h"
#include "Drivers/Common/BufferPool.h"

namespace kybos::detail {

class GpuDevice;

class GpuMemory final : public DeviceMemory {
public:
  /// Who else may have work on the memory, from fewest to most.
  enum class Sharing : uint8_t {
    None,
    DefaultStream,
    /// Only the driver knows when that work is over, so the pool cannot reuse
    /// the memory. Memory that another library owns is of this kind too.
    AnyStream
  };

  /// Another library's block has a capacity of 0.
  GpuMemory(GpuDevice &device, BufferPool::Block block,
            Sharing sharing = Sharing::None);

  std::byte *hostData() override { return nullptr; }
  uint64_t handle() override { return buffer().handle(); }
  void read(size_t offset, std::span<std::byte> bytes) override;
  void write(size_t offset, std::span<const std::byte> bytes) override;
  bool copyOnDevice(size_t offset, Memory &source, size_t sourceOffset,
                    size_t bytes) override;
  bool copyElementsOnDevice(const Array &destination, const Array &source,
                            bool overlaps) override;
  NativeHandles nativeHandles() override;

  GpuBuffer &buffer() { return *loan->block.buffer; }
  void share(Sharing sharing);
  /// Call this before commands that use the memory.
  void followSharers() const;

private:
  struct Loan {
    ~Loan();
    GpuDevice &device;
    BufferPool::Block block;
    std::atomic<Sharing> sharing;
  };

  /// Null unless it is on the same device.
  GpuMemory *findNeighbour(Memory &other) const;

  GpuDevice &device;
  DevicePointer<Loan> loan;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUMEMORY_H
