// What a Queue and an Event point to.

#ifndef KYBOS_LIB_RUNTIME_QUEUES_QUEUESTATE_H
#define KYBOS_LIB_RUNTIME_QUEUES_QUEUESTATE_H

#include "Queues/Scheduler.h"
#include "Support/Access.h"
#include "Threads/Published.h"

namespace kybos::detail {

/// What the search for code keeps with each queue.
struct AttachedOffloaders;

struct QueueState {
  Device device;
  std::vector<std::string> targets;
  unsigned threads;
  std::shared_ptr<Lane> lane;
  Published<AttachedOffloaders> attached;
};

inline Event eventOf(TaskPointer task) {
  Event event;
  Access::pointer(event) = std::move(task);
  return event;
}

/// Queues a task, which the innermost scope will wait for.
Event enqueue(const Queue &queue, TaskPointer task, std::span<const Use> uses,
              Start start = Start::InBackground);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_QUEUES_QUEUESTATE_H
