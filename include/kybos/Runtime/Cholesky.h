// The Cholesky factor, with the same bits on every machine.

#ifndef KYBOS_RUNTIME_CHOLESKY_H
#define KYBOS_RUNTIME_CHOLESKY_H

#include "kybos/Runtime/Array.h"

namespace kybos {

/// The lower factor of a square f64 matrix, as docs/matmul.md defines it. It is
/// computed on this thread, and is a host operand.
///
/// Throws ValueError unless `cov` is symmetric and positive semidefinite, to
/// within `tol` times its variances.
Array cholesky(const Array &cov, double tol = 1e-8);

} // namespace kybos

#endif // KYBOS_RUNTIME_CHOLESKY_H
