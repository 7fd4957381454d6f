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

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_REQUEST_H
