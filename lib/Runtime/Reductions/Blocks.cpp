// Adding 1.5 * 2^(u + 52) to a small enough double rounds it to a multiple of
// 2^u, and leaves that multiple in the low bits of the result as an integer.
// What was rounded away is exact, and goes to the next level, 51 bits lower. So
// a block's exact sum is one integer sum for each level that its exponents
// span, and those loops vectorise. Most blocks need one or two levels.

#include "Reductions/Blocks.h"

#include "Contract/Dispatch.h"
#include "Contract/HostTargets.h"
#include "Reductions/FixedPoint.h"
#include "Support/Text.h"
#include "kybos/Process/FloatModes.h"

#include <algorithm>
#include <atomic>
#include <concepts>
#include <limits>

using namespace kybos;
using namespace kybos::detail;

// All loops end up inside one function for each instruction set.
#define KYBOS_INLINE [[gnu::always_inline]] inline

namespace {

constexpr int levelBits = 51;
/// A level's sum, of terms up to 2^51, must fit in 63 bits.
constexpr size_t blockSize = 2048;
constexpr int maxLevels = 6;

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
  Span squared() const { return {2 * low, 2 * high}; }
};

template <typename Float>
struct Layout {
  using Bits = std::conditional_t<sizeof(Float) == 4, uint32_t, uint64_t>;
  static constexpr int width = 8 * sizeof(Float);
  static constexpr int fractionBits = std::numeric_limits<Float>::digits - 1;
  static constexpr int bias = std::numeric_limits<Float>::max_exponent - 1;
  static constexpr int specialField = 2 * bias + 1;

  static constexpr int lastPlace(int field) {
    return std::max(field, 1) - bias - fractionBits;
  }
};

template <typename Float>
KYBOS_INLINE Span measure(const Float *values, size_t count) {
  using L = Layout<Float>;
  // Only the top word matters, and 32-bit minima vectorise everywhere. Taking 1
  // away sends zeros to the top, and at worst lowers an exponent by one.
  uint32_t largest = 0;
  uint32_t smallest = UINT32_MAX;
  for (size_t i = 0; i < count; ++i) {
    typename L::Bits unsignedBits = std::bit_cast<typename L::Bits>(values[i])
                                    << 1;
    largest = std::max(largest, uint32_t(unsignedBits >> (L::width - 32)));
    smallest =
        std::min(smallest, uint32_t((unsignedBits - 1) >> (L::width - 32)));
  }
  constexpr int fieldShift = 32 - (L::width - 1 - L::fractionBits);
  int topField = largest >> fieldShift;
  return {L::lastPlace(smallest >> fieldShift),
          L::lastPlace(topField) + L::fractionBits + 1,
          topField != L::specialField, smallest == UINT32_MAX && largest == 0};
}

enum class Term : uint8_t { Value, RoundedSquare, SquareError };

template <Term Kind>
KYBOS_INLINE double termOf(double value) {
  if constexpr (Kind == Term::Value)
    return value;
  double square = value * value;
  if constexpr (Kind == Term::RoundedSquare)
    return square;
  // Dekker's product, since not every target has a fused multiply-add.
  double scaled = value * (0x1p27 + 1);
  double high = scaled - (scaled - value);
  double low = value - high;
  return ((high * high - square) + 2 * high * low) + low * low;
}

