// A generator's fills, permutations and choices, compiled as they are needed.

#ifndef KYBOS_JIT_RANDOM_H
#define KYBOS_JIT_RANDOM_H

#include "kybos/Runtime/Fill.h"
#include "kybos/Runtime/Permutation.h"

#pragma GCC visibility push(default)
namespace kybos {

/// Fills `out` as kybos/Runtime/Fill.h describes. `distributions()` lists the
/// names and the parameters, and docs/random.md gives their meanings. Pass
/// every parameter, or none for a distribution that has a standard form.
Event fill(Generator &generator, std::string_view distribution,
           Arguments parameters, const Array &out,
           const FillOptions &options = {});

/// A new array of such samples.
Array sample(Generator &generator, std::string_view distribution,
             Arguments parameters, Shape shape, DType dtype,
             const FillOptions &options = {});

/// One such sample, on the calling thread. The parameters must be scalars.
Scalar sampleOne(Generator &generator, std::string_view distribution,
                 Arguments parameters, DType dtype, bool endpoint = false);

/// An i64 array of the permutation's elements `first + i * step`, for each `i`
/// below `count`. IndexError if one is out of range.
Array slice(const Permutation &permutation, int64_t first, int64_t count,
            int64_t step = 1, const Placement &on = {});

/// The elements of `array` at `indices`, an i64 array whose axes replace
/// `axis`. The launch fails if one is out of range.
Array take(const Array &array, const Array &indices, size_t axis = 0,
           const Placement &on = {});

struct ChoiceOptions {
  /// Whether an element can be chosen again.
  bool replace = true;
  /// Each element's chance; equal if left out.
  std::optional<Array> p;
  Placement on;
};

/// Random i64 indices below `population`. With replacement, each advances the
/// generator by 1. Without, the call advances it by 1, or with `p` by the
/// population. A call that throws advances nothing, here and below.
Array choice(Generator &generator, int64_t population, Shape shape,
             const ChoiceOptions &options = {});
/// The elements at such indices along an axis.
Array choice(Generator &generator, const Array &array, Shape shape,
             size_t axis = 0, const ChoiceOptions &options = {});

/// All of `Permutation::draw(size, generator)`.
Array permutation(Generator &generator, int64_t size, const Placement &on = {});
/// A copy of `array` in that order along an axis.
Array permutation(Generator &generator, const Array &array, size_t axis = 0,
                  const Placement &on = {});
/// The same in place.
void shuffle(Generator &generator, const Array &array, size_t axis = 0);

} // namespace kybos
#pragma GCC visibility pop

#endif // KYBOS_JIT_RANDOM_H
