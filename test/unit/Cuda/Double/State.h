// What the double's functions share.

#ifndef KYBOS_TEST_UNIT_CUDA_DOUBLE_STATE_H
#define KYBOS_TEST_UNIT_CUDA_DOUBLE_STATE_H

#include "Double.h"
#include "Ptx/Ptx.h"

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

namespace fake {

/// Thrown to make a call fail. With a rule, the caller is at fault.
struct Refusal {
  Status status;
  std::string rule;
};

inline void require(bool holds, Status status, const char *rule) {
  if (!holds)
    throw Refusal{status, rule};
}

struct Block {
  Address address;
  size_t size;
  std::shared_ptr<std::byte> bytes;
};

/// A device with its primary context, whose handle is this object's address.
struct Context {
  /// Ten times the major number plus the minor one.
  unsigned capability;
  size_t freeBytes;
  bool isRetained = false;
  Status dueError = Status::Success;
  Status stickyError = Status::Success;
  std::map<Address, Block> blocks;
  std::shared_ptr<struct Stream> defaultStream;

  /// The allocation that holds all of a range, or null.
  const Block *find(Address address, size_t bytes) const;
};

using Lock = std::unique_lock<std::mutex>;

struct Stream {
  Context *context;
  /// Whether the default stream waits for it.
  bool isBlocking = false;
  /// Each runs under the lock, and may let go of it for a while.
  std::deque<std::function<void(Lock &)>> work;
  size_t queued = 0;
  size_t done = 0;
  bool isRunning = false;
};

struct Event {
  Context *context;
  std::shared_ptr<Stream> stream;
  /// How much of the stream's work it captured.
  size_t mark = 0;
  bool wasQueried = false;
};

struct Module {
  Context *context;
  ptx::Module code;
};

struct Function {
  std::weak_ptr<Module> module;
  const ptx::Kernel *kernel;
  std::string name;
};

/// Handles are never reused, so a stale one always shows.
template <typename Handle, typename Object>
struct Handles {
  Handle *add(Object object) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    auto *handle = reinterpret_cast<Handle *>(next += 16);
    live[handle] = std::make_shared<Object>(std::move(object));
    return handle;
  }
  std::shared_ptr<Object> at(Handle *handle) const {
    require(live.contains(handle), Status::InvalidHandle,
            "the handle is null, destroyed or was never made");
    return live.at(handle);
  }

  std::map<Handle *, std::shared_ptr<Object>> live;
  uintptr_t next = 0x1000;
};

struct State {
  std::mutex mutex;
  std::condition_variable streamIsIdle;
  std::deque<Context> devices;
  Handles<CUstream_st, Stream> streams;
  Handles<CUevent_st, Event> events;
  Handles<CUmod_st, Module> modules;
  Handles<CUfunc_st, Function> functions;
  size_t pending = 0;
  size_t threadsLaunched = 0;
  std::vector<LaunchRecord> launches;
  bool skipsKernels = false;
  bool holdsStreams = false;
  /// The sizes of pinned allocations.
  std::map<const std::byte *, size_t> pinned;
  /// By whether the host's memory was pinned.
  std::array<size_t, 2> copiedBytes{};
  CUstream_st *capturing = nullptr;
  bool isCaptureIntact = true;
};

State &state();

enum class Needs : uint8_t { Nothing, Initialization };

/// Runs the body of an entry point under the lock, after the rules that all of
/// them share.
Status call(const char *symbol, const std::function<void(Lock &)> &body,
            Needs needs = Needs::Initialization);
void markInitialized();

/// The calling thread's context, which must exist and be in working order.
Context &currentContext();
Context &findDevice(DeviceId device);

/// The object must belong to the current context.
template <typename Handle, typename Object>
std::shared_ptr<Object> findHere(const Handles<Handle, Object> &handles,
                                 Handle *handle) {
  std::shared_ptr<Object> object = handles.at(handle);
  require(object->context == &currentContext(), Status::InvalidHandle,
          "the handle belongs to another context");
  return object;
}

/// The stream must belong to the current context.
void enqueue(CUstream_st *stream, std::function<void(Lock &)> work);

} // namespace fake

#endif // KYBOS_TEST_UNIT_CUDA_DOUBLE_STATE_H
