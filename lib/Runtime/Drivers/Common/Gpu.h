// What Vulkan, OpenCL and CUDA each provide. Pooling, splitting, failures,
// sums, forks and exits are handled once, on top of this.
//
// Failures are DeviceError, or OutOfMemoryError where memory ran out. Any call
// may come from any thread, but a stream is used by one thread at a time.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPU_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPU_H

#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Runtime/Driver.h"

#include <chrono>

namespace kybos::detail {

/// No stream is using a buffer, an entry or a module when it is destroyed.
class GpuBuffer {
public:
  virtual ~GpuBuffer() = default;
  /// What an entry's memory argument holds.
  virtual uint64_t handle() const = 0;
  virtual NativeHandles nativeHandles() const = 0;
};

/// It is destroyed before its module.
class GpuEntry {
public:
  virtual ~GpuEntry() = default;
};

class GpuModule {
public:
  virtual ~GpuModule() = default;
  /// Called once for each entry, when it is first needed.
  virtual std::unique_ptr<GpuEntry> makeEntry(const std::string &name) = 0;
};

/// Commands that run in order, each seeing what those before it wrote. They may
/// be put off until `finish`, and the host's bytes stay valid until then. A
/// stream that has thrown is destroyed, and must then wait for what it began.
class GpuStream {
public:
  virtual ~GpuStream() = default;
  /// Clears the buffer's first bytes, a multiple of 8.
  virtual void zero(GpuBuffer &buffer, size_t bytes) = 0;
  /// None of these three is called with no bytes.
  virtual void write(GpuBuffer &buffer, size_t offset,
                     std::span<const std::byte> bytes) = 0;
  virtual void read(GpuBuffer &buffer, size_t offset,
                    std::span<std::byte> bytes) = 0;
  virtual void copy(GpuBuffer &to, size_t toOffset, GpuBuffer &from,
                    size_t fromOffset, size_t bytes) = 0;
  /// `arguments` is valid only in the call. `workItems` is from 1 to
  /// abi::maxDispatchItems, and has not been rounded up. If it throws
  /// OutOfMemoryError it has queued nothing, and the stream can go on.
  virtual void dispatch(GpuEntry &entry, std::span<const uint64_t> arguments,
                        int64_t workItems) = 0;
  virtual void finish() = 0;

  /// Set while the commands might never end. Each wait for the device must then
  /// call it every `watchPeriod`, and let what it throws pass.
  std::function<void()> watch;
  static constexpr std::chrono::milliseconds watchPeriod{50};
  /// Set while it is known to hold no commands, and so can be destroyed later.
  bool isEmpty = false;

protected:
  /// Such a wait, for an API that cannot sleep with a time limit.
  void pollUntil(const std::function<bool()> &isDone) const;
};

/// An open device.
class GpuContext {
public:
  virtual ~GpuContext() = default;
  virtual std::unique_ptr<GpuBuffer> allocate(size_t bytes) = 0;
  virtual std::unique_ptr<GpuModule> load(const Code &code,
                                          Precision precision) = 0;
  virtual std::unique_ptr<GpuStream> makeStream() = 0;
  virtual NativeHandles nativeHandles() = 0;
  /// For memory that other libraries share: orders all later commands after
  /// the work that is now on the API's default stream.
  virtual void followDefaultStream() {}
};

/// What a device that runs SPIR-V lacks. Each is the name of the feature, as
/// its API spells it, or empty if the device has it.
struct MissingSpirvFeatures {
  std::string_view f64;
  std::string_view int8;
  std::string_view storage8;
  std::string_view int16;
  std::string_view storage16;
};

/// The faults of a vendor's driver that Kybos works round. Most have none.
struct DriverQuirks {
  /// What a message calls the driver.
  std::string_view driver;
  /// It cuts all loops short once the work items that share a vector have made
  /// this many iterations in all. Code then reports abi::loopLimitSite.
  std::optional<int64_t> loopLimit;
  /// It ignores branches that nest deeper than this.
  std::optional<unsigned> nestingLimit;
  /// It miscompiles loops, floats and atomics, unless they take the detours
  /// that Vulkan code has for it.
  bool needsDetours = false;
};

/// All that is known of a device before it is opened.
struct GpuDescription {
  Backend backend;
  DeviceProperties properties;
  /// Runs when the device is first used, and again if it has thrown.
  std::function<std::unique_ptr<GpuContext>()> open;

  /// The items that occupy the whole device once. No chunk is made smaller to
  /// save time, since it would take as long.
  int64_t saturatingItems = 65536;
  /// The largest allocation, and the name of that limit for a message.
  uint64_t maxAllocation = UINT64_MAX;
  std::string_view maxAllocationName;
  std::optional<MissingSpirvFeatures> spirv;
  DriverQuirks quirks;
  /// The most that the arguments of an entry may take.
  uint64_t maxArgumentBytes = UINT64_MAX;
  /// Whether these may have to wait for another stream's kernel.
  bool hostCopiesWait = true;
  bool allocationsWait = false;
};

/// The driver must outlive its memory and its executables.
std::unique_ptr<DeviceDriver> makeGpuDriver(GpuDescription description);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPU_H
