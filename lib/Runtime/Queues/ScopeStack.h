// A thread's stack of scopes, which says where work goes and who waits for it.

#ifndef KYBOS_LIB_RUNTIME_QUEUES_SCOPESTACK_H
#define KYBOS_LIB_RUNTIME_QUEUES_SCOPESTACK_H

#include "Queues/Scheduler.h"
#include "kybos/Runtime/Scope.h"

namespace kybos::detail {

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

/// The current queue, unless that would first have to open a device.
std::optional<Queue> peekCurrentQueue();

/// The current queue if it is on `device`, else the device's default one.
Queue preferredQueue(const Device &device);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_QUEUES_SCOPESTACK_H
