#include "Aliases.h"
#include "StructuredOp.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace kybos::ir {
#define GEN_PASS_DEF_CONVERTLINALG
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

/// Gives the body the arguments that StructuredOp::body has.
static void completeBody(linalg::LinalgOp op) {
  Block &body = *op.getBlock();
  // linalg.map has no argument for its output.
  for (Value operand : op->getOperands().drop_front(body.getNumArguments()))
    body.addArgument(getElementTypeOrSelf(operand), op.getLoc());
  Values indices;
  for (unsigned loop = 0; loop < op.getNumLoops(); ++loop)
    indices.push_back(
        body.addArgument(IndexType::get(op.getContext()), op.getLoc()));
  body.walk([&](linalg::IndexOp index) {
    index.replaceAllUsesWith(indices[index.getDim()]);
    index.erase();
  });
}

static LogicalResult convert(linalg::LinalgOp op) {
  if (!op.hasPureBufferSemantics())
    return op.emitOpError("has tensors; run --kybos-import-tensors first");
  FailureOr<bool> fast = isFast(op);
  if (failed(fast))
    return failure();
  StructuredOp structured{.op = op,
                          .operands = op->getOperands(),
                          .inputCount = op.getDpsInputs().size(),
                          .maps = op.getIndexingMapsArray(),
                          .isFast = *fast};
  for (utils::IteratorType kind : op.getIteratorTypesArray())
    structured.isParallel.push_back(kind == utils::IteratorType::parallel);
  completeBody(op);
  bool isIdle = isa<linalg::CopyOp>(op) &&
                areSameView(op->getOperand(0), op->getOperand(1));
  if (!isIdle && !buildMatmul(structured) && !buildConvolution(structured))
    buildLoops(structured);
  op->erase();
  return success();
}

namespace {
struct ConvertLinalgPass
    : kybos::ir::impl::ConvertLinalgBase<ConvertLinalgPass> {
  void runOnOperation() override {
    if (!getContext().getLoadedDialect<linalg::LinalgDialect>())
      return markAllAnalysesPreserved();
    bypassCarriedArrays(getOperation());
    SmallVector<linalg::LinalgOp> ops;
    getOperation().walk([&](linalg::LinalgOp op) { ops.push_back(op); });
    for (linalg::LinalgOp op : ops)
      if (failed(convert(op)))
        return signalPassFailure();
  }
};
} // namespace
