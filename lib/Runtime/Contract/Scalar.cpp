#include "kybos/Runtime/Scalar.h"

#include "Contract/Dispatch.h"
#include "Support/Text.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

using namespace kybos;
using namespace kybos::detail;

template <typename To, typename From>
[[gnu::noinline]] static Scalar convert(const Scalar &scalar) {
  constexpr bool isBool =
      std::is_same_v<To, bool> || std::is_same_v<From, bool>;
  if constexpr (isBool ||
                (std::is_integral_v<To> && !std::is_integral_v<From>)) {
    throw TypeError(concat("expected ", toString(dtypeOf<To>), ", got the ",
                           toString(scalar.dtype()), " ", scalar.str()));
  } else {
    auto value = scalar.as<From>();
    bool fits = true;
    if constexpr (std::is_integral_v<To>)
      fits = std::in_range<To>(value);
    else
      fits = std::isfinite(static_cast<To>(value)) || !std::isfinite(value);
    if (!fits)
      throw OverflowError(
          concat(scalar.str(), " does not fit in ", toString(dtypeOf<To>)));
    return static_cast<To>(value);
  }
}

namespace {
/// The layout of f16 or bf16.
struct Half {
  explicit Half(DType dtype)
      : fractionBits(dtype == DType::F16 ? 10 : 7),
        lowestExponent(dtype == DType::F16 ? -14 : -126),
        infinity(0x7FFF >> fractionBits << fractionBits) {}

  float read(int bits) const {
    int magnitude = bits & 0x7FFF;
    int doublings = std::max((magnitude >> fractionBits) - 1, 0);
    float value = magnitude > infinity
                      ? NAN
                      : std::ldexp(static_cast<float>(
                                       magnitude - (doublings << fractionBits)),
                                   lowestExponent + doublings - fractionBits);
    if (magnitude == infinity)
      value = INFINITY;
    return bits == magnitude ? value : -value;
  }

  int round(double value) const {
    int sign = std::signbit(value) ? 0x8000 : 0;
    if (!std::isfinite(value))
      return sign | infinity |
             (std::isnan(value) ? 1 << (fractionBits - 1) : 0);
    int exponent = std::max(std::ilogb(value), lowestExponent);
    auto steps = static_cast<int>(
        std::rint(std::ldexp(std::abs(value), fractionBits - exponent)));
    return sign |
           std::min(((exponent - lowestExponent) << fractionBits) + steps,
                    infinity);
  }

  int fractionBits;
  int lowestExponent;
  int infinity;
};
} // namespace

static Scalar toHalf(const Scalar &scalar, DType dtype) {
  auto value = scalar.as<double>();
  Scalar rounded = Scalar::fromBits(dtype, Half(dtype).round(value));
  if (std::isfinite(value) && !std::isfinite(rounded.as<float>()))
    throw OverflowError(
        concat(scalar.str(), " does not fit in ", toString(dtype)));
  return rounded;
}

Scalar Scalar::fromBits(DType dtype, uint64_t bits) {
  bits &= UINT64_MAX >> (64 - 8 * sizeOf(dtype));
  Scalar scalar(dtype == DType::Bool ? uint64_t{bits != 0} : bits);
  scalar.type = dtype;
  return scalar;
}

Scalar Scalar::convertTo(DType dtype) const {
  if (dtype == type)
    return *this;
  DefaultFloatModes modes;
  if (isHalf(type))
    return Scalar(Half(type).read(static_cast<int>(word))).convertTo(dtype);
  if (isHalf(dtype))
    return toHalf(*this, dtype);
  return dispatch(dtype, [&]<typename To>(To) {
    return dispatch(
        type, [&]<typename From>(From) { return convert<To, From>(*this); });
  });
}

std::string Scalar::str() const {
  DefaultFloatModes modes;
  return dispatch(
      isHalf(type) ? DType::F32 : type, [&]<typename T>(T) -> std::string {
        T value = as<T>();
        if constexpr (std::is_same_v<T, bool>) {
          return value ? "true" : "false";
        } else {
          // A NaN's sign differs between devices.
          if (std::isnan(value))
            return "nan";
          std::array<char, 32> text;
          return {
              text.data(),
              std::to_chars(text.data(), text.data() + text.size(), value).ptr};
        }
      });
}
