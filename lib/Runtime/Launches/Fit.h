#ifndef KYBOS_LIB_RUNTIME_LAUNCHES_FIT_H
#define KYBOS_LIB_RUNTIME_LAUNCHES_FIT_H

#include "kybos/Runtime/Kernel.h"

namespace kybos::detail {

/// Why the code would misread or overrun the operands of a kernel, if it would.
/// The extents that the kernel leaves open are those of `arguments`; without
/// any, the code must serve every launch. Code that does not say what it was
/// compiled for is trusted.
std::optional<std::string> findMisfit(const Code &code, const Signature &kernel,
                                      const Arguments &arguments = {});

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_LAUNCHES_FIT_H
