// What happens when the process exits: docs/process.md.

#ifndef KYBOS_PROCESS_EXIT_H
#define KYBOS_PROCESS_EXIT_H

#include <cstdint>
#include <functional>

namespace kybos::detail {

/// What a forked child does when its exit reaches a handler of its parent's.
enum class InForkedChild : uint8_t {
  GoOn,
  /// For when the older handlers would wait for the parent's threads.
  EndAtOnce
};

/// Runs `handler` with the exit status, before the handlers and static
/// destructors that were registered earlier. A forked child does not run it.
void onExit(std::function<void(int status)> handler, InForkedChild inChild);

/// Flushes the standard streams and C's files, and runs no further handler.
[[noreturn]] void endAtOnce(int status);

} // namespace kybos::detail

#endif // KYBOS_PROCESS_EXIT_H
