#include "kybos/Library/Guards.h"
#include "kybos/Library/Samplers.h"
#include "kybos/Runtime/Philox.h"
#include "kybos/Transforms/Passes.h"

#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Transforms/DialectConversion.h"

#include <map>

namespace kybos::ir {
#define GEN_PASS_DEF_EXPANDDRAWS
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

namespace {

Family familyOf(DrawOpInterface draw) {
  return familyFor(draw.getDistribution(), draw->getResult(0).getType());
}

/// The values that stand for a stream: its seed and number, then for each
/// family a count of draws and the variates left from its last block.
class StateLayout {
public:
  explicit StateLayout(Operation *function) {
    function->walk([&](DrawOpInterface draw) { starts[familyOf(draw)] = 0; });
    Builder builder(function);
    types.assign(2, builder.getI64Type());
    for (auto &[family, start] : starts) {
      start = types.size();
      types.push_back(builder.getI64Type());
      types.append(variatesPerBlock(family) - 1, variateType(builder, family));
    }
  }

  ArrayRef<Type> getTypes() const { return types; }

  SmallVector<Value> start(StreamExpr stream) const {
    ImplicitLocOpBuilder &builder = stream.seed.builder();
    SmallVector<Value> state{stream.seed, stream.stream};
    for (Type type : getTypes().drop_front(2))
      state.push_back(
          arith::ConstantOp::create(builder, builder.getZeroAttr(type)));
    return state;
  }

  MutableArrayRef<Expr> partFor(Family family, Exprs &state) const {
    return MutableArrayRef(state).slice(starts.at(family),
                                        variatesPerBlock(family));
  }

private:
  std::map<Family, size_t> starts;
  SmallVector<Type> types;
};

/// The variate at a place, then those left of its block, which is computed only
/// when the place is its first.
Exprs nextVariates(StreamExpr stream, Family family, Expr place,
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
Exprs nextDigits(StreamExpr stream, Expr count, ArrayRef<Expr> left) {
  ImplicitLocOpBuilder &builder = count.builder();
  return branch(
      equal(count, 0),
      [&] {
        Exprs digits{{builder, SharedDigitOp::create(builder, stream.seed,
                                                     stream.stream)}};
        llvm::append_range(digits, left);
        return digits;
      },
      [&] { return nextVariates(stream, Family::Digit, count - 1, left); });
}

Expr takeVariate(StreamExpr stream, Family family, MutableArrayRef<Expr> part,
                 bool usesHardwareMath) {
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
  return variate;
}

struct ExpandStreamOp : ConversionPattern {
  ExpandStreamOp(const TypeConverter &converter, MLIRContext *context,
                 const StateLayout &layout, bool usesHardwareMath)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), 1, context),
        layout(layout), usesHardwareMath(usesHardwareMath) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (!isa<DrawOpInterface, RngCreateOp, FoldInOp, arith::SelectOp>(op))
      return failure();
    ImplicitLocOpBuilder builder(op->getLoc(), rewriter);
    SmallVector<Exprs> in;
    for (ValueRange operand : operands)
      in.push_back(wrap(builder, operand));
    rewriter.replaceOpWithMultiple(op, expand(op, in));
    return success();
  }

private:
  SmallVector<SmallVector<Value>> expand(Operation *op,
                                         MutableArrayRef<Exprs> in) const {
    if (isa<RngCreateOp>(op))
      return {layout.start({in[0][0], in[1][0]})};
    if (isa<arith::SelectOp>(op)) {
      SmallVector<Value> state;
      for (auto [ifTrue, ifFalse] : llvm::zip(in[1], in[2]))
        state.push_back(select(in[0][0], ifTrue, ifFalse));
      return {state};
    }
    Exprs &state = in[0];
    StreamExpr stream{state[0], state[1]};
    if (isa<FoldInOp>(op))
      return {layout.start(
          stream.derive(kybos::streamTag::foldIn).child(in[1][0]))};

    auto draw = cast<DrawOpInterface>(op);
    Family family = familyOf(draw);
    Exprs parameters;
    for (const Exprs &parameter : in.drop_front())
      parameters.push_back(parameter.front());
    MutableArrayRef<Expr> part = layout.partFor(family, state);
    Expr count = part.front();
    Expr value =
        sample(draw.getDistribution(),
               {takeVariate(stream, family, part, usesHardwareMath), parameters,
                [&] { return substream(stream, family, count); }});
    return {{value}, unwrap(state)};
  }

  const StateLayout &layout;
  bool usesHardwareMath;
};

void expandPermute(PermuteOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Exprs in = wrap(builder, op.getOperands());
  Expr index = in[0], size = in[1];
  require((index >= 0) & (index < size), CheckKind::Index,
          "index {} is out of range for a permutation of {}", {index, size});
  op.replaceAllUsesWith(permute(index, size, {in[2], in[3]}).value());
  op.erase();
}

LogicalResult expandDraws(Operation *function, bool hasHardwareMath) {
  function->walk([](DrawOpInterface draw) {
    ImplicitLocOpBuilder builder(draw.getLoc(), draw);
    checkParameters(draw.getDistribution(),
                    wrap(builder, draw->getOperands().drop_front()));
  });
  function->walk(expandPermute);

  StateLayout layout(function);
  TypeConverter converter;
  converter.addConversion([](Type type) { return type; });
  converter.addConversion([&](RngType, SmallVectorImpl<Type> &types) {
    llvm::append_range(types, layout.getTypes());
    return success();
  });

  MLIRContext *context = function->getContext();
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return converter.isLegal(op); });
  RewritePatternSet patterns(context);
  patterns.add<ExpandStreamOp>(converter, context, layout,
                               hasHardwareMath &&
                                   function->hasAttr(fastAttrName));
  scf::populateSCFStructuralTypeConversions(converter, patterns);
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyFullConversion(function, target, std::move(patterns), config);
}

struct ExpandDrawsPass : kybos::ir::impl::ExpandDrawsBase<ExpandDrawsPass> {
  using Base::Base;

  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (failed(expandDraws(function, hasHardwareMath)))
        return signalPassFailure();
  }
};

} // namespace
