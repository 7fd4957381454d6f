// Corrected division and square root against the host's, which IEEE 754
// defines.

#include "Elementwise.h"
#include "RoundingSource.h"

#include <gtest/gtest.h>

#include <bit>
#include <random>
#include <regex>

using namespace kybos::test;

namespace {

/// An item's place in its run of 49 picks the errors of both widths, from
/// -3 ULP to 3.
constexpr int errorPairs = 49;
constexpr const char *callWithErrors = R"(
  %three = arith.constant 3 : i64
  %seven = arith.constant 7 : i64
  %low = arith.remui %item, %seven : i64
  %rest = arith.divui %item, %seven : i64
  %high = arith.remui %rest, %seven : i64
  %a = arith.subi %low, %three : i64
  %b = arith.subi %high, %three : i64
  %single = arith.sitofp %a : i64 to FLOAT
  %double = arith.sitofp %b : i64 to FLOAT
  %result = func.call @rounded(%x, %y, %single, %double)
      : (FLOAT, FLOAT, FLOAT, FLOAT) -> FLOAT
)";

template <typename T>
class Rounding : public testing::Test {
protected:
  using Limits = std::numeric_limits<T>;

  Elementwise<T> compile(Rounded function) {
    return Elementwise<T>(
        std::regex_replace(callWithErrors, std::regex("FLOAT"), typeName<T>),
        roundingSource(function, 8 * sizeof(T)));
  }

  /// Tries the operands with every error that matters to their type.
  void add(T x, T y = 0) {
    for (int i = 0; i < (sizeof(T) == 4 ? 7 : errorPairs); ++i)
      operands.add(x, y);
  }

  void expectHostResults(Rounded function) {
    std::vector<T> expected;
    for (size_t i = 0; i < operands.size(); ++i)
      expected.push_back(function == Rounded::Quotient
                             ? operands.x[i] / operands.y[i]
                             : std::sqrt(operands.x[i]));
    Elementwise<T> kernel = compile(function);
    expectSameBits(kernel(operands), expected, operands);
    kernel.expectSameBitsOnEachTarget(operands);
  }

  static T step(T value, int floats) {
    return std::bit_cast<T>(Word<T>(std::bit_cast<Word<T>>(value) + floats));
  }

  std::vector<T> edges() {
    std::vector<T> values;
    for (T edge : {T(0), Limits::min(), T(0.5), T(1), T(1.5), T(2), T(4),
                   Limits::infinity()})
      for (int floats = -2; floats <= 3; ++floats)
        values.insert(values.end(), {step(edge, floats), -step(edge, floats)});
    return values;
  }

  T anyBits() { return std::bit_cast<T>(Word<T>(engine())); }
  T subnormal() {
    return std::bit_cast<T>(Word<T>(engine()) >>
                            (8 * sizeof(T) - 1 - engine() % Limits::digits));
  }
  T nearOne() { return std::uniform_real_distribution<T>(1, 2)(engine); }

  const size_t count = sampleCount(2000, 50000);
  Operands<T> operands;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same inputs each time.
  std::mt19937_64 engine{1};
};

using Floats = testing::Types<float, double>;
TYPED_TEST_SUITE(Rounding, Floats);

TYPED_TEST(Rounding, CorrectsAQuotient) {
  using T = TypeParam;
  for (T x : this->edges())
    for (T y : this->edges())
      this->add(x, y);
  for (size_t i = 0; i < this->count; ++i) {
    this->add(this->anyBits(), this->anyBits());
    this->add(this->subnormal(), this->subnormal());
    this->add(this->subnormal(), this->nearOne());
    // Ties, exact quotients and their neighbours.
    this->add(this->subnormal(), T(1 + i % 12));
    T y = this->nearOne();
    this->add(this->step(y * T(1 + i % 100), i % 3 - 1), y);
  }
  this->expectHostResults(Rounded::Quotient);
}

TYPED_TEST(Rounding, CorrectsASquareRoot) {
  using T = TypeParam;
  for (T x : this->edges())
    this->add(x);
  for (size_t i = 0; i < this->count; ++i) {
    this->add(this->anyBits());
    this->add(this->subnormal());
    this->add(T(i) * T(i));
    // Roots close to halfway between two floats.
    T root = this->nearOne();
    this->add(root * this->step(root, 1));
  }
  this->expectHostResults(Rounded::SquareRoot);
}

} // namespace
