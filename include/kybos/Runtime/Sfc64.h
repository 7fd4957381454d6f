// Chris Doty-Humphrey's SFC64, and how Philox seeds it, as docs/sfc64.md
// defines them.

#ifndef KYBOS_RUNTIME_SFC64_H
#define KYBOS_RUNTIME_SFC64_H

#include "kybos/Runtime/Philox.h"

#include <bit>

namespace kybos::sfc64 {

inline constexpr int rightShift = 11;
inline constexpr int rotation = 24;
inline constexpr uint64_t multiplier = 9;
inline constexpr uint64_t inverseMultiplier = 0x8E38E38E38E38E39;
static_assert(multiplier * inverseMultiplier == 1);
/// 2^64 over the golden ratio.
inline constexpr uint64_t seedMultiplier = 0x9E3779B97F4A7C15;

struct State {
  /// The state whose first two words are those of one Philox block.
  constexpr explicit State(Stream stream) {
    auto [first, second] = Stream{~stream.seed, stream.stream}.child(0);
    b = (first ^ first >> 32) * seedMultiplier;
    b ^= b >> 32;
    a = first - b;
    c = (second - 1 - (b ^ b >> rightShift)) * inverseMultiplier;
  }

  constexpr uint64_t next() {
    uint64_t word = a + b + counter++;
    a = b ^ b >> rightShift;
    b = c * multiplier;
    c = std::rotl(c, rotation) + word;
    return word;
  }

  uint64_t a = 0;
  uint64_t b = 0;
  uint64_t c = 0;
  uint64_t counter = 0;
};

/// A fill's positions lie in tiles, row by row. Each column is a run, which has
/// a state of its own, so neighbouring lanes store neighbouring samples.
inline constexpr uint64_t runsPerTile = 32;
inline constexpr uint64_t rowsPerTile = 64;
inline constexpr uint64_t samplesPerTile = runsPerTile * rowsPerTile;

struct Place {
  uint64_t run;
  uint64_t row;
};

constexpr Place placeOf(uint64_t position) {
  return {position / samplesPerTile * runsPerTile + position % runsPerTile,
          position / runsPerTile % rowsPerTile};
}

} // namespace kybos::sfc64

#endif // KYBOS_RUNTIME_SFC64_H
