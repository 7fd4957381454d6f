// Products on the CPU. These tests also run on AArch64, with Arm Compute
// Library: see test/aarch64.

#include "Runtime/Products.h"

#include <cfenv>

using namespace kybos;
using namespace kybos::test;

namespace {

template <typename T>
void checkOrderOfTerms(const Queue &queue, int64_t rows, int64_t depth,
                       int64_t columns) {
  Array a = fractions<T>({rows, depth}, 1),
        b = fractions<T>({depth, columns}, 2);
  EXPECT_EQ(multiply(a, b, {.on = queue}).template toVector<T>(),
            plainProduct<T>(a, b))
      << queue.targets().front() << ": " << rows << " " << depth << " "
      << columns;
}

TEST(Matmul, EveryTileAddsItsTermsInOrder) {
  for (const std::string &target : Device("native").targets()) {
    Queue queue(Device("native"), {.target = target});
    for (int64_t columns : {1, 4, 7, 12, 16, 24, 32, 47, 48, 65}) {
      checkOrderOfTerms<float>(queue, 7, 9, columns);
      checkOrderOfTerms<double>(queue, 7, 9, columns);
    }
    checkOrderOfTerms<float>(queue, 6, 513, 5);
    checkOrderOfTerms<double>(queue, 1, 3, 1100);
    checkOrderOfTerms<float>(queue, 1600, 2, 3);
  }
}

TEST(Matmul, ThreadsChangeNoBit) {
  Array a = fractions<float>({199, 130}, 1),
        b = fractions<float>({130, 131}, 2);
  std::vector<float> expected = plainProduct<float>(a, b);
  for (unsigned threads : {1, 2, 3})
    EXPECT_EQ(multiply(a, b, {.on = queueWith(threads)}).toVector<float>(),
              expected);
}

TEST(Matmul, TheCallersRoundingModeChangesNoBit) {
  Array a = fractions<float>({3, 40}, 1), b = fractions<float>({40, 3}, 2);
  std::vector<float> product(9);
  std::fesetround(FE_UPWARD);
  // With a host operand, this thread does the work.
  multiply(a, b, {.out = Array::wrap(product.data(), {3, 3}, DType::F32)});
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(product, plainProduct<float>(a, b));
}

TEST(Matmul, FastTakesOddEmptyAndTransposedShapes) {
  for (auto [rows, depth, columns] : {std::array<int64_t, 3>{33, 17, 29},
                                      {1, 97, 53},
                                      {97, 53, 1},
                                      {71, 1, 67},
                                      {1, 4099, 1},
                                      {3, 2, 1},
                                      {0, 5, 4},
                                      {4, 0, 5},
                                      {4, 5, 0}}) {
    SCOPED_TRACE(testing::Message() << rows << " " << depth << " " << columns);
    EXPECT_TRUE(isFastProductRight(fractions<float>({rows, depth}, 1),
                                   fractions<float>({depth, columns}, 2)));
    EXPECT_TRUE(isFastProductRight(
        fractions<float>({depth, rows}, 3).swapAxes(0, 1),
        fractions<float>({columns, depth}, 4).swapAxes(0, 1)));
  }
}

// Arm Compute Library picks its kernel by the shape.
TEST(Matmul, FastTakesEveryProportion) {
  constexpr std::array<int64_t, 5> extents{1, 2, 8, 31, 130};
  for (int64_t rows : extents)
    for (int64_t depth : extents)
      for (int64_t columns : extents)
        EXPECT_TRUE(isFastProductRight(fractions<float>({rows, depth}, 1),
                                       fractions<float>({depth, columns}, 2)))
            << rows << " " << depth << " " << columns;
}

TEST(Matmul, FastAccumulates) {
  Array a = fractions<float>({20, 20}, 1), out = fractions<float>({20, 20}, 2);
  std::vector<float> expected = out.toVector<float>();
  std::ranges::transform(expected, plainProduct<float>(a, a), expected.begin(),
                         std::plus());
  multiply(a, a,
           {.precision = Precision::Fast, .out = out, .accumulate = true});
  EXPECT_THAT(out.toVector<float>(),
              testing::Pointwise(testing::FloatNear(1e-5), expected));
}

TEST(Matmul, FastSeesThatAFactorHasChanged) {
  Array a = fractions<float>({24, 24}, 1), b = fractions<float>({24, 24}, 2);
  EXPECT_TRUE(isFastProductRight(a, b));
  b.copyFrom(fractions<float>({24, 24}, 3));
  EXPECT_TRUE(isFastProductRight(a, b));
}

TEST(Matmul, FastKeepsEveryDigitOfItsOperands) {
  Array a = fractions<float>({32, 32}, 1);
  Array identity = Array::zeros({32, 32}, DType::F32);
  for (int64_t i = 0; i < 32; ++i)
    identity.set({i, i}, 1.0F);
  EXPECT_EQ(multiply(a, identity, fast).toVector<float>(), a.toVector<float>());
  EXPECT_EQ(multiply(identity, a, fast).toVector<float>(), a.toVector<float>());
}

TEST(Matmul, ThreadsMayCallAtOnce) {
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i)
    threads.emplace_back([i] {
      Queue queue = queueWith(2);
      for (int round = 0; round < 5; ++round)
        EXPECT_TRUE(isFastProductRight(fractions<float>({20 + i, 31}, i),
                                       fractions<float>({31, 25}, 4 + round),
                                       queue));
    });
}

TEST(Matmul, AForkedChildMultipliesToo) {
  Array a = fractions<float>({200, 110}, 1),
        b = fractions<float>({110, 100}, 2);
  auto check = [&] { return isFastProductRight(a, b, queueWith(2)); };
  EXPECT_TRUE(check());
  // Under qemu 7.2, a child can start threads only if the newest one forked.
  std::thread([&] { EXPECT_TRUE(holdsInFork(check)); }).join();
}

TEST(Matmul, AnErrorShowsBothShapes) {
  Array a = fractions<float>({2, 3}, 1), b = fractions<float>({4, 5}, 2);
  EXPECT_ERROR(multiply(a, b, fast), ValueError, "shapes (2, 3) and (4, 5)");
  EXPECT_ERROR(multiply(a, a.swapAxes(0, 1), {.accumulate = true}), ValueError,
               "only into `out`");
}

TEST(Matmul, TheTilesTakeOnlyAWholeProduct) {
  Kernel kernel = withoutCode(DType::F32, Precision::Exact).kernels().front();
  Array small = fractions<float>({1, 2, 2}, 1);
  Array large = fractions<float>({1, 3, 3}, 1);
  EXPECT_THROW(kernel.launch(9, {small, small, large, false}), NoCodeError);
  EXPECT_THROW(kernel.launch(3, {small, small, small.copy(), false}),
               NoCodeError);
}

} // namespace

TEST(Matmul, TheTilesAreAStandingOffloader) {
  Array a = fractions<float>({2, 2}, 1);
  EXPECT_EQ(multiply(a, a).toVector<float>(), plainProduct<float>(a, a));
  EXPECT_TRUE(holdsInFork([&] {
    EXPECT_TRUE(removeStandingOffloader("matrix products"));
    EXPECT_ERROR(multiply(a, a), NoCodeError, "has no compiled code");
    return !HasFailure();
  }));
}
