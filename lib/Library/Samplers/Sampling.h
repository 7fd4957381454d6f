// The samplers, by the file that defines them. docs/streams.md gives each one
// operation by operation, as they are a seed's bits.

#ifndef KYBOS_LIBRARY_SAMPLERS_SAMPLING_H
#define KYBOS_LIBRARY_SAMPLERS_SAMPLING_H

#include "../Math/Functions.h"
#include "kybos/Library/Samplers.h"
#include "kybos/Library/Variates.h"

namespace kybos::ir {

// Parameters.cpp

/// Gives +0 for whatever a device might flush. That includes the smallest
/// normal number, as devices differ on a result that rounds up to it.
Expr flush(Expr number);

// Gamma.cpp
Expr sampleGamma(const SampleInputs &inputs);
Expr sampleBeta(const SampleInputs &inputs);

// Counts.cpp
Expr samplePoisson(const SampleInputs &inputs);
Expr sampleBinomial(const SampleInputs &inputs);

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
