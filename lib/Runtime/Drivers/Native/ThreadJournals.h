// The journals that one thread's calls of a kernel write to.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_THREADJOURNALS_H
#define KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_THREADJOURNALS_H

#include "Launches/Staging.h"
#include "kybos/Runtime/JournalAbi.h"

namespace kybos::detail {

class ThreadJournals {
public:
  /// Points the slots at the journals.
  ThreadJournals(const Launch &launch, std::span<uint64_t> slots);

  /// Call it after each call of the kernel. It throws what the kernel's own
  /// calls to drain a journal could not.
  void endRange();
  /// How many words have gone to banks since the last call.
  int64_t takeBankedWords();
  void deliver() && { launch.staging->deliver(std::move(stages)); }

private:
  /// A journal's memory starts with this, so that `drain` can find the rest.
  struct Journal {
    ThreadJournals *owner;
    Stage *stage;
    size_t capacity;
    abi::Journal header;
  };

  static void drain(abi::Journal *header) noexcept;

  const Launch &launch;
  Stages stages;
  std::vector<std::unique_ptr<Memory>> memories;
  std::exception_ptr error;
  int64_t bankedWords = 0;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_THREADJOURNALS_H
