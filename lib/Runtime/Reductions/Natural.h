// The little long arithmetic that rounding a sum or a mean takes.

#ifndef KYBOS_LIB_RUNTIME_REDUCTIONS_NATURAL_H
#define KYBOS_LIB_RUNTIME_REDUCTIONS_NATURAL_H

#include "Reductions/FixedPoint.h"

#include <vector>

namespace kybos::detail {

/// A non-negative number of any size: an integer times a power of two.
class Natural {
public:
  explicit Natural(uint64_t value);
  template <int Lowest, size_t Count>
  static Natural magnitudeOf(FixedPoint<Lowest, Count> number,
                             bool &isNegative) {
    isNegative = carried(number).digits.back() < 0;
    for (int64_t &digit : number.digits)
      digit = isNegative ? -digit : digit;
    carry(number);
    return {{number.digits.begin(), number.digits.end()}, Lowest};
  }

  bool isZero() const { return digits.empty(); }
  /// The exponent just above the highest bit, of a number that is not zero.
  int top() const;
  /// The 32 bits from 2^lowest up. `lowest` is a multiple of 32.
  uint32_t digitAt(int lowest) const;

  Natural timesPowerOfTwo(int power) const;
  Natural operator+(const Natural &other) const;
  Natural operator*(const Natural &other) const;
  /// Zero if `other` is the larger.
  Natural operator-(const Natural &other) const;
  /// Keeps 128 bits or more, and notes whether any were lost. The quotient is
  /// fit only for rounding.
  Natural dividedBy(std::initializer_list<uint64_t> divisors) const;

  /// These round to nearest, whatever the floating-point modes.
  double toDouble() const;
  double squareRoot() const;

private:
  Natural(std::vector<uint32_t> all, int lowest);
  /// The digits for a lower exponent.
  std::vector<uint32_t> digitsFrom(int lowerExponent) const;
  /// The bits from 2^lowest up; sets `hasMore` if any lie below.
  UInt128 bitsFrom(int lowest, bool &hasMore) const;

  /// Lowest first, with no zero at the top.
  std::vector<uint32_t> digits;
  /// A multiple of 32.
  int exponent;
  /// The true value is a little larger.
  bool isTruncated = false;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_REDUCTIONS_NATURAL_H
