#include "kybos/Runtime/Scalar.h"

#include "Contract/Dispatch.h"
#include "Support/Text.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Runtime/Error.h"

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
  return dispatch(dtype, [&]<typename To>(To) {
    return dispatch(
        type, [&]<typename From>(From) { return convert<To, From>(*this); });
  });
}

std::string Scalar::str() const {
  DefaultFloatModes modes;
  return dispatch(type, [&]<typename T>(T) -> std::string {
    T value = as<T>();
    if constexpr (std::is_same_v<T, bool>) {
      return value ? "true" : "false";
    } else {
      // A NaN's sign differs between devices.
      if (std::isnan(value))
        return "nan";
      std::array<char, 32> text;
      return {text.data(),
              std::to_chars(text.data(), text.data() + text.size(), value).ptr};
    }
  });
}
