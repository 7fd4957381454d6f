#include "Reductions/Dyadic.h"

#include "kybos/Process/FloatModes.h"

#include <cmath>

using namespace kybos;
using namespace kybos::detail;

Dyadic::Dyadic(int64_t value)
    : isNegative(value < 0),
      magnitude(value < 0 ? -static_cast<uint64_t>(value) : value) {}

Dyadic Dyadic::fromDouble(double value) {
  DefaultFloatModes modes;
  int exponent = 0;
  double digits = std::ldexp(std::frexp(std::abs(value), &exponent), 53);
  return {
      std::signbit(value),
      Natural(static_cast<uint64_t>(digits)).timesPowerOfTwo(exponent - 53)};
}

Dyadic Dyadic::operator+(const Dyadic &other) const {
  if (isNegative == other.isNegative)
    return {isNegative, magnitude + other.magnitude};
  if (Natural excess = magnitude - other.magnitude; !excess.isZero())
    return {isNegative, std::move(excess)};
  return {other.isNegative, other.magnitude - magnitude};
}

Dyadic Dyadic::operator*(const Dyadic &other) const {
  return {isNegative != other.isNegative, magnitude * other.magnitude};
}

double Dyadic::over(std::initializer_list<uint64_t> divisors) const {
  double quotient = magnitude.dividedBy(divisors).toDouble();
  return isNegative && !isZero() ? -quotient : quotient;
}

double Dyadic::rootOver(std::initializer_list<uint64_t> divisors) const {
  return isNegative ? 0 : magnitude.dividedBy(divisors).squareRoot();
}

double Dyadic::roughlyOver(const Dyadic &divisor) const {
  // Either number may be out of a double's range.
  int scale = -divisor.magnitude.top();
  DefaultFloatModes modes;
  double quotient = magnitude.timesPowerOfTwo(scale).toDouble() /
                    divisor.magnitude.timesPowerOfTwo(scale).toDouble();
  return isNegative == divisor.isNegative ? quotient : -quotient;
}
