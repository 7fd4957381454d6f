#include "Affine.h"
#include "LoopBuilder.h"
#include "mlir/Dialect/Affine/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/FuncBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Linalg/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace kybos::ir {
#define GEN_PASS_DEF_IMPORTTENSORS
#include "kybos/Import/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

/// Only a source with tensors pays for what bufferization needs.
static void prepareForTensors(MLIRContext *context, tensor::TensorDialect *) {
  DialectRegistry models;
  arith::registerBufferizableOpInterfaceExternalModels(models);
  // An MLIR with assertions insists on these, though no call has tensors.
  bufferization::func_ext::registerBufferizableOpInterfaceExternalModels(
      models);
  linalg::registerBufferizableOpInterfaceExternalModels(models);
  scf::registerBufferizableOpInterfaceExternalModels(models);
  tensor::registerBufferizableOpInterfaceExternalModels(models);
  tensor::registerInferTypeOpInterfaceExternalModels(models);
  affine::registerValueBoundsOpInterfaceExternalModels(models);
  arith::registerValueBoundsOpInterfaceExternalModels(models);
  linalg::registerValueBoundsOpInterfaceExternalModels(models);
  memref::registerValueBoundsOpInterfaceExternalModels(models);
  scf::registerValueBoundsOpInterfaceExternalModels(models);
  tensor::registerValueBoundsOpInterfaceExternalModels(models);
  context->appendDialectRegistry(models);
  context->loadDialect<bufferization::BufferizationDialect,
                       linalg::LinalgDialect>();
}

void kybos::ir::registerLinalg(DialectRegistry &registry) {
  registry.insert<bufferization::BufferizationDialect, linalg::LinalgDialect,
                  tensor::TensorDialect>();
  registry.addExtension(prepareForTensors);
}

static MemRefType bufferType(Type tensor) {
  auto type = cast<RankedTensorType>(tensor);
  return MemRefType::get(type.getShape(), type.getElementType());
}

static Value toTensor(ImplicitLocOpBuilder &builder, Value buffer) {
  return bufferization::ToTensorOp::create(
      builder, memref::getTensorTypeFromMemRefType(buffer.getType()), buffer,
      /*restrict=*/true, /*writable=*/true);
}

/// MLIR can take it apart only on tensors.
static LogicalResult decompose(linalg::SoftmaxOp softmax) {
  LoopBuilder builder(softmax);
  Value buffer;
  if (isa<MemRefType>(softmax.getInput().getType())) {
    buffer = softmax.getOutput();
    // The input may be the output, which must not change while it is read.
    Value input = toTensor(builder, builder.snapshot(softmax.getInput()));
    auto onTensors = linalg::SoftmaxOp::create(builder, input.getType(), input,
                                               input, softmax.getDimension());
    softmax.erase();
    softmax = onTensors;
    builder.setInsertionPoint(softmax);
  }
  // It writes its output before it has finished with its input.
  softmax.getOutputMutable().set(tensor::EmptyOp::create(
      builder,
      tensor::getMixedSizes(builder, softmax.getLoc(), softmax.getOutput()),
      getElementTypeOrSelf(softmax.getOutput())));
  FailureOr<SmallVector<Value>> results = softmax.decomposeOperation(builder);
  if (failed(results))
    return softmax.emitOpError("could not be taken apart; write its steps");
  Value result = results->front();
  if (buffer)
    bufferization::MaterializeInDestinationOp::create(
        builder, TypeRange(), result, buffer, false, /*writable=*/true);
  else
    softmax.getResult().front().replaceAllUsesWith(
        builder.createOrFold<tensor::CastOp>(
            softmax.getResult().front().getType(), result));
  softmax.erase();
  return success();
}

static LogicalResult decompose(Operation *op) {
  if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op))
    return decompose(softmax);
  IRRewriter rewriter(op);
  auto pack = dyn_cast<linalg::PackOp>(op);
  if (op->getNumResults() == 0 ||
      (pack
           ? failed(linalg::lowerPack(rewriter, pack))
           : failed(linalg::lowerUnPack(rewriter, cast<linalg::UnPackOp>(op)))))
    return op->emitOpError("needs tensors and constant tiles; else write it as "
                           "a pad, a reshape and a transpose");
  return success();
}

/// A table would store every element.
static void expandSplat(arith::ConstantOp constant) {
  auto splat = dyn_cast<SplatElementsAttr>(constant.getValue());
  if (!splat || !isa<TensorType>(splat.getType()) || isOnDevice(constant) ||
      splat.size() <= 1024 || !splat.getElementType().isIntOrIndexOrFloat())
    return;
  LoopBuilder builder(constant);
  Value element =
      arith::ConstantOp::create(builder, splat.getSplatValue<TypedAttr>());
  constant.replaceAllUsesWith(
      tensor::SplatOp::create(builder, element, splat.getType()).getResult());
  constant.erase();
}

/// Bufferization does not know kybos.context, so only buffers may leave one.
static void yieldBuffers(ContextOp context) {
  for (auto [result, yielded] :
       llvm::zip(context.getResults(),
                 context.getBody()->getTerminator()->getOpOperands())) {
    if (!isa<RankedTensorType>(result.getType()))
      continue;
    LoopBuilder builder(yielded.getOwner());
    MemRefType type = bufferType(result.getType());
    Value own = bufferization::AllocTensorOp::create(
        builder, cast<RankedTensorType>(result.getType()), {}, yielded.get());
    yielded.set(bufferization::ToBufferOp::create(builder, type, own));
    result.setType(type);
    builder.setInsertionPointAfter(context);
    Value tensor = toTensor(builder, result);
    result.replaceAllUsesExcept(tensor, tensor.getDefiningOp());
  }
}

