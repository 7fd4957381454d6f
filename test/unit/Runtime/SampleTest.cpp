#include "kybos/Runtime/Sample.h"

#include "Runtime/Fakes.h"

#include <algorithm>
#include <cmath>

using namespace kybos;
using namespace kybos::test;
using testing::ElementsAre;

namespace {

/// Looks random, and is in [0, 2^53).
int64_t scrambled(uint64_t item) {
  for (int round = 0; round < 3; ++round)
    item = (item ^ item >> 31) * 0x9E3779B97F4A7C15 + 1;
  return static_cast<int64_t>(item >> 11);
}

/// A sample of a function of the item, which counts how many items have run.
struct Counted {
  Counted(int64_t size, int64_t (*function)(uint64_t))
      : sample(fake({.results = {{DType::I64}}},
                    [function, runs = runs](Frame &frame, int64_t item) {
                      element<int64_t>(frame, 0, item) = function(item);
                      ++*runs;
                    }),
               size, {}, {.on = queueWith(2)}) {}

  int64_t passes() const { return (*runs - 1) / sample.size() + 1; }

  std::shared_ptr<std::atomic<int64_t>> runs =
      std::make_shared<std::atomic<int64_t>>(0);
  Sample sample;
};

/// Gives the item's number, and a row of that and its square.
Signature twoResults() {
  return {.name = "two", .results = {{DType::I64}, {DType::F64, 2}}};
}

Kernel powers() {
  return fake(twoResults(), [](Frame &frame, int64_t item) {
    element<int64_t>(frame, 0, item) = item;
    element<double>(frame, 2, 2 * item) = -item;
    element<double>(frame, 2, 2 * item + 1) = item * item;
  });
}

} // namespace

TEST(Sample, FindsQuantilesOfRandomValuesInOnePass) {
  constexpr int64_t size = 1 << 18;
  std::vector<int64_t> sorted;
  for (int64_t item = 0; item < size; ++item)
    sorted.push_back(scrambled(item));
  std::ranges::sort(sorted);
  Counted counted(size, scrambled);
  EXPECT_THAT(
      counted.sample.quantiles(std::array{0.0, 0.5, 1 - 0x1p-10, 1.0})[0],
      ElementsAre(sorted[0], sorted[size / 2 - 1], sorted[size - 257],
                  sorted.back()));
  EXPECT_EQ(counted.passes(), 1);
}

TEST(Sample, NeedsNoRoomForTies) {
  Counted counted(3 << 20, [](uint64_t item) -> int64_t { return item % 3; });
  EXPECT_THAT(counted.sample.quantiles(std::array{0.25, 1.0 / 3, 0.34})[0],
              ElementsAre(0L, 0L, 1L));
  EXPECT_EQ(counted.passes(), 1);
}

TEST(Sample, TakesMorePassesWhenItsBracketMisses) {
  // There is no room for all that lie above the first items.
  constexpr int64_t size = 3 << 20;
  Counted counted(size, [](uint64_t item) -> int64_t { return item * item; });
  EXPECT_THAT(counted.sample.quantiles(std::array{0.5})[0],
              ElementsAre((size / 2 - 1) * (size / 2 - 1)));
  EXPECT_EQ(counted.passes(), 3);
}

TEST(Sample, AnswersForItsOwnItemsAndColumns) {
  Sample whole(powers(), Items::range(10, 20));
  EXPECT_THAT(whole.at(2), ElementsAre(12L, -12.0, 144.0));
  Sample squares = whole.slice(1, 4).results(1).columns(1);
  EXPECT_EQ(squares.sum()[0].toDouble(), 121 + 144 + 169);
  EXPECT_EQ(squares.extremes()[0].second.position, 2);
  EXPECT_THAT(squares.tailMeans(std::array{0.5})[0], ElementsAre(156.5));
  EXPECT_THAT(squares.toArrays()[0].toVector<double>(),
              ElementsAre(121, 144, 169));
  std::vector<std::vector<Scalar>> edges{{0, 144, 144, 169}};
  EXPECT_THAT(squares.histogram(edges)[0], ElementsAre(1, 0, 2));
  EXPECT_EQ(whole.findNonfinite(), std::nullopt);
}

TEST(Sample, RefusesWhatItDoesNotHave) {
  Sample sample(powers(), 5);
  EXPECT_ERROR(sample.at(5), IndexError, "5 items");
  EXPECT_ERROR(sample.slice(2, 6), IndexError, "up to 6");
  EXPECT_ERROR(sample.results(1, 2), IndexError, "no result 2");
  EXPECT_ERROR(sample.columns(0), ValueError, "choose one");
  EXPECT_ERROR(sample.results(1).columns(2), IndexError, "no column 2");
  EXPECT_ERROR(sample.histogram({}), ValueError, "3 columns");
  EXPECT_ERROR(sample.mean({.control = Control{3, 0}}), IndexError, "has 3");
  EXPECT_ERROR(Sample(increment(), 1, {Array::zeros({1}, DType::I64)}),
               TypeError, "writes `values`");
}

TEST(Sample, JoinsResultsThatAreDeliveredApart) {
  struct OutOfOrder : Executable {
    void run(const Launch &launch) override {
      std::array<int64_t, 5> numbers{0, 1, 2, 3, 4};
      std::array<double, 10> rows{0, 0, -1, 1, -2, 4, -3, 9, -4, 16};
      launch.deliver(1, Items::range(2, 5), &rows[4]);
      launch.deliver(0, Items::range(3, 5), &numbers[3]);
      launch.deliver(0, Items::range(0, 3), numbers.data());
      launch.deliver(1, Items::range(1, 2), &rows[2]);
      launch.deliver(1, Items::range(0, 1), rows.data());
    }
  };
  Kernel kernel = kernelOf(twoResults());
  auto provider =
      std::make_shared<FakeProvider>([&](const LaunchRequest &) -> Offer {
        return std::make_shared<OutOfOrder>();
      });
  addStandingOffloader("apart", [&](const Queue &) { return provider; });
  std::vector<double> matrix = Sample(kernel, 5).covariance();
  removeStandingOffloader("apart");
  EXPECT_THAT(matrix,
              ElementsAre(2.5, -2.5, 10, -2.5, 2.5, -10, 10, -10, 43.5));
}

TEST(Sample, ReportsAllItsPassesAsOne) {
  constexpr int64_t size = 5000;
  Counted counted(size, [](uint64_t item) {
    if (item % 100 == 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return scrambled(item);
  });
  std::vector<int64_t> seen;
  WaitObserver observer([&](Progress progress) {
    EXPECT_EQ(progress.total, size);
    seen.push_back(progress.done);
  });
  counted.sample.tailMeans(std::array{0.9});
  ASSERT_FALSE(seen.empty());
  EXPECT_TRUE(std::ranges::is_sorted(seen));
  EXPECT_LT(seen.back(), size);
}
