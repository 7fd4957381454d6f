#include "Runtime/Fakes.h"

#include <cmath>
#include <mpfr.h>
#include <random>

using namespace kybos;
using namespace kybos::test;

namespace {

constexpr double largest = std::numeric_limits<double>::max();

/// Wide enough to hold any sum of squares exactly.
struct Exact {
  Exact() {
    mpfr_init2(value, 9000);
    mpfr_set_zero(value, 1);
  }
  ~Exact() { mpfr_clear(value); }
  double rounded() const { return mpfr_get_d(value, MPFR_RNDN); }
  mpfr_t value;
};

template <typename T>
Estimate estimateOf(const std::vector<T> &values) {
  Estimate estimate(dtypeOf<T>);
  estimate.add(values.data(), values.size());
  return estimate;
}

template <typename T>
void checkAgainstMpfr(const std::vector<T> &values) {
  Exact sum, squares, term;
  for (T value : values) {
    mpfr_set_ld(term.value, value, MPFR_RNDN);
    mpfr_add(sum.value, sum.value, term.value, MPFR_RNDN);
    mpfr_fma(squares.value, term.value, term.value, squares.value, MPFR_RNDN);
  }
  size_t count = values.size();
  Estimate estimate = estimateOf(values);
  EXPECT_EQ(estimate.sum().toDouble(), sum.rounded());
  mpfr_div_ui(term.value, sum.value, count, MPFR_RNDN);
  EXPECT_EQ(estimate.value(), term.rounded());
  mpfr_mul_ui(squares.value, squares.value, count, MPFR_RNDN);
  mpfr_sqr(term.value, sum.value, MPFR_RNDN);
  mpfr_sub(term.value, squares.value, term.value, MPFR_RNDN);
  mpfr_div_ui(term.value, term.value, count * count * (count - 1), MPFR_RNDN);
  mpfr_sqrt(term.value, term.value, MPFR_RNDN);
  EXPECT_EQ(estimate.standardError(), term.rounded());

  Estimate even(dtypeOf<T>), odd(dtypeOf<T>);
  even.add(values.data(), (count + 1) / 2, 2);
  odd.add(values.data() + 1, count / 2, 2);
  even.merge(Estimate::parse(odd.serialize()));
  EXPECT_EQ(even.serialize(), estimate.serialize());
}

template <typename T>
void checkRandomFloats() {
  using Limits = std::numeric_limits<T>;
  constexpr int lowest = Limits::min_exponent - Limits::digits;
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 300; ++trial) {
    int range = Limits::max_exponent - lowest;
    int spread = 1 + random() % (trial % 10 == 0 ? range : trial % 200 + 1);
    int base = lowest + random() % (range - spread + 1);
    std::vector<T> values(2 + random() % (trial % 20 == 1 ? 5000 : 100));
    for (T &value : values)
      value = std::ldexp(T(int64_t(random())), base - 63 + random() % spread);
    checkAgainstMpfr(values);
  }
}

template <typename T>
void checkRandomIntegers() {
  std::mt19937_64 random(2); // NOLINT(bugprone-random-generator-seed)
  std::vector<T> values(3000);
  for (T &value : values)
    value = static_cast<T>(random());
  checkAgainstMpfr(values);
  checkAgainstMpfr(std::vector<T>(3000, std::numeric_limits<T>::min()));
}

void checkEveryType() {
  checkRandomFloats<float>();
  checkRandomFloats<double>();
  checkRandomIntegers<int8_t>();
  checkRandomIntegers<uint8_t>();
  checkRandomIntegers<int32_t>();
  checkRandomIntegers<uint32_t>();
  checkRandomIntegers<int64_t>();
  checkRandomIntegers<uint64_t>();
}

} // namespace

TEST(ExactSum, MatchesMpfr) { checkEveryType(); }

