// What the public handles point to.

#ifndef KYBOS_LIB_RUNTIME_STATE_H
#define KYBOS_LIB_RUNTIME_STATE_H

#include "Queues/Scheduler.h"
#include "Threads/Published.h"
#include "kybos/Runtime/Scope.h"

namespace kybos::detail {

/// The runtime's way into the handles.
struct Access {
  template <typename Handle>
  static auto &state(const Handle &handle) {
    return *handle.state;
  }
  static const TaskPointer &task(const Event &event) { return event.state; }
  static Array makeArray(std::shared_ptr<Buffer> buffer, DType dtype,
                         Shape shape) {
    return {std::move(buffer), dtype, std::move(shape)};
  }
  /// The layout of `view`, at an offset in the memory of `home`.
  static Array moveView(Array view, const Array &home, int64_t offset) {
    view.state = home.state;
    view.start = offset;
    return view;
  }
  static Event makeEvent(TaskPointer task) {
    Event event;
    event.state = std::move(task);
    return event;
  }
};

struct DeviceState {
  Backend backend;
  std::shared_ptr<DeviceDriver> driver;
  std::string filterString;
  Published<Queue> defaultQueue;
  /// Empty once the device has passed its probe.
  Published<std::string> probeFault;
};

struct Offloaders;
struct AttachedOffloaders {
  /// The registry from which these were made.
  std::shared_ptr<const Offloaders> registry;
  std::vector<std::shared_ptr<Provider>> providers;

  /// Null if there is none.
  Provider *outermost() const;
};

struct QueueState {
  Device device;
  std::vector<std::string> targets;
  unsigned threads;
  std::shared_ptr<Lane> lane;
  Published<AttachedOffloaders> attached;
};

struct Buffer {
  /// None for a host operand.
  std::optional<Device> device;
  std::unique_ptr<Memory> memory;
  int64_t bytes = 0;
  Hazards hazards;
  /// The caller may touch the memory at any time, so no work on it can linger.
  bool isBorrowed = false;
};

inline bool isBorrowed(const Array &array) {
  return Access::state(array).isBorrowed;
}

struct LoadedCode {
  Device device;
  /// Either the provider's code that this was loaded from...
  std::weak_ptr<const Code> offered;
  /// ...or the best target of the queues for which the kernel keeps it.
  std::string bestTarget;
  /// Tells apart offered codes that share an owner.
  const Code *address = nullptr;
  std::string target;
  std::shared_ptr<Executable> executable;
};

struct ProgramState {
  Artifact artifact;
  Source source;
  uint64_t id;
  /// For each kernel.
  std::vector<Published<std::vector<LoadedCode>>> loaded;
};

/// One entry into a scope, which all of its nodes share.
struct Activation {
  Activation(Queue queue, size_t depth)
      : queue(std::move(queue)), depth(depth) {}

  Queue queue;
  size_t depth;
  TaskList tasks;
  std::atomic<bool> isOver{false};
};

/// A scope is one node for its queue and then one for each hook.
struct ScopeNode {
  std::shared_ptr<const ScopeNode> outer;
  std::shared_ptr<Activation> activation;
  std::shared_ptr<Hook> hook;
  std::shared_ptr<Provider> provider;
};

/// Null outside any scope.
const ScopeNode *innermostScopeNode();

std::vector<Use> declareUses(std::span<const Array> reads,
                             std::span<const Array> writes);

/// Queues a task, which the innermost scope will wait for.
Event enqueue(const Queue &queue, TaskPointer task, std::span<const Use> uses,
              Start start = Start::InBackground);

/// The current queue if it is on `device`, else the device's default one.
Queue preferredQueue(const Device &device);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_STATE_H
