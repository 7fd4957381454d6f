#include "kybos/Library/Math.h"
#include "kybos/Transforms/Passes.h"

namespace kybos::ir {
#define GEN_PASS_DEF_EXPANDMATH
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

namespace {
struct ExpandMathPass : kybos::ir::impl::ExpandMathBase<ExpandMathPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      MathFunction function = findMathFunction(op->getName().getStringRef());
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
