#include "Threads/Locks.h"

#include <array>

using namespace kybos;
using namespace kybos::detail;

namespace {

struct alignas(64) PaddedMutex {
  std::mutex mutex;
};

constexpr size_t objectMutexBits = 4;
constinit std::array<PaddedMutex, 2 + (1 << objectMutexBits)> mutexes;

void lockAll() {
  for (PaddedMutex &padded : mutexes)
    padded.mutex.lock();
}

void unlockAll() {
  for (PaddedMutex &padded : mutexes)
    padded.mutex.unlock();
}

const OnFork onFork(ForkStep::Locks, {lockAll, unlockAll, unlockAll});

} // namespace

std::mutex &detail::schedulerMutex() { return mutexes[0].mutex; }
std::mutex &detail::poolMutex() { return mutexes[1].mutex; }

std::mutex &detail::mutexFor(const void *object) {
  uint64_t hash = reinterpret_cast<uintptr_t>(object) * 0x9E3779B97F4A7C15;
  return mutexes[2 + (hash >> (64 - objectMutexBits))].mutex;
}
