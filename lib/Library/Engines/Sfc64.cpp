// The engine "sfc64" in kernels (docs/sfc64.md).

#include "kybos/Library/Sfc64.h"

#include "kybos/Library/Engines.h"
#include "kybos/Runtime/Sfc64.h"

using namespace mlir;

namespace kybos::ir {

/// Keeps this engine's blocks apart from those that Philox reads itself.
static StreamExpr seedingStream(StreamExpr stream) {
  return {~stream.seed, stream.stream};
}

static Expr shiftedMix(Expr b) { return b ^ (b >> sfc64::rightShift); }

// The first two words are the block's own. So in a kernel that takes no more,
// the arithmetic of the state cancels, and only the block remains.
Exprs sfc::seedState(StreamExpr stream) {
  auto [first, second] = seedingStream(stream).child(stream.seed.like(0));
  Expr b = (first ^ (first >> 32)) * sfc64::seedMultiplier;
  b = b ^ (b >> 32);
  Expr c = ((second - 1) - shiftedMix(b)) * sfc64::inverseMultiplier;
  return {first - b, b, c, b.like(0)};
}

Expr sfc::nextWord(MutableArrayRef<Expr> state) {
  Expr a = state[0], b = state[1], c = state[2], counter = state[3];
  Expr word = (a + b) + counter;
  state[0] = shiftedMix(b);
  state[1] = c * sfc64::multiplier;
  state[2] = ((c << sfc64::rotation) | (c >> (64 - sfc64::rotation))) + word;
  state[3] = counter + 1;
  return word;
}

namespace {

class Sfc64Engine final : public StreamEngine {
public:
  explicit Sfc64Engine(const EngineOptions &options)
      : usesHardwareMath(options.usesHardwareMath) {}

  SmallVector<Type> getStateTypes(Builder &builder) const override {
    SmallVector<Type> types(SpareNormals, builder.getI64Type());
    types.append(spareCount, builder.getF32Type());
    types.append({builder.getI32Type(), builder.getI1Type()});
    return types;
  }

  Exprs start(StreamExpr stream) const override {
    ImplicitLocOpBuilder &builder = stream.seed.builder();
    Exprs state{stream.seed, stream.stream};
    state.append(sfc::seedState(stream));
    state.append(spareCount, floatConstant(builder, builder.getF32Type(), 0));
    state.append({intConstant(builder, 32, 0), intConstant(builder, 1, 1)});
    return state;
  }

  Expr draw(const Draw &draw, MutableArrayRef<Expr> state) const override {
    Expr place = state[NormalPlace], usesShared = state[HasSharedDigit];
    Exprs variates;
    for (Family family : sfc::familiesOf(draw.distribution, draw.sampleType))
      variates.push_back(takeVariate(family, state));

    auto ownStream = [&]() -> StreamExpr {
      // A draw that takes no word must not share the last draw's substream.
      if (draw.family == Family::Normal32)
        return {state[B], state[C] + resizeUnsigned(place, 64)};
      if (draw.family != Family::Digit)
        return {state[B], state[C]};
      StreamExpr first = substream(seedingStream({state[Seed], state[Number]}),
                                   Family::Digit, state[Seed].like(0));
      return {select(usesShared, first.seed, state[B]),
              select(usesShared, first.stream, state[C])};
    };
    return sfc::sampleFrom(draw.distribution, draw.sampleType, variates,
                           draw.parameters, ownStream);
  }

private:
  /// f32 normals are made two pairs at a time, as one pair's arithmetic is a
  /// chain too long to keep a processor busy.
  static constexpr size_t spareCount = 3;

  /// The state. What a kernel never changes or never reads costs it nothing.
  enum Field : uint8_t {
    Seed,
    Number,
    A,
    B,
    C,
    Counter,
    SpareNormals,
    NormalPlace = SpareNormals + spareCount,
    HasSharedDigit
  };
  static constexpr size_t generatorSize = Counter + 1 - A;

  /// So many variates of the next words, and then the state after them.
  Exprs step(Family family, ArrayRef<Expr> state, size_t count) const {
    Exprs generator(state.slice(A, generatorSize)), results;
    while (results.size() < count)
      results.append(
          sfc::readWord(family, sfc::nextWord(generator), usesHardwareMath));
    results.truncate(count);
    results.append(generator);
    return results;
  }

  Expr takeVariate(Family family, MutableArrayRef<Expr> state) const {
    auto withoutStep = [&](Exprs variates) {
      llvm::append_range(variates, state.slice(A, generatorSize));
      return variates;
    };
    Exprs results;
    if (family == Family::Normal32) {
      Exprs spares(state.slice(SpareNormals, spareCount));
      spares.push_back(spares.back());
      results = branch(
          equal(state[NormalPlace], 0),
          [&] { return step(family, state, spares.size()); },
          [&] { return withoutStep(spares); });
      llvm::copy(ArrayRef(results).slice(1, spareCount), &state[SpareNormals]);
      state[NormalPlace] = (state[NormalPlace] + 1) & spareCount;
    } else if (family == Family::Digit) {
      // Dropout needs one block for eight items, and no state at all.
      StreamExpr stream = seedingStream({state[Seed], state[Number]});
      results = branch(
          state[HasSharedDigit],
          [&] { return withoutStep({stream.sharedDigit()}); },
          [&] { return step(family, state, 1); });
      state[HasSharedDigit] = state[HasSharedDigit].like(0);
    } else {
      results = step(family, state, 1);
    }
    llvm::copy(ArrayRef(results).take_back(generatorSize), &state[A]);
    return results.front();
  }

  bool usesHardwareMath;
};

} // namespace

std::unique_ptr<StreamEngine> makeSfc64Engine(const EngineOptions &options) {
  return std::make_unique<Sfc64Engine>(options);
}

} // namespace kybos::ir
