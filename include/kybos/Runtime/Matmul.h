// Matrix products, from kernels that are already compiled. kybos/Jit/Matmul.h
// compiles them as they are needed.

#ifndef KYBOS_RUNTIME_MATMUL_H
#define KYBOS_RUNTIME_MATMUL_H

#include "kybos/Runtime/Kernel.h"
#include "kybos/Runtime/MatmulKernels.h"

namespace kybos {

struct MatmulOptions {
  Precision precision = Precision::Exact;
  /// Takes the result, in place of a new array. It may overlap the factors.
  std::optional<Array> out;
  /// Each element starts from its value in `out`, and not from +0.
  bool accumulate = false;
  Placement on;
};

/// Gives a program that holds the kernel `matmulKernelName(dtype, precision)`.
using MatmulPrograms = std::function<Program(DType dtype, Precision precision)>;

/// Queues the product of two arrays of f32 or of f64, shaped by NumPy's rules.
///
/// An exact element gains its terms one by one, from the first, and each
/// multiplication and each addition is rounded.
Array matmul(const MatmulPrograms &programs, const Array &a, const Array &b,
             const MatmulOptions &options = {});

/// For a program whose source has a product or a `kybos.declare_matmul`.
Array matmul(const Program &program, const Array &a, const Array &b,
             const MatmulOptions &options = {});

/// That of Arm Compute Library, if the runtime was built with it.
std::optional<std::string> computeLibraryVersion();

} // namespace kybos

#endif // KYBOS_RUNTIME_MATMUL_H
