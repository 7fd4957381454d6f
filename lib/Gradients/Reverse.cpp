// The kernels of the modes `reverse` and `product`: their parameters, their
// results, and the weights from which a sweep starts (docs/reverse-mode.md).

#include "Modes.h"
#include "Reverse/Adjoints.h"
#include "Reverse/Destinations.h"
#include "Reverse/Sweep.h"
#include "Rules.h"
#include "kybos/Library/Effects.h"
#include "kybos/Transforms/Arrays.h"

using namespace mlir;

namespace kybos::ir {

static ArrayRef<int64_t> shapeOf(Value result) {
  auto row = dyn_cast<MemRefType>(result.getType());
  return row ? row.getShape() : ArrayRef<int64_t>();
}

static int64_t sizeOf(Value result) {
  return ShapedType::getNumElements(shapeOf(result));
}

namespace {

class Reverse {
public:
  Reverse(KernelOp kernel, const Activity &activity, GradientMethod method)
      : kernel(kernel), activity(activity), method(method),
        end(kernel.getBody().front().getTerminator()),
        results(end->getOperands()), builder(end->getLoc(), end) {}

  LogicalResult buildGradients();
  LogicalResult buildProduct();

private:
  /// Gives an element's weight, from its result's number, its indices, and its
  /// number among the elements of all results. Null stands for none.
  using Weigh = function_ref<Expr(size_t, ValueRange, Expr)>;

  Expr read(Value result, ValueRange indices);
  void forEachResultElement(function_ref<void(size_t, ValueRange, Expr)> body);
  Value repeatForEachElement();
  LogicalResult run(Sweep &sweep, Weigh weigh);
  void giveBack(ValueRange values, size_t ownCount);

