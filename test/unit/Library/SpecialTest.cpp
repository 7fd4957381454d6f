// The special functions' bits on each target. test/python/special measures
// their errors, since MPFR lacks most of them.

#include "Elementwise.h"

#include <gtest/gtest.h>

#include <regex>

using namespace kybos::test;

namespace {

struct Special {
  std::string name;
  std::string operands = "%x";

  friend std::ostream &operator<<(std::ostream &stream, const Special &f) {
    return stream << f.name;
  }
};

class EachSpecial : public testing::TestWithParam<Special> {};

} // namespace

/// Defines %z: about %x / %y if that is a fraction, and otherwise
/// a fraction of any size. Only integers make it, so flushing cannot change it.
template <typename T>
static std::string thirdOperand() {
  std::string text = R"(
    %xBits = arith.bitcast %x : FLOAT to WORD
    %yBits = arith.bitcast %y : FLOAT to WORD
    %oneBits = arith.bitcast %one : FLOAT to WORD
    %gap = arith.subi %xBits, %yBits : WORD
    %ratio = arith.addi %gap, %oneBits : WORD
    %noise = arith.muli %gap, %gap : WORD
    %any = arith.remui %noise, %oneBits : WORD
    %isFraction = arith.cmpi ult, %ratio, %oneBits : WORD
    %zBits = arith.select %isFraction, %ratio, %any : WORD
    %z = arith.bitcast %zBits : WORD to FLOAT
  )";
  text = std::regex_replace(text, std::regex("FLOAT"), typeName<T>);
  return constant<T>("%one", 1) +
         std::regex_replace(text, std::regex("WORD"),
                            "i" + typeName<T>.substr(1));
}

template <typename T>
static void expectSameBitsEverywhere(const Special &special) {
  bool isUnary = special.operands == "%x";
  Function function{.op = special.name,
                    .form = isUnary ? Form::Unary : Form::Binary,
                    .reference = nullptr,
                    .allowedUlps = 0};
  Operands<T> operands = operandsFor<T>(function, 8'000);
  // Most of the others are defined only for positive operands.
  for (size_t i = 0, count = isUnary ? 0 : operands.size(); i < count; ++i)
    operands.add(std::abs(operands.x[i]), std::abs(operands.y[i]));
  Elementwise<T>(thirdOperand<T>() + "%result = kybos.special." + special.name +
                 " " + special.operands + " : " + typeName<T>)
      .expectSameBitsOnEachTarget(operands);
}

INSTANTIATE_TEST_SUITE_P(
    Special, EachSpecial,
    testing::Values(Special{"ndtr"}, Special{"log_ndtr"}, Special{"ndtri"},
                    Special{"erfinv"}, Special{"erfcinv"}, Special{"erfcx"},
                    Special{"gamma"}, Special{"gammaln"}, Special{"digamma"},
                    Special{"expit"}, Special{"logit"}, Special{"i0"},
                    Special{"i0e"}, Special{"i1"}, Special{"i1e"},
                    Special{"betaln", "%x, %y"}, Special{"xlogy", "%x, %y"},
                    Special{"logaddexp", "%x, %y"},
                    Special{"gammainc", "%x, %y"},
                    Special{"gammaincc", "%x, %y"},
                    Special{"betainc", "%x, %y, %z"}),
    testing::PrintToStringParamName());

TEST_P(EachSpecial, GivesTheSameBitsAtEachWidthAndWhenFlushing) {
  if (sampleCount(0, 1) == 0)
    GTEST_SKIP() << "slow to compile: set KYBOS_FULL_TESTS=1";
  expectSameBitsEverywhere<float>(GetParam());
  expectSameBitsEverywhere<double>(GetParam());
}
