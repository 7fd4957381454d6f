#include "Devices/VendorGuard.h"

#include "Contract/Backends.h"
#include "Support/Text.h"
#include "Threads/Published.h"
#include "kybos/Process/Exit.h"
#include "kybos/Runtime/Driver.h"
#include "kybos/Runtime/Error.h"

#include <atomic>
#include <unistd.h>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// A call that never returns must not keep the process alive.
constexpr std::chrono::seconds longestWaitAtExit(10);

struct Claim {
  /// 0 until the backend is claimed.
  std::atomic<uint64_t> epoch{0};
  std::atomic<int> callers{0};
  Published<std::string> story;
};

struct Guard {
  PerBackend<Claim> claims;
  std::atomic<bool> isExiting{false};
  std::atomic<int> abandonedWaits{0};
  Published<std::function<std::string()>> findCallSite;
};

constinit Immortal<Guard> guard;

Claim &claimOf(Backend backend) { return guard->claims[backend]; }

bool enter(Backend backend) {
  ++claimOf(backend).callers;
  if (!guard->isExiting)
    return true;
  --claimOf(backend).callers;
  return false;
}

void awaitCallers() {
  if (guard->isExiting.exchange(true))
    return;
  auto deadline = std::chrono::steady_clock::now() + longestWaitAtExit;
  for (Claim &claim : guard->claims.all)
    while (claim.epoch == processEpoch() && claim.callers != 0 &&
           guard->abandonedWaits == 0 &&
           std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

} // namespace

void kybos::setCallSiteFinder(std::function<std::string()> find) {
  guard->findCallSite.set(std::move(find));
}

void detail::claimBackend(Backend backend, std::string_view action) {
  Claim &claim = claimOf(backend);
  claim.story.getOrMake([&] {
    auto find = guard->findCallSite.get();
    std::string site = find && *find ? (*find)() : "";
    return concat("process ", getpid(), " opened it when it ", action,
                  site.empty() ? "" : " at ", site);
  });
  uint64_t unclaimed = 0;
  claim.epoch.compare_exchange_strong(unclaimed, processEpoch());
}

bool detail::isInherited(Backend backend) {
  uint64_t epoch = claimOf(backend).epoch;
  return epoch != 0 && epoch != processEpoch();
}

void detail::refuseIfInherited(Backend backend) {
  if (isInherited(backend))
    throw DeviceError(concat(
        "the ", toString(backend),
        " driver cannot be used after a fork: ", *claimOf(backend).story.get(),
        ", and then forked\nstart workers as new processes (Python's 'spawn' "
        "or 'forkserver'), fork before that call, or use the native device"));
}

void detail::guardExit() {
  // Mesa's handler would wait for ever for the threads of the parent.
  onExit(
      [](int status) {
        awaitCallers();
        if (guard->abandonedWaits != 0)
          endAtOnce(status);
      },
      InForkedChild::EndAtOnce);
}

bool detail::isProcessExiting() { return guard->isExiting; }

void detail::countAbandonedWaits(int change) {
  guard->abandonedWaits += change;
}

VendorCalls::VendorCalls(Backend backend) : backend(backend) {
  refuseIfInherited(backend);
  if (!enter(backend))
    throw CancelledError("the process is exiting");
}

VendorCalls::~VendorCalls() { --claimOf(backend).callers; }

void detail::destroyIfCallable(Backend backend, void *object,
                               void (*destroy)(void *)) noexcept {
  if (isInherited(backend) || !enter(backend))
    return;
  destroy(object);
  --claimOf(backend).callers;
}
