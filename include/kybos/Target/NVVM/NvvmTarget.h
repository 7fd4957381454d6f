#ifndef KYBOS_TARGET_NVVM_NVVMTARGET_H
#define KYBOS_TARGET_NVVM_NVVMTARGET_H

#include "kybos/Target/Target.h"

namespace kybos::ir {

/// The target of the cuda backend.
void addNvvmTargets(Targets &targets);

} // namespace kybos::ir

#endif // KYBOS_TARGET_NVVM_NVVMTARGET_H
