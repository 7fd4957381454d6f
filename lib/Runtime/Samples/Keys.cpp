#include "Samples/Keys.h"

#include "Contract/Dispatch.h"
#include "Reductions/Vectors.h"

#include <limits>

using namespace kybos;
using namespace kybos::detail;

namespace {

template <typename T>
using SignedBits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;

/// Turns round the negative floats, whose bits rise as they fall. It is its
/// own inverse.
template <typename Bits>
KYBOS_INLINE Bits inOrder(Bits bits) {
  using Limits = std::numeric_limits<Bits>;
  return bits ^ (bits >> Limits::digits & Limits::max());
}

template <typename T>
KYBOS_INLINE Key keyOf(T value) {
  if constexpr (std::is_floating_point_v<T>)
    return inOrder(std::bit_cast<SignedBits<T>>(value));
  else if constexpr (std::is_same_v<T, uint64_t>)
    return static_cast<Key>(value) ^ INT64_MIN;
  else
    return value;
}

template <typename T>
KYBOS_INLINE KeyRange convert(const T *values, size_t stride, Key *keys,
                              size_t count) {
  Key least = INT64_MAX;
  Key greatest = INT64_MIN;
  for (size_t i = 0; i < count; ++i) {
    Key key = keyOf(values[i * stride]);
    keys[i] = key;
    least = std::min(least, key);
    greatest = std::max(greatest, key);
  }
  return {least, greatest};
}

} // namespace

KeyRange detail::finiteNumbersOf(DType dtype) {
  return dispatch(dtype, []<typename T>(T) {
    using Limits = std::numeric_limits<T>;
    return KeyRange{keyOf(Limits::lowest()), keyOf(Limits::max())};
  });
}

KeyRange detail::numbersOf(DType dtype) {
  KeyRange finite = finiteNumbersOf(dtype);
  return isFloat(dtype) ? KeyRange{finite.least - 1, finite.greatest + 1}
                        : finite;
}

Scalar detail::valueOf(DType dtype, Key key) {
  return dispatch(dtype, [&]<typename T>(T) -> Scalar {
    if constexpr (std::is_floating_point_v<T>)
      return numbersOf(dtype).has(key)
                 ? std::bit_cast<T>(inOrder(static_cast<SignedBits<T>>(key)))
                 : std::numeric_limits<T>::quiet_NaN();
    else
      return static_cast<T>(std::is_same_v<T, uint64_t> ? key ^ INT64_MIN
                                                        : key);
  });
}

KeyRange detail::toKeys(DType dtype, const std::byte *values, size_t stride,
                        std::span<Key> keys) {
  return dispatch(dtype, [&]<typename Element>(Element) {
    using T =
        std::conditional_t<std::is_same_v<Element, bool>, uint8_t, Element>;
    const auto *typed = reinterpret_cast<const T *>(values);
    return withBestVectors([=](auto) KYBOS_INLINE_LAMBDA {
      return stride == 1 ? convert(typed, 1, keys.data(), keys.size())
                         : convert(typed, stride, keys.data(), keys.size());
    });
  });
}
