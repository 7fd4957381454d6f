#include "Aliases.h"
#include "LoopBuilder.h"
#include "Views.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace kybos::ir {
#define GEN_PASS_DEF_IMPORTARRAYS
#include "kybos/Import/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

/// The default layout, and i64 in place of `index`.
static MemRefType plainType(MemRefType type) {
  Type element = type.getElementType();
  if (element.isIndex())
    element = IntegerType::get(type.getContext(), 64);
  return MemRefType::get(type.getShape(), element, AffineMap(),
                         type.getMemorySpace());
}

static LogicalResult importGlobal(memref::GlobalOp global) {
  MemRefType type = plainType(global.getType());
  Type element = type.getElementType();
  Attribute values = global.getInitialValueAttr();
  if (!element.isIntOrFloat())
    return success();
  auto shape = RankedTensorType::get(type.getShape(), element);
  if (auto resource = dyn_cast_or_null<DenseResourceElementsAttr>(values)) {
    ArrayRef<char> bytes = resource.getData();
    size_t size = llvm::divideCeil(element.getIntOrFloatBitWidth(), 8);
    if (bytes.size() % size != 0 ||
        std::cmp_not_equal(bytes.size() / size, type.getNumElements()))
      return global.emitError("the resource '")
             << resource.getRawHandle().getKey() << "' has " << bytes.size()
             << " bytes in the file's 'dialect_resources', but " << shape
             << " needs " << size << " for each element";
    // A resource holds a bool in a byte, and a dense attribute in a bit.
    values = element.isInteger(1)
                 ? DenseElementsAttr::get(
                       shape,
                       ArrayRef(SmallVector<bool>(bytes.begin(), bytes.end())))
                 : DenseElementsAttr::getFromRawBuffer(shape, bytes);
  } else if (auto dense = dyn_cast_or_null<DenseIntElementsAttr>(values);
             dense && dense.getElementType().isIndex()) {
    values = dense.mapValues(element, [](const APInt &bits) { return bits; });
  }
  global.setType(type);
  global.setInitialValueAttr(values);
  return success();
}

static void importCopy(memref::CopyOp copy) {
  Value source = copy.getSource(), target = copy.getTarget();
  if (!isa<MemRefType>(source.getType()) || !isa<MemRefType>(target.getType()))
    return;
  LoopBuilder builder(copy);
  bool isHost = !isOnDevice(copy);
  if (areSameView(source, target))
    return copy.erase();
  if (isHost && !isPartial(source) && !isPartial(target) &&
      !findWhole(source).getDefiningOp<memref::GetGlobalOp>()) {
    CopyOp::create(builder, source, target);
    return copy.erase();
  }
  for (auto [axis, from, to] :
       llvm::enumerate(builder.extentsOf(source), builder.extentsOf(target)))
    builder.check(
        builder.compare(arith::CmpIPredicate::eq, from, to), CheckKind::Value,
        "cannot copy {} elements to {} on axis " + Twine(axis), {from, to});
  if (isHost && mayOverlap(source, target))
    source = builder.snapshot(source);
  builder.copyElements(source, target);
  copy.erase();
}

static bool isWritten(Value array) {
  return llvm::any_of(array.getUsers(), [](Operation *user) {
    if (isView(user) || isAlias(user))
      return isWritten(user->getResult(0));
    return !isa<memref::LoadOp, memref::DimOp>(user);
  });
}

static bool isWrittenBy(OpOperand &use, SymbolTable &symbols) {
  Operation *user = use.getOwner();
  if (auto launch = dyn_cast<LaunchOpInterface>(user)) {
    auto kernel = symbols.lookup<KernelOp>(launch.getKernelAttr().getValue());
    unsigned first = launch.getArgs().getBeginOperandIndex();
    return kernel &&
           isWritten(kernel.getParameters()[use.getOperandNumber() - first]);
  }
  if (auto product = dyn_cast<MatmulOp>(user))
    return &use == &product.getOutMutable();
  if (auto fill = dyn_cast<FillOp>(user))
    return &use == &fill.getBufferMutable();
  auto copy = dyn_cast<CopyOp>(user);
  return copy && &use == &copy.getTargetMutable();
}

/// The runtime knows only whole buffers, and a kernel returns only a whole
/// local array. So a view or a constant is copied in, and back out.
static bool needsCopy(OpOperand &use) {
  Value array = use.get();
  Operation *user = use.getOwner();
  return isa<MemRefType>(array.getType()) &&
         isa<LaunchOpInterface, MatmulOp, FillOp, CopyOp, PrintOp, ReturnOp>(
             user) &&
         (isPartial(array) ||
          findWhole(array).getDefiningOp<memref::GetGlobalOp>());
}

static void passCopies(ModuleOp module) {
  SmallVector<OpOperand *> uses;
  module.walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (needsCopy(use))
        uses.push_back(&use);
  });
  SymbolTable symbols(module);
  for (OpOperand *use : uses) {
    LoopBuilder builder(use->getOwner());
    Value array = use->get();
    use->set(builder.snapshot(array));
    builder.setInsertionPointAfter(use->getOwner());
    if (isWrittenBy(*use, symbols))
      builder.copyElements(use->get(), array);
  }
}

static bool isAllocation(Operation *op) {
  return isa<memref::AllocOp>(op) ||
         (isa<ub::PoisonOp>(op) &&
          isa<MemRefType>(op->getResult(0).getType())) ||
         (isa<memref::AllocaOp>(op) &&
          (!isOnDevice(op) || op->getNumOperands() != 0));
}

