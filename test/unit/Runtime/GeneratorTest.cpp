#include "Runtime/Fakes.h"

#include <random>
#include <set>

using namespace kybos;
using namespace kybos::test;
using testing::ElementsAre;

#if __has_include(<Random123/philox.h>)
#include <Random123/philox.h>
#define KYBOS_HAS_RANDOM123
#endif
#if __has_include(<curand_philox4x32_x.h>)
#include <vector_types.h>
#define QUALIFIERS static inline
// Both oracles define this name.
#define mulhilo32 curandMulhilo32
#include <curand_philox4x32_x.h>
#define KYBOS_HAS_CURAND
#endif

static_assert(std::uniform_random_bit_generator<Generator>);

TEST(Philox, KnownAnswers) {
  EXPECT_THAT(philox({}, {}),
              ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT(philox({~0U, ~0U}, {~0U, ~0U, ~0U, ~0U}),
              ElementsAre(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd));
  EXPECT_THAT((Stream{0x299f31d0a4093822, 0x0370734413198a2e}.block(
                  0x85a308d3243f6a88)),
              ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
  // What C++26 requires of std::philox4x32.
  EXPECT_EQ(Generator(20111115).advance(9999)(), 1955073260U);
}

TEST(Philox, MatchesRandom123) {
#ifdef KYBOS_HAS_RANDOM123
  PhiloxBlock words{1, 2, 3, 4};
  for (uint32_t i = 0; i < 1000; ++i) {
    auto expected = r123::Philox4x32()(
        {{words[0], words[1], words[2], words[3]}}, {{i, words[0]}});
    words = philox({i, words[0]}, words);
    ASSERT_THAT(words, testing::ElementsAreArray(expected.v));
  }
#else
  GTEST_SKIP() << "Random123 is not installed";
#endif
}

TEST(Philox, MatchesCurand) {
#ifdef KYBOS_HAS_CURAND
  PhiloxBlock words{1, 2, 3, 4};
  for (uint32_t i = 0; i < 1000; ++i) {
    uint4 expected = curand_Philox4x32_10(
        {words[0], words[1], words[2], words[3]}, {i, words[0]});
    words = philox({i, words[0]}, words);
    ASSERT_THAT(words,
                ElementsAre(expected.x, expected.y, expected.z, expected.w));
  }
#else
  GTEST_SKIP() << "cuRAND's headers are not installed";
#endif
}

/// For seed 7 and stream 9, from the definition.
static GeneratorState derived(uint32_t tag, uint32_t index) {
  PhiloxBlock key = philox({7, 0}, {tag, 0xFF000000, 9, 0});
  PhiloxBlock words = philox({key[0], key[1]}, {index, 0, key[2], key[3]});
  return {words[0] + (uint64_t{words[1]} << 32),
          words[2] + (uint64_t{words[3]} << 32)};
}

TEST(Generator, DerivesAsDefined) {
  Generator generator(7, 9);
  generator.advance(5).spawn(2);
  EXPECT_EQ(generator.spawn(2)[1].getState(), derived(2, 3));
  EXPECT_EQ(generator.foldIn(11).getState(), derived(3, 11));
  auto [seed, stream] = generator.getState().launchStream();
  EXPECT_EQ((GeneratorState{seed, stream}), derived(1, 5));
  EXPECT_ERROR(generator.advance(UINT64_MAX - 4), OverflowError, "2^64");
  std::vector<std::byte> saved = generator.getState().serialize();
  EXPECT_EQ(GeneratorState::parse(saved), (GeneratorState{7, 9, 5, 4}));
  saved.back() ^= std::byte{1};
  EXPECT_ERROR(GeneratorState::parse(saved), ValueError, "damaged");
}

TEST(Generator, ThreadsNeverShareAPosition) {
  Generator generator(1);
  std::array<std::set<uint64_t>, 2> seen;
  auto draw = [&](int side) {
    for (int i = 0; i < 20000; ++i)
      seen[side].insert(generator.reserve(1).position);
  };
  std::thread other(draw, 0);
  draw(1);
  other.join();
  seen[0].merge(seen[1]);
  EXPECT_EQ(seen[0].size(), 40000U);
}

TEST(Generator, ForkedDefaultsDifferReproducibly) {
  for (uint32_t child : {0, 1, 0}) {
    if (child == 0)
      defaultGenerator().setState({7, 9});
    EXPECT_TRUE(holdsInFork(
        [&] { return defaultGenerator().getState() == derived(4, child); }));
  }
  EXPECT_EQ(defaultGenerator().getState(), (GeneratorState{7, 9}));
}
