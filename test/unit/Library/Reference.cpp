#include "Reference.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

namespace kybos::test {

template <typename T>
double ulpError(T actual, const Real &exactValue) {
  using Limits = std::numeric_limits<T>;
  constexpr double wrong = std::numeric_limits<double>::infinity();
  mpfr_srcptr exact = exactValue;
  if (mpfr_nan_p(exact) || std::isnan(actual))
    return mpfr_nan_p(exact) && std::isnan(actual) ? 0 : wrong;
  if (std::signbit(actual) != (mpfr_signbit(exact) != 0))
    return wrong;
  if (!mpfr_regular_p(exact))
    return actual == exactValue.rounded() ? 0 : wrong;
  if (mpfr_get_exp(exact) > Limits::max_exponent)
    return std::isinf(actual) ? 0 : wrong;

  Real difference(actual);
  // Infinity is the value that follows the largest finite one.
  if (std::isinf(actual))
    mpfr_set_si_2exp(difference, actual > 0 ? 1 : -1, Limits::max_exponent,
                     MPFR_RNDN);
  mpfr_sub(difference, difference, exact, MPFR_RNDN);
  long binade = std::max<long>(mpfr_get_exp(exact), Limits::min_exponent);
  mpfr_mul_2si(difference, difference, Limits::digits - binade, MPFR_RNDN);
  return std::abs(difference.rounded());
}

template double ulpError(float, const Real &);
template double ulpError(double, const Real &);

template <int (*Reference)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)>
static constexpr Function unary(std::string_view op, double allowedUlps) {
  return {op, Form::Unary,
          [](mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr, mpfr_rnd_t mode) {
            return Reference(result, x, mode);
          },
          allowedUlps};
}

template <int (*Holds)(mpfr_srcptr)>
static constexpr Function predicate(std::string_view op) {
  return {op, Form::Predicate,
          [](mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr, mpfr_rnd_t mode) {
            return mpfr_set_si(result, Holds(x) ? 1 : 0, mode);
          },
          0};
}

template <int (*Reference)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)>
static int propagatingNan(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b,
                          mpfr_rnd_t mode) {
  if (mpfr_unordered_p(a, b))
    return mpfr_set_d(result, NAN, mode);
  return Reference(result, a, b, mode);
}

std::span<const Function> allFunctions() {
  static const Function functions[] = {
      unary<mpfr_exp>("math.exp", 2),
      unary<mpfr_exp2>("math.exp2", 2),
      unary<mpfr_expm1>("math.expm1", 2),
      unary<mpfr_log>("math.log", 2),
      unary<mpfr_log2>("math.log2", 2),
      unary<mpfr_log10>("math.log10", 2),
      unary<mpfr_log1p>("math.log1p", 2),
      {"math.powf", Form::Binary, mpfr_pow, 4},
      unary<mpfr_cbrt>("math.cbrt", 2),
      unary<mpfr_sin>("math.sin", 2),
      unary<mpfr_cos>("math.cos", 2),
      unary<mpfr_tan>("math.tan", 4),
      unary<mpfr_asin>("math.asin", 2),
      unary<mpfr_acos>("math.acos", 2),
      unary<mpfr_atan>("math.atan", 2),
      {"math.atan2", Form::Binary, mpfr_atan2, 2},
      unary<mpfr_sinh>("math.sinh", 2),
      unary<mpfr_cosh>("math.cosh", 2),
      unary<mpfr_tanh>("math.tanh", 2),
      unary<mpfr_asinh>("math.asinh", 2),
      unary<mpfr_acosh>("math.acosh", 3),
      unary<mpfr_atanh>("math.atanh", 2),
      {"kybos.hypot", Form::Binary, mpfr_hypot, 2},
      unary<mpfr_erf>("math.erf", 2),
      unary<mpfr_erfc>("math.erfc", 4),
      unary<mpfr_rint_floor>("math.floor", 0),
      unary<mpfr_rint_ceil>("math.ceil", 0),
      unary<mpfr_rint_trunc>("math.trunc", 0),
      unary<mpfr_rint_round>("math.round", 0),
      unary<mpfr_rint_roundeven>("math.roundeven", 0),
      unary<mpfr_abs>("math.absf", 0),
      {"math.copysign", Form::Binary, mpfr_copysign, 0},
      predicate<mpfr_nan_p>("math.isnan"),
      predicate<mpfr_inf_p>("math.isinf"),
      predicate<mpfr_number_p>("math.isfinite"),
      {"arith.maximumf", Form::Binary, propagatingNan<mpfr_max>, 0},
      {"arith.minimumf", Form::Binary, propagatingNan<mpfr_min>, 0},
      {"arith.maxnumf", Form::Binary, mpfr_max, 0},
      {"arith.minnumf", Form::Binary, mpfr_min, 0},
      {"arith.remf", Form::Binary, mpfr_fmod, 0},
  };
  return functions;
}

const Function &functionNamed(std::string_view name) {
  for (const Function &function : allFunctions())
    if (function.name() == name)
      return function;
  throw std::invalid_argument("no function is named " + std::string(name));
}

} // namespace kybos::test
