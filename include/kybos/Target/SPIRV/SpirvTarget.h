#ifndef KYBOS_TARGET_SPIRV_SPIRVTARGET_H
#define KYBOS_TARGET_SPIRV_SPIRVTARGET_H

#include "kybos/Target/Target.h"

namespace kybos::ir {

/// "vulkan-spirv" and "opencl-spirv". A listing gets the stage "spirv".
void addSpirvTargets(Targets &targets);

} // namespace kybos::ir

#endif // KYBOS_TARGET_SPIRV_SPIRVTARGET_H
