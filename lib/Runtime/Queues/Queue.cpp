#include "kybos/Runtime/Queue.h"

#include "Drivers/Native/NativeDriver.h"
#include "State.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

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
    if (std::ranges::count(device.targets(), options.target) == 0)
      throw ValueError(concat(device.filterString(), " does not run target '",
                              options.target, "'; it runs ",
                              join(device.targets())));
    state->targets = {options.target};
  }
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
  if (const TaskPointer &awaited = Access::task(event)) {
    auto task = std::make_shared<Task>();
    task->dependencies.push_back({awaited, Dependency::Writer});
    enqueue(*this, std::move(task), {});
  }
}

std::vector<Use> detail::declareUses(std::span<const Array> reads,
                                     std::span<const Array> writes) {
  std::vector<Use> uses;
  for (const Array &array : reads)
    uses.push_back({&Access::state(array).hazards, Use::Read});
  for (const Array &array : writes) {
    if (array.isReadOnly())
      throw ValueError("the work would write a read-only array");
    uses.push_back({&Access::state(array).hazards, Use::Update});
  }
  return uses;
}

Event Queue::submit(std::function<void()> work, std::span<const Array> reads,
                    std::span<const Array> writes) const {
  std::vector<Use> uses = declareUses(reads, writes);
  std::vector<Array> arrays(reads.begin(), reads.end());
  arrays.insert(arrays.end(), writes.begin(), writes.end());
  bool waits = std::ranges::any_of(arrays, isBorrowed);
  auto task = std::make_shared<Task>();
  task->work = [work = std::move(work), arrays](LaunchControl &) { work(); };
  Event event = enqueue(*this, std::move(task), uses,
                        waits ? Start::WhenAwaited : Start::InBackground);
  if (waits)
    event.wait();
  return event;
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
  return Access::makeEvent(std::move(task));
}
