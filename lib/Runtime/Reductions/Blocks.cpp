#include "Reductions/Blocks.h"

#include "Contract/Dispatch.h"
#include "Reductions/Levels.h"
#include "kybos/Process/FloatModes.h"

#include <cmath>
#include <concepts>

using namespace kybos;
using namespace kybos::detail;

namespace {

template <typename Float>
void addOneByOne(Totals totals, const Float *values, size_t count,
                 bool addsValues) {
  using L = FloatLayout<Float>;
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

template <bool HasFma, std::floating_point Float>
KYBOS_INLINE void addBlock(Totals totals, const Float *values, size_t count) {
  Span span = measure(values, count);
  if (span.isZero)
    return;
  if (!span.isFinite || !span.suitsLevels())
    return addOneByOne(totals, values, count, true);
  addByLevels(totals.sum, count, span,
              [=](size_t i) KYBOS_INLINE_LAMBDA { return values[i]; });
  if (!totals.squares)
    return;

  Span squares = span.times(span);
  if (!squares.suitsLevels())
    return addOneByOne(totals, values, count, false);
  addByLevels(*totals.squares, count, squares,
              [=](size_t i) KYBOS_INLINE_LAMBDA {
                return double{values[i]} * values[i];
              });
  // An f32's square is exact as a double.
  if (std::is_same_v<Float, double> && !squares.isExact())
    addByLevels(*totals.squares, count, squares.roundingErrors(),
                [=](size_t i) KYBOS_INLINE_LAMBDA {
                  return productError<HasFma>(values[i], values[i]);
                });
}

template <bool HasFma, std::integral Integer>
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

template <bool HasFma, typename T>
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
    addBlock<HasFma>(totals, block, size);
  }
}

void addProduct(SquareDigits &total, double x, double y) {
  using L = FloatLayout<double>;
  constexpr uint64_t leadingBit = uint64_t{1} << L::fractionBits;
  UInt128 digits = 1;
  int exponent = 0;
  for (double factor : {x, y}) {
    auto bits = std::bit_cast<uint64_t>(factor);
    int field = bits >> L::fractionBits & L::specialField;
    digits *= (bits & (leadingBit - 1)) | (field != 0 ? leadingBit : 0);
    exponent += L::lastPlace(field);
  }
  int64_t sign = std::signbit(x) == std::signbit(y) ? 1 : -1;
  addScaled(total, sign * static_cast<int64_t>(digits & (leadingBit - 1)),
            exponent);
  addScaled(total, sign * static_cast<int64_t>(digits >> L::fractionBits),
            exponent + L::fractionBits);
}

template <bool HasFma>
KYBOS_INLINE void addProductBlock(SquareDigits &total, const double *x,
                                  const double *y, size_t count) {
  Span left = measure(x, count);
  Span right = measure(y, count);
  if (left.isZero || right.isZero || !left.isFinite || !right.isFinite)
    return;
  Span span = left.times(right);
  // Splitting a factor must not overflow.
  if (!span.suitsLevels() || std::max(left.high, right.high) > 990) {
    for (size_t i = 0; i < count; ++i)
      addProduct(total, x[i], y[i]);
    return;
  }
  addByLevels(total, count, span,
              [=](size_t i) KYBOS_INLINE_LAMBDA { return x[i] * y[i]; });
  if (!span.isExact())
    addByLevels(total, count, span.roundingErrors(),
                [=](size_t i) KYBOS_INLINE_LAMBDA {
                  return productError<HasFma>(x[i], y[i]);
                });
}

} // namespace

void detail::addValues(Totals totals, DType dtype, const void *values,
                       size_t count, size_t stride) {
  DefaultFloatModes modes;
  dispatch(dtype, [&]<typename Element>(Element) {
    using T =
        std::conditional_t<std::is_same_v<Element, bool>, uint8_t, Element>;
    withBestVectors([&](auto hasFma) KYBOS_INLINE_LAMBDA {
      addStrided<hasFma, T>(totals, values, count, stride);
    });
  });
}

void detail::addProducts(SquareDigits &total, const double *x, const double *y,
                         size_t count) {
  DefaultFloatModes modes;
  withBestVectors([&](auto hasFma) KYBOS_INLINE_LAMBDA {
    for (size_t done = 0; done < count; done += blockSize)
      addProductBlock<hasFma>(total, x + done, y + done,
                              std::min(blockSize, count - done));
  });
}
