#include "Squeezes.h"
#include "kybos/Library/Math.h"
#include "kybos/Transforms/Passes.h"
#include "kybos/Transforms/Pinning.h"

namespace kybos::ir {
#define GEN_PASS_DEF_EXPANDMATH
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static bool isFastSingle(Operation *op) {
  auto function = op->getParentOfType<func::FuncOp>();
  return function && function->hasAttr(fastAttrName) &&
         op->getResult(0).getType().isF32();
}

namespace {
struct ExpandMathPass : kybos::ir::impl::ExpandMathBase<ExpandMathPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(unpin(getOperation())))
      return signalPassFailure();
    squeezeExponentials(getOperation());
    getOperation().walk([&](Operation *op) {
      StringRef name = op->getName().getStringRef();
      MathFunction function = findMathFunction(name);
      if (function && hasHardwareMath && isFastSingle(op))
        if (MathFunction approximation = findHardwareFunction(name))
          function = approximation;
      if (!function)
        return;
      ImplicitLocOpBuilder builder(op->getLoc(), op);
      op->getResult(0).replaceAllUsesWith(
          function(wrap(builder, op->getOperands())));
      op->erase();
    });
  }
};
} // namespace
