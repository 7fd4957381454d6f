#include "Journals.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Engines.h"
#include "kybos/Transforms/Passes.h"
#include "kybos/Transforms/Pinning.h"
#include "kybos/Transforms/ReuseLoads.h"

namespace kybos::ir {
#define GEN_PASS_DEF_FLATTENKERNELS
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

/// Flat memory for elements of a type. A bool is stored as a byte.
static MemRefType memoryType(Type type, int64_t size = ShapedType::kDynamic) {
  Type element = getElementTypeOrSelf(type);
  if (element.isInteger(1))
    element = IntegerType::get(type.getContext(), 8);
  return MemRefType::get({size}, element);
}

static Expr toStored(Expr value) {
  return value.type().isInteger(1) ? resizeUnsigned(value, 8) : value;
}

static void store(Expr value, Value memory, Expr element) {
  value = toStored(value);
  memref::StoreOp::create(value.builder(), value, memory, toIndex(element));
}

static Expr load(Type type, Value memory, Expr element) {
  ImplicitLocOpBuilder &builder = element.builder();
  Expr value(builder,
             memref::LoadOp::create(builder, memory, toIndex(element)));
  return type.isInteger(1) ? notEqual(value, 0) : value;
}

static void forEachIndex(ImplicitLocOpBuilder &builder, int64_t count,
                         function_ref<void(Expr)> body) {
  Expr zero = intConstant(builder, 64, 0);
  Expr end = zero.like(count), one = zero.like(1);
  scf::ForOp::create(builder, zero, end, one, ValueRange(),
                     [&](OpBuilder &, Location, Value index, ValueRange) {
                       body({builder, index});
                       scf::YieldOp::create(builder);
                     });
}

/// Stores the part of an array that these first indices name, as part `number`.
static void storeElements(Value array, ArrayRef<Value> indices, Value memory,
                          Expr offset, Expr number) {
  ImplicitLocOpBuilder &builder = number.builder();
  ArrayRef<int64_t> shape = cast<MemRefType>(array.getType()).getShape();
  if (indices.size() == shape.size())
    return store({builder, memref::LoadOp::create(builder, array, indices)},
                 memory, offset + number);
  int64_t extent = shape[indices.size()];
  Expr first = number * extent;
  forEachIndex(builder, extent, [&](Expr index) {
    SmallVector<Value> longer(indices);
    longer.push_back(toIndex(index));
    storeElements(array, longer, memory, offset, first + index);
  });
}

static void flattenUses(Value array, Value memory, const ArrayLayout &layout) {
  for (Operation *user : getArrayUsers(array)) {
    ImplicitLocOpBuilder builder(user->getLoc(), user);
    if (isa<memref::DimOp>(user)) {
      layout.replaceDim(user);
      continue;
    }
    if (auto run = dyn_cast<StoreRunOp>(user)) {
      for (OpOperand &value : run.getValuesMutable())
        value.set(toStored({builder, value.get()}));
      run.getMemoryMutable().set(memory);
      run.getOffsetMutable().set(layout.offset);
      run.getStrideMutable().set(layout.strides.front());
      continue;
    }
    Expr element = layout.locate(builder, getAccessIndices(user));
    if (auto read = dyn_cast<memref::LoadOp>(user))
      read.replaceAllUsesWith(load(read.getType(), memory, element).value());
    else if (auto write = dyn_cast<memref::StoreOp>(user))
      store({builder, write.getValue()}, memory, element);
    else
      memref::AtomicRMWOp::create(
          builder, cast<memref::AtomicRMWOp>(user).getKind(),
          user->getOperand(0), memory, toIndex(element));
    user->erase();
  }
  eraseCasts(array);
}

static LogicalResult checkArrayUses(KernelOp kernel) {
  WalkResult walk = kernel.walk([](Operation *op) {
    if (llvm::none_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>) ||
        isa<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp, memref::DimOp,
            memref::CastOp, StoreRunOp, ReturnOp>(op))
      return WalkResult::advance();
    return WalkResult(op->emitOpError(
        "takes an array, and must first go through kybos-prepare"));
  });
  return failure(walk.wasInterrupted());
}

static SmallVector<Type> resultElements(KernelOp kernel) {
  SmallVector<Type> types;
  for (auto [number, result] : llvm::enumerate(kernel.getResultTypes())) {
    Type element = getElementTypeOrSelf(result);
    if (kernel.getResultAttr(number, KybosDialect::unsignedAttrName))
      element =
          IntegerType::get(kernel.getContext(), element.getIntOrFloatBitWidth(),
                           IntegerType::Unsigned);
    types.push_back(element);
  }
  return types;
}

namespace {

class Flattener {
public:
  explicit Flattener(KernelOp kernel)
      : kernel(kernel), builder(kernel.getLoc(), kernel) {}

