// The derivatives of a sample's means: docs/gradients.md.

#ifndef KYBOS_RUNTIME_GRADIENT_H
#define KYBOS_RUNTIME_GRADIENT_H

#include "kybos/Runtime/Kernel.h"

namespace kybos {

/// A kernel, and the one that a `kybos.gradient` op has made from it in forward
/// or reverse mode. `differentiate`, in Jit/Gradients.h, gives these.
struct GradientKernel {
  Kernel original;
  Kernel made;
  /// The op's `wrt`: places in the original's parameters.
  std::vector<size_t> inputs;
  /// The op's `results`. Empty stands for all.
  std::vector<size_t> results{}; // NOLINT(readability-redundant-member-init)
};

/// The derivatives of each column's mean by each element of one parameter.
struct Derivative {
  std::string name;
  /// The number of columns, and then the parameter's own shape.
  Shape shape;
  /// One for each entry, in row-major order, unless there is a tally.
  std::vector<Estimate> estimates;
  /// Reverse mode keeps an array's derivatives here, with the same shape. Their
  /// errors come from its batches.
  std::optional<Tally> tally;

  /// These give the entries in row-major order.
  std::vector<double> value() const;
  std::vector<double> standardError() const;
  /// Those of some columns. IndexError for one that it does not have.
  Derivative columns(size_t first, size_t count = 1) const;
};

struct ValueAndGradient {
  /// What `Sample::mean` gives.
  std::vector<Estimate> value;
  /// One for each input.
  std::vector<Derivative> gradient;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_GRADIENT_H
