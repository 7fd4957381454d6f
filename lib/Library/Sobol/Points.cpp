// Every direction number would take 4 MB in each kernel. So only the early
// dimensions, which matter most, have theirs in a table, and a later one works
// from its packed record.

#include "Points.h"

#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;

namespace kybos::ir::sobol {

/// Three words for each dimension. From the lowest bit up, they hold the degree
/// s of its polynomial, that polynomial, and then for j from 1 to s - 1 the
/// first j digits of direction number j. The next digit is always 1.
static constexpr uint64_t records[] = {
#include "JoeKuo.inc"
};
static constexpr int recordWords = 3, degreeBits = 5, polynomialBits = 19;
static_assert(std::size(records) == dimensions * recordWords);

static constexpr int64_t earlyDimensions = 512;
/// The loop over an index takes this many bits in each turn.
static constexpr unsigned bitsPerTurn = 8;
static constexpr unsigned rowLength = llvm::alignTo<bitsPerTurn>(indexBits);

static std::array<uint32_t, rowLength> directionNumbers(int64_t dimension) {
  APInt record(64 * recordWords,
               ArrayRef(records).slice(dimension * recordWords, recordWords));
  auto take = [&](unsigned count) {
    uint32_t field = record.getLoBits(count).getZExtValue();
    record.lshrInPlace(count);
    return field;
  };
  unsigned degree = take(degreeBits), polynomial = take(polynomialBits);
  std::array<uint32_t, rowLength> numbers{};
  for (unsigned j = 0; j < rowLength; ++j) {
    if (degree == 0) {
      numbers[j] = static_cast<uint32_t>(uint64_t{1} << j);
    } else if (j < degree) {
      numbers[j] = take(j) | 1U << j;
    } else {
      numbers[j] = numbers[j - degree] << degree;
      for (unsigned k = 0; k < degree; ++k)
        numbers[j] ^= (polynomial >> k & 1) * numbers[j - degree + k];
    }
  }
  return numbers;
}

template <typename T>
static DenseElementsAttr tableOf(Builder &builder, ArrayRef<T> words) {
  auto type = RankedTensorType::get({static_cast<int64_t>(words.size())},
                                    builder.getIntegerType(8 * sizeof(T)));
  return DenseElementsAttr::get(type, words);
}

static DenseElementsAttr earlyTable(Builder &builder) {
  std::vector<uint32_t> words;
  for (int64_t dimension = 0; dimension < earlyDimensions; ++dimension)
    llvm::append_range(words, directionNumbers(dimension));
  return tableOf<uint32_t>(builder, words);
}

static Expr hasBitsLeft(ArrayRef<Expr> state) { return notEqual(state[0], 0); }

static Expr earlyCoordinate(Expr dimension, Expr index) {
  DenseElementsAttr table = earlyTable(index.builder());
  Expr zero = intConstant(index.builder(), 32, 0);
  return repeatWhile(
      {index, dimension * rowLength, zero}, hasBitsLeft,
      [&](ArrayRef<Expr> state) -> Exprs {
        Expr bits = resizeUnsigned(state[0], 32), digits = state[2];
        for (unsigned j = 0; j < bitsPerTurn; ++j) {
          Expr mask = shiftRightSigned(bits << (31 - j), 31);
          digits = digits ^ (mask & lookup(table, state[1] + j));
        }
        return {state[0] >> bitsPerTurn, state[1] + bitsPerTurn, digits};
      })[2];
}

/// Drops a record's lowest bits, of which there is at least one.
static Exprs dropBits(ArrayRef<Expr> record, Expr count) {
  Exprs rest;
  for (int i = 0; i < recordWords; ++i) {
    rest.push_back(record[i] >> count);
    if (i + 1 < recordWords)
      rest.back() = rest.back() | (record[i + 1] << (64 - count));
  }
  return rest;
}

/// Read the index as a polynomial, and write that in the base of the
/// dimension's own. By the recurrence, its qth place then picks from the first
/// s direction numbers, delayed by q s digits. Here s is at least 11, so three
/// places reach every digit.
static Expr lateCoordinate(Expr dimension, Expr index) {
  DenseElementsAttr table = tableOf<uint64_t>(
      index.builder(),
      ArrayRef(records).drop_front(earlyDimensions * recordWords));
  Exprs record;
  for (int i = 0; i < recordWords; ++i)
    record.push_back(
        lookup(table, (dimension - earlyDimensions) * recordWords + i));
  Expr one = index.like(1);
  Expr degree = record[0] & ((1 << degreeBits) - 1);
  Expr lowTerms = (record[0] >> degreeBits) & ((one << degree) - 1);
  Expr placeStarts = one | (one << degree) | (one << (degree << 1));

  Expr places =
      repeatWhile({index, one, index.like(0)}, hasBitsLeft,
                  [&](ArrayRef<Expr> state) -> Exprs {
                    Expr power = state[1];
                    Expr carries = (power >> (degree - 1)) & placeStarts;
                    return {state[0] >> 1, (power << 1) ^ (carries * lowTerms),
                            state[2] ^ (power & -(state[0] & 1))};
                  })[2];

  auto picks = [&](Expr j) {
    return resizeUnsigned((places >> j) & placeStarts, 32);
  };
  Exprs start{one, picks(index.like(0))};
  llvm::append_range(start,
                     dropBits(record, one.like(degreeBits + polynomialBits)));
  return repeatWhile(
      start, [&](ArrayRef<Expr> state) { return state[0] < degree; },
      [&](ArrayRef<Expr> state) {
        Expr j = state[0], last = one << j;
        Expr number = resizeUnsigned((state[2] & (last - 1)) | last, 32);
        Exprs next{j + 1, state[1] ^ (picks(j) * number)};
        llvm::append_range(next, dropBits(state.drop_front(2), j));
        return next;
      })[1];
}

Expr coordinate(Expr dimension, Expr index) {
  return branch(
      dimension < earlyDimensions,
      [&] { return Exprs{earlyCoordinate(dimension, index)}; },
      [&] { return Exprs{lateCoordinate(dimension, index)}; })[0];
}

Expr mix(Expr word) {
  word = (word ^ (word >> 16)) * 0x85EBCA6B;
  word = (word ^ (word >> 13)) * 0xC2B2AE35;
  return word ^ (word >> 16);
}

Expr scramble(Expr digits, Expr dimension, ArrayRef<Expr> keys) {
  Expr offset = resizeUnsigned(dimension, 32) * 0x9E3779B9;
  Expr first = mix(keys[0] + offset), factor = mix(keys[1] + offset);
  Expr shift = mix(keys[2] + offset);
  digits = digits + first;
  digits = digits ^ (digits * 0x6A09E666);
  digits = digits * ((first >> 16) | 1);
  digits = digits ^ (digits * 0xBB67AE86);
  // This step alone gives each pair of points the law that Owen's scrambling
  // does, and so the same variance. The others make the errors nearer normal.
  return digits * (factor | 1) + shift;
}

Expr reverseBits(Expr digits) {
  for (unsigned width = 1; width < 16; width *= 2) {
    uint32_t lowHalves = UINT32_MAX / ((1U << width) + 1);
    Expr raised = (digits & lowHalves) << width;
    digits = raised | ((digits >> width) & lowHalves);
  }
  return (digits << 16) | (digits >> 16);
}

} // namespace kybos::ir::sobol
