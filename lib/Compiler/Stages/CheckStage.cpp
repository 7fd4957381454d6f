#include "Stages.h"

#include "kybos/Target/Stages/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace kybos::ir {
#define GEN_PASS_DEF_CHECKSOURCE
#include "kybos/Target/Stages/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static bool isInTargetForm(Operation *top) {
  if (auto function = dyn_cast<func::FuncOp>(top))
    return llvm::any_of(function.getArgumentTypes(),
                        llvm::IsaPred<LLVM::LLVMPointerType>);
  return llvm::is_contained({"llvm.func", "spirv.module", "gpu.binary"},
                            top->getName().getStringRef());
}

/// An error at such an op would quote it, and it may hold a whole binary.
static LogicalResult refuseTargetForm(ModuleOp module) {
  for (Operation &top : module.getOps())
    if (isInTargetForm(&top))
      return emitError(module.getLoc(),
                       "this is already in a target's form, which Kybos does "
                       "not read back; give it to `mlir-translate`, or give "
                       "Kybos the source or the output of --kybos-prepare or "
                       "--kybos-portable");
  return success();
}

LogicalResult kybos::ir::checkSource(ModuleOp module) {
  if (failed(refuseTargetForm(module)))
    return failure();
  if (isMarkedPortable(module))
    return emitError(module.getLoc(),
                     "this module is already portable; the pipeline that comes "
                     "next is --kybos-to-TARGET");
  for (auto function : module.getOps<func::FuncOp>())
    if (function->hasAttr(entryAttrName))
      return emitError(function.getLoc(), "@")
             << function.getName() << " is marked '" << entryAttrName
             << "', but its signature is lost; flatten kernels with the "
                "whole pipeline --kybos-portable";
  return success();
}

static bool isPortableInAnyFunction(Operation *op) {
  if (isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op))
    return false;
  return isa_and_nonnull<arith::ArithDialect>(op->getDialect()) ||
         isa<math::SqrtOp, scf::IfOp, scf::WhileOp, scf::YieldOp,
             scf::ConditionOp, memref::LoadOp, memref::StoreOp, CheckOp,
             PhiloxOp, SharedDigitOp, LookupOp, PositionOp, func::ReturnOp>(op);
}

static bool isFlat(Type type) {
  auto memory = dyn_cast<MemRefType>(type);
  return isArrayType(type) && memory.getRank() == 1 &&
         !memory.getElementType().isInteger(1);
}

static bool isPortableInKernel(Operation *op, bool hasHardwareMath) {
  if (auto local = dyn_cast<memref::AllocaOp>(op))
    return isFlat(local.getType()) && local.getType().hasStaticShape();
  if (isa<math::Exp2Op, math::Log2Op, math::SinOp, math::CosOp>(op))
    return hasHardwareMath &&
           op->getParentOfType<func::FuncOp>()->hasAttr(fastAttrName);
  return llvm::all_of(op->getResultTypes(),
                      [](Type type) { return type.isIntOrIndexOrFloat(); }) &&
         (isPortableInAnyFunction(op) ||
          isa<memref::AtomicRMWOp, StoreRunOp, JournalWriteOp, JournalAddOp>(
              op));
}

static bool isPortableInMain(Operation *op) {
  return isPortableInAnyFunction(op) || op->hasTrait<HostOnly>() ||
         op->hasTrait<OpTrait::IsTerminator>() ||
         isa<memref::DimOp, memref::CastOp>(op);
}

static bool hasPortableType(func::FuncOp function) {
  ArrayRef<Type> inputs = function.getArgumentTypes();
  if (function.getNumResults() != 0 || !function.getBody().hasOneBlock())
    return false;
  if (!function->hasAttr(entryAttrName))
    return function.getName() == mainName && llvm::all_of(inputs, isScalarType);
  return !inputs.empty() && inputs.front().isInteger(64) &&
         llvm::all_of(inputs, [](Type type) {
           return isScalarType(type) || isFlat(type);
         });
}

static LogicalResult refuseAsNotPortable(Operation *op) {
  return emitError(op->getLoc(), "this '")
         << op->getName()
         << "' is not portable; a target takes what --kybos-prepare "
            "--kybos-portable leave";
}

LogicalResult kybos::ir::checkPortable(ModuleOp module, bool hasHardwareMath) {
  if (failed(refuseTargetForm(module)))
    return failure();
  for (Operation &top : module.getOps()) {
    auto function = dyn_cast<func::FuncOp>(top);
    if (!function || !hasPortableType(function))
      return refuseAsNotPortable(&top);
    bool isKernel = function->hasAttr(entryAttrName);
    WalkResult walk = function.getBody().walk([&](Operation *op) {
      if (isKernel ? isPortableInKernel(op, hasHardwareMath)
                   : isPortableInMain(op))
        return WalkResult::advance();
      return WalkResult(refuseAsNotPortable(op));
    });
    if (walk.wasInterrupted())
      return failure();
  }
  return success();
}

namespace {
struct CheckSourcePass : kybos::ir::impl::CheckSourceBase<CheckSourcePass> {
  void runOnOperation() override {
    if (failed(checkSource(getOperation())))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
