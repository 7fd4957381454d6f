// What happens when the process forks: docs/process.md.

#ifndef KYBOS_PROCESS_FORK_H
#define KYBOS_PROCESS_FORK_H

#include <cstdint>

namespace kybos::detail {

/// At least 1, and higher in a forked child than in any of its ancestors.
uint64_t processEpoch();

/// The parts of Kybos that act on a fork. They do so in this order after it,
/// and in reverse before it, so the others find the locks free.
enum class ForkStep : uint8_t {
  Locks,
  PerfMap,
  DefaultGenerator,
  Interpreter,
  Count
};

struct ForkHandlers {
  void (*before)() = nullptr;
  void (*inParent)() = nullptr;
  void (*inChild)() = nullptr;
};

/// A static one of these gives a step its handlers as its library loads.
class OnFork {
public:
  OnFork(ForkStep step, ForkHandlers handlers) noexcept;
};

/// A fork waits until none of these lives. LLVM and MLIR have locks and guarded
/// statics that a child would find held for ever. Do not nest them.
class ForkDelay {
public:
  ForkDelay();
  ForkDelay(const ForkDelay &) = delete;
  ForkDelay &operator=(const ForkDelay &) = delete;
  ~ForkDelay();
};

} // namespace kybos::detail

#endif // KYBOS_PROCESS_FORK_H
