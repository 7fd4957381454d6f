// Orders Kybos's work after that of other libraries, with no wait on the host.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_CUDA_INLET_H
#define KYBOS_LIB_RUNTIME_DRIVERS_CUDA_INLET_H

#include "Drivers/CUDA/Context.h"

#include <mutex>

namespace kybos::cuda {

/// A stream with no work of its own, which waits for other libraries' streams.
/// Each of Kybos's streams waits for it in turn, whenever it has news.
class Inlet {
public:
  explicit Inlet(const Context &context)
      : context(context), api(context.api), stream(context), theirs(context),
        arrived(context) {}

  uintptr_t handle();
  /// Later commands follow what is now on that stream, which may be this one.
  void follow(uintptr_t other);
  /// Call this before each command. `seen` belongs to `own`, and starts at 0.
  void holdBack(CUstream_st *own, uint64_t &seen);

  /// Waits on the host for all that later commands would follow.
  void await();

private:
  void open();

  const Context &context;
  const Library &api;
  std::mutex mutex;
  /// These are made on first use.
  OwnedStream stream;
  OwnedEvent theirs;
  OwnedEvent arrived;
  std::atomic<uint64_t> arrivals{0};
};

} // namespace kybos::cuda

#endif // KYBOS_LIB_RUNTIME_DRIVERS_CUDA_INLET_H