static Value copyInto(ImplicitLocOpBuilder &builder, Value from, Value to) {
  return linalg::CopyOp::create(builder, from, to).getResult(0);
}

/// A kernel cannot choose an array at run time, so each result of a loop or a
/// branch gets one place, which every path fills.
static void fixPlaces(Operation *op) {
  for (OpResult result : op->getResults()) {
    auto type = dyn_cast<RankedTensorType>(result.getType());
    auto loop = dyn_cast<scf::ForOp>(op);
    if (!type || (!loop && !type.hasStaticShape()))
      continue;
    LoopBuilder builder(op);
    Value place = loop ? Value(loop.getRegionIterArg(result.getResultNumber()))
                       : tensor::EmptyOp::create(builder, type, ValueRange());
    for (Region &region : op->getRegions()) {
      Operation *yield = region.front().getTerminator();
      OpOperand &yielded = yield->getOpOperand(result.getResultNumber());
      builder.setInsertionPoint(yield);
      yielded.set(copyInto(builder, yielded.get(), place));
    }
  }
}

static void fixWhilePlaces(scf::WhileOp loop) {
  LoopBuilder builder(loop.getYieldOp());
  for (auto [forwarded, place] :
       llvm::zip(loop.getConditionOp().getArgs(), loop.getAfterArguments()))
    if (auto state = dyn_cast<BlockArgument>(forwarded);
        state && state.getOwner() == loop.getBeforeBody() &&
        isa<RankedTensorType>(state.getType())) {
      OpOperand &next = loop.getYieldOp()->getOpOperand(state.getArgNumber());
      next.set(copyInto(builder, next.get(), place));
    }
}

/// It has no form on memrefs, but arith's has.
static void replaceBitcast(tensor::BitcastOp cast) {
  LoopBuilder builder(cast);
  cast.replaceAllUsesWith(
      arith::BitcastOp::create(builder, cast.getType(), cast.getSource())
          .getResult());
  cast.erase();
}

/// A host program's loops and branches pass on whole buffers, and no view or
/// table.
static void copyViews(Operation *op) {
  for (OpOperand &use : op->getOpOperands()) {
    auto type = dyn_cast<RankedTensorType>(use.get().getType());
    Value source = use.get();
    while (auto cast = source.getDefiningOp<tensor::CastOp>())
      source = cast.getSource();
    if (!type ||
        !isa_and_nonnull<tensor::ExtractSliceOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, tensor::ReshapeOp,
                         arith::ConstantOp>(source.getDefiningOp()))
      continue;
    LoopBuilder builder(op);
    use.set(bufferization::AllocTensorOp::create(builder, type, {}, use.get()));
  }
}

/// Lifting branches leaves these on paths that never read the tensor.
static void defineTensor(ub::PoisonOp poison) {
  auto type = dyn_cast<RankedTensorType>(poison.getType());
  if (!type)
    return;
  LoopBuilder builder(poison);
  Values sizes(type.getNumDynamicDims(), builder.constant(0));
  poison.replaceAllUsesWith(
      tensor::EmptyOp::create(builder, type, sizes).getResult());
  poison.erase();
}

static bool hasTensors(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

static WalkResult checkBufferizable(Operation *op) {
  if (auto view = dyn_cast<bufferization::ToTensorOp>(op);
      view && !view.getRestrict())
    return view.emitOpError(
        "needs 'restrict', your word that no other tensor shares the memory");
  if (hasTensors(op) && (!isa<bufferization::BufferizableOpInterface>(op) ||
                         isa<func::FuncDialect>(op->getDialect())))
    return op->emitOpError("has no form on memrefs; write it with "
                           "'linalg.generic' and 'tensor.extract'");
  return WalkResult::advance();
}

static LogicalResult bufferize(ModuleOp module) {
  for (Operation *op :
       collect<linalg::SoftmaxOp, linalg::PackOp, linalg::UnPackOp>(module))
    if (failed(decompose(op)))
      return failure();
  module.walk(replaceBitcast);
  RewritePatternSet patterns(module.getContext());
  linalg::populateElementwiseToLinalgConversionPatterns(patterns);
  walkAndApplyPatterns(module, std::move(patterns));
  module.walk(defineTensor);
  module.walk(expandSplat);
  module.walk(yieldBuffers);
  for (Operation *op :
       collect<arith::SelectOp, scf::ForOp, scf::IfOp, scf::WhileOp,
               scf::YieldOp, scf::ConditionOp>(module))
    if (!isOnDevice(op))
      copyViews(op);
    else if (isa<scf::ForOp, scf::IfOp>(op))
      fixPlaces(op);
    else if (auto loop = dyn_cast<scf::WhileOp>(op))
      fixWhilePlaces(loop);
  if (module.walk(checkBufferizable).wasInterrupted())
    return failure();

  bufferization::OneShotBufferizationOptions options;
  options.allowReturnAllocsFromLoops = true;
  options.bufferAlignment = 0;
  bufferization::BufferizationState state;
  if (failed(bufferization::runOneShotBufferize(module, options, state)))
    return failure();
  return lowerAffine(module);
}

namespace {
struct ImportTensorsPass
    : kybos::ir::impl::ImportTensorsBase<ImportTensorsPass> {
  void runOnOperation() override {
    if (!getContext().getLoadedDialect<tensor::TensorDialect>())
      return markAllAnalysesPreserved();
    if (failed(bufferize(getOperation())))
      signalPassFailure();
  }
};
} // namespace
