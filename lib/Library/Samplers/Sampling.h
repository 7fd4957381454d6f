// The samplers and what they share. docs/streams.md gives each one operation by
// operation, as they are a seed's bits.

#ifndef KYBOS_LIBRARY_SAMPLERS_SAMPLING_H
#define KYBOS_LIBRARY_SAMPLERS_SAMPLING_H

#include "../Math/Functions.h"
#include "kybos/Library/Samplers.h"
#include "kybos/Library/Variates.h"

namespace kybos::ir {

struct Sampler {
  Expr (*sample)(const SampleInputs &inputs);
  /// Where the variate comes from, for samples of 32 and of 64 bits.
  Family narrow;
  Family wide;
};

// Declares each distribution's sampler, and `samplers`, their table by number.
#include "Samplers.inc"

/// Gives +0 for whatever a device might flush. That includes the smallest
/// normal number, as devices differ on a result that rounds up to it.
Expr flush(Expr number);

/// Converts a number that comes from a parameter. An item runs on after a
/// failed check, and LLVM drops the check if what follows is undefined.
Expr toIntegerOrZero(Expr number, unsigned width);

/// Repeats `attempt` with the i64 rounds 0, 1, 2 and so on, for as long as it
/// gives `rejected`. A NaN, from a parameter that has failed its check, ends
/// it.
inline Expr repeatUntilAccepted(Expr rejected,
                                llvm::function_ref<Expr(Expr)> attempt) {
  return repeatWhile(
      {rejected, intConstant(rejected.builder(), 64, 0)},
      [&](llvm::ArrayRef<Expr> state) { return equal(state[0], rejected); },
      [&](llvm::ArrayRef<Expr> state) -> Exprs {
        return {attempt(state[1]), state[1] + 1};
      })[0];
}

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_SAMPLERS_SAMPLING_H
