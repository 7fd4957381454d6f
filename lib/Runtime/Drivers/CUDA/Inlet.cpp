#include "Drivers/CUDA/Inlet.h"

#include "kybos/Runtime/Error.h"

using namespace kybos;
using namespace kybos::cuda;

void Inlet::open() {
  if (!stream.handle)
    context.call(api.createStream, &stream.handle, NonBlockingStream);
  for (OwnedEvent *event : {&theirs, &arrived})
    if (!event->handle)
      context.call(api.createEvent, &event->handle,
                   SleepingEvent | UntimedEvent);
}

uintptr_t Inlet::handle() {
  std::lock_guard lock(mutex);
  open();
  return reinterpret_cast<uintptr_t>(stream.handle);
}

void Inlet::follow(uintptr_t other) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto *given = reinterpret_cast<CUstream_st *>(other);
  CaptureState state = CaptureState::None;
  Status status = context.attempt(api.getCaptureState, given, &state);
  // The default stream answers so while any blocking stream is captured.
  if (status == Status::JoinsCapture || state != CaptureState::None)
    throw DeviceError(
        "the CUDA stream is being captured into a graph, which Kybos's work "
        "cannot join; call Kybos before or after the capture");
  api.check(status, api.getCaptureState.symbol);

  std::lock_guard lock(mutex);
  open();
  if (given != stream.handle) {
    context.call(api.recordEvent, theirs.handle, given);
    context.call(api.holdStream, stream.handle, theirs.handle, 0);
  }
  context.call(api.recordEvent, arrived.handle, stream.handle);
  ++arrivals;
}

void Inlet::await() {
  if (arrivals != 0)
    context.call(api.waitForEvent, arrived.handle);
}

void Inlet::holdBack(CUstream_st *own, uint64_t &seen) {
  if (seen == arrivals)
    return;
  std::lock_guard lock(mutex);
  context.call(api.holdStream, own, arrived.handle, 0);
  seen = arrivals;
}
