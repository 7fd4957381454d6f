// A generator's fills and permutations, compiled as they are needed.

#ifndef KYBOS_JIT_RANDOM_H
#define KYBOS_JIT_RANDOM_H

#include "kybos/Runtime/Fill.h"
#include "kybos/Runtime/Permutation.h"

#pragma GCC visibility push(default)
namespace kybos {

/// Fills `out` as kybos/Runtime/Fill.h describes. The distributions are
///
///     bits         ()               bernoulli  (p)
///     uniform      (low, high)      gamma      (shape, scale)
///     normal       (loc, scale)     beta       (a, b)
///     exponential  (scale)          poisson    (lam)
///     integers     (low, high)      binomial   (n, p)
///
/// and `uniform`, `normal` and `exponential` are standard with no parameters.
Event fill(Generator &generator, std::string_view distribution,
           Arguments parameters, const Array &out,
           const FillOptions &options = {});

/// A new array of such samples.
Array sample(Generator &generator, std::string_view distribution,
             Arguments parameters, Shape shape, DType dtype,
             const FillOptions &options = {});

/// An i64 array of the permutation's elements `first + i * step`, for each `i`
/// below `count`. IndexError if one is out of range.
Array slice(const Permutation &permutation, int64_t first, int64_t count,
            int64_t step = 1, const Placement &on = {});

/// The elements of `array` along its first axis at `indices`, an i64 array of
/// one axis. The launch fails if one is out of range.
Array take(const Array &array, const Array &indices, const Placement &on = {});

} // namespace kybos
#pragma GCC visibility pop

#endif // KYBOS_JIT_RANDOM_H
