// docs/streams.md and docs/math.md, written out for this one kernel with
// several registers of paths in flight.

#include "Math/Coefficients.h"
#include "Rivals.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

using namespace kybos;
using namespace kybos::ir::math;

namespace {

#ifdef __AVX512F__
constexpr size_t lanes = 32;
#else
constexpr size_t lanes = 16;
#endif

using Floats [[gnu::vector_size(4 * lanes)]] = float;
using Ints [[gnu::vector_size(4 * lanes)]] = int32_t;
using Words [[gnu::vector_size(4 * lanes)]] = uint32_t;
using Pairs [[gnu::vector_size(4 * lanes)]] = uint64_t;

#define KYBOS_INLINE [[gnu::always_inline]] inline

KYBOS_INLINE Floats toFloats(Ints integers) {
  return __builtin_convertvector(integers, Floats);
}

/// The high and the low halves of the products.
KYBOS_INLINE std::array<Words, 2> multiply(Words words, uint32_t factor) {
  constexpr uint64_t low = 0xffffffff;
  Pairs even = (Pairs(words) & low) * factor,
        odd = (Pairs(words) >> 32) * factor;
  return {Words(even >> 32 | (odd & ~low)), Words((even & low) | odd << 32)};
}

KYBOS_INLINE std::array<Words, 4> blockOf(uint64_t seed,
                                          std::array<Words, 4> counter) {
  auto first = uint32_t(seed), second = uint32_t(seed >> 32);
#pragma GCC unroll 10
  for (int round = 0; round < philoxRounds; ++round) {
    std::array<Words, 2> front = multiply(counter[0], philoxMultipliers[0]);
    std::array<Words, 2> back = multiply(counter[2], philoxMultipliers[1]);
    counter = {back[0] ^ counter[1] ^ first, back[1],
               front[0] ^ counter[3] ^ second, front[1]};
    first += philoxKeySteps[0];
    second += philoxKeySteps[1];
  }
  return counter;
}

KYBOS_INLINE float term(const Coefficients &terms, size_t i) {
  return static_cast<float>(terms.f32.begin()[i]);
}

KYBOS_INLINE Floats horner(Floats x, const Coefficients &terms) {
  size_t i = terms.f32.size() - 1;
  Floats sum = term(terms, i) - Floats{};
  while (i-- > 0)
    sum = sum * x + term(terms, i);
  return sum;
}

KYBOS_INLINE Floats paired(Floats x, const Coefficients &terms) {
  size_t count = terms.f32.size(), i = (count - 1) / 2 * 2;
  Floats sum = count % 2 ? term(terms, i) - Floats{}
                         : x * term(terms, i + 1) + term(terms, i);
  for (; i > 0; i -= 2)
    sum = sum * (x * x) + (x * term(terms, i - 1) + term(terms, i - 2));
  return sum;
}

KYBOS_INLINE std::array<Floats, 2> normals(Words radiusWord, Words angleWord) {
  constexpr auto low = std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2);
  Ints bits = Ints(toFloats(Ints(radiusWord >> 1 | 1))) - low;
  Floats f = Floats((bits & 0x7fffff) + low) - 1;
  Floats radius = toFloats((bits >> 23) - 31) * -std::numbers::ln2_v<float> -
                  (f * f * paired(f, logTail) + f);
  for (size_t lane = 0; lane < lanes; ++lane)
    radius[lane] = std::sqrt(radius[lane]);
  radius = Floats(Words(radius) ^ angleWord << 31);

  Floats angle = toFloats(Ints(angleWord) >> 1 | 1) * 0x1p-31F;
  Floats sine = angle * horner(angle * angle, normalSine);
  Floats cosine = horner(angle * angle, normalCosine);
  Ints swaps = (angleWord & 2) != 0;
  return {radius * (swaps ? sine : cosine), radius * (swaps ? cosine : sine)};
}

/// Only for results that are normal numbers, as a step's growth is.
KYBOS_INLINE Floats exponential(Floats x) {
  Floats shifted = x * std::numbers::log2e_v<float> + 0x1.8p23F;
  Floats n = shifted - 0x1.8p23F;
  Floats r = (x - n * term(ln2Parts, 0)) + n * -term(ln2Parts, 1);
  return Floats(Words((r * r * paired(r, expTail) + r) + 1) +
                (Words(shifted) << 23));
}

#undef KYBOS_INLINE

} // namespace

void bench::payoffsByHand(const Option &option, Stream launch,
                          std::span<float> payoffs) {
  // The top byte of the block says that it holds f32 normals.
  constexpr uint32_t family = 2 << 24;
  for (size_t first = 0; first < payoffs.size(); first += lanes) {
    Words low{}, high{};
    for (size_t lane = 0; lane < lanes; ++lane) {
      low[lane] = uint32_t(launch.stream + first + lane);
      high[lane] = uint32_t((launch.stream + first + lane) >> 32);
    }
    Floats price = option.spot - Floats{}, total{};
    for (uint32_t block = 0; block < Option::steps / 4; ++block) {
      std::array<Words, 4> words =
          blockOf(launch.seed, {Words{} + block, Words{} + family, low, high});
#pragma GCC unroll 2
      for (size_t pair = 0; pair < 4; pair += 2)
        for (Floats normal : normals(words[pair], words[pair + 1])) {
          price *= exponential(option.drift + option.shock * normal);
          total += price;
        }
    }
    Floats gain =
        (total + 0.5F * (option.spot - price)) / Option::steps - option.strike;
    gain = gain > 0 ? gain : Floats{};
    std::memcpy(&payoffs[first], &gain, sizeof gain);
  }
}