  void run();

private:
  Expr addSlot(Type type) {
    return {builder, body->addArgument(type, kernel.getLoc())};
  }
  Expr addSlot() { return addSlot(builder.getI64Type()); }
  void flattenParameter(BlockArgument parameter);
  void storeResult(Expr item, Value result);
  void flattenLocal(memref::AllocaOp local);

  KernelOp kernel;
  ImplicitLocOpBuilder builder;
  Block *body = nullptr;
};

struct FlattenKernelsPass
    : kybos::ir::impl::FlattenKernelsBase<FlattenKernelsPass> {
  void runOnOperation() override {
    if (failed(unpin(getOperation())))
      return signalPassFailure();
    for (auto kernel :
         llvm::make_early_inc_range(getOperation().getOps<KernelOp>())) {
      if (failed(checkArrayUses(kernel)) || failed(checkCollectors(kernel)))
        return signalPassFailure();
      reuseLoads(kernel);
      Flattener(kernel).run();
    }
  }
};

} // namespace

void Flattener::flattenParameter(BlockArgument parameter) {
  if (isCollectorType(parameter.getType()))
    return flattenCollector(parameter, *body);
  auto type = dyn_cast<MemRefType>(parameter.getType());
  if (!type)
    return parameter.replaceAllUsesWith(addSlot(parameter.getType()));

  builder.setInsertionPointToStart(body);
  Value memory = addSlot(memoryType(type));
  ArrayLayout layout{"`" + getParameterName(parameter) + "`", addSlot()};
  for (int64_t extent : type.getShape()) {
    Expr slot = addSlot();
    layout.extents.push_back(ShapedType::isStatic(extent) ? slot.like(extent)
                                                          : slot);
  }
  for (int64_t axis = 0; axis < type.getRank(); ++axis)
    layout.strides.push_back(addSlot());
  flattenUses(parameter, memory, layout);
}

void Flattener::storeResult(Expr item, Value result) {
  Value memory = addSlot(memoryType(result.getType()));
  Expr offset = addSlot();
  if (!isa<MemRefType>(result.getType()))
    return store({builder, result}, memory, offset + item);
  storeElements(result, {}, memory, offset, item);
}

void Flattener::flattenLocal(memref::AllocaOp local) {
  MemRefType type = local.getType();
  MemRefType flatType = memoryType(type, type.getNumElements());
  builder.setLoc(local.getLoc());
  builder.setInsertionPointToStart(body);
  Value memory = memref::AllocaOp::create(builder, flatType);

  builder.setInsertionPoint(local);
  Expr zero(builder,
            arith::ConstantOp::create(
                builder, builder.getZeroAttr(flatType.getElementType())));
  if (!local->hasAttr(scratchAttrName))
    forEachIndex(builder, type.getNumElements(),
                 [&](Expr element) { store(zero, memory, element); });
  auto name = dyn_cast<NameLoc>(local.getLoc());
  std::string description =
      name ? "`" + name.getName().str() + "`" : "a local array";
  flattenUses(local, memory,
              ArrayLayout::rowMajor(builder, description, type.getShape()));
  local.erase();
}

void Flattener::run() {
  auto function = func::FuncOp::create(builder, kernel.getName(),
                                       builder.getFunctionType({}, {}));
  function->setAttr(entryAttrName, builder.getUnitAttr());
  if (StringAttr engine = kernel.getEngineAttr())
    function->setAttr(engineAttrName, engine);
  if (kernel.isFast())
    function->setAttr(fastAttrName, builder.getUnitAttr());
  if (kernel.getNumResults() != 0)
    function->setAttr(resultsAttrName,
                      builder.getTypeArrayAttr(resultElements(kernel)));
  body = function.addEntryBlock();
  body->getOperations().splice(body->end(),
                               kernel.getBody().front().getOperations());

  Expr item = addSlot();
  kernel.getArgument(0).replaceAllUsesWith(item);
  if (kernel.takesRng()) {
    builder.setInsertionPointToStart(body);
    Expr seed = addSlot();
    Expr firstStream = addSlot();
    auto stream = RngCreateOp::create(builder, seed, firstStream + item);
    if (kernel.getEngine())
      stream->setAttr(itemStreamAttrName, builder.getUnitAttr());
    kernel.getArgument(1).replaceAllUsesWith(stream);
  }
  for (BlockArgument parameter : kernel.getParameters())
    flattenParameter(parameter);
  flattenPrints(*body);

  Operation *terminator = body->getTerminator();
  builder.setInsertionPoint(terminator);
  for (Value result : terminator->getOperands())
    storeResult(item, result);
  func::ReturnOp::create(builder);
  terminator->erase();

  SmallVector<memref::AllocaOp> locals;
  body->walk([&](memref::AllocaOp local) { locals.push_back(local); });
  for (memref::AllocaOp local : locals)
    flattenLocal(local);

  function.setType(builder.getFunctionType(body->getArgumentTypes(), {}));
  kernel.erase();
}
