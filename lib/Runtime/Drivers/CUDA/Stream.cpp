#include "Drivers/CUDA/Stream.h"

#include "Drivers/CUDA/Inlet.h"
#include "Drivers/Common/StagedStream.h"
#include "Threads/Locks.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::cuda;
using namespace kybos::detail;

namespace {

/// A thread takes several items only once each multiprocessor has this many
/// blocks, so that the last of them leave it idle for little of the time.
constexpr int64_t blocksToShareOut = 64;
constexpr int64_t maxItemsPerThread = 8;

/// Its staging memory is pinned. A copy with pageable memory would block, by
/// spinning, until the kernels before it were done.
class CudaStream final : public StagedStream {
public:
  explicit CudaStream(const Context &context)
      : context(context), api(context.api), pinned(context), stream(context),
        ends{OwnedEvent(context), OwnedEvent(context)} {
    context.call(api.allocatePinned, &pinned.handle, 2 * halfBytes, 0);
    context.call(api.createStream, &stream.handle, NonBlockingStream);
    for (OwnedEvent &end : ends)
      context.call(api.createEvent, &end.handle, SleepingEvent | UntimedEvent);
  }
  ~CudaStream() override {
    // An abandoned stream may take long, and only an event's wait sleeps.
    for (OwnedEvent &end : ends)
      context.attempt(api.waitForEvent, end.handle);
    context.attempt(api.waitForStream, stream.handle);
  }

  void zero(GpuBuffer &buffer, size_t bytes) override {
    context.call(api.fill, buffer.handle(), 0, bytes, next());
  }
  void copy(GpuBuffer &to, size_t toOffset, GpuBuffer &from, size_t fromOffset,
            size_t bytes) override {
    context.call(api.copy, to.handle() + toOffset, from.handle() + fromOffset,
                 bytes, next());
  }

  void dispatch(GpuEntry &target, std::span<const uint64_t> arguments,
                int64_t workItems) override {
    const auto &entry = static_cast<Entry &>(target);
    int64_t blocks = (workItems - 1) / abi::workgroupSize + 1;
    if (entry.loopsOverGrid) {
      int64_t itemsPerThread = std::clamp<int64_t>(
          blocks / (context.multiprocessors * blocksToShareOut), 1,
          maxItemsPerThread);
      blocks = (blocks - 1) / itemsPerThread + 1;
    }
    pointers.clear();
    for (const uint64_t &argument : arguments)
      pointers.push_back(const_cast<uint64_t *>(&argument));
    context.call(api.launch, entry.function, blocks, 1, 1, abi::workgroupSize,
                 1, 1, 0, next(), pointers.data(), nullptr);
  }

private:
  std::byte *staging() override {
    return static_cast<std::byte *>(pinned.handle);
  }
  void upload(GpuBuffer &to, size_t offset, size_t place,
              size_t bytes) override {
    context.call(api.upload, to.handle() + offset, staging() + place, bytes,
                 next());
  }
  void download(size_t place, GpuBuffer &from, size_t offset,
                size_t bytes) override {
    context.call(api.download, staging() + place, from.handle() + offset, bytes,
                 next());
  }

  void start() override {
    context.call(api.recordEvent, ends[currentHalf()].handle, stream.handle);
  }

  /// Waiting for the stream itself would spin, unless the flags of the context
  /// were changed for everything else that shares it.
  void await(unsigned half) override {
    auto isDone = [&] {
      Status status = context.attempt(api.queryEvent, ends[half].handle);
      if (status != Status::NotReady)
        api.check(status, api.queryEvent.symbol);
      return status == Status::Success;
    };
    if (watch)
      pollUntil(isDone);
    else if (!spinUntil(isDone))
      context.call(api.waitForEvent, ends[half].handle);
  }

  /// The handle, for a command that follows other libraries' work so far.
  CUstream_st *next() {
    context.inlet().holdBack(stream.handle, arrivalsSeen);
    return stream.handle;
  }

  const Context &context;
  const Library &api;
  Owned<void *, &Library::freePinned> pinned;
  OwnedStream stream;
  /// Where each half's commands end.
  std::array<OwnedEvent, 2> ends;
  std::vector<void *> pointers;
  uint64_t arrivalsSeen = 0;
};

} // namespace

std::unique_ptr<GpuStream> cuda::makeStream(const Context &context) {
  return std::make_unique<CudaStream>(context);
}
