#include "kybos/Transforms/Canonicalizer.h"

#include "kybos/Transforms/Passes.h"
#include "kybos/Transforms/Pinning.h"
#include "mlir/Transforms/Passes.h"

namespace mlir {
#define GEN_PASS_DEF_CANONICALIZER
#include "mlir/Transforms/Passes.h.inc"
} // namespace mlir

using namespace mlir;
using namespace kybos::ir;

/// MLIR 22 moves such a branch into the loop's body. It then gives the body the
/// wrong value where one result is passed on twice, and makes invalid IR where
/// one comes from outside the branch.
static bool branchesOnItsCondition(scf::WhileOp loop) {
  scf::ConditionOp exit = loop.getConditionOp();
  auto branch = dyn_cast_or_null<scf::IfOp>(exit->getPrevNode());
  return branch && branch.getCondition() == exit.getCondition();
}

/// MLIR would convert the integer straight to the narrow type, and round once.
static bool roundsAnIntegerTwice(arith::TruncFOp narrowing) {
  Operation *conversion = narrowing.getIn().getDefiningOp();
  if (!isa_and_nonnull<arith::SIToFPOp, arith::UIToFPOp>(conversion))
    return false;
  auto wide = cast<FloatType>(getElementTypeOrSelf(narrowing.getIn()));
  Type integer = getElementTypeOrSelf(conversion->getOperand(0));
  return integer.getIntOrFloatBitWidth() > wide.getFPMantissaWidth();
}

/// Whether the canonicalisation patterns of this op are used wherever they
/// match.
static bool isTrusted(RegisteredOperationName op) {
  if (isa<arith::ArithDialect, KybosDialect>(op.getDialect()))
    return op.getTypeID() != TypeID::get<arith::TruncFOp>();
  return llvm::is_contained({TypeID::get<scf::IfOp>(),
                             TypeID::get<scf::ForOp>(),
                             TypeID::get<memref::AllocaOp>()},
                            op.getTypeID());
}

namespace {

/// A pattern of MLIR's, kept from the ops on which it could go wrong.
template <typename Op>
class Restricted : public OpRewritePattern<Op> {
public:
  Restricted(std::unique_ptr<RewritePattern> given, bool (*isAtRisk)(Op))
      : OpRewritePattern<Op>(given->getContext(), given->getBenefit()),
        pattern(std::move(given)), isAtRisk(isAtRisk) {
    this->setDebugName(pattern->getDebugName());
  }

  LogicalResult matchAndRewrite(Op op,
                                PatternRewriter &rewriter) const override {
    return isAtRisk(op) ? failure() : pattern->matchAndRewrite(op, rewriter);
  }

private:
  std::unique_ptr<RewritePattern> pattern;
  bool (*isAtRisk)(Op);
};

template <typename Op>
void addPatternsUnless(RewritePatternSet &patterns, bool (*isAtRisk)(Op)) {
  RewritePatternSet all(patterns.getContext());
  Op::getCanonicalizationPatterns(all, patterns.getContext());
  for (std::unique_ptr<RewritePattern> &pattern : all.getNativePatterns())
    patterns.add<Restricted<Op>>(std::move(pattern), isAtRisk);
}

class SoundCanonicalizer
    : public mlir::impl::CanonicalizerBase<SoundCanonicalizer> {
public:
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<KybosDialect, scf::SCFDialect>();
  }

  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet chosen(context);
    for (RegisteredOperationName op : context->getRegisteredOperations())
      if (isTrusted(op))
        op.getCanonicalizationPatterns(chosen, context);
    chosen.add(unpinIfHarmless);
    addPatternsUnless(chosen, roundsAnIntegerTwice);
    addPatternsUnless(chosen, branchesOnItsCondition);
    // These only drop values that a loop carries in vain, so they suit any.
    populateRegionBranchOpInterfaceCanonicalizationPatterns(
        chosen, scf::WhileOp::getOperationName());
    patterns = FrozenRewritePatternSet(std::move(chosen), disabledPatterns,
                                       enabledPatterns);
    return success();
  }

  void runOnOperation() override {
    GreedyRewriteConfig config;
    config.setUseTopDownTraversal(topDownProcessingEnabled)
        .setRegionSimplificationLevel(regionSimplifyLevel)
        .setMaxIterations(maxIterations)
        .setMaxNumRewrites(maxNumRewrites);
    if (failed(applyPatternsGreedily(getOperation(), patterns, config)) &&
        testConvergence)
      signalPassFailure();
  }

private:
  FrozenRewritePatternSet patterns;
};

} // namespace

std::unique_ptr<Pass> kybos::ir::createSoundCanonicalizer() {
  return std::make_unique<SoundCanonicalizer>();
}
