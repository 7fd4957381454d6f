// What only C++ can ask for. test/python/random has the rest.

#include "kybos/Jit/Random.h"
#include "Runtime/Fakes.h"

#include <algorithm>
#include <random>

using namespace kybos;
using testing::ElementsAre;

TEST(Generator, ServesTheStandardLibrary) {
  Generator generator(1);
  std::array<int, 6> counts{};
  std::uniform_int_distribution<size_t> die(0, counts.size() - 1);
  for (int i = 0; i < 60000; ++i)
    ++counts[die(generator)];
  // Four standard deviations.
  for (int count : counts)
    EXPECT_NEAR(count, 10000, 365);
}

TEST(Fill, RefusesAWrongForm) {
  Generator generator(2);
  Array out = Array::zeros({3}, DType::F32);
  EXPECT_ERROR(fill(generator, "cauchy", {}, out), ValueError, "known ones");
  EXPECT_ERROR(fill(generator, "gamma", {}, out), TypeError, "expected 2");
  EXPECT_ERROR(fill(generator, "normal", {1.0}, out), TypeError, "got 1");
  EXPECT_ERROR(fill(generator, "normal", {}, out, {.endpoint = true}),
               TypeError, "`endpoint`");
  EXPECT_ERROR(sampleOne(generator, "exponential", {out}, DType::F32),
               TypeError, "no arrays");
  EXPECT_ERROR(fill(Program(Artifact{}), generator, "normal", {}, out),
               ValueError, "fill.normal.f32");
  EXPECT_EQ(generator.getState(), GeneratorState{2});
}

TEST(Permutation, SlicesStayInRange) {
  Permutation order(10, 3);
  EXPECT_THAT(slice(order, 9, 3, -4).toVector<int64_t>(),
              ElementsAre(order[9], order[5], order[1]));
  EXPECT_EQ(slice(order, 99, 0).size(), 0);
  EXPECT_ERROR(slice(order, 9, 4, -4), IndexError, "out of range");
  EXPECT_ERROR(slice(order, 10, 1), IndexError, "out of range");
  EXPECT_ERROR(slice(order, 0, 5, int64_t{1} << 62), IndexError, "of range");
  EXPECT_ERROR(slice(order, 0, -1), ValueError, "negative");
}

TEST(Take, ReplacesAnAxis) {
  Array table = Array::from<float>({0, 1, 2, 10, 11, 12}).reshape({2, 3});
  Array taken = take(table, Array::from<int64_t>({2, 0}).reshape({2, 1}), 1);
  EXPECT_THAT(taken.shape(), ElementsAre(2, 2, 1));
  EXPECT_THAT(taken.toVector<float>(), ElementsAre(2, 0, 12, 10));
  EXPECT_ERROR(take(table, Array::from<int64_t>({0, 2})).wait(), LaunchError,
               "index 2 is out of range");
  EXPECT_ERROR(take(table, Array::from<int32_t>({0})), TypeError, "`indices`");
  EXPECT_ERROR(take(table, Array::from<int64_t>({0}), 2), IndexError, "axis 2");
}

TEST(Choice, ShufflesHostMemoryInPlace) {
  std::array<int64_t, 5> values{0, 1, 2, 3, 4};
  Generator generator(4);
  shuffle(generator, Array::wrap(values.data(), {5}, DType::I64));
  Permutation order(5, 4);
  EXPECT_THAT(values,
              ElementsAre(order[0], order[1], order[2], order[3], order[4]));
}

TEST(DistributedSampler, ACopyHasItsOwnPlace) {
  DistributedSampler sampler(
      10, {.replicas = 3, .rank = 1, .order = SamplerOrder::Torch});
  // PyTorch gives this rank 1, 3, 8 and 4.
  DistributedSampler::Pass pass = sampler.startPass();
  EXPECT_EQ(pass.next(), 1);
  DistributedSampler copy = sampler;
  EXPECT_EQ(pass.next(), 3);
  EXPECT_EQ(sampler.getState().offset, 6);
  sampler.setState(copy.getState());
  EXPECT_EQ(pass.next(), 8);
  EXPECT_EQ(sampler.startPass().next(), 3);
}
