// Matrix products, compiled as they are needed.

#ifndef KYBOS_JIT_MATMUL_H
#define KYBOS_JIT_MATMUL_H

#include "kybos/Runtime/Matmul.h"

#pragma GCC visibility push(default)
namespace kybos {

/// Multiplies as kybos/Runtime/Matmul.h describes.
Array matmul(const Array &a, const Array &b, const MatmulOptions &options = {});

} // namespace kybos
#pragma GCC visibility pop

#endif // KYBOS_JIT_MATMUL_H
