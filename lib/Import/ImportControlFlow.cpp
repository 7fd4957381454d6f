#include "Affine.h"
#include "LoopBuilder.h"
#include "kybos/Dialect/Format.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/RegionUtils.h"

namespace kybos::ir {
#define GEN_PASS_DEF_IMPORTCONTROLFLOW
#include "kybos/Import/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

void kybos::ir::registerImportDialects(DialectRegistry &registry) {
  registry.insert<affine::AffineDialect, cf::ControlFlowDialect,
                  index::IndexDialect, ub::UBDialect>();
  registry.addExtension(+[](MLIRContext *context, cf::ControlFlowDialect *) {
    context->loadDialect<ub::UBDialect>();
  });
  registerLinalg(registry);
}

LogicalResult kybos::ir::lowerAffine(ModuleOp module) {
  MLIRContext *context = module.getContext();
  if (!context->getLoadedDialect<affine::AffineDialect>())
    return success();
  RewritePatternSet patterns(context);
  populateAffineToStdConversionPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  target.addIllegalDialect<affine::AffineDialect>();
  // kybos-check-support explains why these stay out.
  target.addLegalOp<affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>();
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(module, target, std::move(patterns), config);
}

namespace {
struct Lifter : ControlFlowToSCFTransformation {
  FailureOr<Operation *> createUnreachableTerminator(Location loc, OpBuilder &,
                                                     Region &) override {
    return emitError(loc, "this loop never ends; give it a branch that leads "
                          "to the return");
  }
};
} // namespace

static LogicalResult liftBranches(Region &region) {
  IRRewriter rewriter(region.getContext());
  (void)eraseUnreachableBlocks(rewriter, region);
  Lifter lifter;
  DominanceInfo dominance;
  if (failed(transformCFGToSCF(region, lifter, dominance)))
    return failure();
  if (!region.hasOneBlock())
    return region.getParentOp()->emitError(
        "every path must end in the same kind of return; to stop an item, "
        "use 'cf.assert'");
  return success();
}

/// Moves a region's ops to the builder, and gives what it yields.
static Values moveBody(LoopBuilder &builder, Region &region) {
  Block &body = region.front();
  builder.getInsertionBlock()->getOperations().splice(
      builder.getInsertionPoint(), body.getOperations(), body.begin(),
      body.getTerminator()->getIterator());
  return body.getTerminator()->getOperands();
}

/// Bisects the cases, as a device may limit how deeply branches nest. `number`
/// counts the cases from 0, with the default as the last.
static Values selectCase(LoopBuilder &builder, scf::IndexSwitchOp choice,
                         Value number, unsigned first, unsigned end) {
  if (end - first == 1)
    return moveBody(builder, first == choice.getNumCases()
                                 ? choice.getDefaultRegion()
                                 : choice.getCaseRegions()[first]);
  unsigned middle = (first + end) / 2;
  Value isBelow = builder.compare(arith::CmpIPredicate::ult, number,
                                  builder.constant(middle));
  auto branch =
      scf::IfOp::create(builder, choice.getResultTypes(), isBelow, true, true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(builder,
                       selectCase(builder, choice, number, first, middle));
  builder.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(builder,
                       selectCase(builder, choice, number, middle, end));
  return branch.getResults();
}

static Values expandSwitch(LoopBuilder &builder, scf::IndexSwitchOp choice) {
  Value number = builder.constant(choice.getNumCases());
  for (auto [position, label] : llvm::enumerate(choice.getCases())) {
    Value matches = builder.compare(arith::CmpIPredicate::eq, choice.getArg(),
                                    builder.constant(label));
    number = arith::SelectOp::create(
        builder, matches, builder.constant(static_cast<int64_t>(position)),
        number);
  }
  return selectCase(builder, choice, number, 0, choice.getNumCases() + 1);
}

static void simplify(Operation *op) {
  LoopBuilder builder(op);
  if (auto choice = dyn_cast<scf::IndexSwitchOp>(op))
    op->replaceAllUsesWith(expandSwitch(builder, choice));
  else if (auto assertion = dyn_cast<cf::AssertOp>(op))
    builder.check(assertion.getArg(), CheckKind::Assertion,
                  escapeFormat(assertion.getMsg()));
  else
    op->replaceAllUsesWith(moveBody(builder, op->getRegion(0)));
  op->erase();
}

namespace {
struct ImportControlFlowPass
    : kybos::ir::impl::ImportControlFlowBase<ImportControlFlowPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(lowerAffine(module)))
      return signalPassFailure();
    SmallVector<Region *> graphs;
    module.walk([&](Region *region) {
      if (region->getBlocks().size() > 1)
        graphs.push_back(region);
    });
    if (!graphs.empty() &&
        !getContext().getLoadedDialect<cf::ControlFlowDialect>()) {
      graphs.front()->getParentOp()->emitError(
          "has several blocks, which only the branches of 'cf' may join");
      return signalPassFailure();
    }
    for (Region *region : graphs)
      if (failed(liftBranches(*region)))
        return signalPassFailure();
    SmallVector<Operation *> ops =
        collect<scf::IndexSwitchOp, scf::ExecuteRegionOp, memref::AllocaScopeOp,
                cf::AssertOp>(module);
    llvm::for_each(llvm::reverse(ops), simplify);
    if (graphs.empty() && ops.empty() &&
        !getContext().getLoadedDialect<affine::AffineDialect>())
      markAllAnalysesPreserved();
  }
};
} // namespace
