// A stream almost never yields the extreme words, so these tests print the
// library's code for each variate and run it on words of their own.

#include "Elementwise.h"
#include "VariateSource.h"

#include "Library/Math/Coefficients.h"

#include <gtest/gtest.h>

#include <bit>
#include <iostream>
#include <numbers>
#include <random>

using namespace kybos::test;
namespace fitted = kybos::ir::math;

namespace {
/// Words travel as the floats with their bits: the radius in x, the angle in y.
template <typename T>
class Variates : public testing::Test {
protected:
  using W = Word<T>;
  static constexpr int width = 8 * sizeof(T);
  static constexpr bool isSingle = width == 32;

  static Elementwise<T> compiled(Variate variate) {
    const std::string &type = typeName<T>;
    return Elementwise<T>("%result = func.call @variate(%x, %y) : (" + type +
                              ", " + type + ") -> " + type,
                          variateSource(variate, width));
  }

  static void add(Operands<T> &words, W radius, W angle) {
    words.add(std::bit_cast<T>(radius), std::bit_cast<T>(angle));
  }

  /// Pairs of extreme words, then random ones with many runs of leading zeros
  /// and ones, which reach the tails and the smallest values.
  static Operands<T> someWords() {
    Operands<T> words;
    constexpr W half = W{1} << (width - 1);
    constexpr W extremes[] = {0, 1, 2, 3, half - 1, half, ~W{0} - 3, ~W{0}};
    for (W radius : extremes)
      for (W angle : extremes)
        add(words, radius, angle);
    // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
    std::mt19937_64 engine(20);
    auto next = [&](bool isSkewed) {
      W word = W(engine());
      word >>= isSkewed ? engine() % width : 0;
      return engine() % 2 ? word : W(~word);
    };
    for (size_t i = 0, n = sampleCount(20'000, 1'000'000); i < n; ++i) {
      W radius = next(i % 4 == 1);
      add(words, radius, next(i % 4 == 2));
    }
    return words;
  }

  // The rest follows the section "Variates" of docs/math.md.

  static T openUniform(T word) {
    W w = std::bit_cast<W>(word);
    if constexpr (isSingle)
      return float((w >> 1) | 1) * 0x1p-31f;
    else
      return (double(w >> 12) + 0.5) * 0x1p-52;
  }

  static T angle(T word) {
    if constexpr (isSingle)
      return float((std::bit_cast<int32_t>(word) >> 1) | 1) * 0x1p-31f;
    else
      return double((std::bit_cast<W>(word) >> 12) | 1) * 0x1p-52 - 0.5;
  }

  static bool negates(T word) { return std::bit_cast<W>(word) & 1; }
  static bool swaps(T word) { return std::bit_cast<W>(word) & 2; }

  static std::vector<T> terms(const fitted::Coefficients &coefficients) {
    auto list = isSingle ? coefficients.f32 : coefficients.f64;
    return {list.begin(), list.end()};
  }

  static T horner(T x, const std::vector<T> &c) {
    T sum = c.back();
    for (size_t i = c.size() - 1; i-- > 0;)
      sum = sum * x + c[i];
    return sum;
  }

  static T paired(T x, const std::vector<T> &c) {
    std::vector<T> d;
    for (size_t i = 0; i < c.size(); i += 2)
      d.push_back(i + 1 < c.size() ? x * c[i + 1] + c[i] : c[i]);
    return horner(x * x, d);
  }

  static T documentedNegatedLog(T word) {
    int k = 0;
    T m = std::frexp(openUniform(word), &k);
    if (m < std::numbers::sqrt2_v<T> / 2) {
      m *= 2;
      --k;
    }
    T f = m - 1, s = f / (f + 2), z = s * s;
    T t = isSingle ? (f * f) * paired(f, terms(fitted::logTail))
                   : s * (z * paired(z, terms(fitted::logRatioTail)) - f);
    return T(k) * -std::numbers::ln2_v<T> - (t + f);
  }

  static T documentedNormal(T w, T v, bool isSecond) {
    T a = angle(v), r = std::sqrt(documentedNegatedLog(w));
    T c = horner(a * a, terms(fitted::normalCosine));
    T s = a * horner(a * a, terms(fitted::normalSine));
    return (negates(v) ? -r : r) * (swaps(v) == isSecond ? c : s);
  }

  static double normalError(T w, T v, bool isSecond, T actual) {
    if (openUniform(w) == 1)
      return actual == 0 ? 0 : INFINITY;
    Real radius(openUniform(w)), exact(angle(v));
    mpfr_log(radius, radius, MPFR_RNDN);
    mpfr_mul_si(radius, radius, -2, MPFR_RNDN);
    mpfr_sqrt(radius, radius, MPFR_RNDN);
    (swaps(v) == isSecond ? mpfr_cosu : mpfr_sinu)(exact, exact, 4, MPFR_RNDN);
    mpfr_mul(exact, exact, radius, MPFR_RNDN);
    return ulpError(negates(v) ? -actual : actual, exact);
  }
};
} // namespace

using FloatTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(Variates, FloatTypes, );

TYPED_TEST(Variates, UniformIsTheWordsTopBits) {
  constexpr int digits = std::numeric_limits<TypeParam>::digits;
  Operands<TypeParam> words = this->someWords();
  std::vector<TypeParam> expected;
  for (TypeParam word : words.x) {
    auto top = std::bit_cast<Word<TypeParam>>(word) >> (this->width - digits);
    expected.push_back(std::ldexp(TypeParam(top), -digits));
  }
  expectSameBits(this->compiled(Variate::Uniform)(words), expected, words);
}

TYPED_TEST(Variates, ExponentialIsMinusTheLogarithm) {
  Operands<TypeParam> words = this->someWords();
  std::vector<TypeParam> values = this->compiled(Variate::Exponential)(words);
  std::vector<TypeParam> documented;
  WorstError worst;
  for (size_t i = 0; i < words.size(); ++i) {
    Real exact(this->openUniform(words.x[i]));
    mpfr_log(exact, exact, MPFR_RNDN);
    mpfr_abs(exact, exact, MPFR_RNDN);
    worst.note(ulpError(values[i], exact), i);
    documented.push_back(std::abs(this->documentedNegatedLog(words.x[i])));
  }
  EXPECT_LE(worst.ulps, 2) << words.describe(worst.index);
  std::cout << "exponential: " << worst.ulps << " ULP\n";
  expectSameBits(values, documented, words);
}

TYPED_TEST(Variates, NormalsAreTheBoxMullerTransform) {
  Operands<TypeParam> words = this->someWords();
  WorstError worst;
  for (bool isSecond : {false, true}) {
    std::vector<TypeParam> values = this->compiled(
        isSecond ? Variate::SecondNormal : Variate::FirstNormal)(words);
    std::vector<TypeParam> documented;
    for (size_t i = 0; i < words.size(); ++i) {
      TypeParam w = words.x[i], v = words.y[i];
      worst.note(this->normalError(w, v, isSecond, values[i]), i);
      ASSERT_TRUE(std::isnormal(values[i]) || values[i] == 0);
      documented.push_back(this->documentedNormal(w, v, isSecond));
    }
    expectSameBits(values, documented, words);
  }
  EXPECT_LE(worst.ulps, 4) << words.describe(worst.index);
  std::cout << "normal: " << worst.ulps << " ULP\n";
}

TYPED_TEST(Variates, NormalsReachTheirTails) {
  using W = Word<TypeParam>;
  W zeroAngle = this->isSingle ? 0 : W{1} << (this->width - 1);
  Operands<TypeParam> words;
  this->add(words, 0, zeroAngle);
  this->add(words, 0, zeroAngle | 1);
  std::vector<TypeParam> values = this->compiled(Variate::FirstNormal)(words);
  double reach = std::sqrt(2 * std::numbers::ln2 * (this->isSingle ? 31 : 53));
  EXPECT_NEAR(values[0], reach, 1e-5);
  EXPECT_NEAR(values[1], -reach, 1e-5);
}

TYPED_TEST(Variates, NormalsAreExactlySymmetric) {
  using W = Word<TypeParam>;
  Operands<TypeParam> words = this->someWords();
  Elementwise<TypeParam> first = this->compiled(Variate::FirstNormal);
  auto firstWithFlipped = [&](W bits) {
    Operands<TypeParam> changed = words;
    for (TypeParam &word : changed.y)
      word = std::bit_cast<TypeParam>(W(std::bit_cast<W>(word) ^ bits));
    return first(changed);
  };
  std::vector<TypeParam> negated = first(words), mirrored = negated;
  for (size_t i = 0; i < words.size(); ++i) {
    negated[i] = -negated[i];
    if (this->swaps(words.y[i]))
      mirrored[i] = negated[i];
  }
  expectSameBits(firstWithFlipped(1), negated, words);
  expectSameBits(firstWithFlipped(~W{3}), mirrored, words);
  expectSameBits(firstWithFlipped(2),
                 this->compiled(Variate::SecondNormal)(words), words);
}

TYPED_TEST(Variates, GiveTheSameBitsAtEachWidthAndWhenFlushing) {
  for (Variate variate : {Variate::Uniform, Variate::Exponential,
                          Variate::FirstNormal, Variate::SecondNormal})
    this->compiled(variate).expectSameBitsOnEachTarget(this->someWords());
}
