// How numbers get into an exact sum or an estimate, and how those are stored.

#ifndef KYBOS_LIB_RUNTIME_REDUCTIONS_DIGITS_H
#define KYBOS_LIB_RUNTIME_REDUCTIONS_DIGITS_H

#include "Contract/Dispatch.h"
#include "Reductions/FixedPoint.h"
#include "Support/Bytes.h"

namespace kybos::detail {

template <typename Accumulator>
void addScalar(Accumulator &accumulator, DType dtype, Scalar scalar) {
  dispatch(dtype, [&]<typename T>(T) {
    T value = scalar.as<T>();
    accumulator.add(&value, 1);
  });
}

template <typename Digits>
void addEach(Digits &number, std::span<const int64_t> digits, int exponent) {
  // The highest digit spills into two more.
  int64_t place = int64_t{exponent} - Digits::lowestExponent;
  if (place < 0 ||
      place / digitBits + std::ssize(digits) + 2 > std::ssize(number.digits))
    throw OverflowError("the digits do not fit in an exact sum");
  for (int64_t digit : digits) {
    addScaled(number, digit, exponent);
    exponent += digitBits;
  }
}

/// Two's complement, lowest digit first.
template <typename Digits>
void putDigits(ByteWriter &writer, const Digits &number) {
  for (int64_t digit : carried(number).digits)
    writer.put(static_cast<uint32_t>(digit));
}

template <typename Digits>
void getDigits(ByteReader &reader, Digits &number) {
  for (int64_t &digit : number.digits)
    digit = reader.get<uint32_t>();
  int64_t &sign = number.digits.back();
  sign = static_cast<int32_t>(sign);
  // Merging needs the room that no 2^63 values can fill.
  reader.require(sign == 0 || sign == -1, "it is larger than any sum");
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_REDUCTIONS_DIGITS_H
