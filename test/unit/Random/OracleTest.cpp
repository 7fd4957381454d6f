// A compiled fill of `bits` against other implementations of its stream.

#include "kybos/Jit/Random.h"

#include <gtest/gtest.h>

#if __has_include(<Random123/philox.h>)
#include <Random123/philox.h>
#define KYBOS_HAS_RANDOM123
#endif
#if __has_include(<curand_kernel.h>)
#include <cuda_runtime_api.h>
// The device's functions, compiled for the host.
#define QUALIFIERS static inline
// Both oracles define this name.
#define mulhilo32 curandMulhilo32
#include <curand_kernel.h>
#define KYBOS_HAS_CURAND
#endif

using namespace kybos;

/// `oracle(start, i)` gives the word `i` places after `start`.
template <typename Oracle>
static void compareWith(Oracle oracle) {
  constexpr int64_t count = 1003;
  for (GeneratorState start : std::initializer_list<GeneratorState>{
           {0, 0, 0},
           {1234, 1, 3},
           {0xFEDCBA9876543210, 0x0123456789ABCDEF, (uint64_t{1} << 34) - 501},
           {UINT64_MAX, UINT64_MAX, UINT64_MAX - count}}) {
    Generator filler(start), caller(start);
    auto words =
        sample(filler, "bits", {}, {count}, DType::U32).toVector<uint32_t>();
    for (int64_t i = 0; i < count; ++i) {
      ASSERT_EQ(words[i], oracle(start, i)) << start.seed << ", word " << i;
      ASSERT_EQ(words[i], caller());
    }
  }
}

TEST(Bits, MatchRandom123) {
#ifdef KYBOS_HAS_RANDOM123
  compareWith([](GeneratorState start, int64_t i) {
    uint64_t position = start.position + i, block = position / 4;
    return r123::Philox4x32()(
        {{uint32_t(block), uint32_t(block >> 32), uint32_t(start.stream),
          uint32_t(start.stream >> 32)}},
        {{uint32_t(start.seed), uint32_t(start.seed >> 32)}})[position % 4];
  });
#else
  GTEST_SKIP() << "Random123 is not installed";
#endif
}

TEST(Bits, MatchCurandsDeviceStream) {
#ifdef KYBOS_HAS_CURAND
  curandStatePhilox4_32_10_t state;
  compareWith([&](GeneratorState start, int64_t i) {
    if (i == 0)
      curand_init(start.seed, start.stream, start.position, &state);
    return curand(&state);
  });
#else
  GTEST_SKIP() << "cuRAND's headers are not installed";
#endif
}
