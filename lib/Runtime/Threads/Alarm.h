// Changes a word after a while, to stop code that polls it.

#ifndef KYBOS_LIB_RUNTIME_THREADS_ALARM_H
#define KYBOS_LIB_RUNTIME_THREADS_ALARM_H

#include <atomic>
#include <chrono>
#include <cstdint>

namespace kybos::detail {

/// Setting one costs a lock and no hand-over, since one thread watches them
/// all. It may ring a few milliseconds late, and never if the system has no
/// thread to give.
class Alarm {
public:
  using Clock = std::chrono::steady_clock;
  /// What the word becomes, if it still holds what it did at the start.
  static constexpr int64_t rung = -1;

  Alarm(std::atomic<int64_t> &word, Clock::time_point deadline);
  Alarm(const Alarm &) = delete;
  Alarm &operator=(const Alarm &) = delete;
  ~Alarm();

  /// Says whether it rang. If so, the word gets its value back, unless
  /// something else has changed it since.
  bool stop();

private:
  static void watch();

  std::atomic<int64_t> &word;
  const int64_t before;
  const Clock::time_point deadline;
  bool hasRung = false;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_THREADS_ALARM_H
