// Adds the columns of a row result side by side, each in a lane of a vector.
// They share their levels, so nothing has to be gathered.

#include "Reductions/Blocks.h"
#include "Reductions/Levels.h"
#include "kybos/Process/FloatModes.h"

#include <cstring>

using namespace kybos;
using namespace kybos::detail;

namespace {

using TileTotals = std::span<const Totals, tileWidth>;

template <typename T, size_t Bytes = tileWidth * sizeof(T)>
struct Lanes {
  using Type [[gnu::vector_size(Bytes)]] = T;
};
using Doubles = Lanes<double>::Type;
using Words = Lanes<uint64_t>::Type;

/// Beyond this, columns of unlike sizes do better one at a time.
constexpr int maxSharedLevels = 4;

template <typename Float, bool HasFma>
struct Tile {
  const Float *rows;
  size_t count;
  size_t stride;

  /// As `measure`, but it compares every word, and then ignores the low ones.
  KYBOS_INLINE Span span() const {
    using Bits = Lanes<typename FloatLayout<Float>::Bits>::Type;
    using Halves = Lanes<uint32_t, sizeof(Bits)>::Type;
    Halves largest{};
    Halves smallest = ~largest;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) {
      Bits bits;
      std::memcpy(&bits, rows + i * stride, sizeof(bits));
      bits += bits;
      auto high = reinterpret_cast<Halves>(bits);
      auto low = reinterpret_cast<Halves>(bits - 1);
      largest = high > largest ? high : largest;
      smallest = low < smallest ? low : smallest;
    }
    constexpr size_t step = sizeof(Float) / sizeof(uint32_t);
    static_assert(std::endian::native == std::endian::little);
    uint32_t top = 0;
    uint32_t bottom = UINT32_MAX;
    for (size_t j = step - 1; j < step * tileWidth; j += step) {
      top = std::max<uint32_t>(top, largest[j]);
      bottom = std::min<uint32_t>(bottom, smallest[j]);
    }
    return FloatLayout<Float>::spanOf(bottom, top, /*merged=*/1);
  }

  /// Adds `term` of each value to the digits that `digitsOf` gives its column.
  template <int Levels = 1, typename Term, typename DigitsOf>
  KYBOS_INLINE void add(Span span, Term term, DigitsOf digitsOf) const {
    if constexpr (Levels < maxLevels)
      if (span.levels() > Levels)
        return add<Levels + 1>(span, term, digitsOf);

    std::array<Words, Levels> sums{};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) {
      typename Lanes<Float>::Type row;
      std::memcpy(&row, rows + i * stride, sizeof(row));
      Doubles rest = __builtin_convertvector(row, Doubles);
      term(rest);
#pragma GCC unroll 8
      for (int level = Levels - 1; level >= 0; --level) {
        auto anchor = std::bit_cast<double>(span.anchor(level));
        Doubles anchored = rest + anchor;
        sums[level] += reinterpret_cast<Words>(anchored);
        rest -= anchored - anchor;
      }
    }
    for (int level = 0; level < Levels; ++level) {
      Words sum = sums[level] - count * span.anchor(level);
      for (size_t j = 0; j < tileWidth; ++j)
        addScaled(digitsOf(j), static_cast<int64_t>(sum[j]),
                  span.low + level * levelBits);
    }
  }

  /// Adds nothing, and says so, unless the values suit shared levels.
  KYBOS_INLINE bool addTo(TileTotals totals) const {
    Span values = span();
    Span squares = values.times(values);
    bool hasSquares = totals.front().squares != nullptr;
    if (values.isZero)
      return true;
    if (!values.isFinite || !values.suitsLevels() ||
        values.levels() > maxSharedLevels ||
        (hasSquares && !squares.suitsLevels()))
      return false;
    add(
        values, [](Doubles &) {},
        [&](size_t j) -> SumDigits & { return totals[j].sum; });
    if (!hasSquares)
      return true;
    auto squaresOf = [&](size_t j) -> SquareDigits & {
      return *totals[j].squares;
    };
    add(squares, [](Doubles &x) KYBOS_INLINE_LAMBDA { x *= x; }, squaresOf);
    if constexpr (std::is_same_v<Float, double>)
      add(
          squares.roundingErrors(),
          [](Doubles &x) KYBOS_INLINE_LAMBDA {
#pragma GCC unroll 8
            for (size_t j = 0; j < tileWidth; ++j)
              x[j] = productError<HasFma>(x[j], x[j]);
          },
          squaresOf);
    return true;
  }
};

template <typename Float>
bool addSideBySide(TileTotals totals, const std::byte *rows, size_t count,
                   size_t stride) {
  DefaultFloatModes modes;
  return withBestVectors([&](auto hasFma) KYBOS_INLINE_LAMBDA {
    return Tile<Float, hasFma>{reinterpret_cast<const Float *>(rows), count,
                               stride}
        .addTo(totals);
  });
}

} // namespace

void detail::addTile(TileTotals totals, DType dtype, const void *rows,
                     size_t count, size_t stride) {
  size_t size = sizeOf(dtype);
  auto add = dtype == DType::F32 ? addSideBySide<float> : addSideBySide<double>;
  for (size_t done = 0; done < count; done += blockSize) {
    const auto *block =
        static_cast<const std::byte *>(rows) + done * stride * size;
    size_t length = std::min(blockSize, count - done);
    if (!isFloat(dtype) || !add(totals, block, length, stride))
      for (size_t j = 0; j < tileWidth; ++j)
        addValues(totals[j], dtype, block + j * size, length, stride);
  }
}
