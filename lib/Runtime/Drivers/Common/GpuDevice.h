// The runtime's driver interface on top of Gpu.h.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUDEVICE_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUDEVICE_H

#include "Devices/VendorGuard.h"
#include "Drivers/Common/Abandonment.h"
#include "Drivers/Common/BufferPool.h"
#include "Drivers/Common/GpuCopier.h"
#include "Drivers/Common/GpuMemory.h"
#include "Drivers/Common/LoopGate.h"
#include "kybos/Runtime/Error.h"

namespace kybos::detail {

/// Its locks are taken only within VendorCalls, so never by a forked child.
class GpuDevice final : public DeviceDriver {
public:
  using Commands = std::function<void(GpuStream &)>;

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
  void execute(const Commands &record);
  void executeHostCopy(const Commands &record);
  /// The same for a launch, whose wait may be abandoned. So the commands may
  /// read only into what `own` has made.
  void execute(const Commands &record, const LaunchControl &control,
               bool hasLoops);
  /// A driver allocates a kernel's stacks when it is dispatched.
  void dispatch(GpuStream &stream, GpuEntry &entry,
                std::span<const uint64_t> arguments, int64_t workItems);

  /// Makes an object that outlives any abandoned work.
  template <typename T, typename... Arguments>
  DevicePointer<T> own(Arguments &&...arguments) {
    return {new T{std::forward<Arguments>(arguments)...}, {&abandonment}};
  }

  /// Destroys what the driver would free only after the running kernels, with
  /// no wait for them. Call it within VendorCalls.
  template <typename T>
  void discard(T object) {
    gate.discard(own<T>(std::move(object)));
  }

  /// Hold this, within VendorCalls, for any other call that may wait for them.
  LoopGate::Pass betweenLoops() { return {gate, LoopGate::User::Calls}; }

  /// Calls `make` again, with the pool emptied, if memory runs out.
  template <typename Make>
  auto trimmingIfNeeded(Make make) -> decltype(make()) {
    try {
      return make();
    } catch (const OutOfMemoryError &) {
      freeUnused();
    }
    return make();
  }

private:
  friend class GpuMemory;
  void freeUnused();
  BufferPool::Block takeBlock(size_t bytes);
  std::unique_ptr<GpuStream> takeStream();
  void keepIdle(std::unique_ptr<GpuStream> stream);
  void execute(const Commands &record, std::function<void()> watch);

  const GpuDescription facts;
  Abandonment abandonment;
  std::mutex mutex;
  std::unique_ptr<GpuContext> opened;
  std::vector<std::unique_ptr<GpuStream>> idleStreams;
  LoopGate gate;
  BufferPool pool;
  GpuCopier copier{*this};
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUDEVICE_H
