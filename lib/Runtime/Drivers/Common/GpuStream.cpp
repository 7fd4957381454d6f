#include "Drivers/Common/Gpu.h"
#include "Threads/Locks.h"

#include <algorithm>

using namespace kybos::detail;

/// Each sleep is a small part of the wait so far, which bounds the time lost.
void GpuStream::pollUntil(const std::function<bool()> &isDone) const {
  using Clock = std::chrono::steady_clock;
  constexpr Clock::duration longestSleep = std::chrono::milliseconds(2);
  Clock::time_point started = Clock::now(), watched = started;
  if (spinUntil(isDone))
    return;
  do {
    Clock::time_point now = Clock::now();
    if (now - watched >= watchPeriod) {
      watched = now;
      watch();
    }
    std::this_thread::sleep_for(std::min((now - started) / 32, longestSleep));
  } while (!isDone());
}
