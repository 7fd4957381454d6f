// Lets a WaitObserver interrupt work that cannot poll, such as a compilation.

#ifndef KYBOS_RUNTIME_INTERRUPTIBLE_H
#define KYBOS_RUNTIME_INTERRUPTIBLE_H

#include <functional>
#include <memory>
#include <optional>

namespace kybos::detail {

/// If this thread has an observer, runs `work` on another and waits. When the
/// observer throws, the work is abandoned and goes on for a while, so it must
/// own all that it uses.
void runInterruptibly(std::function<void()> work);

/// The same for work that has a result.
template <typename Work>
auto computeInterruptibly(Work work) {
  auto result = std::make_shared<std::optional<decltype(work())>>();
  runInterruptibly([result, work = std::move(work)] { *result = work(); });
  return std::move(**result);
}

/// For a long wait that is not for a task. In queued work it throws if that has
/// been cancelled, and elsewhere it calls this thread's observer.
void throwIfInterrupted();

} // namespace kybos::detail

#endif // KYBOS_RUNTIME_INTERRUPTIBLE_H
