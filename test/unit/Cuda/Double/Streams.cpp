// Streams and events.

#include "State.h"

#include <utility>

using namespace fake;

/// Runs the stream's work up to a mark. An error ends the context.
static void drain(Lock &lock, Stream &stream, size_t mark) {
  Context &context = *stream.context;
  state().streamIsIdle.wait(lock, [&] {
    return stream.done >= mark || !(stream.isRunning || state().holdsStreams);
  });
  if (stream.done >= mark && context.stickyError == Status::Success)
    return;
  if (stream.done >= mark)
    throw Refusal{context.stickyError};
  std::string rule;
  stream.isRunning = true;
  for (; stream.done < mark; ++stream.done, --state().pending) {
    auto work = std::move(stream.work.front());
    stream.work.pop_front();
    try {
      if (context.stickyError == Status::Success)
        work(lock);
    } catch (const Refusal &refusal) {
      context.stickyError = refusal.status;
      rule = refusal.rule;
    }
  }
  stream.isRunning = false;
  state().streamIsIdle.notify_all();
  if (context.stickyError != Status::Success)
    throw Refusal{context.stickyError, rule};
}

/// The default stream is here one like any other, with no implicit order.
static std::shared_ptr<Stream> findStream(CUstream_st *handle) {
  if (reinterpret_cast<uintptr_t>(handle) > legacyStream)
    return findHere(state().streams, handle);
  Context &context = currentContext();
  if (!context.defaultStream)
    context.defaultStream = std::make_shared<Stream>(Stream{&context});
  return context.defaultStream;
}

void fake::enqueue(CUstream_st *handle, std::function<void(Lock &)> work) {
  std::shared_ptr<Stream> stream = findStream(handle);
  stream->work.push_back(std::move(work));
  ++stream->queued;
  ++state().pending;
}

Status fake::cuStreamCreate(CUstream_st **stream, unsigned flags) {
  return call(__func__, [&](Lock &) {
    require(flags <= NonBlockingStream, Status::InvalidValue, "unknown flags");
    *stream = state().streams.add({&currentContext(), flags == 0});
  });
}

Status fake::cuStreamSynchronize(CUstream_st *handle) {
  return call(__func__, [&](Lock &lock) {
    std::shared_ptr<Stream> stream = findStream(handle);
    drain(lock, *stream, stream->queued);
  });
}

Status fake::cuStreamIsCapturing(CUstream_st *stream, CaptureState *capture) {
  return call(__func__, [&](Lock &) {
    if (findStream(stream) == currentContext().defaultStream &&
        state().capturing && findStream(state().capturing)->isBlocking)
      throw Refusal{Status::JoinsCapture};
    *capture = stream && stream == state().capturing ? CaptureState::Active
                                                     : CaptureState::None;
  });
}

/// It waits for what the event holds now, whatever is recorded later.
Status fake::cuStreamWaitEvent(CUstream_st *stream, CUevent_st *handle,
                               unsigned flags) {
  return call(__func__, [&](Lock &) {
    require(flags == 0, Status::InvalidValue, "unknown flags");
    enqueue(stream, [event = *state().events.at(handle)](Lock &lock) {
      if (event.stream)
        drain(lock, *event.stream, event.mark);
    });
  });
}

/// Its work stays pending, and an event can still wait for it.
Status fake::cuStreamDestroy_v2(CUstream_st *stream) {
  return call(__func__, [&](Lock &) {
    findHere(state().streams, stream);
    state().streams.live.erase(stream);
  });
}

Status fake::cuEventCreate(CUevent_st **event, unsigned flags) {
  return call(__func__, [&](Lock &) {
    require(flags <= (SleepingEvent | UntimedEvent), Status::InvalidValue,
            "unknown flags");
    *event = state().events.add({&currentContext()});
  });
}

Status fake::cuEventRecord(CUevent_st *event, CUstream_st *handle) {
  return call(__func__, [&](Lock &) {
    std::shared_ptr<Stream> stream = findStream(handle);
    *findHere(state().events, event) = {stream->context, stream,
                                        stream->queued};
  });
}

/// The first query finds nothing done, and each later one a piece more.
Status fake::cuEventQuery(CUevent_st *handle) {
  return call(__func__, [&](Lock &lock) {
    std::shared_ptr<Event> event = findHere(state().events, handle);
    std::shared_ptr<Stream> stream = event->stream;
    if (!stream)
      return;
    if (std::exchange(event->wasQueried, true) && !state().holdsStreams)
      drain(lock, *stream, std::min(stream->done + 1, event->mark));
    if (stream->done < event->mark)
      throw Refusal{Status::NotReady};
  });
}

Status fake::cuEventSynchronize(CUevent_st *handle) {
  return call(__func__, [&](Lock &lock) {
    Event event = *findHere(state().events, handle);
    if (event.stream)
      drain(lock, *event.stream, event.mark);
  });
}

Status fake::cuEventDestroy_v2(CUevent_st *event) {
  return call(__func__, [&](Lock &) {
    findHere(state().events, event);
    state().events.live.erase(event);
  });
}
