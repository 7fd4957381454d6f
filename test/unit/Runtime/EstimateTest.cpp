#include "Runtime/Fakes.h"

#include <cmath>

using namespace kybos;
using namespace kybos::test;

static constexpr std::array sixValues{1.5, -2.0, 4.0, 8.5, 3.0, 0.25};

static Estimate inReplicates(uint32_t replicates, size_t count = 6) {
  Estimate estimate(DType::F64, replicates);
  estimate.addItems(0, sixValues.data(), count);
  return estimate;
}

TEST(Estimate, HasTheVarianceOfItsValues) {
  // Doubles would lose all of it in the squares.
  Estimate estimate;
  for (double offset : {0, 1, 2, 5})
    estimate.add(0x1p52 + offset);
  EXPECT_EQ(estimate.variance(), 14.0 / 3);
  EXPECT_EQ(estimate.variance(0), 3.5);
  EXPECT_EQ(estimate.variance(-3), 2);
  EXPECT_EQ(estimate.standardDeviation(0), std::sqrt(3.5));
  EXPECT_TRUE(std::isnan(estimate.variance(4)));
  EXPECT_EQ(estimate.degreesOfFreedom(), 3);
}

TEST(Estimate, TakesItsErrorFromReplicates) {
  // The means of two replicates are 17/6 and 9/4.
  Estimate estimate = inReplicates(2);
  EXPECT_EQ(estimate.value(), 15.25 / 6);
  EXPECT_EQ(estimate.standardError(), 7.0 / 24);
  EXPECT_EQ(estimate.degreesOfFreedom(), 1);
  EXPECT_EQ(estimate.variance(), inReplicates(0).variance());
  // Of five values, their sums of 8.5 and 6.5 are each 0.5 from their share.
  EXPECT_EQ(inReplicates(2, 5).standardError(), 0.2);
  EXPECT_TRUE(std::isnan(inReplicates(1).standardError()));
  EXPECT_TRUE(std::isnan(inReplicates(7).standardError()));
}

TEST(Estimate, KeepsReplicatesThroughAnySplit) {
  for (size_t cut = 0; cut <= sixValues.size(); ++cut) {
    Estimate rest(DType::F64, 4);
    rest.addItems(cut, sixValues.data() + cut, sixValues.size() - cut);
    rest.merge(Estimate::parse(inReplicates(4, cut).serialize()));
    EXPECT_EQ(rest, inReplicates(4));
  }
  Estimate estimate = inReplicates(4);
  EXPECT_ERROR(estimate.merge(inReplicates(2)), ValueError, "2 Sobol");
  EXPECT_ERROR(estimate.merge(Estimate()), ValueError, "independent items");
  EXPECT_ERROR(estimate.add(1.0), ValueError, "addItems");
  EXPECT_EQ(estimate, inReplicates(4));
}
