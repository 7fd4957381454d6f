#include "Threads/Alarm.h"

#include "Threads/Locks.h"
#include "Threads/ThreadPool.h"

#include <utility>
#include <vector>

using namespace kybos::detail;

namespace {

constexpr std::chrono::milliseconds watchPeriod(4);

struct Alarms {
  std::vector<Alarm *> set;
  bool isWatched = false;
};

/// Guarded by its `mutexFor`.
constinit PerProcess<Alarms> alarms;

} // namespace

Alarm::Alarm(std::atomic<int64_t> &word, Clock::time_point deadline)
    : word(word), before(word), deadline(deadline) {
  std::unique_lock lock(mutexFor(&alarms));
  alarms.get().set.push_back(this);
  if (std::exchange(alarms.get().isWatched, true))
    return;
  lock.unlock();
  if (runInBackground(watch))
    return;
  lock.lock();
  alarms.get().isWatched = false;
}

Alarm::~Alarm() { stop(); }

bool Alarm::stop() {
  std::lock_guard lock(mutexFor(&alarms));
  std::erase(alarms.get().set, this);
  if (int64_t expected = rung; hasRung)
    word.compare_exchange_strong(expected, before);
  return std::exchange(hasRung, false);
}

void Alarm::watch() {
  for (bool goesOn = true; goesOn;) {
    std::this_thread::sleep_for(watchPeriod);
    Clock::time_point now = Clock::now();
    std::lock_guard lock(mutexFor(&alarms));
    std::erase_if(alarms.get().set, [&](Alarm *alarm) {
      if (now < alarm->deadline)
        return false;
      int64_t expected = alarm->before;
      alarm->hasRung = alarm->word.compare_exchange_strong(expected, rung);
      return true;
    });
    goesOn = alarms.get().isWatched = !alarms.get().set.empty();
  }
}
