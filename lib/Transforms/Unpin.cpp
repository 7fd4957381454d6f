#include "kybos/Transforms/Passes.h"
#include "kybos/Transforms/Pinning.h"

#include "mlir/IR/Verifier.h"

namespace kybos::ir {
#define GEN_PASS_DEF_UNPIN
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static LogicalResult restore(PinnedOp pinned) {
  OperationState state(pinned.getLoc(), pinned.getOriginal());
  if (!state.name.isRegistered() ||
      !isa<arith::ArithDialect, math::MathDialect, memref::MemRefDialect>(
          state.name.getDialect()) ||
      state.name.hasTrait<OpTrait::IsTerminator>())
    return pinned.emitOpError("must stand for an op of arith, math or memref, "
                              "not for '")
           << pinned.getOriginal() << "'";
  state.addOperands(pinned.getInputs());
  state.addTypes(pinned.getResultTypes());
  state.addAttributes(pinned->getDiscardableAttrDictionary().getValue());
  Operation *op = OpBuilder(pinned).create(state);
  if (failed(mlir::verify(op, /*verifyRecursively=*/false))) {
    op->erase();
    return failure();
  }
  pinned->replaceAllUsesWith(op);
  pinned.erase();
  // The copy that hid a loop's condition.
  if (auto copy = dyn_cast<arith::BitcastOp>(op);
      copy && copy.getType() == copy.getIn().getType()) {
    copy.replaceAllUsesWith(copy.getIn());
    copy.erase();
  }
  return success();
}

bool kybos::ir::holdsPinnedOps(Operation *root) {
  return root->walk([](PinnedOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

LogicalResult kybos::ir::unpin(Operation *root) {
  return failure(
      root->walk([](PinnedOp pinned) { return WalkResult(restore(pinned)); })
          .wasInterrupted());
}

namespace {
struct UnpinPass : kybos::ir::impl::UnpinBase<UnpinPass> {
  void runOnOperation() override {
    // That spares the module a verification.
    if (!holdsPinnedOps(getOperation()))
      return markAllAnalysesPreserved();
    if (failed(unpin(getOperation())))
      signalPassFailure();
  }
};
} // namespace
