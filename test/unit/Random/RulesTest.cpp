// The parts of the parameter checks that the host and kernels share.

#include "kybos/Runtime/DistributionRules.h"

#include <array>
#include <cfloat>
#include <cmath>
#include <gtest/gtest.h>

using namespace kybos;
using namespace kybos::detail;

template <typename T>
static std::pair<T, T> ends(double lowest, double highest) {
  Bounds<T> bounds = boundsIn<T>({lowest, highest, ""});
  return {bounds.lowest, bounds.highest};
}

TEST(Rules, BoundsRoundInwards) {
  double aboveOne = 1 + DBL_EPSILON, belowTwo = 2 - DBL_EPSILON;
  EXPECT_EQ(ends<double>(aboveOne, belowTwo), std::pair(aboveOne, belowTwo));
  EXPECT_EQ(ends<float>(aboveOne, belowTwo),
            std::pair(0x1.000002p0F, 0x1.fffffep0F));
  EXPECT_EQ(ends<float>(-belowTwo, -aboveOne),
            std::pair(-0x1.fffffep0F, -0x1.000002p0F));
  EXPECT_EQ(ends<float>(0, 1), std::pair(0.0F, 1.0F));
  EXPECT_EQ(ends<int64_t>(-2.5, 7.5), (std::pair<int64_t, int64_t>(-2, 7)));
}

TEST(Rules, ExtremeBoundsAreTheTypesOwn) {
  EXPECT_EQ(ends<float>(DBL_MIN, DBL_MAX), std::pair(FLT_MIN, FLT_MAX));
  EXPECT_EQ(ends<float>(-DBL_MAX, -DBL_MIN), std::pair(-FLT_MAX, -FLT_MIN));
  EXPECT_EQ(ends<float>(-HUGE_VAL, HUGE_VAL), std::pair(-HUGE_VALF, HUGE_VALF));
  EXPECT_EQ(ends<int64_t>(-DBL_MAX, DBL_MAX), std::pair(INT64_MIN, INT64_MAX));
}

TEST(Rules, ABreachNamesEachTerm) {
  std::array<DistributionParameter, 3> parameters{{{"a"}, {"b"}, {"c"}}};
  Distribution distribution{"made_up", 0, SampleKind::Count, parameters};
  std::array<uint8_t, 1> last{2};
  std::array<uint8_t, 2> others{0, 1};
  ParameterRule rule{last, others, false, false};
  EXPECT_EQ(describeBreach(distribution, rule, Breach::Order, "9", "8"),
            "`c` (9) must not be above `a` + `b` (8)");
  rule.isStrict = true;
  EXPECT_EQ(describeBreach(distribution, rule, Breach::Order),
            "`c` must be below `a` + `b`");
}
