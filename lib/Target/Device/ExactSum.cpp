// Adds values to fixed-point digits, with integers alone.

#include "Accumulator.h"
#include "kybos/Library/Effects.h"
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

namespace {

/// A work item's own total, laid out as abi::Digits says.
class Total {
public:
  Total(DType dtype, Expr withSquares, FlatMemory words)
      : dtype(dtype), layout(abi::digitsOf(dtype)), withSquares(withSquares),
        words(words) {}

  void add(Expr bits) const {
    if (isFloat(dtype))
      return addFloat(bits);
    bool isSigned = dtype != DType::Bool && toSigned(dtype) == dtype;
    Expr value = isSigned ? resizeSigned(bits, 64) : resizeUnsigned(bits, 64);
    Expr isNegative = isSigned ? value < 0 : intConstant(bits.builder(), 1, 0);
    addFinite(select(isNegative, -value, value), isNegative, std::nullopt);
  }

private:
  Expr number(uint64_t value) const {
    return intConstant(withSquares.builder(), 64, value);
  }

  void addTo(Expr index, Expr value) const {
    words.store(index, words.load(index) + value);
  }

  void addFloat(Expr bits) const {
    unsigned fractionBits = dtype == DType::F32 ? 23 : 52;
    uint64_t one = uint64_t{1} << fractionBits;
    uint64_t highest = (uint64_t{1} << (bits.width() - 1 - fractionBits)) - 1;
    Expr exponent = resizeUnsigned((bits >> fractionBits) & highest, 64);
    Expr fraction = resizeUnsigned(bits & (one - 1), 64), isNegative = bits < 0;
    either(
        equal(exponent, highest),
        [&] {
          Expr kind = select(equal(fraction, 0), resizeUnsigned(isNegative, 64),
                             number(2));
          addTo(kind + (layout.sum + layout.squares), number(1));
        },
        [&] {
          addFinite(select(equal(exponent, 0), fraction, fraction | one),
                    isNegative, signedMax(exponent, 1) - 1);
        });
  }

  /// Adds magnitude * 2^place, counted from the lowest digit's lowest bit.
  void addFinite(Expr magnitude, Expr isNegative,
                 std::optional<Expr> place) const {
    bool isWide = sizeOf(dtype) == sizeof(int64_t);
    addDigits(0, isWide ? toDigits(magnitude) : Exprs{magnitude}, place,
              isNegative);
    when(withSquares, [&] {
      addDigits(layout.sum, square(magnitude, isWide),
                place ? std::optional(*place << 1) : std::nullopt,
                std::nullopt);
    });
  }

  void addDigits(unsigned start, Exprs digits, std::optional<Expr> place,
                 std::optional<Expr> isNegative) const {
    Expr index = number(start);
    if (place) {
      digits = shiftLeft(digits, *place & (digitBits - 1));
      index = index + (*place >> llvm::Log2_32(digitBits));
    }
    for (auto [offset, digit] : llvm::enumerate(digits))
      addTo(index + offset,
            isNegative ? select(*isNegative, -digit, digit) : digit);
  }

  DType dtype;
  abi::Digits layout;
  Expr withSquares;
  FlatMemory words;
};

} // namespace

Accumulator exactSumOf(DType dtype, Expr withSquares) {
  return {.words = abi::digitsOf(dtype).words(),
          .add = [=](FlatMemory total,
                     Expr bits) { Total(dtype, withSquares, total).add(bits); },
          .merge = mlir::arith::AtomicRMWKind::addi};
}

} // namespace kybos::ir
