#include "../Targets.h"
#include "Parts.h"
#include "Stages.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Target/FailureSites.h"
#include "kybos/Target/Stages/Passes.h"

namespace kybos::ir {
#define GEN_PASS_DEF_LOWERFORTARGET
#include "kybos/Target/Stages/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

namespace {
struct LowerForTargetPass
    : kybos::ir::impl::LowerForTargetBase<LowerForTargetPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registerTargetDialects(registry);
    for (const Target *known : allTargets())
      if (known->name() == target)
        passesOf(*known).getDependentDialects(registry);
  }

  void runOnOperation() override {
    try {
      if (failed(lower(findTarget(target))))
        signalPassFailure();
    } catch (const kybos::ValueError &error) {
      emitError(getOperation().getLoc(), error.what());
      signalPassFailure();
    }
  }

private:
  static OpPassManager passesOf(const Target &backEnd) {
    OpPassManager passes(ModuleOp::getOperationName());
    backEnd.addPasses(passes);
    return passes;
  }

  LogicalResult lower(const Target &backEnd) {
    ModuleOp module = getOperation();
    if (failed(checkPortable(module, backEnd.hasHardwareMath())))
      return failure();
    SmallVector<func::FuncOp> functions;
    for (auto function : module.getOps<func::FuncOp>())
      if (isKernel(function) != isHostTarget(backEnd.name()))
        functions.push_back(function);

    OpPassManager passes = passesOf(backEnd);
    SmallVector<OwningOpRef<ModuleOp>> parts;
    for (func::FuncOp function : functions) {
      ModuleOp part = *parts.emplace_back(extractPart(function));
      if (failed(checkLimits(part, backEnd)))
        return failure();
      numberFailureSites(part);
      // A pass may run others only on what is nested in its own op.
      module.push_back(part);
      LogicalResult outcome = runPipeline(passes, part);
      part->remove();
      if (failed(outcome) ||
          failed(backEnd.exportModule(part, function.getName(),
                                      functions.size() > 1)))
        return failure();
    }
    module.getBody()->clear();
    module->removeAttr(signaturesAttrName);
    mergeParts(parts, module);
    return success();
  }
};
} // namespace
