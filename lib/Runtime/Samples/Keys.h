// Integers that are in the order of a column's values, whatever their type.
// -0 comes just before +0, and NaNs lie beyond the infinities.

#ifndef KYBOS_LIB_RUNTIME_SAMPLES_KEYS_H
#define KYBOS_LIB_RUNTIME_SAMPLES_KEYS_H

#include "kybos/Runtime/Scalar.h"

#include <algorithm>
#include <array>
#include <span>

namespace kybos::detail {

using Key = int64_t;

/// With both of its ends. It starts empty.
struct KeyRange {
  Key least = INT64_MAX;
  Key greatest = INT64_MIN;

  bool covers(KeyRange other) const {
    return least <= other.least && other.greatest <= greatest;
  }
  bool has(Key key) const { return covers({key, key}); }
  void include(KeyRange other) {
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
  }
  auto operator<=>(const KeyRange &) const = default;
};

/// All keys but those of NaNs; and but those of infinities too.
KeyRange numbersOf(DType dtype);
KeyRange finiteNumbersOf(DType dtype);
/// Every NaN becomes the same one.
Scalar valueOf(DType dtype, Key key);
/// The least key of those whose values are equal to this one's.
inline Key leastEqual(DType dtype, Key key) {
  return isFloat(dtype) && key == 0 ? -1 : key;
}

/// Fills `keys` from values that are `stride` elements apart.
KeyRange toKeys(DType dtype, const std::byte *values, size_t stride,
                std::span<Key> keys);

/// Few enough that most blocks have no key in a narrow range.
inline constexpr size_t keysInBlock = 512;

/// Calls `body(keys, their range, how many came before)` for each block.
template <typename Body>
void forEachBlockOfKeys(DType dtype, const std::byte *values, size_t stride,
                        size_t count, Body body) {
  alignas(64) std::array<Key, keysInBlock> block;
  size_t step = stride * sizeOf(dtype);
  for (size_t done = 0; done < count; done += block.size()) {
    std::span<Key> keys(block.data(), std::min(block.size(), count - done));
    KeyRange range = toKeys(dtype, values + done * step, stride, keys);
    body(std::span<const Key>(keys), range, done);
  }
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_SAMPLES_KEYS_H