/// `span` covers the terms, and suits levels.
template <Term Kind, int Levels = 1, typename Digits, typename Float>
KYBOS_INLINE void addByLevels(Digits &total, const Float *values, size_t count,
                              Span span) {
  if constexpr (Levels < maxLevels)
    if (span.levels() > Levels)
      return addByLevels<Kind, Levels + 1>(total, values, count, span);

  std::array<uint64_t, Levels> anchors;
  for (int level = 0; level < Levels; ++level) {
    uint64_t field = span.low + level * levelBits + 52 + 1023;
    anchors[level] = field << 52 | uint64_t{1} << 51;
  }
  std::array<uint64_t, Levels> sums{};
  for (size_t i = 0; i < count; ++i) {
    double rest = termOf<Kind>(values[i]);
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

template <typename Float>
void addOneByOne(Totals totals, const Float *values, size_t count,
                 bool addsValues) {
  using L = Layout<Float>;
  constexpr int64_t leadingBit = int64_t{1} << L::fractionBits;
  for (size_t i = 0; i < count; ++i) {
    auto bits = std::bit_cast<typename L::Bits>(values[i]);
    bool isNegative = bits >> (L::width - 1);
    int field = bits >> L::fractionBits & L::specialField;
    int64_t digits = bits & (leadingBit - 1);
    if (field == L::specialField) {
      totals.nonFinite |= digits != 0  ? NotANumber
                          : isNegative ? MinusInfinity
                                       : PlusInfinity;
      continue;
    }
    digits |= field != 0 ? leadingBit : 0;
    if (addsValues)
      addScaled(totals.sum, isNegative ? -digits : digits, L::lastPlace(field));
    if (totals.squares)
      addWide(*totals.squares, UInt128(digits) * digits,
              2 * L::lastPlace(field));
  }
}

template <std::floating_point Float>
KYBOS_INLINE void addBlock(Totals totals, const Float *values, size_t count) {
  Span span = measure(values, count);
  if (span.isZero)
    return;
  if (!span.isFinite || !span.suitsLevels())
    return addOneByOne(totals, values, count, true);
  addByLevels<Term::Value>(totals.sum, values, count, span);
  if (!totals.squares)
    return;

  Span squares = span.squared();
  if (!squares.suitsLevels())
    return addOneByOne(totals, values, count, false);
  // An f32's square is exact as a double.
  addByLevels<Term::RoundedSquare>(*totals.squares, values, count, squares);
  if constexpr (std::is_same_v<Float, double>)
    addByLevels<Term::SquareError>(*totals.squares, values, count,
                                   {squares.low, squares.high - 53});
}

template <std::integral Integer>
KYBOS_INLINE void addBlock(Totals totals, const Integer *values, size_t count) {
  using Wide = std::conditional_t<std::is_signed_v<Integer>, int64_t, uint64_t>;
  constexpr bool isNarrow = sizeof(Integer) < sizeof(Wide);
  int64_t low = 0;
  int64_t high = 0;
  for (size_t i = 0; i < count; ++i) {
    low += isNarrow ? Wide{values[i]} : Wide{values[i]} & digitMask;
    high += isNarrow ? 0 : Wide{values[i]} >> digitBits;
  }
  addScaled(totals.sum, low, 0);
  addScaled(totals.sum, high, digitBits);
  if (!totals.squares)
    return;

  UInt128 lowSquares = 0;
  UInt128 highSquares = 0;
  for (size_t i = 0; i < count; ++i) {
    UInt128 square = UInt128(Wide{values[i]}) * UInt128(Wide{values[i]});
    lowSquares += static_cast<uint64_t>(square);
    highSquares += isNarrow ? 0 : square >> 64;
  }
  addWide(*totals.squares, lowSquares, 0);
  addWide(*totals.squares, highSquares, 64);
}

template <typename T>
KYBOS_INLINE void addStrided(Totals totals, const void *data, size_t count,
                             size_t stride) {
  std::array<T, blockSize> gathered;
  for (size_t done = 0; done < count; done += blockSize) {
    const T *block = static_cast<const T *>(data) + done * stride;
    size_t size = std::min(blockSize, count - done);
    if (stride != 1) {
      for (size_t i = 0; i < size; ++i)
        gathered[i] = block[i * stride];
      block = gathered.data();
    }
    addBlock(totals, block, size);
  }
}

using Adder = void (*)(Totals, const void *, size_t, size_t);

template <typename T>
[[gnu::noinline]] void addPortably(Totals totals, const void *data,
                                   size_t count, size_t stride) {
  addStrided<T>(totals, data, count, stride);
}

#if defined(__x86_64__)
template <typename T>
[[gnu::target("avx2")]] void addWithAvx2(Totals totals, const void *data,
                                         size_t count, size_t stride) {
  addStrided<T>(totals, data, count, stride);
}

template <typename T>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl")]] void
addWithAvx512(Totals totals, const void *data, size_t count, size_t stride) {
  addStrided<T>(totals, data, count, stride);
}
#endif

template <typename T>
Adder chooseAdder() {
#if defined(__x86_64__)
  std::optional<std::string> forced = getEnvironment("KYBOS_SIMD");
  for (const std::string &target : supportedNativeTargets()) {
    if (forced && !target.ends_with(*forced))
      continue;
    if (target.ends_with("avx512"))
      return addWithAvx512<T>;
    if (target.ends_with("avx2"))
      return addWithAvx2<T>;
  }
#endif
  return addPortably<T>;
}

} // namespace

void detail::addValues(Totals totals, DType dtype, const void *values,
                       size_t count, size_t stride) {
  Adder adder = dispatch(dtype, []<typename Element>(Element) {
    using T =
        std::conditional_t<std::is_same_v<Element, bool>, uint8_t, Element>;
    // A guarded static could be left locked by a fork.
    static constinit std::atomic<Adder> chosen{nullptr};
    if (!chosen)
      chosen = chooseAdder<T>();
    return chosen.load();
  });
  DefaultFloatModes modes;
  adder(totals, values, count, stride);
}
