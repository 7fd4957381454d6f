#include "kybos/Runtime/Interruptible.h"

#include "Queues/Scheduler.h"
#include "Threads/ThreadPool.h"
#include "kybos/Process/Abandoned.h"
#include "kybos/Process/Exit.h"

#include <future>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// How long an exit waits for abandoned work to notice.
constexpr std::chrono::milliseconds exitPatience(500);

struct Job {
  std::packaged_task<void()> work;
  std::atomic<bool> isAbandoned{false};
};

} // namespace

void detail::runInterruptibly(std::function<void()> work) {
  const Poll *poll = currentPoll();
  if (!poll)
    return work();
  auto job = std::make_shared<Job>(std::packaged_task(std::move(work)));
  std::shared_future<void> done = job->work.get_future();
  if (!runInBackground([job] {
        setAbandonedFlag(&job->isAbandoned);
        job->work();
        setAbandonedFlag(nullptr);
      }))
    job->work();
  try {
    while (done.wait_for(pollPeriod) == std::future_status::timeout)
      (*poll)({});
  } catch (...) {
    job->isAbandoned = true;
    // Static destructors would take from under it what the work is using.
    onExit(
        [done](int status) {
          if (done.wait_for(exitPatience) == std::future_status::timeout)
            endAtOnce(status);
        },
        InForkedChild::GoOn);
    throw;
  }
  done.get();
}
