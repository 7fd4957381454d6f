// Every lock of the runtime. `fork` takes them all, so a child finds none held
// and nothing half changed. No user code may run under one.

#ifndef KYBOS_LIB_RUNTIME_THREADS_LOCKS_H
#define KYBOS_LIB_RUNTIME_THREADS_LOCKS_H

#include "kybos/Process/Fork.h"

#include <chrono>
#include <cstdint>
#include <mutex>
#include <thread>

namespace kybos::detail {

/// In the order in which they may be nested.
std::mutex &schedulerMutex();
std::mutex &poolMutex();
/// Guards a few fields of `object`. Objects share these, so hold only one.
std::mutex &mutexFor(const void *object);

/// An object that a forked child replaces, because it refers to threads. The
/// old one cannot even be destroyed. Call `get` under the object's lock.
template <typename T>
class PerProcess {
public:
  T &get() {
    if (!current || current->epoch != processEpoch())
      current = new Version{processEpoch(), current};
    return current->object;
  }

private:
  struct Version {
    uint64_t epoch;
    Version *inherited;
    T object{};
  };
  Version *current = nullptr;
};

/// Polls for about as long as it would take to sleep and be woken.
template <typename Predicate>
bool spinUntil(Predicate isReady) {
  using Clock = std::chrono::steady_clock;
  auto deadline = Clock::now() + std::chrono::microseconds(50);
  while (!isReady()) {
    if (Clock::now() > deadline)
      return false;
    std::this_thread::yield();
  }
  return true;
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_THREADS_LOCKS_H
