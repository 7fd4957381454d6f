// Exact arithmetic on sums, for statistics that round only once.

#ifndef KYBOS_LIB_RUNTIME_REDUCTIONS_DYADIC_H
#define KYBOS_LIB_RUNTIME_REDUCTIONS_DYADIC_H

#include "Reductions/Natural.h"

namespace kybos::detail {

/// A signed integer of any size, times a power of two.
class Dyadic {
public:
  Dyadic(int64_t value);
  /// The value is finite.
  static Dyadic fromDouble(double value);
  template <int Lowest, size_t Count>
  explicit Dyadic(const FixedPoint<Lowest, Count> &number)
      : magnitude(Natural::magnitudeOf(number, isNegative)) {}

  bool isZero() const { return magnitude.isZero(); }
  Dyadic operator-() const { return {!isNegative, magnitude}; }
  Dyadic operator+(const Dyadic &other) const;
  Dyadic operator-(const Dyadic &other) const { return *this + -other; }
  Dyadic operator*(const Dyadic &other) const;

  /// The quotient by the product of the divisors, and its root, rounded once.
  /// A negative number has the root 0.
  double over(std::initializer_list<uint64_t> divisors) const;
  double rootOver(std::initializer_list<uint64_t> divisors) const;
  /// Within two ulps, and the same everywhere. The divisor is not zero.
  double roughlyOver(const Dyadic &divisor) const;

  /// Drops what lies below the lowest digit. False if the number is too large.
  template <int Lowest, size_t Count>
  bool store(FixedPoint<Lowest, Count> &number) const {
    if (!isZero() && magnitude.top() > Lowest + digitBits * int{Count - 2})
      return false;
    number = {};
    for (size_t i = 0; i < Count; ++i) {
      int64_t digit =
          magnitude.digitAt(Lowest + digitBits * static_cast<int>(i));
      number.digits[i] = isNegative ? -digit : digit;
    }
    return true;
  }

private:
  Dyadic(bool isNegative, Natural magnitude)
      : isNegative(isNegative), magnitude(std::move(magnitude)) {}

  bool isNegative = false;
  Natural magnitude;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_REDUCTIONS_DYADIC_H
