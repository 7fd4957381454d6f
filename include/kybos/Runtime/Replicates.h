// How many scrambled copies of its points a Sobol generator may interleave.

#ifndef KYBOS_RUNTIME_REPLICATES_H
#define KYBOS_RUNTIME_REPLICATES_H

#include "kybos/Runtime/Signature.h"

namespace kybos {

/// A Sobol launch's stream number holds its item in this many low bits, and the
/// count of replicates, less one, in the rest.
inline constexpr unsigned sobolItemBits = 52;
inline constexpr uint32_t maxReplicates = 1 << (64 - sobolItemBits);
inline constexpr uint32_t defaultReplicates = 16;

/// ValueError unless the count suits the engine.
void checkReplicates(Engine engine, uint64_t replicates);

} // namespace kybos

#endif // KYBOS_RUNTIME_REPLICATES_H
