// An open CUDA device.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_CUDA_CONTEXT_H
#define KYBOS_LIB_RUNTIME_DRIVERS_CUDA_CONTEXT_H

#include "Drivers/CUDA/Library.h"
#include "Drivers/Common/Gpu.h"

namespace kybos::cuda {

class Inlet;

/// Uses the device's primary context, as the CUDA runtime does, so addresses
/// mean the same to PyTorch and CuPy. The context is never released.
class Context final : public detail::GpuContext {
public:
  Context(const Library &api, DeviceId device, unsigned multiprocessors);
  ~Context() override;

  std::unique_ptr<detail::GpuBuffer> allocate(size_t bytes) override;
  std::unique_ptr<detail::GpuModule> load(const Code &code, Precision) override;
  std::unique_ptr<detail::GpuStream> makeStream() override;
  NativeHandles nativeHandles() override;
  void followDefaultStream() override;

  Inlet &inlet() const { return *foreignWork; }

  /// Calls a function in this context, and leaves the thread as it was.
  ///
  /// While any thread captures a graph, CUDA by default lets an allocation or a
  /// wait on any other ruin that capture. Kybos's streams are never part of
  /// one, so its calls are safe, and the relaxed mode says so.
  template <typename Signature, typename... Arguments>
  Status attempt(const Function<Signature> &function,
                 Arguments... arguments) const noexcept {
    if (Status status = api.pushContext(primary); status != Status::Success)
      return status;
    CaptureMode mode = CaptureMode::Relaxed;
    Status status = api.exchangeCaptureMode(&mode);
    if (status == Status::Success) {
      status = function(arguments...);
      api.exchangeCaptureMode(&mode);
    }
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
  std::unique_ptr<Inlet> foreignWork;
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

using OwnedEvent = Owned<CUevent_st *, &Library::destroyEvent>;
using OwnedStream = Owned<CUstream_st *, &Library::destroyStream>;

struct Entry final : detail::GpuEntry {
  CUfunc_st *function = nullptr;
  /// Whether any grid runs all of its work items.
  bool loopsOverGrid = false;
};

} // namespace kybos::cuda

#endif // KYBOS_LIB_RUNTIME_DRIVERS_CUDA_CONTEXT_H
