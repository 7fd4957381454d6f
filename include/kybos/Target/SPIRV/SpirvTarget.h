#ifndef KYBOS_TARGET_SPIRV_SPIRVTARGET_H
#define KYBOS_TARGET_SPIRV_SPIRVTARGET_H

#include "kybos/Target/Target.h"

namespace kybos::ir {

/// "vulkan-spirv" and "opencl-spirv". A listing gets the stage "spirv".
void addSpirvTargets(Targets &targets);

/// What their exported modules use. The JIT loads none of them.
void registerSpirvDialects(mlir::DialectRegistry &registry);

/// The code's module, with its tables inside it.
std::vector<uint32_t> toSpirvFile(const Code &code);

llvm::LogicalResult disassembleSpirv(const std::vector<uint32_t> &words,
                                     std::string &text);

} // namespace kybos::ir

#endif // KYBOS_TARGET_SPIRV_SPIRVTARGET_H
