#include "Refusals.h"
#include "kybos/Library/Math.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Selector.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Collectors.h"
#include "kybos/Transforms/Engines.h"
#include "kybos/Transforms/Generated.h"
#include "kybos/Transforms/Passes.h"
#include "kybos/Transforms/Pinning.h"

#include "llvm/ADT/TypeSwitch.h"

namespace kybos::ir {
#define GEN_PASS_DEF_CHECKSUPPORT
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static bool isSupported(Type type) {
  return isScalarType(type) || type.isIndex() || isArrayType(type) ||
         isa<KybosDialect>(type.getDialect());
}

static bool isSupported(Operation *op) {
  if (isa<arith::ScalingExtFOp, arith::ScalingTruncFOp>(op))
    return false;
  return isa_and_nonnull<KybosDialect, arith::ArithDialect>(op->getDialect()) ||
         findMathFunction(op->getName().getStringRef()) ||
         isa<math::SqrtOp, math::AbsIOp, scf::IfOp, scf::ForOp, scf::WhileOp,
             scf::YieldOp, scf::ConditionOp, memref::LoadOp, memref::StoreOp,
             memref::DimOp, memref::CastOp, memref::AllocaOp,
             memref::AtomicRMWOp, memref::GetGlobalOp, func::ReturnOp>(op);
}

static LogicalResult checkSelector(Operation *op, function_ref<void()> parse) {
  try {
    parse();
  } catch (const kybos::ValueError &error) {
    return op->emitError(error.what());
  }
  return success();
}

static LogicalResult checkDim(memref::DimOp dim) {
  std::optional<int64_t> axis = dim.getConstantIndex();
  int64_t rank = cast<MemRefType>(dim.getSource().getType()).getRank();
  if (!axis || *axis < 0 || *axis >= rank)
    return dim.emitError("the axis must be a constant below the rank, ")
           << rank;
  return success();
}

static LogicalResult checkAtomic(memref::AtomicRMWOp atomic) {
  if (atomic.getKind() != arith::AtomicRMWKind::addi ||
      atomic.getType().getIntOrFloatBitWidth() < 32 || !atomic->use_empty())
    return atomic.emitError("the only atomic op is 'addi' on i32 or i64 with "
                            "its result unused: any other depends on the "
                            "order of the items; return the value and use "
                            "'kybos.sum', or use 'scf.reduce'");
  if (!atomic->getParentOfType<KernelOp>() ||
      !isa<BlockArgument>(stripCasts(atomic.getMemref())))
    return atomic.emitError("an atomic add needs a kernel's array parameter; "
                            "on any other array, load, add and store");
  return success();
}

static LogicalResult checkConstantUses(memref::GetGlobalOp constant) {
  for (Operation *user : getArrayUsers(constant))
    if (!isa<memref::LoadOp, memref::DimOp>(user))
      return user->emitError("the constant ")
             << constant.getNameAttr()
             << " can be used only by ops that read it; 'memref.copy' it to an "
                "array of its own first";
  return success();
}

static LogicalResult checkLocal(memref::AllocaOp local) {
  if (!local->getParentOfType<KernelOp>())
    return local.emitError("a host program allocates with 'kybos.alloc'");
  if (!local.getType().hasStaticShape() ||
      llvm::is_contained(local.getType().getShape(), 0))
    return local.emitError("a local array needs constant extents above 0");
  return success();
}

static LogicalResult checkHalves(Operation *op) {
  if (llvm::none_of(op->getOperandTypes(), isHalfType) &&
      llvm::none_of(op->getResultTypes(), isHalfType))
    return success();
  if (!op->getParentOfType<KernelOp>())
    return op->emitError("a host program can hold f16 and bf16 only in "
                         "buffers; convert them in a kernel");
  if (isa<KybosDialect, scf::SCFDialect, memref::MemRefDialect>(
          op->getDialect()) ||
      isa<arith::ExtFOp, arith::TruncFOp, arith::BitcastOp, arith::SelectOp,
          arith::ConstantOp>(op))
    return success();
  return op->emitError(
      "devices disagree on arithmetic in f16 and bf16; compute in f32, between "
      "'arith.extf' and 'arith.truncf'");
}

static LogicalResult checkParticulars(Operation *op) {
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case(checkDim)
      .Case(checkAtomic)
      .Case(checkConstantUses)
      .Case(checkLocal)
      .Case([](arith::TruncFOp cast) -> LogicalResult {
        if (cast.getRoundingmode())
          return cast.emitError("floats always round to nearest, the only mode "
                                "of some devices; leave the mode out");
        return success();
      })
      .Case<StoreRunOp, JournalWriteOp, JournalAddOp>([](Operation *store) {
        return store->emitError("'")
               << store->getName()
               << "' checks no bounds, so only the compiler may create it";
      })
      .Case([](GeneratorCreateOp create) {
        return LogicalResult(readGenerator(create));
      })
      .Case([](DeviceSelectOp select) {
        return checkSelector(
            select, [&] { kybos::Selector::parse(select.getSelector()); });
      })
      .Case([](DeviceCountOp count) {
        return checkSelector(count, [&] {
          kybos::parseDeviceType(count.getDeviceType().value_or("cpu"));
        });
      })
      .Default([](Operation *) { return success(); });
}

static LogicalResult checkOp(Operation *op) {
  for (Type type : op->getResultTypes())
    if (!isSupported(type))
      return refuse(op, type);
  for (Region &region : op->getRegions())
    if (!region.empty() && !region.hasOneBlock())
      return refuse(op);
  if (!isSupported(op))
    return refuse(op);
  if (failed(checkHalves(op)))
    return failure();
  if (auto flags = dyn_cast<arith::ArithFastMathInterface>(op);
      flags && flags.getFastMathFlagsAttr() &&
      flags.getFastMathFlagsAttr().getValue() != arith::FastMathFlags::none)
    return op->emitError("fast-math flags could change the bits; drop them "
                         "with --kybos-import-arithmetic");
  bool choosesArray =
      isa<arith::SelectOp, scf::YieldOp, scf::ConditionOp, scf::ForOp,
          scf::WhileOp>(op) &&
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>);
  if (choosesArray && op->getParentOfType<KernelOp>())
    return op->emitError("a kernel cannot choose an array at run time, or "
                         "carry one through a loop; choose an offset into one "
                         "array, or copy the elements");
  return checkParticulars(op);
}

