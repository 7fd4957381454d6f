// Adding 1.5 * 2^(u + 52) to a small enough double rounds it to a multiple of
// 2^u, and leaves that multiple in the low bits of the result as an integer.
// What was rounded away is exact, and goes to the next level, 51 bits lower. So
// a block's exact sum is one integer sum for each level that its exponents
// span, and those loops vectorise. Most blocks need one or two levels.

#ifndef KYBOS_LIB_RUNTIME_REDUCTIONS_LEVELS_H
#define KYBOS_LIB_RUNTIME_REDUCTIONS_LEVELS_H

#include "Reductions/FixedPoint.h"
#include "Reductions/Vectors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace kybos::detail {

inline constexpr int levelBits = 51;
/// A level's sum, of terms up to 2^51, must fit in 63 bits.
inline constexpr size_t blockSize = 2048;
inline constexpr int maxLevels = 6;

/// Every value is a multiple of 2^low, and at most 2^high in magnitude.
struct Span {
  int low;
  int high;
  bool isFinite = true;
  bool isZero = false;

  int levels() const { return (high - low + levelBits - 1) / levelBits; }
  /// Whether the levels' constants are all normal doubles.
  bool suitsLevels() const {
    return low >= -1074 && levels() <= maxLevels &&
           low + levels() * levelBits < 1022;
  }
  /// That of the products.
  Span times(Span other) const { return {low + other.low, high + other.high}; }
  /// Whether such products are all doubles as they are.
  bool isExact() const { return high - low <= 53; }
  /// That of what rounding these products to doubles loses.
  Span roundingErrors() const { return {low, high - 53}; }

  /// The bits of the constant that is added at a level.
  uint64_t anchor(int level) const {
    uint64_t field = low + level * levelBits + 52 + 1023;
    return field << 52 | uint64_t{1} << 51;
  }
};

template <typename Float>
struct FloatLayout {
  using Bits = std::conditional_t<sizeof(Float) == 4, uint32_t, uint64_t>;
  static constexpr int width = 8 * sizeof(Float);
  static constexpr int fractionBits = std::numeric_limits<Float>::digits - 1;
  static constexpr int bias = std::numeric_limits<Float>::max_exponent - 1;
  static constexpr int specialField = 2 * bias + 1;

  static constexpr int lastPlace(int field) {
    return std::max(field, 1) - bias - fractionBits;
  }

  /// From the extremes of the top words that `measure` compares, and all the
  /// values' bits in one. Counts and indicators end in many zeros.
  static Span spanOf(uint32_t smallest, uint32_t largest, Bits merged) {
    constexpr int fieldShift = 32 - (width - 1 - fractionBits);
    int topField = largest >> fieldShift;
    int zeros = std::min(std::countr_zero(merged), fractionBits);
    return {lastPlace(smallest >> fieldShift) + zeros,
            lastPlace(topField) + fractionBits + 1, topField != specialField,
            smallest == UINT32_MAX && largest == 0};
  }
};

template <typename Float>
KYBOS_INLINE Span measure(const Float *values, size_t count) {
  using L = FloatLayout<Float>;
  // Only the top word matters, and 32-bit minima vectorise everywhere. Taking 1
  // away sends zeros to the top, and at worst lowers an exponent by one.
  uint32_t largest = 0;
  uint32_t smallest = UINT32_MAX;
  typename L::Bits merged = 0;
  for (size_t i = 0; i < count; ++i) {
    auto bits = std::bit_cast<typename L::Bits>(values[i]);
    typename L::Bits unsignedBits = bits << 1;
    merged |= bits;
    largest = std::max(largest, uint32_t(unsignedBits >> (L::width - 32)));
    smallest =
        std::min(smallest, uint32_t((unsignedBits - 1) >> (L::width - 32)));
  }
  return L::spanOf(smallest, largest, merged);
}

/// What rounding the product loses. Both ways give the same bits.
template <bool HasFma>
KYBOS_INLINE double productError(double x, double y) {
  if constexpr (HasFma)
    return std::fma(x, y, -(x * y));
  // Dekker's, from halves whose products are exact.
  constexpr double splitter = 0x1p27 + 1;
  double xHigh = x * splitter - (x * splitter - x);
  double yHigh = y * splitter - (y * splitter - y);
  double xLow = x - xHigh;
  double yLow = y - yHigh;
  return ((xHigh * yHigh - x * y) + (xHigh * yLow + xLow * yHigh)) +
         xLow * yLow;
}

/// Adds `term(i)` for each i below `count`. `span` covers the terms, and suits
/// levels.
template <int Levels = 1, typename Digits, typename Term>
KYBOS_INLINE void addByLevels(Digits &total, size_t count, Span span,
                              Term term) {
  if constexpr (Levels < maxLevels)
    if (span.levels() > Levels)
      return addByLevels<Levels + 1>(total, count, span, term);

  std::array<uint64_t, Levels> anchors;
  for (int level = 0; level < Levels; ++level)
    anchors[level] = span.anchor(level);
  std::array<uint64_t, Levels> sums{};
  for (size_t i = 0; i < count; ++i) {
    double rest = term(i);
#pragma GCC unroll 8
    for (int level = Levels - 1; level >= 0; --level) {
      auto anchor = std::bit_cast<double>(anchors[level]);
      double anchored = rest + anchor;
      sums[level] += std::bit_cast<uint64_t>(anchored);
      rest -= anchored - anchor;
    }
  }
  for (int level = 0; level < Levels; ++level)
    addScaled(total, static_cast<int64_t>(sums[level] - count * anchors[level]),
              span.low + level * levelBits);
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_REDUCTIONS_LEVELS_H