  KernelOp kernel;
  const Activity &activity;
  GradientMethod method;
  Operation *end;
  /// A view, since a sweep replaces the loops that give them.
  OperandRange results;
  ImplicitLocOpBuilder builder;
  std::deque<Destination> destinations;
};

} // namespace

Expr Reverse::read(Value result, ValueRange indices) {
  if (isa<MemRefType>(result.getType()))
    result = memref::LoadOp::create(builder, result, indices);
  return {builder, result};
}

void Reverse::forEachResultElement(
    function_ref<void(size_t, ValueRange, Expr)> body) {
  int64_t first = 0;
  for (size_t r = 0; r < results.size(); first += sizeOf(results[r++]))
    forEachElement(builder, shapeOf(results[r]),
                   [&](ValueRange indices, Expr number) {
                     body(r, indices, number + first);
                   });
}

LogicalResult Reverse::run(Sweep &sweep, Weigh weigh) {
  Value total;
  if (activity.hasScores())
    total = memref::AllocaOp::create(builder,
                                     MemRefType::get({}, builder.getF64Type()));
  forEachResultElement([&](size_t r, ValueRange indices, Expr number) {
    Expr weight = weigh(r, indices, number);
    if (!weight.value())
      return;
    sweep.seed(results[r], indices, adjointOfWeight(weight));
    if (!total)
      return;
    bool isUnsigned = !!kernel.getResultAttr(r, KybosDialect::unsignedAttrName);
    Partial value{toDouble(read(results[r], indices), isUnsigned)};
    Expr term = value.applyGuarded(weight);
    memref::StoreOp::create(builder, read(total, {}) + term, total);
  });
  return sweep.run(total ? read(total, {}) : Expr(),
                   [&](memref::LoadOp load, Expr adjoint) {
                     for (Destination &destination : destinations)
                       if (destination.getInput() == load.getMemref())
                         destination.add(load.getIndices(), adjoint);
                   });
}

/// The first `ownCount` of the values stand for the kernel's own results.
void Reverse::giveBack(ValueRange values, size_t ownCount) {
  BitVector dropped(results.size(), true);
  dropped.reset(0, ownCount);
  end->setOperands(values);
  // Only a function whose type cannot change fails here.
  (void)kernel.eraseResults(dropped);
  for (Value value : values.drop_front(ownCount))
    (void)kernel.insertResult(kernel.getNumResults(), value.getType(), {});
}

/// A sweep uses up the tapes, so each one has a forward run of its own. This
/// leaves the builder after that run, and gives the sweep's number.
Value Reverse::repeatForEachElement() {
  int64_t count = 0;
  for (Value result : results)
    count += sizeOf(result);
  Block &body = *end->getBlock();
  Operation *first = &body.front();
  builder.setInsertionPointToStart(&body);
  Expr zero = intConstant(builder, 64, 0);
  Expr limit = zero.like(count), one = zero.like(1);
  builder.setInsertionPoint(end);
  if (count <= 1)
    return zero;
  auto loop = scf::ForOp::create(builder, zero, limit, one);
  loop.getBody()->getOperations().splice(
      loop.getBody()->begin(), body.getOperations(), first->getIterator(),
      loop->getIterator());
  builder.setInsertionPoint(loop.getBody()->getTerminator());
  return loop.getInductionVar();
}

LogicalResult Reverse::buildGradients() {
  Expr sweepNumber(builder, repeatForEachElement());
  bool isOnlySweep = builder.getInsertionBlock() == end->getBlock();
  Sweep sweep(kernel, activity, method, builder);
  SmallVector<Value> scalars;
  for (BlockArgument input : activity.getInputs())
    if (isa<MemRefType>(input.getType()))
      destinations.emplace_back(input, Destination::Kind::Tally, builder,
                                sweepNumber);
    else
      scalars.push_back(input);

  auto outside =
      ImplicitLocOpBuilder::atBlockBegin(end->getLoc(), end->getBlock());
  SmallVector<Value> outputs;
  auto addOutput = [&](Value like, Type element) {
    outputs.push_back(memref::AllocaOp::create(
        outside, MemRefType::get(shapeOf(like), element)));
  };
  for (Value result : results)
    addOutput(result, getElementTypeOrSelf(result));
  for (Value result : results)
    for (size_t d = 0; d < scalars.size(); ++d)
      addOutput(result, builder.getF64Type());

  // A replay may put a result's array back as it once was, so it is copied now.
  auto weigh = [&](size_t r, ValueRange indices, Expr number) {
    memref::StoreOp::create(builder, read(results[r], indices), outputs[r],
                            indices);
    Expr one = floatConstant(builder, builder.getF32Type(), 1);
    return isOnlySweep ? one
                       : select(equal(number, sweepNumber), one, one.like(0));
  };
  if (failed(run(sweep, weigh)))
    return failure();
  for (Destination &destination : destinations)
    destination.finish();
  // Adding 0 turns the -0 of an input that reaches no result into 0.
  Exprs derivatives;
  for (Value scalar : scalars)
    derivatives.push_back(toDouble(sweep.take(scalar), false) + 0);
  if (!scalars.empty())
    forEachResultElement([&](size_t r, ValueRange indices, Expr number) {
      when(equal(number, sweepNumber), [&] {
        for (auto [d, derivative] : llvm::enumerate(derivatives))
          memref::StoreOp::create(
              builder, derivative,
              outputs[results.size() + r * scalars.size() + d], indices);
      });
    });

  builder.setInsertionPoint(end);
  for (Value &output : outputs)
    if (shapeOf(output).empty())
      output = read(output, {});
  giveBack(outputs, results.size());
  return success();
}

LogicalResult Reverse::buildProduct() {
  SmallVector<Value> cotangents(results.size());
  // Scores serve only a loss that is linear, so the name tells the caller.
  StringRef role = activity.hasScores() ? "weight." : "cotangent.";
  for (auto [r, result] : llvm::enumerate(results)) {
    SmallVector<int64_t> shape{ShapedType::kDynamic};
    llvm::append_range(shape, shapeOf(result));
    if (Type element = getElementTypeOrSelf(result); isa<FloatType>(element))
      cotangents[r] = addParameter(kernel, MemRefType::get(shape, element),
                                   role + Twine(r));
  }
  Value first = addParameter(kernel, builder.getI64Type(), "cotangent.first");
  Expr row = Expr(builder, kernel.getArgument(0)) - Expr(builder, first);
  Sweep sweep(kernel, activity, method, builder);
  for (BlockArgument input : activity.getInputs())
    destinations.emplace_back(input, Destination::choose(input), builder);

  auto weigh = [&](size_t r, ValueRange indices, Expr) -> Expr {
    if (!cotangents[r])
      return {};
    SmallVector<Value> element{toIndex(row)};
    llvm::append_range(element, indices);
    Expr weight = read(cotangents[r], element);
    return asDerivativeOf(weight, weight.type());
  };
  if (failed(run(sweep, weigh)))
    return failure();
  SmallVector<Value> outputs;
  for (Destination &destination : destinations) {
    if (Value input = destination.getInput(); !isa<MemRefType>(input.getType()))
      destination.add({}, sweep.take(input));
    if (Value output = destination.finish())
      outputs.push_back(output);
  }
  giveBack(outputs, 0);
  return success();
}

LogicalResult differentiateInReverse(KernelOp kernel, const Activity &activity,
                                     GradientOp request) {
  bool isProduct = request.getMode() == GradientMode::Product;
  // A tally gains an axis for the results, and a cotangent one for the items.
  SmallVector<Value> widened(activity.getInputs());
  if (isProduct)
    widened = kernel.getBody().front().getTerminator()->getOperands();
  for (Value value : widened)
    if (std::ssize(shapeOf(value)) >= maxArrayRank)
      return emitError(value.getLoc(),
                       "in this mode the array may have at most ")
             << maxArrayRank - 1 << " axes; merge two of them";
  Reverse reverse(kernel, activity, request.getMethod());
  return isProduct ? reverse.buildProduct() : reverse.buildGradients();
}

} // namespace kybos::ir
