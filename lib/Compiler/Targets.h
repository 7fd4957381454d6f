// The list of targets. Use it within a ForkDelay, since it has a lock.

#ifndef KYBOS_LIB_COMPILER_TARGETS_H
#define KYBOS_LIB_COMPILER_TARGETS_H

#include "kybos/Target/Target.h"

namespace kybos::ir {

/// The dialects in which the targets' passes and pipelines end.
void registerTargetDialects(mlir::DialectRegistry &dialects);

/// From the first that was registered. They live as long as the process.
std::vector<const Target *> allTargets();

/// Whether it compiles `@main`, and not kernels.
inline bool isHostTarget(std::string_view name) {
  return name.ends_with("-host");
}

std::vector<std::string> kernelTargetNames();

/// ValueError, listing the targets, for an unknown name.
const Target &findTarget(std::string_view name);

/// Reports a portable kernel that is past a limit of this target's devices.
llvm::LogicalResult checkLimits(mlir::ModuleOp part, const Target &target);

} // namespace kybos::ir

#endif // KYBOS_LIB_COMPILER_TARGETS_H
