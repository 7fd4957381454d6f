#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Passes.h"
#include "kybos/Transforms/Pinning.h"

namespace kybos::ir {
#define GEN_PASS_DEF_WIDENINDEX
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static void widen(ValueRange values) {
  for (Value value : values)
    if (value.getType().isIndex())
      value.setType(IntegerType::get(value.getContext(), 64));
}

/// A memref op keeps its `index` operands and results, behind casts.
static void isolate(Operation *op, ArrayRef<OpOperand *> indexOperands) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  for (OpOperand *operand : indexOperands)
    operand->set(toIndex({builder, operand->get()}));
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    builder.setInsertionPointAfter(op);
    auto cast = arith::IndexCastOp::create(builder, builder.getI64Type(), dim);
    dim.getResult().replaceAllUsesExcept(cast, cast);
  }
}

static void replaceCast(Operation *cast) {
  ImplicitLocOpBuilder builder(cast->getLoc(), cast);
  Expr source(builder, cast->getOperand(0));
  unsigned width = cast->getResult(0).getType().getIntOrFloatBitWidth();
  cast->getResult(0).replaceAllUsesWith(isa<arith::IndexCastOp>(cast)
                                            ? resizeSigned(source, width)
                                            : resizeUnsigned(source, width));
  cast->erase();
}

namespace {
struct WidenIndexPass : kybos::ir::impl::WidenIndexBase<WidenIndexPass> {
  void runOnOperation() override {
    if (failed(unpin(getOperation())))
      return signalPassFailure();
    SmallVector<std::pair<Operation *, SmallVector<OpOperand *>>> memrefOps;
    SmallVector<Operation *> casts;
    getOperation().walk([&](Operation *op) {
      if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op))
        casts.push_back(op);
      if (!isa_and_nonnull<memref::MemRefDialect>(op->getDialect()))
        return;
      memrefOps.push_back({op, {}});
      for (OpOperand &operand : op->getOpOperands())
        if (operand.get().getType().isIndex())
          memrefOps.back().second.push_back(&operand);
    });

    getOperation().walk([](Operation *op) {
      if (isa<memref::DimOp, FunctionOpInterface>(op))
        return;
      if (auto constant = dyn_cast<arith::ConstantIndexOp>(op))
        constant.setValueAttr(Builder(op).getI64IntegerAttr(constant.value()));
      widen(op->getResults());
      for (Region &region : op->getRegions())
        widen(region.getArguments());
    });
    for (auto &[op, indexOperands] : memrefOps)
      isolate(op, indexOperands);
    llvm::for_each(casts, replaceCast);
  }
};
} // namespace