TEST(ExactSum, MatchesMpfrOnNarrowerInstructionSets) {
  inFreshProcess({{"KYBOS_SIMD", "scalar"}}, checkEveryType);
#ifdef __x86_64__
  inFreshProcess({{"KYBOS_SIMD", "avx2"}}, checkEveryType);
#endif
}

TEST(ExactSum, CancelsOverflowsAndBreaksTies) {
  for (const std::vector<double> &values :
       std::vector<std::vector<double>>{{1e100, 1, -1e100},
                                        {largest, largest, -largest},
                                        {largest, largest},
                                        {-largest, -0x1p970},
                                        {largest, 0x1p969},
                                        {1, 0x1p-53},
                                        {1, 0x1p-53, 0x1p-1074},
                                        {0x1p-1074, 0},
                                        {0x1p-1074, 0x1p-1073},
                                        {1e9 + 1, 1e9 + 2, 1e9 + 3},
                                        {0, 0}})
    checkAgainstMpfr(values);
  // The largest terms that one level takes, in a full block.
  std::vector<float> full(4096, std::nextafter(0x1p28f, 0.f));
  full[0] = 3;
  checkAgainstMpfr(full);
}

TEST(ExactSum, SpecialValues) {
  EXPECT_EQ(estimateOf<float>({1, -INFINITY}).sum().str(), "-inf");
  EXPECT_EQ(estimateOf<float>({INFINITY, -INFINITY}).sum().str(), "nan");
  EXPECT_EQ(estimateOf<double>({1, NAN}).sum().str(), "nan");
  EXPECT_TRUE(std::isnan(estimateOf<double>({1, INFINITY}).standardError()));
  EXPECT_TRUE(std::isnan(estimateOf<double>({1}).standardError()));
  EXPECT_TRUE(std::isnan(Estimate().value()));
  EXPECT_EQ(estimateOf<int64_t>({INT64_MIN, INT64_MIN}).sum().str(),
            "-18446744073709551616");
  EXPECT_THROW(ExactSum().merge(ExactSum(DType::F32)), TypeError);
}

TEST(ExactSum, IsStoredUpToTheLargestSumAndRefusedFarPastIt) {
  for (double term : {largest, -largest}) {
    Estimate estimate = estimateOf<double>({term});
    for (int doublings = 0; doublings < 62; ++doublings)
      estimate.merge(Estimate(estimate));
    EXPECT_EQ(Estimate::parse(estimate.serialize()).value(), term);

    ExactSum sum = estimate.sum();
    for (int doublings = 0; doublings < 110; ++doublings)
      sum.merge(ExactSum(sum));
    EXPECT_ERROR(ExactSum::parse(sum.serialize()), ValueError, "larger");
  }
}

TEST(ExactSum, OnlyA16BitTypeNeedsVersion2) {
  constexpr size_t versionByte = 8;
  EXPECT_EQ(ExactSum(DType::F64).serialize()[versionByte], std::byte{1});
  ExactSum sum(DType::I16);
  for (int16_t value : {-32768, -32768, 7})
    sum.add(value);
  std::vector<std::byte> bytes = sum.serialize();
  EXPECT_EQ(bytes[versionByte], std::byte{2});
  EXPECT_EQ(ExactSum::parse(bytes).toInteger(), -65529);
  EXPECT_EQ(bytes, readFile(KYBOS_SOURCE_DIR "/test/compatibility/2/i16.sum"));
}

TEST(ExactSum, AnEstimateHasANewVersionOnlyWithReplicates) {
  constexpr size_t versionByte = 8;
  EXPECT_EQ(Estimate().serialize()[versionByte], std::byte{1});
  constexpr std::array values{1.5, -2.0, 4.0, 8.5, 3.0, 0.25};
  Estimate estimate(DType::F64, 3);
  estimate.addItems(0, values.data(), values.size());
  std::vector<std::byte> stored =
      readFile(KYBOS_SOURCE_DIR "/test/compatibility/2/replicates.estimate");
  EXPECT_EQ(estimate.serialize(), stored);
  EXPECT_EQ(Estimate::parse(stored), estimate);
}
