#include "Drivers/Common/Abandonment.h"

#include "Devices/VendorGuard.h"
#include "Queues/Scheduler.h"
#include "Support/Text.h"
#include "Threads/ThreadPool.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Interruptible.h"

#include <cstdio>
#include <utility>

using namespace kybos;
using namespace kybos::detail;

/// A hundred times what a chunk should take.
static constexpr std::chrono::seconds patience(2);

std::function<void()> Abandonment::watchOver(const LaunchControl &control) {
  using Clock = std::chrono::steady_clock;
  return [&control, deadline = Clock::time_point::max()]() mutable {
    if (Clock::now() > deadline)
      throw GivenUp();
    if (isProcessExiting() || (control.stopAt == 0 && isInterrupted(control)))
      deadline = std::min(deadline, Clock::now() + patience);
  };
}

std::string Abandonment::explain() const {
  return concat(title, " was abandoned, as it cannot stop in the middle of an ",
                "item; it and its arrays cannot be used until that item ends");
}

void Abandonment::abandon(std::unique_ptr<GpuStream> stream) {
  ++streams;
  // The caller will see its own interrupt, and an exit sees no error at all.
  std::fprintf(stderr, "kybos: %s\n", explain().c_str());
  countAbandonedWaits(1);
  runInBackground([this, busy = stream.release()] {
    // This waits for the device.
    delete busy;
    recover();
    countAbandonedWaits(-1);
  });
  throw DeviceError(explain());
}

void Abandonment::refuseUse() const {
  if (streams != 0)
    throw DeviceError(explain());
}

void Abandonment::recover() {
  std::vector<std::pair<void *, Destroy>> due;
  if (std::lock_guard lock(mutex); --streams == 0)
    due.swap(dropped);
  for (auto [object, function] : due)
    destroy(object, function);
}

void Abandonment::destroy(void *object, Destroy function) noexcept {
  if (streams != 0 && !isInherited(backend))
    if (std::lock_guard lock(mutex); streams != 0)
      return dropped.push_back({object, function});
  destroyIfCallable(backend, object, function);
}

void detail::callOrAbandon(std::function<void()> call) {
  struct Running {
    ~Running() { countAbandonedWaits(-abandoned); }
    std::function<void()> call;
    int abandoned = 0;
  };
  auto running = std::make_shared<Running>();
  running->call = std::move(call);
  try {
    runInterruptibly(
        [running]() mutable { std::exchange(running, nullptr)->call(); });
  } catch (const Error &) {
    throw;
  } catch (...) {
    countAbandonedWaits(running->abandoned = 1);
    // This handler then comes before the one that would wait for the call.
    guardExit();
    throw;
  }
}
