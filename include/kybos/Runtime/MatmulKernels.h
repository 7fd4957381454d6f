// The names by which the runtime finds the compiled kernels of matrix products.

#ifndef KYBOS_RUNTIME_MATMULKERNELS_H
#define KYBOS_RUNTIME_MATMULKERNELS_H

#include "kybos/Runtime/Signature.h"

namespace kybos {

inline constexpr std::string_view matmulPrefix = "matmul.";
/// For example "matmul.f32" or "matmul.f64.fast".
std::string matmulKernelName(DType dtype, Precision precision);

} // namespace kybos

#endif // KYBOS_RUNTIME_MATMULKERNELS_H
