#include "kybos/Library/Engines.h"
#include "kybos/Library/Guards.h"
#include "kybos/Runtime/Philox.h"
#include "kybos/Transforms/Engines.h"
#include "kybos/Transforms/Passes.h"

#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Transforms/DialectConversion.h"

namespace kybos::ir {
#define GEN_PASS_DEF_EXPANDDRAWS
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;
using kybos::Engine;

namespace {

Family familyOf(DrawOpInterface draw) {
  return familyFor(draw.getDistribution(), draw->getResult(0).getType());
}

/// A saved state must mean the same in every kernel, whatever each draws.
std::set<Family> findFamilies(Operation *function) {
  std::set<Family> families;
  function->walk([&](Operation *op) {
    if (auto draw = dyn_cast<DrawOpInterface>(op))
      families.insert(familyOf(draw));
    if (isa<RngSaveOp, RngRestoreOp>(op))
      families.insert(allFamilies.begin(), allFamilies.end());
  });
  return families;
}

std::unique_ptr<StreamEngine> makeEngine(Engine engine,
                                         const EngineOptions &options) {
  switch (engine) {
  case Engine::Philox:
    return makePhiloxEngine(options);
  case Engine::Sfc64:
    return makeSfc64Engine(options);
  case Engine::Sobol:
    return makeSobolEngine(options);
  }
  llvm_unreachable("unknown engine");
}

Expr toWord(Expr value) {
  return resizeUnsigned(value.isFloat() ? toBits(value) : value, 64);
}

Expr fromWord(Expr word, Type type) {
  Expr bits = resizeUnsigned(word, type.getIntOrFloatBitWidth());
  return isa<FloatType>(type) ? fromBits(bits) : bits;
}

struct ExpandStreamOp : ConversionPattern {
  ExpandStreamOp(const TypeConverter &converter, MLIRContext *context,
                 const StreamEngine &engine)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), 1, context),
        engine(engine) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (!isa<DrawOpInterface, RngCreateOp, FoldInOp, RngSaveOp, RngRestoreOp,
             arith::SelectOp>(op))
      return failure();
    ImplicitLocOpBuilder builder(op->getLoc(), rewriter);
    SmallVector<Exprs> in;
    for (ValueRange operand : operands)
      in.push_back(wrap(builder, operand));
    rewriter.replaceOpWithMultiple(op,
                                   llvm::map_to_vector(expand(op, in), unwrap));
    return success();
  }

private:
  SmallVector<Exprs> expand(Operation *op, MutableArrayRef<Exprs> in) const {
    if (isa<RngCreateOp>(op)) {
      StreamExpr stream{in[0][0], in[1][0]};
      return {op->hasAttr(itemStreamAttrName) ? engine.startItem(stream)
                                              : engine.start(stream)};
    }
    if (isa<arith::SelectOp>(op)) {
      Exprs state;
      for (auto [ifTrue, ifFalse] : llvm::zip(in[1], in[2]))
        state.push_back(select(in[0][0], ifTrue, ifFalse));
      return {state};
    }
    if (isa<RngRestoreOp>(op)) {
      Exprs state;
      for (Type type : engine.getStateTypes(in[0][0].builder()))
        state.push_back(fromWord(in[state.size()][0], type));
      return {state};
    }
    Exprs &state = in[0];
    if (auto save = dyn_cast<RngSaveOp>(op))
      return {Exprs{save.getNumber() < state.size()
                        ? toWord(state[save.getNumber()])
                        : state[0].like(0)}};
    if (isa<FoldInOp>(op))
      return {engine.start(StreamExpr{state[0], state[1]}
                               .derive(kybos::streamTag::foldIn)
                               .child(in[1][0]))};

    auto draw = cast<DrawOpInterface>(op);
    Exprs parameters;
    for (const Exprs &parameter : in.drop_front())
      parameters.push_back(parameter.front());
    Expr value =
        engine.draw({draw.getDistribution(), op->getResult(0).getType(),
                     familyOf(draw), parameters},
                    state);
    return {Exprs{value}, state};
  }

  const StreamEngine &engine;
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

  FailureOr<Engine> chosen = readEngine(function, engineAttrName);
  if (failed(chosen))
    return failure();
  std::unique_ptr<StreamEngine> engine =
      makeEngine(*chosen, {findFamilies(function),
                           hasHardwareMath && function->hasAttr(fastAttrName)});
  Builder builder(function);
  TypeConverter converter;
  converter.addConversion([](Type type) { return type; });
  converter.addConversion([&](RngType, SmallVectorImpl<Type> &types) {
    llvm::append_range(types, engine->getStateTypes(builder));
    return success();
  });

  MLIRContext *context = function->getContext();
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return converter.isLegal(op); });
  RewritePatternSet patterns(context);
  patterns.add<ExpandStreamOp>(converter, context, *engine);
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

SmallVector<unsigned> kybos::ir::findStateWords(KernelOp kernel) {
  Builder builder(kernel);
  std::set<Family> drawn = findFamilies(kernel);
  // Even with no draws, a stream has its seed and its number.
  std::set<unsigned> words{0, 1};
  for (Engine each : {Engine::Philox, Engine::Sfc64, Engine::Sobol}) {
    std::unique_ptr<StreamEngine> engine =
        makeEngine(each, {{allFamilies.begin(), allFamilies.end()}});
    for (unsigned word : llvm::seq(engine->getStateTypes(builder).size()))
      for (Family family : drawn)
        if (engine->reads(family, word))
          words.insert(word);
  }
  return {words.begin(), words.end()};
}
