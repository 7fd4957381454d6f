// The order of work, the same for every backend.
//
// A lane is a list of tasks that run one at a time. No thread owns it: a pool
// thread drains it in the background, and a thread that waits for a task runs
// the lane itself if nobody else has started. A task also waits for the tasks,
// in any lane, whose memory it shares. schedulerMutex guards all of this.

#ifndef KYBOS_LIB_RUNTIME_QUEUES_SCHEDULER_H
#define KYBOS_LIB_RUNTIME_QUEUES_SCHEDULER_H

#include "kybos/Runtime/Driver.h"
#include "kybos/Runtime/Queue.h"

#include <chrono>

namespace kybos::detail {

struct Lane;
using TaskPointer = std::shared_ptr<Task>;
using Poll = std::function<void(Progress)>;
/// How often a wait calls its thread's WaitObserver.
inline constexpr std::chrono::milliseconds pollPeriod(50);

/// A failure, which the tasks that were skipped for it share.
struct Fault {
  std::exception_ptr error;
  /// Tasks from this serial on were queued by someone who knew of the failure.
  uint64_t raisedAt = UINT64_MAX;
  /// Whether a queue's wait or a scope's end still has to raise it.
  bool isPending = true;
};

struct Dependency {
  enum Kind : uint8_t {
    /// It only has to be over.
    Order,
    /// Its failure is this task's too, unless it has been raised.
    Writer,
    /// Without it the memory holds nothing, so its failure never expires.
    Producer
  };
  TaskPointer task;
  Kind kind;
};

struct Task {
  enum Stage : uint8_t { Waiting, Running, Releasing, Done };

  /// Empty for a mere place in a queue.
  std::function<void(LaunchControl &)> work;
  /// Makes the work's effects count. It runs under schedulerMutex, unless the
  /// task has failed or been cancelled, and must not throw.
  std::function<void()> commit;
  std::vector<Dependency> dependencies;
  int64_t items = 0;
  /// Running it again from the start gives the same result.
  bool isRepeatable = false;
  /// Too short to need interrupting.
  bool isBrief = false;
  /// It stands for all the work before it in its lane.
  bool isMarker = false;

  // The scheduler sets the rest.
  std::shared_ptr<Lane> lane;
  uint64_t serial = 0;
  uint64_t submitter = 0;
  std::atomic<Stage> stage{Waiting};
  bool hasSleeper = false;
  /// It was cancelled by an interrupted wait, whose thread wants to get away.
  bool isInterrupted = false;
  std::shared_ptr<Fault> cancellation;
  std::shared_ptr<Fault> fault;
  std::chrono::steady_clock::time_point finishTime;
  LaunchControl control;

  bool isDone() const { return stage == Done; }
};

/// Tasks to wait for later. Those that no longer matter drop out.
using TaskList = std::vector<TaskPointer>;

/// The work that one buffer's next user may have to wait for.
struct Hazards {
  TaskPointer producer;
  TaskPointer writer;
  TaskList readers;
};

struct Use {
  enum Kind : uint8_t { Read, Update, Replace };
  Hazards *hazards;
  Kind kind;
};

enum class Start : uint8_t {
  InBackground,
  WhenAwaited,
  /// For work that takes less time than a handover: on this thread, if nothing
  /// holds it up.
  AtOnce
};

/// Appends `task` to `lane`, which is made if it is null or a parent process's,
/// and to `scopeTasks` if there is such a list.
void schedule(std::shared_ptr<Lane> &lane, const TaskPointer &task,
              std::span<const Use> uses, Start start, TaskList *scopeTasks);

/// Waits for the task and throws its failure.
void await(Task &task);
/// Waits for the task and throws its lane's first pending failure so far.
void awaitLane(Task &task);
/// Empties the list, waits for its tasks and, if asked, throws their first
/// pending failure.
void awaitAll(TaskList &tasks, bool raise);
void cancel(Task &task);
/// Cancels all tasks, later ones too, and waits for those that are running.
void cancelEverything(std::chrono::seconds patience);

/// These two are for running work, which `control` names.
///
/// Whether an interrupted thread, or the process's exit, has cancelled it.
bool isInterrupted(const LaunchControl &control);
/// Its task and those that are next in its lane, as far as nothing else holds
/// them up. Their work stays as it is until the running work returns.
TaskList readyTasksFrom(const LaunchControl &control, size_t most);

/// Work that holds a lane must not wait, since it might wait for itself.
void setInsideWork(bool isInside);

/// Installs this thread's WaitObserver and returns the one before.
const Poll *exchangePoll(const Poll *poll);
/// Null if this thread has no WaitObserver.
const Poll *currentPoll();

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_QUEUES_SCHEDULER_H
