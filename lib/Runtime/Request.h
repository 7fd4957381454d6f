// From a call to something that can run.

#ifndef KYBOS_LIB_RUNTIME_REQUEST_H
#define KYBOS_LIB_RUNTIME_REQUEST_H

#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

/// Checks a call, converts its scalars and picks its queue.
LaunchRequest makeRequest(const Kernel &kernel, LaunchMode mode, Items items,
                          Arguments arguments, const Placement &on);

/// Asks the providers. Throws NoCodeError.
std::shared_ptr<Executable> findExecutable(const LaunchRequest &request);

/// As `Kernel::launch`. `commit` runs once nothing can be refused any more, and
/// may still change the items and the scalars.
Event launchAfterChecks(const Kernel &kernel, Items items, Arguments arguments,
                        const Placement &on,
                        const std::function<void(LaunchRequest &)> &commit);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_REQUEST_H
