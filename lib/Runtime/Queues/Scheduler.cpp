#include "Queues/Scheduler.h"

#include "Threads/Locks.h"
#include "Threads/ThreadPool.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Interruptible.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <utility>

using namespace kybos;
using namespace kybos::detail;

/// A forked child leaves the lanes that it inherits to one side, and runs them
/// only as far as it needs their results. Marks are epochs, not flags, so that
/// those of the parent's threads mean nothing there.
struct detail::Lane {
  uint64_t createdIn = processEpoch();
  uint64_t runningIn = 0;
  uint64_t drainingIn = 0;
  std::list<TaskPointer> tasks;
  /// By serial. A task would keep its lane alive.
  std::vector<std::pair<uint64_t, std::shared_ptr<Fault>>> faults;

  bool isRunning() const { return runningIn == processEpoch(); }
};

namespace {

using Lock = std::unique_lock<std::mutex>;

constinit PerProcess<std::condition_variable> taskDone;
constinit PerProcess<std::vector<Task *>> runningTasks;
constinit bool isEverythingCancelled = false;
constinit uint64_t nextSerial = 1;
/// Names a thread by the serial of its first task.
constinit thread_local uint64_t thisSubmitter = 0;
constinit thread_local const Poll *thisPoll = nullptr;
constinit thread_local bool isInsideWork = false;
constinit thread_local const Task *thisTask = nullptr;

void complete(Lock &lock, Task &task, const Poll *poll);

std::shared_ptr<Fault> makeFault(std::exception_ptr error) {
  return std::make_shared<Fault>(Fault{std::move(error)});
}

std::shared_ptr<Fault> makeCancellation(const char *message) {
  return makeFault(std::make_exception_ptr(CancelledError(message)));
}

void markRaised(Fault &fault) {
  fault.raisedAt = std::min(fault.raisedAt, nextSerial);
  fault.isPending = false;
}

bool hasPendingFault(const Task &task) {
  return task.isDone() && task.fault && task.fault->isPending;
}

/// One wait can throw only one failure. The others stay with their arrays and
/// events, but do not surprise a later wait.
void raiseFirstPending(const std::vector<std::shared_ptr<Fault>> &faults) {
  auto first = std::ranges::find_if(faults, &Fault::isPending);
  if (first == faults.end())
    return;
  for (const std::shared_ptr<Fault> &fault : faults)
    fault->isPending = false;
  markRaised(**first);
  std::rethrow_exception((*first)->error);
}

void remember(TaskList &tasks, const TaskPointer &task) {
  if (tasks.size() == tasks.capacity()) {
    std::erase_if(tasks, [](const TaskPointer &old) {
      return old->isDone() && !hasPendingFault(*old);
    });
    tasks.reserve(2 * tasks.size());
  }
  tasks.push_back(task);
}

void refuseInsideWork() {
  if (isInsideWork)
    throw Error(
        "queued work, or code that holds a queue's handles, cannot wait "
        "for a queue or read an array through one; use the array's "
        "memory directly");
}

std::shared_ptr<Fault> inheritFault(const Task &task) {
  for (const auto &[earlier, kind] : task.dependencies) {
    if (kind == Dependency::Order || !earlier->fault)
      continue;
    if (task.serial < earlier->fault->raisedAt)
      return earlier->fault;
    if (kind == Dependency::Producer)
      return makeFault(earlier->fault->error);
  }
  return nullptr;
}

void requestStop(Task &task) {
  if (task.isDone() || task.cancellation)
    return;
  task.cancellation = makeCancellation("the work was cancelled");
  task.control.stopAt = 0;
}

/// Runs the work, if it should run, and lets go of what it holds. Both may call
/// user code.
void execute(Lock &lock, Task &task) {
  task.fault = inheritFault(task);
  if (isEverythingCancelled)
    requestStop(task);
  bool shouldRun = !task.fault && !task.cancellation;
  if (!task.work)
    return;
  task.stage = Task::Running;
  runningTasks.get().push_back(&task);
  lock.unlock();
  if (shouldRun) {
    DefaultFloatModes modes;
    isInsideWork = true;
    thisTask = &task;
    try {
      task.work(task.control);
    } catch (const std::bad_alloc &) {
      task.fault = makeFault(std::make_exception_ptr(
          OutOfMemoryError("the host ran out of memory")));
    } catch (...) {
      task.fault = makeFault(std::current_exception());
    }
    thisTask = nullptr;
    isInsideWork = false;
  }
  task.stage = Task::Releasing;
  task.work = nullptr;
  lock.lock();
  std::erase(runningTasks.get(), &task);
}

void runFront(Lock &lock, Lane &lane) {
  TaskPointer task = lane.tasks.front();
  lane.runningIn = processEpoch();
  for (const Dependency &dependency : task->dependencies)
    complete(lock, *dependency.task, nullptr);

  // A task that has started was cut off by a fork.
  if (task->stage == Task::Running) {
    task->control.stopAt = abi::noFailure;
    task->control.itemsDone = 0;
    if (!task->isRepeatable)
      task->cancellation = makeCancellation(
          "the process forked while this work was changing its arrays; wait "
          "for it before forking");
  }
  if (task->stage != Task::Releasing)
    execute(lock, *task);

  if (task->cancellation)
    task->fault = task->cancellation;
  if (auto commit = std::exchange(task->commit, nullptr);
      commit && !task->fault)
    commit();
  task->dependencies.clear();
  task->finishTime = std::chrono::steady_clock::now();
  while (!lane.faults.empty() && !lane.faults.back().second->isPending)
    lane.faults.pop_back();
  if (task->fault)
    lane.faults.emplace_back(task->serial, task->fault);
  lane.tasks.pop_front();
  lane.runningIn = 0;
  task->stage = Task::Done;
  if (task->hasSleeper || isEverythingCancelled)
    taskDone.get().notify_all();
}

/// Whether a pool thread will see to the lane.
bool drainInBackground(const std::shared_ptr<Lane> &lane) {
  if (lane->drainingIn != processEpoch() && runInBackground([lane] {
        Lock lock(schedulerMutex());
        while (!lane->tasks.empty() && !lane->isRunning())
          runFront(lock, *lane);
        lane->drainingIn = 0;
      }))
    lane->drainingIn = processEpoch();
  return lane->drainingIn == processEpoch();
}

const Task *findUnfinishedDependency(const Task &task) {
  for (const Dependency &dependency : task.dependencies)
    if (!dependency.task->isDone())
      return dependency.task.get();
  return nullptr;
}

bool endsAtOnce(const Task &task) {
  return (task.isBrief || !task.work) && !findUnfinishedDependency(task);
}

/// Of the work that holds `task` up.
Progress progressBefore(const Task &task) {
  const Task *front = task.lane->tasks.front().get();
  while (const Task *dependency = findUnfinishedDependency(*front))
    front = dependency->lane->tasks.front().get();
  return {front->control.itemsDone, front->items};
}

/// The interruption is this thread's notice of these cancellations.
void cancelOwnWorkUpTo(const Task &last) {
  for (const TaskPointer &task : last.lane->tasks) {
    if (task->serial > last.serial)
      break;
    task->isInterrupted |= task->submitter == thisSubmitter;
    if (task->submitter != thisSubmitter || task->cancellation)
      continue;
    requestStop(*task);
    markRaised(*task->cancellation);
    for (const Dependency &dependency : task->dependencies)
      if (dependency.task->lane != last.lane)
        cancelOwnWorkUpTo(*dependency.task);
  }
}

void callPoll(Lock &lock, Task &task, const Poll &poll) {
  Progress progress = progressBefore(task);
  lock.unlock();
  try {
    poll(progress);
  } catch (...) {
    lock.lock();
    cancelOwnWorkUpTo(task);
    requestStop(task);
    task.isInterrupted = true;
    // Running work may be using the caller's memory. Waiting work never will.
    if (task.stage != Task::Waiting)
      complete(lock, task, nullptr);
    throw;
  }
  lock.lock();
}

void complete(Lock &lock, Task &task, const Poll *poll) {
  if (task.isDone())
    return;
  auto isDone = [&] { return task.isDone(); };
  Lane &lane = *task.lane;
  bool hasSpun = false;
  while (!isDone()) {
    // A thread that has to poll cannot also run a kernel.
    if (!lane.isRunning() && (!poll || endsAtOnce(*lane.tasks.front()) ||
                              !drainInBackground(task.lane))) {
      runFront(lock, lane);
    } else if (!std::exchange(hasSpun, true)) {
      lock.unlock();
      spinUntil(isDone);
      lock.lock();
    } else {
      task.hasSleeper = true;
      if (!taskDone.get().wait_for(lock, pollPeriod, isDone) && poll)
        callPoll(lock, task, *poll);
    }
  }
  if (!lane.tasks.empty() && !lane.isRunning() &&
      lane.createdIn == processEpoch())
    drainInBackground(task.lane);
}

Lock completeForCaller(Task &task) {
  if (!task.isDone())
    refuseInsideWork();
  Lock lock(schedulerMutex());
  complete(lock, task, thisPoll);
  return lock;
}

void addDependencies(Task &task, const Use &use) {
  auto add = [&](const TaskPointer &earlier, Dependency::Kind kind) {
    if (earlier &&
        (!earlier->isDone() || (earlier->fault && kind != Dependency::Order)))
      task.dependencies.push_back({earlier, kind});
  };
  if (use.kind == Use::Replace) {
    add(use.hazards->writer, Dependency::Order);
  } else {
    add(use.hazards->producer, Dependency::Producer);
    add(use.hazards->writer, Dependency::Writer);
  }
  if (use.kind != Use::Read)
    for (const TaskPointer &reader : use.hazards->readers)
      add(reader, Dependency::Order);
}

void recordUse(const TaskPointer &task, const Use &use) {
  if (use.kind == Use::Read)
    return remember(use.hazards->readers, task);
  use.hazards->readers.clear();
  use.hazards->writer = task;
  if (use.kind == Use::Replace)
    use.hazards->producer = task;
}

const Task *findRunning(const LaunchControl &control) {
  for (const Task *task : runningTasks.get())
    if (&task->control == &control)
      return task;
  return nullptr;
}

bool waitsOnlyForItsLane(const Task &task) {
  return std::ranges::all_of(task.dependencies, [&](const Dependency &earlier) {
    return earlier.task->isDone() ? !earlier.task->fault
                                  : earlier.task->lane == task.lane;
  });
}

} // namespace

