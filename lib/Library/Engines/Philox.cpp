// The engine "philox": stream version 1 (docs/streams.md).

#include "kybos/Dialect/Dialect.h"
#include "kybos/Library/Engines.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <map>

using namespace mlir;

namespace kybos::ir {

/// The variate at a place, then those left of its block, which is computed only
/// when the place is its first.
static Exprs nextVariates(StreamExpr stream, Family family, Expr place,
                          ArrayRef<Expr> left, bool usesHardwareMath = false) {
  return branch(
      equal(resizeUnsigned(place, 32) & left.size(), 0),
      [&] {
        return readVariates(family, stream.block(familyBlockOf(family, place)),
                            usesHardwareMath);
      },
      [&] {
        Exprs variates(left);
        variates.push_back(left.back());
        return variates;
      });
}

/// As `nextVariates`, after one digit from the shared block.
static Exprs nextDigits(StreamExpr stream, Expr count, ArrayRef<Expr> left) {
  return branch(
      equal(count, 0),
      [&] {
        Exprs digits{stream.sharedDigit()};
        llvm::append_range(digits, left);
        return digits;
      },
      [&] { return nextVariates(stream, Family::Digit, count - 1, left); });
}

namespace {

/// After the seed and the number, the state has for each family a count of
/// draws and the variates left from its last block.
class PhiloxEngine final : public StreamEngine {
public:
  explicit PhiloxEngine(const EngineOptions &options)
      : usesHardwareMath(options.usesHardwareMath) {
    size_t next = 2;
    for (Family family : options.families) {
      starts[family] = next;
      next += variatesPerBlock(family);
    }
  }

  SmallVector<Type> getStateTypes(Builder &builder) const override {
    SmallVector<Type> types(2, builder.getI64Type());
    for (auto [family, start] : starts) {
      types.push_back(builder.getI64Type());
      types.append(variatesPerBlock(family) - 1, variateType(builder, family));
    }
    return types;
  }

  bool reads(Family family, size_t part) const override {
    size_t first = starts.at(family);
    return part < 2 ||
           (part >= first && part < first + variatesPerBlock(family));
  }

  Exprs start(StreamExpr stream) const override {
    ImplicitLocOpBuilder &builder = stream.seed.builder();
    Exprs state{stream.seed, stream.stream};
    SmallVector<Type> types = getStateTypes(builder);
    for (Type type : llvm::drop_begin(types, state.size()))
      state.emplace_back(builder, arith::ConstantOp::create(
                                      builder, builder.getZeroAttr(type)));
    return state;
  }

  Expr draw(const Draw &draw, MutableArrayRef<Expr> state) const override {
    StreamExpr stream{state[0], state[1]};
    Family family = draw.family;
    MutableArrayRef<Expr> part =
        state.slice(starts.at(family), variatesPerBlock(family));
    Expr count = part.front(), variate;
    if (family != Family::Substream) {
      Exprs variates = family == Family::Digit
                           ? nextDigits(stream, count, part.drop_front())
                           : nextVariates(stream, family, count,
                                          part.drop_front(), usesHardwareMath);
      llvm::copy(variates, part.begin());
      variate = variates.front();
    }
    part.front() = count + 1;
    return sample(draw.distribution, {variate, draw.parameters, [&] {
                                        return substream(stream, family, count);
                                      }});
  }

private:
  std::map<Family, size_t> starts;
  bool usesHardwareMath;
};

} // namespace

std::unique_ptr<StreamEngine> makePhiloxEngine(const EngineOptions &options) {
  return std::make_unique<PhiloxEngine>(options);
}

} // namespace kybos::ir
