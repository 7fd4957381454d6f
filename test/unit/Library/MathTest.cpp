#include "Elementwise.h"

#include <gtest/gtest.h>

#include <iostream>
#include <sstream>

using namespace kybos::test;

/// The op applied to two values, with `result` as the name of a T.
template <typename T>
static std::string applying(const Function &function, const std::string &x,
                            const std::string &y, const std::string &result) {
  std::string call = " = " + std::string(function.op) + " " + x;
  std::string type = " : " + typeName<T> + "\n";
  if (function.form == Form::Predicate)
    return result + ".holds" + call + type + result + " = arith.uitofp " +
           result + ".holds : i1 to " + typeName<T> + "\n";
  return result + call + (function.form == Form::Binary ? ", " + y : "") + type;
}

template <typename T>
static Elementwise<T> compiled(const Function &function) {
  return Elementwise<T>(applying<T>(function, "%x", "%y", "%result"));
}

template <typename T>
static double errorOf(const Function &function, T x, T y, T result) {
  Real exact;
  function.reference(exact, Real(x), Real(y), MPFR_RNDN);
  return ulpError(result, exact);
}

template <typename T>
static void expectWithinBound(const Function &function) {
  // MPFR takes many times longer over the error functions.
  bool isSlow = function.name().starts_with("erf");
  size_t count = sampleCount(4'000, isSlow ? 100'000 : 500'000);
  Operands<T> operands = operandsFor<T>(function, count);
  std::vector<T> results = compiled<T>(function)(operands);

  WorstError worst;
  for (size_t i = 0; i < operands.size(); ++i)
    worst.note(errorOf(function, operands.x[i], operands.y[i], results[i]), i);
  EXPECT_LE(worst.ulps, function.allowedUlps)
      << operands.describe(worst.index) << " gave " << results[worst.index];
  std::cout << function << " " << typeName<T> << ": " << worst.ulps << " ULP\n";
}

template <typename T>
static void expectSameBitsEverywhere(const Function &function) {
  size_t count = sampleCount(4'000, 200'000);
  compiled<T>(function).expectSameBitsOnEachTarget(
      operandsFor<T>(function, count));
}

/// Operands at which the library does not round correctly, so that the host's
/// libm would differ, and a spread of the others.
template <typename T>
static Operands<T> revealingOperands(const Function &function,
                                     const Elementwise<T> &kernel) {
  Operands<T> all = operandsFor<T>(function, 4'000), chosen;
  std::vector<T> results = kernel(all);
  for (size_t i = all.size(); i-- > 0 && chosen.size() < 4;)
    if (errorOf(function, all.x[i], all.y[i], results[i]) > 0.5)
      chosen.add(all.x[i], all.y[i]);
  for (size_t i = 0; i < all.size(); i += all.size() / 4)
    chosen.add(all.x[i], all.y[i]);
  using Limits = std::numeric_limits<T>;
  chosen.add(-0.0, 0.0);
  chosen.add(Limits::denorm_min(), -Limits::infinity());
  chosen.add(-Limits::max(), Limits::quiet_NaN());
  return chosen;
}

template <typename T>
static void expectConstantsToMatch(const Function &function) {
  Elementwise<T> kernel = compiled<T>(function);
  Operands<T> operands = revealingOperands(function, kernel);

  // Item i picks the result for the i-th pair of constants.
  std::ostringstream body;
  body << constant<T>("%chosen0", 0);
  for (size_t i = 0; i < operands.size(); ++i) {
    std::string n = std::to_string(i);
    bool isLast = i + 1 == operands.size();
    body << constant("%x" + n, operands.x[i])
         << constant("%y" + n, operands.y[i])
         << applying<T>(function, "%x" + n, "%y" + n, "%value" + n) << "%n" << n
         << " = arith.constant " << n << " : i64\n"
         << "%is" << n << " = arith.cmpi eq, %item, %n" << n << " : i64\n"
         << (isLast ? "%result" : "%chosen" + std::to_string(i + 1))
         << " = arith.select %is" << n << ", %value" << n << ", %chosen" << n
         << " : " << typeName<T> << "\n";
  }
  expectSameBits(Elementwise<T>(body.str())(operands), kernel(operands),
                 operands);
}

namespace {
class EachFunction : public testing::TestWithParam<Function> {};

template <typename T>
class EachType : public testing::Test {};
} // namespace

INSTANTIATE_TEST_SUITE_P(Math, EachFunction,
                         testing::ValuesIn(allFunctions().begin(),
                                           allFunctions().end()),
                         testing::PrintToStringParamName());

TEST_P(EachFunction, StaysWithinItsBoundOfMpfr) {
  expectWithinBound<float>(GetParam());
  expectWithinBound<double>(GetParam());
}

TEST_P(EachFunction, GivesTheSameBitsAtEachWidthAndWhenFlushing) {
  expectSameBitsEverywhere<float>(GetParam());
  expectSameBitsEverywhere<double>(GetParam());
}

TEST_P(EachFunction, GivesTheSameBitsForConstants) {
  expectConstantsToMatch<float>(GetParam());
  expectConstantsToMatch<double>(GetParam());
}

using FloatTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(EachType, FloatTypes, );

template <typename T>
static void expectExact(std::string_view name, const Operands<T> &operands,
                        const std::vector<T> &expected) {
  SCOPED_TRACE(name);
  expectSameBits(compiled<T>(functionNamed(name))(operands), expected,
                 operands);
}

TYPED_TEST(EachType, PowersOfTwoAreExact) {
  using Limits = std::numeric_limits<TypeParam>;
  Operands<TypeParam> exponents, powers;
  for (int n = Limits::min_exponent - Limits::digits; n < Limits::max_exponent;
       ++n) {
    exponents.add(n);
    powers.add(std::ldexp(TypeParam(1), n));
  }
  expectExact("exp2", exponents, powers.x);
  expectExact("log2", powers, exponents.x);
}

TYPED_TEST(EachType, PowersOfIntegersAreExact) {
  constexpr int64_t limit = int64_t{1}
                            << std::numeric_limits<TypeParam>::digits;
  Operands<TypeParam> pairs, cubes, tens;
  std::vector<TypeParam> powers, roots, logarithms;
  for (int64_t base = 2; base < 1000; ++base) {
    for (int64_t n = 0, power = 1; power < limit; ++n, power *= base) {
      pairs.add(base, n);
      powers.push_back(power);
      if (n == 3) {
        cubes.add(power);
        roots.push_back(base);
      }
      if (base == 10) {
        tens.add(power);
        logarithms.push_back(n);
      }
    }
  }
  expectExact("powf", pairs, powers);
  expectExact("cbrt", cubes, roots);
  expectExact("log10", tens, logarithms);
}

TEST(UlpError, MeasuresInTheSpacingAtTheExactValue) {
  EXPECT_EQ(ulpError(1 + 0x1p-22f, Real(1)), 2);
  EXPECT_EQ(ulpError(1.0f, Real(1 - 0x1p-25)), 0.5);
  EXPECT_EQ(ulpError(0x3p-1074, Real(0x1p-1074)), 2);
  EXPECT_EQ(ulpError(INFINITY, Real(std::numeric_limits<float>::max())), 1);
  EXPECT_EQ(ulpError(-0.0, Real(0)), INFINITY);
  EXPECT_EQ(ulpError(NAN, Real(1)), INFINITY);
}
