// What a backend implements. Every call blocks until it is done and may come
// from any thread: order, asynchrony, errors and fork belong to the queue.

#ifndef KYBOS_RUNTIME_DRIVER_H
#define KYBOS_RUNTIME_DRIVER_H

#include "kybos/Runtime/Artifact.h"
#include "kybos/Runtime/Device.h"
#include "kybos/Runtime/KernelAbi.h"

#include <memory>

namespace kybos {

struct Launch;
struct LaunchRequest;

/// What running work shares with those who wait for it.
struct LaunchControl {
  /// As in abi::NativeFrame: 0 once the launch is cancelled.
  std::atomic<int64_t> stopAt{abi::noFailure};
  /// Kernels poll `stopAt`, so its cache line must not keep changing.
  std::array<std::byte, 64> padding{};
  std::atomic<int64_t> itemsDone{0};
};

/// A vendor's objects by name, as docs/gpu-drivers.md lists them.
using NativeHandles = std::map<std::string, uint64_t>;

/// One allocation on a device.
class Memory {
public:
  virtual ~Memory() = default;
  /// Null unless the host can address the memory directly.
  virtual std::byte *hostData() = 0;
  /// What a kernel's `memory` slot holds: an address or the driver's handle.
  virtual uint64_t handle() = 0;
  virtual void read(size_t offset, std::span<std::byte> bytes) = 0;
  virtual void write(size_t offset, std::span<const std::byte> bytes) = 0;
  /// Copies between ranges that do not overlap, if the bytes can stay on the
  /// device, and says whether it did.
  virtual bool copyOnDevice(size_t /*offset*/, Memory & /*source*/,
                            size_t /*sourceOffset*/, size_t /*bytes*/) {
    return false;
  }
  virtual NativeHandles nativeHandles() { return {{"address", handle()}}; }
};

/// A kernel that is ready to run.
class Executable {
public:
  virtual ~Executable() = default;
  /// Called on the launching thread, to throw what can be known there.
  virtual void check(const LaunchRequest &) {}
  /// Whether the launch is sure to end sooner than another thread could take it
  /// over. It then runs on the launching thread, and cannot be interrupted.
  virtual bool isBrief(const LaunchRequest &) const { return false; }
  /// Whether `run` fills tallies and banks, and prints. A launch that needs
  /// this is refused without it.
  virtual bool collects() const { return false; }
  /// Called once the launch's operands are ready. It fails by throwing.
  virtual void run(const Launch &launch) = 0;
};

class DeviceDriver {
public:
  virtual ~DeviceDriver() = default;
  virtual const DeviceProperties &properties() const = 0;
  /// Throws OutOfMemoryError.
  virtual std::unique_ptr<Memory> allocate(size_t bytes, bool zeroed) = 0;
  virtual std::shared_ptr<Executable> load(const Code &code) = 0;
  /// Work that is started with these must be over before `Queue::submit`'s
  /// function returns.
  virtual NativeHandles nativeHandles() { return {}; }
};

struct Discovery {
  std::vector<std::unique_ptr<DeviceDriver>> devices;
  std::vector<UnusableDevice> unusable;
};

/// Adds a backend, whose name selectors know from then on. ValueError if the
/// name is taken or malformed.
///
/// `discover` runs when a selector first needs the backend, so that is where
/// to load a vendor's library. If it throws DeviceError, the backend is listed
/// as unusable for that reason.
Backend registerBackend(const BackendDescriptor &descriptor,
                        std::function<Discovery()> discover);

/// Replaces a backend's `discover`. ValueError if there is no such backend, or
/// it has been opened.
void registerDriver(Backend backend, std::function<Discovery()> discover);

/// `find` gives the user's "file:line", or nothing. A forked child's error says
/// with it where the parent opened a driver.
void setCallSiteFinder(std::function<std::string()> find);

} // namespace kybos

#endif // KYBOS_RUNTIME_DRIVER_H
