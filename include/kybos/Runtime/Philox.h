// Philox4x32-10 and the streams built on it, as docs/streams.md defines them.

#ifndef KYBOS_RUNTIME_PHILOX_H
#define KYBOS_RUNTIME_PHILOX_H

#include <array>
#include <cstdint>

namespace kybos {

inline constexpr uint32_t streamVersion = 1;

inline constexpr int philoxRounds = 10;
inline constexpr std::array<uint32_t, 2> philoxMultipliers{0xD2511F53,
                                                           0xCD9E8D57};
inline constexpr std::array<uint32_t, 2> philoxKeySteps{0x9E3779B9, 0xBB67AE85};

using PhiloxKey = std::array<uint32_t, 2>;
using PhiloxBlock = std::array<uint32_t, 4>;

constexpr PhiloxBlock philox(PhiloxKey key, PhiloxBlock counter) {
  for (int round = 0; round < philoxRounds; ++round) {
    uint64_t first = uint64_t{philoxMultipliers[0]} * counter[0];
    uint64_t second = uint64_t{philoxMultipliers[1]} * counter[2];
    counter = {uint32_t(second >> 32) ^ counter[1] ^ key[0], uint32_t(second),
               uint32_t(first >> 32) ^ counter[3] ^ key[1], uint32_t(first)};
    key = {key[0] + philoxKeySteps[0], key[1] + philoxKeySteps[1]};
  }
  return counter;
}

/// What a derived stream is for.
namespace streamTag {
inline constexpr uint32_t launch = 1;
inline constexpr uint32_t spawn = 2;
inline constexpr uint32_t foldIn = 3;
/// The default generator of a forked process.
inline constexpr uint32_t fork = 4;
inline constexpr uint32_t permutation = 5;
/// The runs of a fill under the engine sfc64.
inline constexpr uint32_t runs = 6;
/// This tag and all above it belong to the compiler's library.
inline constexpr uint32_t firstLibraryTag = 0x100;
} // namespace streamTag

/// Derivations read blocks from here on, which no position reaches.
inline constexpr uint64_t derivationBlock = 0xFF00000000000000;

struct Stream {
  uint64_t seed = 0;
  uint64_t stream = 0;

  constexpr PhiloxBlock block(uint64_t index) const {
    return philox({uint32_t(seed), uint32_t(seed >> 32)},
                  {uint32_t(index), uint32_t(index >> 32), uint32_t(stream),
                   uint32_t(stream >> 32)});
  }
  constexpr uint32_t word(uint64_t position) const {
    return block(position / 4)[position % 4];
  }
  /// A block, read as a stream.
  constexpr Stream child(uint64_t index) const {
    PhiloxBlock words = block(index);
    return {words[0] | uint64_t{words[1]} << 32,
            words[2] | uint64_t{words[3]} << 32};
  }
  constexpr Stream derive(uint32_t tag) const {
    return child(derivationBlock | tag);
  }

  bool operator==(const Stream &) const = default;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_PHILOX_H
