#include "kybos/Process/Fork.h"

#include <array>
#include <atomic>
#include <mutex>
#include <pthread.h>
#include <thread>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// Closed during a fork, so that a stream of delays cannot starve it. It also
/// guards the steps.
constinit std::mutex gate;
constinit std::atomic<int> delays{0};
constinit std::array<ForkHandlers, static_cast<size_t>(ForkStep::Count)> steps;
constinit uint64_t epoch = 1;

void beforeFork() {
  gate.lock();
  while (delays != 0)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  for (auto step = steps.rbegin(); step != steps.rend(); ++step)
    if (step->before)
      step->before();
}

void afterFork(void (*ForkHandlers::*handler)()) {
  for (const ForkHandlers &step : steps)
    if (step.*handler)
      (step.*handler)();
  gate.unlock();
}

[[maybe_unused]] const int registered = pthread_atfork(
    beforeFork, [] { afterFork(&ForkHandlers::inParent); },
    [] {
      ++epoch;
      afterFork(&ForkHandlers::inChild);
    });

} // namespace

uint64_t detail::processEpoch() { return epoch; }

OnFork::OnFork(ForkStep step, ForkHandlers handlers) noexcept {
  std::lock_guard lock(gate);
  steps[static_cast<size_t>(step)] = handlers;
}

ForkDelay::ForkDelay() {
  std::lock_guard lock(gate);
  ++delays;
}

ForkDelay::~ForkDelay() { --delays; }
