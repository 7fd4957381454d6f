#include "kybos/Process/InstallJit.h"

#include "kybos/Process/Fork.h"

#include <mutex>

void kybos::detail::installJit(ProviderFactory attach) {
  // A child would wait for ever for a thread that was forked in here.
  ForkDelay delay;
  static std::once_flag installed;
  std::call_once(installed, setOutermostOffloader, "the JIT",
                 std::move(attach));
}
