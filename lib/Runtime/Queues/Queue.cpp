#include "kybos/Runtime/Queue.h"

#include "Devices/DeviceState.h"
#include "Queues/QueueState.h"
#include "Queues/ScopeStack.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/NativeWidths.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

void Event::wait() const {
  if (state)
    state->isMarker ? awaitLane(*state) : await(*state);
}

bool Event::isDone() const { return !state || state->isDone(); }

void Event::cancel() const {
  if (state)
    detail::cancel(*state);
}

Progress Event::progress() const {
  if (!state)
    return {};
  bool succeeded = state->isDone() && !state->fault;
  return {succeeded ? state->items : state->control.itemsDone.load(),
          state->items};
}

double Event::secondsSince(const Event &earlier) const {
  if (!state || !earlier.state)
    throw ValueError("an event that no queue has recorded has no time");
  earlier.wait();
  wait();
  return std::chrono::duration<double>(state->finishTime -
                                       earlier.state->finishTime)
      .count();
}

Queue::Queue(const Device &device, const QueueOptions &options)
    : state(std::make_shared<QueueState>(QueueState{
          device, device.targets(), device.properties().computeUnits})) {
  if (options.threads != 0) {
    if (device.backend() != Backend::Native)
      throw ValueError(concat("a thread count applies to native devices, not ",
                              "to ", device.filterString()));
    if (options.threads > maxThreads)
      throw ValueError(concat("a queue can have at most ", maxThreads,
                              " threads, not ", options.threads));
    state->threads = options.threads;
  }
  if (!options.target.empty()) {
    if (std::ranges::count(device.targets(), fullTargetOf(options.target)) == 0)
      throw ValueError(concat(device.filterString(), " does not run target '",
                              options.target, "'; it runs ",
                              join(device.targets())));
    state->targets = {options.target};
  }
}

Queue Device::defaultQueue() const {
  return *state->defaultQueue.getOrMake([&] { return Queue(*this); });
}

Device Queue::device() const { return state->device; }
unsigned Queue::threads() const { return state->threads; }

const std::vector<std::string> &Queue::targets() const {
  return state->targets;
}

static TaskPointer makeMarker() {
  auto task = std::make_shared<Task>();
  task->isMarker = true;
  return task;
}

void Queue::wait() const {
  enqueue(*this, makeMarker(), {}, Start::WhenAwaited).wait();
}

Event Queue::record() const { return enqueue(*this, makeMarker(), {}); }

void Queue::waitFor(const Event &event) const {
  if (const TaskPointer &awaited = Access::pointer(event)) {
    auto task = std::make_shared<Task>();
    task->dependencies.push_back({awaited, Dependency::Writer});
    enqueue(*this, std::move(task), {});
  }
}

Queue Placement::queueOrCurrent() const {
  return chosen ? *chosen : getCurrentQueue();
}

WaitObserver::WaitObserver(std::function<void(Progress)> poll)
    : poll(std::move(poll)), outer(exchangePoll(&this->poll)) {}

WaitObserver::~WaitObserver() { exchangePoll(outer); }

void kybos::stopAllWork() { cancelEverything(std::chrono::seconds(2)); }

Event detail::enqueue(const Queue &queue, TaskPointer task,
                      std::span<const Use> uses, Start start) {
  const ScopeNode *scope = innermostScopeNode();
  schedule(Access::state(queue).lane, task, uses, start,
           scope ? &scope->activation->tasks : nullptr);
  return eventOf(std::move(task));
}
