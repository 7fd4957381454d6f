// Compiles the derivatives of kernels: docs/gradients.md.

#ifndef KYBOS_JIT_GRADIENTS_H
#define KYBOS_JIT_GRADIENTS_H

#include "kybos/Runtime/Sample.h"

#pragma GCC visibility push(default)
namespace kybos {

enum class GradientMethod : uint8_t {
  /// Through continuous draws, with the scores of discrete ones.
  Pathwise,
  /// By scores alone, so that the results may jump.
  Score
};

enum class GradientMode : uint8_t { Forward, Reverse };

struct GradientOptions {
  GradientMethod method = GradientMethod::Pathwise;
  /// Left out, it is reverse if an array is named, and else forward.
  // NOLINTNEXTLINE(readability-redundant-member-init)
  std::optional<GradientMode> mode{};
};

/// What `Sample::grad` takes. It serves every sample of the same kernel and
/// results. A name such as "model" also stands for each float parameter whose
/// name starts with "model." or "model[". ValueError for an unknown name,
/// TypeError for one that has no floats, and CompileError for a jump.
GradientKernel differentiate(const Sample &sample,
                             const std::vector<std::string> &names,
                             const GradientOptions &options = {});

/// The kernel that gives the vector-Jacobian product of a `map`, as
/// docs/reverse-mode.md lays it out. `inputs` and `results` are places in the
/// signature, and no results stands for all.
Kernel differentiateMap(const Kernel &kernel, const std::vector<size_t> &inputs,
                        const std::vector<size_t> &results = {});

} // namespace kybos
#pragma GCC visibility pop

#endif // KYBOS_JIT_GRADIENTS_H
