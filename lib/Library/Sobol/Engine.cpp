// The engine "sobol": an item's draws are the coordinates of one scrambled
// point (docs/sobol.md).

#include "../Math/Special.h"
#include "Points.h"
#include "kybos/Library/Engines.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace kybos::ir {

/// The block of a replicate's first stream that holds its keys.
static constexpr uint64_t keyBlock = 0xFD00000000000000;

/// The quotient and the remainder.
static Exprs divide(Expr item, Expr replicates) {
  ImplicitLocOpBuilder &builder = item.builder();
  Expr quotient = math::either(
      equal(replicates & (replicates - 1), 0),
      [&] {
        // Few devices divide 64 bits quickly, and a float has the logarithm.
        Expr asFloat =
            toFloat(resizeUnsigned(replicates, 32), builder.getF32Type());
        return item >> resizeUnsigned((toBits(asFloat) >> 23) - 127, 64);
      },
      [&] {
        return Expr(builder, arith::DivUIOp::create(builder, item, replicates));
      });
  return {quotient, item - quotient * replicates};
}

/// The quantile at the middle of the word's interval. Both tails are found from
/// the lower one, where floats are dense.
static Expr invertNormal(Expr word) {
  math::Format format(word);
  Expr fromEnd = word ^ shiftRightSigned(word, format.width - 1);
  Expr tail =
      format.isSingle
          ? toFloat(fromEnd | 1, word.builder().getF32Type()) * 0x1p-32
          : (fromBits((fromEnd >> 11) | format.oneBits) - (1 - 0x1p-53)) * 0.5;
  return math::flipSign(math::ndtri(tail), word & format.signBit);
}

static Expr variateOf(const Draw &draw, Expr word) {
  if (draw.family == Family::Normal32 || draw.family == Family::Normal64)
    return invertNormal(word);
  if (draw.family == Family::Digit)
    return word >> digitWidth;
  // A midpoint is never 0, and rounding down would bias a mean by more than the
  // error of a long run.
  if (draw.distribution.name == "uniform")
    return word | math::Format(word).pick(1 << 8, 1 << 11);
  return word;
}

namespace {

class SobolEngine final : public StreamEngine {
public:
  SmallVector<Type> getStateTypes(Builder &builder) const override {
    SmallVector<Type> types(Keys, builder.getI64Type());
    types.append(keyCount, builder.getI32Type());
    return types;
  }

  /// It is no point, so it starts past the last dimension.
  Exprs start(StreamExpr stream) const override {
    Expr zero = stream.seed.like(0);
    Exprs state{stream.seed, stream.stream, zero.like(sobol::dimensions), zero,
                zero};
    state.append(keyCount, intConstant(zero.builder(), 32, 0));
    return state;
  }

  /// The number holds the item, and above it the replicates less one.
  Exprs startItem(StreamExpr stream) const override {
    Expr item = stream.stream & ((uint64_t{1} << sobol::indexBits) - 1);
    Exprs place = divide(item, (stream.stream >> sobol::indexBits) + 1);
    StreamExpr ofReplicate{stream.seed, stream.stream - item + place[1]};
    Exprs keys = ofReplicate.block(item.like(keyBlock));
    // Points whose 32 digits agree must still differ in their later ones.
    keys[3] = keys[3] ^ sobol::mix(resizeUnsigned(place[0] >> 32, 32));

    Expr zero = item.like(0), grayCode = place[0] ^ (place[0] >> 1);
    Exprs state{stream.seed, stream.stream, zero, zero, grayCode};
    llvm::append_range(state, keys);
    return state;
  }

  Expr draw(const Draw &draw, MutableArrayRef<Expr> state) const override {
    bool isInverted = draw.family != Family::Substream;
    Expr variate = isInverted ? variateOf(draw, nextWord(draw, state)) : Expr();
    Expr &counter = state[isInverted ? Dimension : OtherDraws];
    Expr count = std::exchange(counter, counter + 1);
    auto own = [&] {
      return substream({state[Seed], state[Number]}, draw.family, count);
    };
    return sample(draw.distribution, {variate, draw.parameters, own});
  }

private:
  enum Part : uint8_t { Seed, Number, Dimension, OtherDraws, Index, Keys };
  static constexpr size_t keyCount = 4;

  static Expr nextWord(const Draw &draw, ArrayRef<Expr> state) {
    bool isWide = variatesPerBlock(draw.family) == 2;
    Expr dimension = state[Dimension];
    return math::either(
        dimension < sobol::dimensions,
        [&] {
          Expr digits =
              sobol::scramble(sobol::coordinate(dimension, state[Index]),
                              dimension, state.slice(Keys, 3));
          Expr high = sobol::reverseBits(digits);
          return isWide ? joinWords(sobol::mix(digits ^ state[Keys + 3]), high)
                        : high;
        },
        [&] {
          Exprs words = StreamExpr{state[Seed], state[Number]}.block(dimension);
          return isWide ? joinWords(words[0], words[1]) : words[1];
        });
  }
};

} // namespace

std::unique_ptr<StreamEngine> makeSobolEngine(const EngineOptions &) {
  return std::make_unique<SobolEngine>();
}

} // namespace kybos::ir
