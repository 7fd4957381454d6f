// What the host's permutation network and the compiler's have in common.

#ifndef KYBOS_RUNTIME_FEISTEL_H
#define KYBOS_RUNTIME_FEISTEL_H

#include "kybos/Runtime/Philox.h"

namespace kybos::feistel {

/// Smaller networks reach too few orders. A smaller range walks through this.
inline constexpr uint64_t smallestSize = 16;
/// Narrow halves mix slowly: indices of `b` bits take this over `b` rounds.
inline constexpr uint32_t roundBits = 96;
inline constexpr uint32_t fewestRounds = 4;
inline constexpr std::array<uint32_t, 4> keySteps{
    philoxKeySteps[0], philoxKeySteps[1], philoxMultipliers[0],
    philoxMultipliers[1]};

} // namespace kybos::feistel

#endif // KYBOS_RUNTIME_FEISTEL_H
