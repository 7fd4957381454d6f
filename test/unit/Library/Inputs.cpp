#include "Inputs.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <random>
#include <utility>

namespace kybos::test {

size_t sampleCount(size_t quick, size_t full) {
  const char *setting = std::getenv("KYBOS_FULL_TESTS");
  return setting && std::string_view(setting) == "1" ? full : quick;
}

template <typename T>
static T stepBits(T value, int steps) {
  return std::bit_cast<T>(Word<T>(std::bit_cast<Word<T>>(value) + steps));
}

/// Each magnitude and its neighbours, with both signs.
template <typename T>
static std::vector<T> around(const std::vector<T> &magnitudes, int reach) {
  std::vector<T> values;
  for (T magnitude : magnitudes)
    for (int steps = -reach; steps <= reach; ++steps)
      for (T value : {magnitude, -magnitude})
        values.push_back(stepBits(value, steps));
  return values;
}

/// Their neighbours include subnormals, signalling NaNs and the largest number.
template <typename T>
static std::vector<T> specialMagnitudes() {
  using Limits = std::numeric_limits<T>;
  return {
      0, Limits::min(), Limits::infinity(),    Limits::quiet_NaN(),  0.5, 1, 2,
      3, 2.5,           1 / Limits::epsilon(), 2 / Limits::epsilon()};
}

/// Where a function changes method, overflows, underflows or nearly vanishes.
template <typename T>
static std::vector<T> boundaryMagnitudes() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values = specialMagnitudes<T>();
  for (int power = Limits::min_exponent - Limits::digits;
       power < Limits::max_exponent; ++power)
    values.push_back(std::ldexp(T(1), power));
  for (int n = 1; n <= Limits::max_exponent + Limits::digits; ++n) {
    values.push_back(T(n * std::numbers::ln2));
    values.push_back(T(n * std::numbers::pi / 2));
    values.push_back(T(n));
  }
  for (int n = 1; n <= 32; ++n)
    values.push_back(T(n) / 8);
  values.push_back(std::numbers::sqrt2_v<T>);
  values.push_back(std::numbers::sqrt2_v<T> / 2);
  return values;
}

/// In each binade, a number that is nearly a multiple of pi/2: the last
/// denominator that fits in the continued fraction of its ULP over pi/2.
template <typename T>
static std::vector<T> nearMultiplesOfHalfPi() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  Real rest;
  mpfr_set_prec(rest, Limits::max_exponent + 256);
  for (int power = -Limits::digits;
       power <= Limits::max_exponent - Limits::digits; ++power) {
    mpfr_const_pi(rest, MPFR_RNDN);
    mpfr_d_div(rest, std::ldexp(2.0, power), rest, MPFR_RNDN);
    double previous = 0, denominator = 1;
    while (denominator < std::ldexp(1.0, Limits::digits)) {
      mpfr_frac(rest, rest, MPFR_RNDN);
      mpfr_ui_div(rest, 1, rest, MPFR_RNDN);
      double term = std::floor(mpfr_get_d(rest, MPFR_RNDZ));
      previous = std::exchange(denominator, term * denominator + previous);
    }
    values.push_back(std::ldexp(T(previous), power));
  }
  return values;
}

namespace {
template <typename T>
class RandomOperands {
public:
  /// Equal shares of any bits, of moderate sizes, and of uniform values at the
  /// scales on which the functions change.
  T next() {
    switch (engine() % 8) {
    case 0:
      return std::bit_cast<T>(Word<T>(engine()));
    case 1:
      return withSign(std::exp2(uniform(-40, 40)));
    case 2:
      return withSign(std::exp2(uniform(-6, 6)));
    case 3:
      return withSign(uniform(0, exponentRange));
    case 4:
      return withSign(uniform(0, std::sqrt(exponentRange)));
    case 5:
      return withSign(1 + withSign(std::exp2(uniform(-30, 0))));
    case 6:
      return withSign(uniform(0, 2));
    default:
      return withSign(uniform(0, 1));
    }
  }

  /// An exponent that takes `base` anywhere from underflow to overflow.
  T exponentFor(T base) {
    T exponent =
        withSign(uniform(0, exponentRange) / std::log2(std::abs(base)));
    return base < 0 ? std::round(exponent) : exponent;
  }

private:
  using Limits = std::numeric_limits<T>;
  static constexpr double exponentRange = Limits::max_exponent + Limits::digits;

  double uniform(double low, double high) {
    return low + (high - low) * std::ldexp(double(engine()), -64);
  }
  T withSign(double value) { return T(engine() % 2 ? value : -value); }

  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937_64 engine{20};
};
} // namespace

template <typename T>
static Operands<T> edgeCases(const Function &function) {
  Operands<T> operands;
  std::vector<T> specials = around(specialMagnitudes<T>(), 1);
  if (function.form == Form::Binary) {
    for (T x : specials)
      for (T y : specials)
        operands.add(x, y);
    for (T value : around(boundaryMagnitudes<T>(), 0)) {
      operands.add(value, T(0.75));
      operands.add(2, value);
      if (function.name() == "hypot")
        operands.add(value, value * T(0.75));
    }
    return operands;
  }
  for (T x : around(boundaryMagnitudes<T>(), 1))
    operands.add(x);
  static const std::vector<T> hardAngles = nearMultiplesOfHalfPi<T>();
  for (T x : hardAngles)
    operands.add(x);
  return operands;
}

template <typename T>
Operands<T> operandsFor(const Function &function, size_t count) {
  Operands<T> operands = edgeCases<T>(function);
  RandomOperands<T> random;
  std::vector<T> values(count);
  std::ranges::generate(values, [&] { return random.next(); });
  // Whole vectors of like operands skip branches that mixed ones never do.
  std::ranges::sort(std::span(values).first(count / 2), {},
                    [](T x) { return std::bit_cast<Word<T>>(x); });
  for (size_t i = 0; i < count; ++i) {
    T x = values[i];
    bool aimsAtRange = function.name() == "powf" && i % 4 != 0;
    operands.add(x, aimsAtRange ? random.exponentFor(x) : random.next());
  }
  return operands;
}

template Operands<float> operandsFor(const Function &, size_t);
template Operands<double> operandsFor(const Function &, size_t);

} // namespace kybos::test