static LogicalResult checkKernel(KernelOp kernel) {
  if (failed(checkCollectors(kernel)))
    return failure();
  for (Value result : kernel.getBody().front().getTerminator()->getOperands())
    if (isa<MemRefType>(result.getType()) &&
        !result.getDefiningOp<memref::AllocaOp>())
      return kernel.emitError("a kernel can return only a local array; "
                              "'memref.copy' the elements into one");
  if (int64_t bytes = countLocalBytes(kernel); bytes > maxLocalBytes)
    return kernel.emitError("local arrays may take at most ")
           << maxLocalBytes << " bytes an item, and these take " << bytes
           << "; keep larger ones in a buffer of the host program";
  return success();
}

static LogicalResult checkMain(func::FuncOp main) {
  if (main.getNumResults() != 0)
    return main.emitError("@main returns nothing; print its results");
  for (BlockArgument parameter : main.getArguments())
    if (!isScalarType(parameter.getType()) || isHalfType(parameter.getType()))
      return emitError(parameter.getLoc(),
                       "@main takes only i1, i8, i16, i32, i64, "
                       "f32 and f64, not ")
             << parameter.getType();
  return success();
}

static LogicalResult checkTopLevel(Operation *top) {
  if (auto global = dyn_cast<memref::GlobalOp>(top)) {
    if (!isa_and_nonnull<DenseIntOrFPElementsAttr>(
            global.getConstantInitValue()) ||
        !isArrayType(global.getType()) ||
        global.getType().getNumElements() == 0)
      return global.emitError("a global must be a constant array of scalars, "
                              "with at least one element; pass anything that "
                              "changes to a kernel as a buffer");
    return success();
  }
  if (isa<DeclareFillOp, DeclareMatmulOp>(top) ||
      (isa<KernelOp>(top) && isGenerated(top)))
    return success();
  if (!isa<KernelOp, func::FuncOp>(top))
    return top->emitError("a module holds only kernels, functions and "
                          "constant globals, not '")
           << top->getName() << "'; move it into a function";
  if (top->hasAttr(entryAttrName))
    return top->emitError("'")
           << entryAttrName << "' is for the compiler's use";
  if (!top->getRegion(0).empty() && !top->getRegion(0).hasOneBlock())
    return refuse(top);
  WalkResult walk = top->getRegion(0).walk<WalkOrder::PreOrder>(
      [](Operation *op) { return WalkResult(checkOp(op)); });
  if (walk.wasInterrupted())
    return failure();
  if (auto kernel = dyn_cast<KernelOp>(top))
    return checkKernel(kernel);
  return checkMain(cast<func::FuncOp>(top));
}

namespace {
struct CheckSupportPass : kybos::ir::impl::CheckSupportBase<CheckSupportPass> {
  void runOnOperation() override {
    if (failed(unpin(getOperation())))
      return signalPassFailure();
    for (Operation &top : getOperation().getOps())
      if (failed(checkTopLevel(&top)))
        signalPassFailure();
  }
};
} // namespace
