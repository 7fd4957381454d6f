// Asking for a kernel's derivatives: docs/derivatives.md.

#ifndef KYBOS_COMPILER_GRADIENTS_H
#define KYBOS_COMPILER_GRADIENTS_H

#include "kybos/Compiler/Compiler.h"

#pragma GCC visibility push(default)
namespace kybos {

/// The fields of a `kybos.gradient` op.
struct GradientRequest {
  /// Of the kernel to make.
  std::string name;
  std::string kernel;
  /// Positions in the kernel's `Signature::parameters`.
  std::vector<size_t> inputs;
  /// "forward", "reverse" or "product".
  std::string mode = "forward";
  /// "pathwise" or "score".
  std::string method = "pathwise";
  /// The results to keep, in rising order. Empty for all.
  std::vector<size_t> results;
};

/// The source with that op added. ValueError for an unknown mode or method. Any
/// other fault is a CompileError, here or when the new source is compiled.
Source requestGradient(const Source &source, const GradientRequest &request);

} // namespace kybos
#pragma GCC visibility pop

#endif // KYBOS_COMPILER_GRADIENTS_H