void detail::schedule(std::shared_ptr<Lane> &lane, const TaskPointer &task,
                      std::span<const Use> uses, Start start,
                      TaskList *scopeTasks) {
  if (start == Start::WhenAwaited)
    refuseInsideWork();
  Lock lock(schedulerMutex());
  if (!lane || lane->createdIn != processEpoch())
    lane = std::make_shared<Lane>();
  task->lane = lane;
  task->serial = nextSerial++;
  if (thisSubmitter == 0)
    thisSubmitter = task->serial;
  task->submitter = thisSubmitter;
  for (const Use &use : uses)
    addDependencies(*task, use);
  lane->tasks.push_back(task);
  for (const Use &use : uses)
    recordUse(task, use);
  if (scopeTasks)
    remember(*scopeTasks, task);

  bool mayRunHere = !task->work || (start == Start::AtOnce && !isInsideWork);
  if (mayRunHere && lane->tasks.size() == 1 && endsAtOnce(*task))
    complete(lock, *task, nullptr);
  else if (start != Start::WhenAwaited && !lane->isRunning())
    drainInBackground(lane);
}

void detail::await(Task &task) {
  Lock lock = completeForCaller(task);
  if (task.fault) {
    markRaised(*task.fault);
    std::rethrow_exception(task.fault->error);
  }
}

