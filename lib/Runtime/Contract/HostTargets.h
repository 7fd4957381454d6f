// Which code this machine's CPU can run.

#ifndef KYBOS_LIB_RUNTIME_CONTRACT_HOSTTARGETS_H
#define KYBOS_LIB_RUNTIME_CONTRACT_HOSTTARGETS_H

#include "kybos/Runtime/Backend.h"

namespace kybos::detail {

/// Best first, whatever KYBOS_SIMD says.
std::vector<std::string> supportedNativeTargets();

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_CONTRACT_HOSTTARGETS_H
