#ifndef KYBOS_TRANSFORMS_CANONICALIZER_H
#define KYBOS_TRANSFORMS_CANONICALIZER_H

#include "mlir/Pass/Pass.h"

namespace kybos::ir {

/// MLIR's `canonicalize`, with its options, but with only the patterns that
/// keep the bits. It folds as MLIR's does, so its input must be pinned or
/// portable.
std::unique_ptr<mlir::Pass> createSoundCanonicalizer();

} // namespace kybos::ir

#endif // KYBOS_TRANSFORMS_CANONICALIZER_H
