// The process's worker threads. They start on demand and end when idle.

#ifndef KYBOS_LIB_RUNTIME_THREADS_THREADPOOL_H
#define KYBOS_LIB_RUNTIME_THREADS_THREADPOOL_H

#include <functional>

namespace kybos::detail {

/// Runs `job`, which must not throw, without waiting for other jobs. False if
/// the system has no thread to give.
bool runInBackground(std::function<void()> job);

/// Runs `body`, which must not throw, here and on up to `helpers` more threads.
/// A helper that has not started when this thread's call returns never does.
void runWithHelpers(unsigned helpers, const std::function<void()> &body);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_THREADS_THREADPOOL_H
