#include "StockPasses.h"

#include "kybos/Transforms/Canonicalizer.h"
#include "kybos/Transforms/Passes.h"
#include "kybos/Transforms/Pinning.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace kybos::ir;

namespace {

/// Runs a pass on pinned ops, and leaves them pinned only if it found them so.
class WhilePinned : public PassWrapper<WhilePinned, OperationPass<>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(WhilePinned)

  explicit WhilePinned(std::unique_ptr<Pass> pass)
      : argument(pass->getArgument()) {
    inner.addPass(std::move(pass));
  }

  StringRef getArgument() const override { return argument; }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<KybosDialect, math::MathDialect, memref::MemRefDialect>();
    func::registerInlinerExtension(registry);
    inner.getDependentDialects(registry);
  }

  void runOnOperation() override {
    Operation *root = getOperation();
    bool wasPinned = holdsPinnedOps(root);
    // The inliner calls its canonicaliser for each function, many times over.
    if (isa<ModuleOp>(root) || !wasPinned)
      warnOfUnpinnableOps(root);
    pin(root);
    if (failed(runPipeline(inner, root)) || (!wasPinned && failed(unpin(root))))
      signalPassFailure();
  }

private:
  void warnOfUnpinnableOps(Operation *root) const {
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isPinnable(op))
        return WalkResult::advance();
      emitWarning(op->getLoc(), "--")
          << argument << " does not know what '" << op->getName()
          << "' means in Kybos, and may change a result or drop a failure; "
          << "run --kybos-prepare first";
      return WalkResult::interrupt();
    });
  }

  StringRef argument;
  OpPassManager inner;
};

} // namespace

/// As a pipeline, which can hand its options on to the pass.
static void registerWhilePinned(std::unique_ptr<Pass> (*create)()) {
  std::unique_ptr<Pass> sample = create();
  registerPassPipeline(
      sample->getArgument(), sample->getDescription(),
      [create](OpPassManager &passes, StringRef options,
               function_ref<LogicalResult(const Twine &)> report) {
        std::unique_ptr<Pass> pass = create();
        if (failed(pass->initializeOptions(options, report)))
          return failure();
        passes.addPass(std::make_unique<WhilePinned>(std::move(pass)));
        return success();
      },
      [](function_ref<void(const mlir::detail::PassOptions &)>) {});
}

void kybos::ir::registerStockPasses() {
  registerWhilePinned(createSoundCanonicalizer);
  registerWhilePinned(createCSEPass);
  registerWhilePinned(createInlinerPass);
  registerWhilePinned(createLoopInvariantCodeMotionPass);
  registerWhilePinned(createSCCPPass);
  registerWhilePinned(createSymbolDCEPass);
}
