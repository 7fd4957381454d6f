#include "kybos/Library/Guards.h"
#include "kybos/Library/Streams.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Passes.h"

namespace kybos::ir {
#define GEN_PASS_DEF_EXPANDPRIMITIVES
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static void expandStoreRun(ImplicitLocOpBuilder &builder, StoreRunOp run) {
  Expr start(builder, run.getStart()), extent(builder, run.getExtent());
  Expr offset(builder, run.getOffset()), stride(builder, run.getStride());
  for (auto entry : llvm::enumerate(run.getValues())) {
    Expr index = start + entry.index();
    scf::IfOp::create(
        builder, unsignedLess(index, extent), [&](OpBuilder &, Location) {
          memref::StoreOp::create(builder, entry.value(), run.getMemory(),
                                  toIndex(offset + index * stride));
          scf::YieldOp::create(builder);
        });
  }
}

namespace {
struct ExpandPrimitivesPass
    : kybos::ir::impl::ExpandPrimitivesBase<ExpandPrimitivesPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (!isa<PhiloxOp, PositionOp, SharedDigitOp, StoreRunOp>(op))
        return;
      ImplicitLocOpBuilder builder(op->getLoc(), op);
      Exprs in = wrap(builder, op->getOperands());
      if (auto run = dyn_cast<StoreRunOp>(op)) {
        expandStoreRun(builder, run);
      } else if (isa<PhiloxOp>(op)) {
        op->replaceAllUsesWith(unwrap(computePhilox({in[0], in[1]}, in[2])));
      } else if (isa<SharedDigitOp>(op)) {
        StreamExpr stream{in[0], in[1]};
        Exprs words =
            computePhilox(sharingStream(stream), in[0].like(sharedBlock));
        op->replaceAllUsesWith(unwrap({pickSharedDigit(stream, words)}));
      } else {
        Position safe = computePosition(in[0], in[1]);
        op->replaceAllUsesWith(unwrap({safe.position, safe.inRange}));
      }
      op->erase();
    });
  }
};
} // namespace
