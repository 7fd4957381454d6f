// MPFR's values of the math functions, and the distance from them in ULP.

#ifndef KYBOS_TEST_LIBRARY_REFERENCE_H
#define KYBOS_TEST_LIBRARY_REFERENCE_H

#include <mpfr.h>

#include <cmath>
#include <ostream>
#include <span>
#include <string_view>

namespace kybos::test {

/// An MPFR number with 27 bits more than an f64.
class Real {
public:
  Real(double value = 0) {
    mpfr_init2(number, 80);
    mpfr_set_d(number, value, MPFR_RNDN);
    // MPFR drops the sign of a NaN, which copysign reads.
    mpfr_setsign(number, number, std::signbit(value), MPFR_RNDN);
  }
  Real(const Real &) = delete;
  Real &operator=(const Real &) = delete;
  ~Real() { mpfr_clear(number); }

  operator mpfr_ptr() { return number; }
  operator mpfr_srcptr() const { return number; }
  double rounded() const { return mpfr_get_d(number, MPFR_RNDN); }

private:
  mpfr_t number;
};

/// In units of T's spacing at `exact`. It is infinite for a wrong sign, and for
/// a NaN, infinity or zero that `actual` does not match.
template <typename T>
double ulpError(T actual, const Real &exact);

struct WorstError {
  double ulps = 0;
  size_t index = 0;

  void note(double error, size_t at) {
    if (error > ulps)
      *this = {error, at};
  }
};

enum class Form { Unary, Binary, Predicate };

struct Function {
  std::string_view op;
  Form form;
  /// A function of one operand ignores the second.
  int (*reference)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
  double allowedUlps;

  /// The op's name without its dialect.
  std::string_view name() const { return op.substr(op.find('.') + 1); }
  friend std::ostream &operator<<(std::ostream &stream, const Function &f) {
    return stream << f.name();
  }
};

std::span<const Function> allFunctions();
const Function &functionNamed(std::string_view name);

} // namespace kybos::test

#endif // KYBOS_TEST_LIBRARY_REFERENCE_H
