// A stream whose host copies pass through memory that the device can reach.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_STAGEDSTREAM_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_STAGEDSTREAM_H

#include "Drivers/Common/Gpu.h"

namespace kybos::detail {

/// The staging memory has two halves, each with the commands that use it. The
/// host fills or empties one half while the device works on the other.
class StagedStream : public GpuStream {
public:
  static constexpr size_t halfBytes = 2 << 20;

  void write(GpuBuffer &buffer, size_t offset,
             std::span<const std::byte> bytes) final;
  void read(GpuBuffer &buffer, size_t offset, std::span<std::byte> bytes) final;
  void finish() final;

protected:
  /// The half that commands now belong to, 0 or 1.
  unsigned currentHalf() const { return current; }

  /// Both halves. A place is an offset in it.
  virtual std::byte *staging() = 0;
  virtual void upload(GpuBuffer &to, size_t offset, size_t place,
                      size_t bytes) = 0;
  virtual void download(size_t place, GpuBuffer &from, size_t offset,
                        size_t bytes) = 0;
  /// Sends the current half's commands to the device.
  virtual void start() = 0;
  /// Waits for a half that has been started.
  virtual void await(unsigned half) = 0;

private:
  struct Half {
    size_t used = 0;
    bool isStarted = false;
    /// Places, and where their bytes go.
    std::vector<std::pair<size_t, std::span<std::byte>>> reads;
  };

  /// The place and size of some staging memory, at most `wanted` bytes.
  std::pair<size_t, size_t> reserve(size_t wanted);
  void changeHalves();
  void empty(unsigned number);

  std::array<Half, 2> halves;
  unsigned current = 0;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_STAGEDSTREAM_H
