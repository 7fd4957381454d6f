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

/// Takes a family's next variate, computing a block only when none is left.
Expr takeVariate(StreamExpr stream, Family family, MutableArrayRef<Expr> part) {
  Expr count = part.front();
  if (family == Family::Substream) {
    part.front() = count + 1;
    return {};
  }
  Exprs variates = branch(
      equal(resizeUnsigned(count, 32) & (part.size() - 1), 0),
      [&] {
        return readVariates(family, stream.block(familyBlockOf(family, count)));
      },
      [&] {
        Exprs left(part.drop_front());
        left.push_back(part.back());
        return left;
      });
  llvm::copy(variates, part.begin());
  part.front() = count + 1;
  return variates.front();
}

struct ExpandStreamOp : ConversionPattern {
  ExpandStreamOp(const TypeConverter &converter, MLIRContext *context,
                 const StateLayout &layout)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), 1, context),
        layout(layout) {}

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
    Expr value = sample(draw.getDistribution(),
                        {takeVariate(stream, family, part), parameters,
                         [&] { return substream(stream, family, count); }});
    return {{value}, unwrap(state)};
  }

  const StateLayout &layout;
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

LogicalResult expandDraws(Operation *function) {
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
  patterns.add<ExpandStreamOp>(converter, context, layout);
  scf::populateSCFStructuralTypeConversions(converter, patterns);
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyFullConversion(function, target, std::move(patterns), config);
}

struct ExpandDrawsPass : kybos::ir::impl::ExpandDrawsBase<ExpandDrawsPass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (failed(expandDraws(function)))
        return signalPassFailure();
  }
};

} // namespace
