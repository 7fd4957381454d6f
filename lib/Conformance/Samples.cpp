// A sample's answers, against those from sorting and adding on the host.

#include "Check.h"
#include "kybos/Runtime/Sample.h"

#include <algorithm>

namespace kybos::conformance {

static constexpr const char *sampleSource = R"(
kybos.kernel @sampled(%item: i64, %values: memref<?xf32>) -> (f32, memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %values[%i] : memref<?xf32>
  %number = arith.trunci %item : i64 to i32
  %rest = arith.remui %number, %seven : i32
  %row = memref.alloca() : memref<2xi32>
  memref.store %number, %row[%c0] : memref<2xi32>
  memref.store %rest, %row[%c1] : memref<2xi32>
  kybos.return %x, %row : f32, memref<2xi32>
}
)";

static constexpr int64_t count = 7 << 12;

static void checkOrder(const Sample &sample, const std::vector<float> &values) {
  std::vector<float> sorted = values;
  std::ranges::sort(sorted);
  std::array chances{0.125, 1 - 0x1p-10};
  std::vector<std::vector<Scalar>> quantiles = sample.quantiles(chances);
  for (size_t i = 0; i < chances.size(); ++i) {
    auto rank = static_cast<int32_t>(chances[i] * count) - 1;
    expectSame(quantiles[0][i], sorted[rank], "a quantile");
    expectSame(quantiles[1][i], rank, "a quantile of rising values");
  }
  expectSame(sample.tailMeans(std::array{0.5})[2][0], 4.5,
             "the mean of a tail that starts with ties");

  auto [least, greatest] = sample.extremes()[0];
  expectSame(least.value, sorted.front(), "the least value");
  expect(greatest.position == std::ranges::max_element(values) - values.begin(),
         "the greatest value is found at its first item");

  std::vector<std::vector<Scalar>> edges{{-1.0, 0.0, 1.0}};
  auto below = [&](float edge) {
    return std::ranges::lower_bound(sorted, edge) - sorted.begin();
  };
  expect(sample.results(0).histogram(edges)[0] ==
             std::vector<int64_t>{below(0) - below(-1),
                                  below(std::nextafter(1.0F, 2.0F)) - below(0)},
         "a histogram has the right counts");
}

static void checkSamples(Trial &trial) {
  std::vector<float> values = awkwardFloats<float>(2 * count, 9);
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  values.resize(count);
  Sample sample(trial["sampled"], count, {Array::from(values)});
  checkOrder(sample, values);

  // The item is 7 a + b for independent a and b, and the variance of b is 4.
  expectSame(sample.results(1).covariance(0)[1], 4.0, "a covariance");
  expect(!sample.findNonfinite(), "all values are finite");

  values[count - 5] = std::numeric_limits<float>::quiet_NaN();
  Sample spoiled(trial["sampled"], count, {Array::from(values)});
  expect(spoiled.findNonfinite() == count - 5, "a NaN is found");
  expectSame(spoiled.quantiles(std::array{0.5})[0][0], values[count - 5],
             "the median of values with a NaN");
}

void addSampleChecks(Checks &checks) {
  checks.push_back({"samples", sampleSource, checkSamples});
}

} // namespace kybos::conformance