static LogicalResult importAllocation(Operation *op) {
  if (op->use_empty()) {
    op->erase();
    return success();
  }
  LoopBuilder builder(op);
  MemRefType type = plainType(cast<MemRefType>(op->getResult(0).getType()));
  // An undefined array has no sizes, and a layout's symbols follow them.
  Values sizes(op->getOperands());
  sizes.resize(type.getNumDynamicDims(), builder.constant(0));
  Value array;
  if (isOnDevice(op)) {
    SmallVector<int64_t> shape(type.getShape());
    const Value *size = sizes.begin();
    for (int64_t &extent : shape)
      if (ShapedType::isDynamic(extent))
        extent = getConstantIntValue(*size++).value_or(0);
    if (llvm::any_of(shape, [](int64_t extent) { return extent <= 0; }))
      return op->emitError("a local array needs constant extents above 0; "
                           "allocate the largest size and take a subview, or "
                           "use a buffer of the host program");
    array =
        memref::AllocaOp::create(builder, cast<MemRefType>(type.clone(shape)));
    if (array.getType() != type)
      array = memref::CastOp::create(builder, type, array);
  } else {
    if (!isArrayType(type))
      return op->emitError("a buffer cannot have the type ")
             << type << "; give it at most " << maxArrayRank
             << " axes, no memory space, and elements that a kernel can take";
    for (Value &size : sizes)
      size = builder.convert(size, builder.getI64Type());
    array = AllocOp::create(builder, type, sizes, Value());
  }
  op->getResult(0).replaceAllUsesWith(array);
  op->erase();
  return success();
}

/// With the views gone, a layout says nothing.
static void simplifyTypes(ModuleOp module) {
  auto simplify = [](ValueRange values) {
    for (Value value : values)
      if (auto type = dyn_cast<MemRefType>(value.getType()))
        value.setType(plainType(type));
  };
  module.walk([&](Operation *op) {
    simplify(op->getResults());
    if (!isa<FunctionOpInterface>(op))
      for (Region &region : op->getRegions())
        if (!region.empty())
          simplify(region.getArguments());
  });
  for (Operation *cast : collect<memref::CastOp>(module))
    if (Value whole = findWhole(cast->getResult(0));
        whole != cast->getResult(0) &&
        whole.getType() == cast->getResult(0).getType()) {
      cast->getResult(0).replaceAllUsesWith(whole);
      cast->erase();
    }
  for (Operation *op : collect<memref::LoadOp, memref::StoreOp>(module)) {
    LoopBuilder builder(op);
    if (isa<memref::StoreOp>(op)) {
      op->setOperand(0,
                     builder.convert(op->getOperand(0),
                                     getElementTypeOrSelf(op->getOperand(1))));
    } else if (Value element = op->getResult(0); element.getType().isIndex()) {
      element.setType(getElementTypeOrSelf(op->getOperand(0)));
      builder.setInsertionPointAfter(op);
      Value index = builder.convert(element, builder.getIndexType());
      if (index != element)
        element.replaceAllUsesExcept(index, index.getDefiningOp());
    }
  }
}

static bool needsImport(Operation *op) {
  if (auto global = dyn_cast<memref::GlobalOp>(op))
    return isa_and_nonnull<DenseResourceElementsAttr>(
               global.getInitialValueAttr()) ||
           plainType(global.getType()) != global.getType();
  auto isUnusual = [](Type type) {
    auto array = dyn_cast<MemRefType>(type);
    return array && (!array.getLayout().isIdentity() ||
                     array.getElementType().isIndex());
  };
  return isView(op) || isAllocation(op) ||
         isa<memref::CopyOp, memref::DeallocOp, memref::PrefetchOp,
             memref::RankOp, memref::AssumeAlignmentOp>(op) ||
         llvm::any_of(op->getResultTypes(), isUnusual) ||
         llvm::any_of(op->getOpOperands(), needsCopy);
}

static LogicalResult importArrays(ModuleOp module) {
  for (Operation *op : collect<memref::DeallocOp, memref::PrefetchOp>(module))
    op->erase();
  for (Operation *op : collect<memref::RankOp>(module))
    if (auto type = dyn_cast<MemRefType>(op->getOperand(0).getType())) {
      op->getResult(0).replaceAllUsesWith(
          LoopBuilder(op).constant(type.getRank()));
      op->erase();
    }
  for (Operation *op : collect<memref::CopyOp>(module))
    importCopy(cast<memref::CopyOp>(op));
  passCopies(module);
  if (failed(foldViews(module)))
    return failure();
  for (Operation *op :
       collect<memref::AllocOp, memref::AllocaOp, ub::PoisonOp>(module))
    if (isAllocation(op) && failed(importAllocation(op)))
      return failure();
  simplifyTypes(module);
  for (auto global : module.getOps<memref::GlobalOp>())
    if (failed(importGlobal(global)))
      return failure();
  return success();
}

namespace {
struct ImportArraysPass : kybos::ir::impl::ImportArraysBase<ImportArraysPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    // Only in one block is each view sure to come before its uses.
    WalkResult blocks = module.walk([](Region *region) {
      if (region->getBlocks().size() <= 1)
        return WalkResult::advance();
      return WalkResult(region->getParentOp()->emitError(
          "has several blocks; run --kybos-import-control-flow first"));
    });
    if (blocks.wasInterrupted())
      return signalPassFailure();
    auto findWork = [](Operation *op) {
      return needsImport(op) ? WalkResult::interrupt() : WalkResult::advance();
    };
    if (!bypassCarriedArrays(module) && !module.walk(findWork).wasInterrupted())
      return markAllAnalysesPreserved();
    if (failed(importArrays(module)))
      signalPassFailure();
  }
};
} // namespace
