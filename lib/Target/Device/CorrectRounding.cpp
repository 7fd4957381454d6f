#include "kybos/Library/Rounding.h"
#include "kybos/Target/Device/Passes.h"

#include "mlir/IR/Matchers.h"

namespace kybos::ir {
#define GEN_PASS_DEF_CORRECTROUNDING
#include "kybos/Target/Device/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static Expr divide(Expr dividend, Expr divisor) {
  APFloat constant(0.0), inverse(0.0);
  if (matchPattern(divisor.value(), m_ConstantFloat(&constant)) &&
      constant.getExactInverse(&inverse))
    return dividend * inverse.convertToDouble();
  return roundedQuotient(dividend, divisor);
}

static void correct(Operation *op) {
  if (!isa<arith::DivFOp, math::SqrtOp>(op))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Exprs in = wrap(builder, op->getOperands());
  op->getResult(0).replaceAllUsesWith(
      isa<math::SqrtOp>(op) ? roundedSquareRoot(in[0]) : divide(in[0], in[1]));
  op->erase();
}

namespace {
struct CorrectRoundingPass
    : kybos::ir::impl::CorrectRoundingBase<CorrectRoundingPass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function->hasAttr(entryAttrName) && !function->hasAttr(fastAttrName))
        function.walk(correct);
  }
};
} // namespace
