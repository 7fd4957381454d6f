// Adds values to fixed-point digits, with integers alone.

#include "Accumulator.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Runtime/Distribution.h"

namespace kybos::ir {

static constexpr unsigned digitBits = 32;
static constexpr uint64_t digitMask = 0xFFFFFFFF;

/// Digits are i64 values below 2^32, lowest first.
static Exprs toDigits(Expr word) {
  return {word & digitMask, word >> digitBits};
}

static Exprs square(Expr magnitude, bool isWide) {
  Exprs digits = toDigits(magnitude * magnitude);
  if (isWide)
    digits.append(toDigits(multiplyHigh(magnitude, magnitude)));
  return digits;
}

static Exprs shiftLeft(llvm::ArrayRef<Expr> digits, Expr amount) {
  Exprs shifted{amount.like(0)};
  for (Expr digit : digits) {
    Exprs parts = toDigits(digit << amount);
    shifted.back() = shifted.back() | parts[0];
    shifted.push_back(parts[1]);
  }
  return shifted;
}

/// Moves digits up by some places if `moves`, and has room for them either way.
static Exprs moveUp(llvm::ArrayRef<Expr> digits, Expr moves, size_t places) {
  Expr zero = digits.front().like(0);
  Exprs moved;
  for (size_t i = 0; i < digits.size() + places; ++i)
    moved.push_back(select(moves, i < places ? zero : digits[i - places],
                           i < digits.size() ? digits[i] : zero));
  return moved;
}

namespace {

/// A window holds some digits of the sum, and then some of the squares. For
/// integers that is all of them. For floats, window k takes the 64 exponents
/// from 32 k up, and one more window counts what is not finite.
class Windows {
public:
  Windows(DType dtype, Expr withSquares)
      : dtype(dtype), layout(abi::digitsOf(dtype)), withSquares(withSquares),
        isWide(sizeOf(dtype) == sizeof(int64_t)),
        sumDigits((isWide ? 2 : 1) + (isFloat(dtype) ? 2 : 0)),
        fractionBits(dtype == DType::F32 ? 23 : 52),
        nonFinite(dtype == DType::F32 ? 0xFF : 0x7FF) {}

  unsigned held() const { return 3 * sumDigits; }

  /// A new window leaves room for values 2^16 times larger or smaller.
  Expr windowFor(Expr bits, Expr current) const {
    if (!isFloat(dtype))
      return current;
    Expr place = placeOfValue(bits);
    Expr fits = unsignedLess(place - current * digitBits, 2 * digitBits) |
                equal(bits << 1, 0);
    Expr around =
        signedMax(place - digitBits / 2, 0) >> llvm::Log2_32(digitBits);
    return select(equal(exponentOf(bits), nonFinite), current.like(nonFinite),
                  select(fits, current, around));
  }

  Exprs add(Exprs words, Expr bits, Expr window) const {
    if (isFloat(dtype))
      return addFloat(std::move(words), bits, window);
    bool isSigned = dtype != DType::Bool && toSigned(dtype) == dtype;
    Expr value = isSigned ? resizeSigned(bits, 64) : resizeUnsigned(bits, 64);
    Expr isNegative = isSigned ? value < 0 : intConstant(bits.builder(), 1, 0);
    return addFinite(std::move(words), select(isNegative, -value, value),
                     isNegative, std::nullopt);
  }

  Expr placeOf(Expr window, Expr word) const {
    Expr place = word + select(word < sumDigits, window,
                               (window << 1) + (layout.sum - sumDigits));
    return select(equal(window, nonFinite),
                  word + (layout.sum + layout.squares), place);
  }

private:
  Expr exponentOf(Expr bits) const {
    return resizeUnsigned((bits >> fractionBits) & nonFinite, 64);
  }
  /// That of a float's lowest bit, counted from the lowest digit's.
  Expr placeOfValue(Expr bits) const {
    return signedMax(exponentOf(bits), 1) - 1;
  }

  Exprs addFloat(Exprs words, Expr bits, Expr window) const {
    uint64_t one = uint64_t{1} << fractionBits;
    Expr exponent = exponentOf(bits), isNegative = bits < 0;
    Expr fraction = resizeUnsigned(bits & (one - 1), 64);
    return branch(
        equal(exponent, nonFinite),
        [&] {
          Expr kind = select(equal(fraction, 0), resizeUnsigned(isNegative, 64),
                             fraction.like(2));
          Exprs counts = words;
          for (unsigned i = 0; i < 3; ++i)
            counts[i] = counts[i] + resizeUnsigned(equal(kind, i), 64);
          return counts;
        },
        [&] {
          // Only a zero can lie outside the window.
          Expr shift =
              (placeOfValue(bits) - window * digitBits) & (2 * digitBits - 1);
          return addFinite(words,
                           select(equal(exponent, 0), fraction, fraction | one),
                           isNegative, shift);
        });
  }

  /// Adds magnitude * 2^shift.
  Exprs addFinite(Exprs words, Expr magnitude, Expr isNegative,
                  std::optional<Expr> shift) const {
    Exprs digits = isWide ? toDigits(magnitude) : Exprs{magnitude};
    if (shift)
      digits = moveUp(shiftLeft(digits, *shift & (digitBits - 1)),
                      *shift >= digitBits, 1);
    for (auto [word, digit] : llvm::zip(words, digits))
      word = word + select(isNegative, -digit, digit);

    auto addSquare = [&] {
      Exprs all = words, squared = square(magnitude, isWide);
      if (shift) {
        squared = shiftLeft(squared, (*shift << 1) & (digitBits - 1));
        squared = moveUp(squared, notEqual(*shift & (digitBits / 2), 0), 1);
        squared = moveUp(squared, *shift >= digitBits, 2);
      }
      for (auto [word, digit] :
           llvm::zip_equal(llvm::drop_begin(all, sumDigits), squared))
        word = word + digit;
      return all;
    };
    return branch(withSquares, addSquare, [&] { return words; });
  }

  DType dtype;
  abi::Digits layout;
  Expr withSquares;
  bool isWide;
  unsigned sumDigits;
  unsigned fractionBits;
  /// The exponent of infinities and NaN, which also names their window.
  unsigned nonFinite;
};

} // namespace

Accumulator exactSumOf(DType dtype, Expr withSquares) {
  Windows windows(dtype, withSquares);
  return {.words = abi::digitsOf(dtype).words(),
          .held = windows.held(),
          .windowFor = std::bind_front(&Windows::windowFor, windows),
          .add = std::bind_front(&Windows::add, windows),
          .placeOf = std::bind_front(&Windows::placeOf, windows)};
}

} // namespace kybos::ir
