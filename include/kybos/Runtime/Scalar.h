// One number and its type.

#ifndef KYBOS_RUNTIME_SCALAR_H
#define KYBOS_RUNTIME_SCALAR_H

#include "kybos/Runtime/Signature.h"

#include <bit>
#include <type_traits>

namespace kybos {

template <typename T>
concept Element = std::is_same_v<T, float> || std::is_same_v<T, double> ||
                  (std::is_integral_v<T> && sizeof(T) <= 8);

template <Element T>
inline constexpr DType dtypeOf = [] {
  constexpr bool isSigned = std::is_signed_v<T>;
  if (std::is_same_v<T, bool>)
    return DType::Bool;
  if (std::is_floating_point_v<T>)
    return sizeof(T) == 4 ? DType::F32 : DType::F64;
  if (sizeof(T) == 1)
    return isSigned ? DType::I8 : DType::U8;
  if (sizeof(T) == 2)
    return isSigned ? DType::I16 : DType::U16;
  if (sizeof(T) == 4)
    return isSigned ? DType::I32 : DType::U32;
  return isSigned ? DType::I64 : DType::U64;
}();

/// Whether it is a float that can be computed in.
constexpr bool isFloat(DType dtype) {
  return dtype == DType::F32 || dtype == DType::F64;
}

constexpr bool isHalf(DType dtype) {
  return dtype == DType::F16 || dtype == DType::BF16;
}

class Scalar {
  template <typename T>
  using Bits = std::conditional_t<
      sizeof(T) == 1, uint8_t,
      std::conditional_t<
          sizeof(T) == 2, uint16_t,
          std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

public:
  template <Element T>
  Scalar(T value) : type(dtypeOf<T>), word(std::bit_cast<Bits<T>>(value)) {}
  /// Bits above the type's width are dropped.
  static Scalar fromBits(DType dtype, uint64_t bits);

  DType dtype() const { return type; }
  /// Zero-extended.
  uint64_t bits() const { return word; }

  /// Any number rounds to a float, and an integer becomes any integer that
  /// holds it; OverflowError if it does not fit. The rest is a TypeError.
  Scalar convertTo(DType dtype) const;
  template <Element T>
  T as() const {
    return std::bit_cast<T>(static_cast<Bits<T>>(convertTo(dtypeOf<T>).word));
  }
  /// The shortest text that reads back as the same value.
  std::string str() const;

  /// Compares types and bits.
  bool operator==(const Scalar &) const = default;

private:
  DType type;
  uint64_t word;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_SCALAR_H
