// Shares the pieces of one launch among threads.

#ifndef KYBOS_LIB_RUNTIME_PRODUCTS_SHARING_H
#define KYBOS_LIB_RUNTIME_PRODUCTS_SHARING_H

#include "Threads/Locks.h"
#include "Threads/ThreadPool.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Runtime/Driver.h"

#include <exception>

namespace kybos::detail {

/// Runs `body` on up to this many threads, in the default float modes. If it
/// throws on one, the launch is told to stop, and the error is thrown here.
template <typename Body>
void runOnThreads(int64_t threads, LaunchControl &control, Body body) {
  std::exception_ptr error;
  runWithHelpers(threads - 1, [&]() noexcept {
    DefaultFloatModes modes;
    try {
      body();
    } catch (...) {
      control.stopAt = 0;
      std::lock_guard lock(mutexFor(&error));
      error = std::current_exception();
    }
  });
  if (error)
    std::rethrow_exception(error);
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_PRODUCTS_SHARING_H
