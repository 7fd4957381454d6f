// The caller's own code on a queue, in order with the work on its arrays.

#include "Arrays/Buffer.h"
#include "Queues/QueueState.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Loan.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

static std::vector<Use> declareUses(std::span<const Array> reads,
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

QueueLoan::QueueLoan(const Queue &queue, std::span<const Array> reads,
                     std::span<const Array> writes) {
  std::vector<Use> uses = declareUses(reads, writes);
  std::vector<Array> arrays(reads.begin(), reads.end());
  arrays.insert(arrays.end(), writes.begin(), writes.end());
  for (const Array &array : arrays)
    if (array.device() != queue.device())
      throw ValueError(concat("an array on ", array.device().filterString(),
                              " cannot be lent with a queue on ",
                              queue.device().filterString()));

  // An ordinary wait does the long part, since it can be interrupted.
  enqueue(queue, std::make_shared<Task>(), uses, Start::WhenAwaited).wait();

  auto hasBegun = std::make_shared<std::promise<void>>();
  std::future<void> begun = hasBegun->get_future();
  auto task = std::make_shared<Task>();
  task->work = [hasBegun = std::move(hasBegun), arrays = std::move(arrays),
                over = isOver.get_future().share()](LaunchControl &) {
    hasBegun->set_value();
    over.wait();
  };
  Event turn = enqueue(queue, std::move(task), uses);
  try {
    begun.get();
  } catch (const std::future_error &) {
    // The task was skipped, for a failure of another thread's work.
    turn.wait();
    throw;
  }
  setInsideWork(true);
}

QueueLoan::~QueueLoan() { setInsideWork(false); }
