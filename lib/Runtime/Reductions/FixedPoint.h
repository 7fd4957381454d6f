// Arithmetic on the digits of an exact sum.

#ifndef KYBOS_LIB_RUNTIME_REDUCTIONS_FIXEDPOINT_H
#define KYBOS_LIB_RUNTIME_REDUCTIONS_FIXEDPOINT_H

#include "kybos/Runtime/ExactSum.h"

namespace kybos::detail {

__extension__ using UInt128 = unsigned __int128;

inline constexpr int digitBits = 32;
inline constexpr int64_t digitMask = 0xFFFFFFFF;

/// Leaves each digit in [0, 2^32) but the last, which holds the sign.
template <int Lowest, size_t Count>
void carry(FixedPoint<Lowest, Count> &number) {
  for (size_t i = 0; i + 1 < Count; ++i) {
    number.digits[i + 1] += number.digits[i] >> digitBits;
    number.digits[i] &= digitMask;
  }
  number.uncarried = 0;
}

template <int Lowest, size_t Count>
FixedPoint<Lowest, Count> carried(FixedPoint<Lowest, Count> number) {
  carry(number);
  return number;
}

/// Each addition moves a digit by at most 2^32.
template <int Lowest, size_t Count>
void countAdditions(FixedPoint<Lowest, Count> &number, uint32_t additions) {
  number.uncarried += additions;
  if (number.uncarried >= 1 << 29)
    carry(number);
}

/// Adds value * 2^exponent.
template <int Lowest, size_t Count>
void addScaled(FixedPoint<Lowest, Count> &number, int64_t value, int exponent) {
  unsigned place = exponent - Lowest;
  Int128 shifted = Int128{value} << place % digitBits;
  int64_t *digits = &number.digits[place / digitBits];
  digits[0] += static_cast<int64_t>(shifted) & digitMask;
  digits[1] += static_cast<int64_t>(shifted >> digitBits) & digitMask;
  digits[2] += static_cast<int64_t>(shifted >> 2 * digitBits);
  countAdditions(number, 1);
}

template <int Lowest, size_t Count>
void addWide(FixedPoint<Lowest, Count> &number, UInt128 value, int exponent) {
  constexpr int pieceBits = 62;
  for (; value != 0; value >>= pieceBits, exponent += pieceBits)
    addScaled(number,
              static_cast<int64_t>(value & ((UInt128{1} << pieceBits) - 1)),
              exponent);
}

template <int Lowest, size_t Count>
void addAll(FixedPoint<Lowest, Count> &number,
            const FixedPoint<Lowest, Count> &other) {
  for (size_t i = 0; i < Count; ++i)
    number.digits[i] += other.digits[i];
  countAdditions(number, other.uncarried + 1);
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_REDUCTIONS_FIXEDPOINT_H
