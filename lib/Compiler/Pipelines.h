// The named pipelines, and the dialects that they use.

#ifndef KYBOS_LIB_COMPILER_PIPELINES_H
#define KYBOS_LIB_COMPILER_PIPELINES_H

#include "kybos/MLIR/Registration.h"
#include "kybos/Target/Target.h"

namespace kybos::ir {

/// Finds every fault in a source. Leaves its kernels and `@main`, with no
/// calls. `--kybos-prepare` then pins them, which is needless where the
/// portable passes follow at once.
void addPreparePasses(mlir::OpPassManager &passes);

/// From there to the few, fully defined ops that every target takes.
void addPortablePasses(mlir::OpPassManager &passes, bool hasHardwareMath);

} // namespace kybos::ir

#endif // KYBOS_LIB_COMPILER_PIPELINES_H
