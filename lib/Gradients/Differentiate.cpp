#include "Modes.h"
#include "kybos/Gradients/Passes.h"
#include "kybos/Transforms/Pinning.h"
#include "kybos/Transforms/ReuseLoads.h"

namespace kybos::ir {
#define GEN_PASS_DEF_DIFFERENTIATE
#include "kybos/Gradients/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static LogicalResult keepResults(KernelOp kernel, ArrayRef<int64_t> kept) {
  BitVector dropped(kernel.getNumResults(), true);
  for (int64_t result : kept)
    dropped.reset(result);
  kernel.walk([&](ReturnOp end) { end->eraseOperands(dropped); });
  return kernel.eraseResults(dropped);
}

static LogicalResult differentiate(GradientOp request) {
  auto module = request->getParentOfType<ModuleOp>();
  auto kernel = cast<KernelOp>(
      OpBuilder(request).clone(*module.lookupSymbol(request.getKernel())));
  kernel.setSymName(request.getSymName());
  // The original's launches say nothing of where this one runs.
  kernel.removeBackendsAttr();
  if (failed(unpin(kernel)) ||
      (request.getOutputs() &&
       failed(keepResults(kernel, *request.getOutputs()))))
    return failure();

  // In reverse mode, each read of an input costs an exact addition.
  reuseLoads(kernel);
  SmallVector<BlockArgument> inputs;
  for (int64_t position : request.getInputs())
    inputs.push_back(kernel.getParameters()[position]);
  FailureOr<Activity> activity =
      Activity::analyze(kernel, inputs, request.getMethod());
  if (failed(activity))
    return failure();
  if (request.getMode() != GradientMode::Forward)
    return differentiateInReverse(kernel, *activity, request);
  differentiateForward(kernel, *activity);
  return success();
}

namespace {
struct DifferentiatePass
    : kybos::ir::impl::DifferentiateBase<DifferentiatePass> {
  void runOnOperation() override {
    auto requests = llvm::to_vector(getOperation().getOps<GradientOp>());
    if (requests.empty())
      return markAllAnalysesPreserved();
    for (GradientOp request : requests) {
      if (failed(differentiate(request)))
        signalPassFailure();
      request.erase();
    }
  }
};
} // namespace