void detail::awaitLane(Task &task) {
  Lock lock = completeForCaller(task);
  std::vector<std::shared_ptr<Fault>> faults;
  for (const auto &[serial, fault] : task.lane->faults)
    if (serial <= task.serial)
      faults.push_back(fault);
  raiseFirstPending(faults);
}

void detail::awaitAll(TaskList &tasks, bool raise) {
  TaskList taken;
  Lock lock(schedulerMutex());
  taken.swap(tasks);
  lock.unlock();
  // The last one first, so that an interruption cancels those before it too.
  for (auto task = taken.rbegin(); task != taken.rend(); ++task)
    if (!(*task)->isDone())
      completeForCaller(**task);
  lock.lock();
  std::vector<std::shared_ptr<Fault>> faults;
  for (const TaskPointer &task : taken)
    if (raise && task->fault)
      faults.push_back(task->fault);
  raiseFirstPending(faults);
}

void detail::cancel(Task &task) {
  Lock lock(schedulerMutex());
  requestStop(task);
}

void detail::cancelEverything(std::chrono::seconds patience) {
  Lock lock(schedulerMutex());
  isEverythingCancelled = true;
  for (Task *task : runningTasks.get())
    requestStop(*task);
  taskDone.get().wait_for(lock, patience,
                          [] { return runningTasks.get().empty(); });
}

bool detail::isInterrupted(const LaunchControl &control) {
  Lock lock(schedulerMutex());
  const Task *task = findRunning(control);
  return isEverythingCancelled || (task && task->isInterrupted);
}

void detail::throwIfInterrupted() {
  if (thisTask && thisTask->control.stopAt == 0)
    throw CancelledError("the work was cancelled");
  if (thisPoll && !isInsideWork)
    (*thisPoll)({});
}

TaskList detail::readyTasksFrom(const LaunchControl &control, size_t most) {
  Lock lock(schedulerMutex());
  TaskList ready;
  const Task *running = findRunning(control);
  if (!running)
    return ready;
  for (const TaskPointer &task : running->lane->tasks) {
    if (ready.size() == most || !task->work || task->cancellation ||
        !waitsOnlyForItsLane(*task))
      break;
    ready.push_back(task);
  }
  return ready;
}

void detail::setInsideWork(bool isInside) { isInsideWork = isInside; }

const Poll *detail::exchangePoll(const Poll *poll) {
  return std::exchange(thisPoll, poll);
}

const Poll *detail::currentPoll() { return thisPoll; }
