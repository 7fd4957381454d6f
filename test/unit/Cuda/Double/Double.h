// A stand-in for libcuda.so.1 that enforces the driver API's documented rules.
//
// Work on a stream runs only when something waits for it, so a missing wait
// leaves stale bytes. Device addresses are no host addresses and are never
// reused. A broken rule aborts the process, unless `Violations` collects it.
//
//   FAKE_CUDA_DEVICES      the devices' compute capabilities, by default "8.6"
//   FAKE_CUDA_PROHIBITED   the number of a device that may not compute
//   FAKE_CUDA_UNITS        the number of multiprocessors, by default 2
//   FAKE_CUDA_THREADS      what each of those holds
//   FAKE_CUDA_VERSION      the driver's version, such as 12040

#ifndef KYBOS_TEST_UNIT_CUDA_DOUBLE_DOUBLE_H
#define KYBOS_TEST_UNIT_CUDA_DOUBLE_DOUBLE_H

#include "Drivers/CUDA/Api.h"

#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace fake {

using namespace kybos::cuda;

extern "C" {
#define KYBOS_DECLARE(name, symbol, parameters) Status symbol parameters;
// NOLINTNEXTLINE(readability-identifier-naming): the names are the driver's.
KYBOS_CUDA_FUNCTIONS(KYBOS_DECLARE)
#undef KYBOS_DECLARE
/// As another library in the process would call it.
Status cuCtxGetCurrent(CUctx_st **);
/// `countCalls`, for tests in Python.
size_t fakeCountCalls(const char *symbol);
}

/// While one lives, a broken rule only makes its call fail.
class Violations {
public:
  Violations();
  Violations(const Violations &) = delete;
  Violations &operator=(const Violations &) = delete;
  ~Violations();

  /// Those since the last call, one on each line.
  std::string take();
};

/// What is alive, on all devices.
struct Census {
  size_t contexts = 0;
  size_t allocations = 0;
  size_t streams = 0;
  size_t events = 0;
  size_t modules = 0;
  /// Work that nothing has waited for.
  size_t pending = 0;

  bool operator==(const Census &) const = default;
};

Census takeCensus();
/// Of one function, or of all.
size_t countCalls(const std::string &symbol = "");
/// Over all launches.
size_t countThreads();
/// Bytes that were copied to or from the host, with pinned memory or without.
size_t countCopiedBytes(bool isPinned);

struct LaunchRecord {
  std::string entry;
  unsigned blocks;
  /// What the PTX declares, for a thread and for a block.
  size_t localBytes;
  size_t sharedBytes;
};

/// Those since the last call.
std::vector<LaunchRecord> takeLaunches();
/// From now on kernels are recorded, but do nothing.
void skipKernels();
/// While this is set no stream gets on, as if each had an endless kernel.
/// Nor then does a call that a real driver makes wait for all streams.
void holdStreams(bool areHeld);

/// As if another library captured a graph from this stream, in the global mode.
void beginCapture(CUstream_st *stream);
/// Says whether the capture is intact.
bool endCapture();

/// Fails one call of a function, after letting `skipped` pass.
void failCall(const std::string &symbol, Status status, size_t skipped = 0);
/// Says whether a call was still due to fail.
bool cancelFailure();
/// The device's next kernel fails, and from then on all calls in its context.
void loseDevice(DeviceId device, Status status);
/// Leaves the device this much to allocate.
void setFreeMemory(DeviceId device, size_t bytes);

} // namespace fake
#pragma GCC visibility pop

#endif // KYBOS_TEST_UNIT_CUDA_DOUBLE_DOUBLE_H
