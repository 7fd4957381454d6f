#include "ForkDelay.h"

#include <atomic>
#include <mutex>
#include <pthread.h>
#include <thread>

namespace {

/// Closed during a fork, so that a stream of compilations cannot starve it.
constinit std::mutex gate;
constinit std::atomic<int> inside{0};

void closeGate() {
  gate.lock();
  while (inside != 0)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

void openGate() { gate.unlock(); }

[[maybe_unused]] const int registered =
    pthread_atfork(closeGate, openGate, openGate);

} // namespace

kybos::ForkDelay::ForkDelay() {
  std::lock_guard lock(gate);
  ++inside;
}

kybos::ForkDelay::~ForkDelay() { --inside; }
