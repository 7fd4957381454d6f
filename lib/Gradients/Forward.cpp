// Forward mode. Each active value gets a tangent for each input that it depends
// on, and the kernel's own ops stay as they are, so its results keep their
// bits.

#include "Flow.h"
#include "Modes.h"
#include "Rules.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Passes.h"

using namespace mlir;

namespace kybos::ir {
namespace {

class Forward {
public:
  Forward(KernelOp kernel, const Activity &activity)
      : kernel(kernel), activity(activity), builder(kernel.getLoc(), kernel),
        directions(activity.getInputs().size()), scores(directions),
        elements(directions) {}

  void run();

private:
  /// A tangent that a branch or a loop passes on.
  struct Slot {
    size_t channel;
    size_t direction;
  };

  using Rule = decltype(&partialOf);

  void seed(BlockArgument input, size_t direction);
  SmallVector<Value> chain(Operation *op, Rule rule, Type type);
  void visit(Block &block);
  void visitPlain(Operation *op);
  void visitRegions(Operation *op);
  void visitLocal(memref::AllocaOp local);
  void visitLoad(memref::LoadOp load);
  void visitStore(memref::StoreOp store);
  void addScores(Operation *draw);
  Value estimate(unsigned result, size_t direction);

  /// Null where it is zero. That of a local array is an array.
  Value tangentOf(Value value, size_t direction) const {
    return tangents.lookup({value, direction});
  }
  Value tangentOrZero(Value value, size_t direction);
  Expr read(Value array, ValueRange indices = {}) {
    return {builder, memref::LoadOp::create(builder, array, indices)};
  }

  KernelOp kernel;
  const Activity &activity;
  ImplicitLocOpBuilder builder;
  size_t directions;
  DenseMap<std::pair<Value, size_t>, Value> tangents;
  /// For each direction that has any, a local that sums the scores so far.
  SmallVector<Value> scores;
  /// For each direction along an array, the parameter that names the element.
  SmallVector<Value> elements;
};

} // namespace

Value Forward::tangentOrZero(Value value, size_t direction) {
  if (Value tangent = tangentOf(value, direction))
    return tangent;
  return floatConstant(builder, derivativeType(value.getType()), 0);
}

void Forward::seed(BlockArgument input, size_t direction) {
  if (!isa<MemRefType>(input.getType())) {
    tangents[{input, direction}] =
        floatConstant(builder, derivativeType(input.getType()), 1);
    return;
  }
  auto name = builder.getStringAttr(getParameterName(input) + ".element");
  unsigned position = kernel.getNumArguments();
  // Only a function whose type cannot change fails here.
  (void)kernel.insertArgument(position, builder.getI64Type(), {},
                              NameLoc::get(name, input.getLoc()));
  elements[direction] = kernel.getArgument(position);
}

/// Builds an active operand's partial derivative once, and adds its product
/// with each of the operand's tangents to that direction's sum.
SmallVector<Value> Forward::chain(Operation *op, Rule rule, Type type) {
  SmallVector<Value> sums(directions);
  for (auto [number, operand] : llvm::enumerate(op->getOperands())) {
    std::optional<Partial> partial;
    for (auto [direction, sum] : llvm::enumerate(sums)) {
      Value tangent = tangentOf(operand, direction);
      if (!tangent)
        continue;
      if (!partial)
        partial = rule(op, number, wrap(builder, op->getOperands()),
                       {builder, op->getResult(0)});
      Expr term = asDerivativeOf(partial->apply({builder, tangent}), type);
      sum = sum ? Expr(builder, sum) + term : term;
    }
  }
  return sums;
}

void Forward::visitPlain(Operation *op) {
  Value result = op->getResult(0);
  SmallVector<Value> sums = chain(op, partialOf, result.getType());
  for (auto [direction, sum] : llvm::enumerate(sums))
    if (sum)
      tangents[{result, direction}] = sum;
}

void Forward::addScores(Operation *draw) {
  Type type = builder.getF64Type();
  SmallVector<Value> sums = chain(draw, scoreOf, type);
  for (auto [sum, score] : llvm::zip(sums, scores)) {
    if (!sum)
      continue;
    if (!score) {
      OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPointToStart(&kernel.getBody().front());
      score = memref::AllocaOp::create(builder, MemRefType::get({}, type));
    }
    memref::StoreOp::create(builder, read(score) + Expr(builder, sum), score);
  }
}

void Forward::visitLocal(memref::AllocaOp local) {
  MemRefType type = local.getType();
  for (size_t direction = 0; direction < directions; ++direction)
    if (activity.isActive(local, direction))
      tangents[{local, direction}] = memref::AllocaOp::create(
          builder,
          MemRefType::get(type.getShape(),
                          derivativeType(type.getElementType())),
          local.getDynamicSizes());
}

/// The row-major number of the element that a load reads.
static Expr elementOf(memref::LoadOp load, ImplicitLocOpBuilder &builder) {
  Expr element = intConstant(builder, 64, 0);
  for (auto [axis, operand] : llvm::enumerate(load.getIndices())) {
    Expr index = fromIndex(builder, operand);
    Expr extent =
        fromIndex(builder, memref::DimOp::create(builder, load.getMemRef(),
                                                 static_cast<int64_t>(axis)));
    element = element * extent + select(index < 0, index + extent, index);
  }
  return element;
}

void Forward::visitLoad(memref::LoadOp load) {
  for (size_t direction = 0; direction < directions; ++direction) {
    if (!activity.isActive(load, direction))
      continue;
    if (Value array = tangentOf(stripCasts(load.getMemRef()), direction)) {
      tangents[{load, direction}] = read(array, load.getIndices());
      continue;
    }
    Expr isChosen =
        equal(elementOf(load, builder), Expr(builder, elements[direction]));
    Expr one = floatConstant(builder, derivativeType(load.getType()), 1);
    tangents[{load, direction}] = select(isChosen, one, one.like(0));
  }
}

void Forward::visitStore(memref::StoreOp store) {
  for (size_t direction = 0; direction < directions; ++direction)
    if (Value array = tangentOf(stripCasts(store.getMemRef()), direction))
      memref::StoreOp::create(builder,
                              tangentOrZero(store.getValue(), direction), array,
                              store.getIndices());
}

void Forward::visitRegions(Operation *op) {
  SmallVector<Slot> slots;
  SmallVector<SmallVector<std::pair<Operation *, unsigned>, 2>> sources;
  SmallVector<Type> types(op->getResultTypes());
  SmallVector<std::tuple<unsigned, size_t, unsigned>> results;
  for (auto [number, channel] : llvm::enumerate(channelsOf(op))) {
    // An operand moves when its op gains another.
    auto &places = sources.emplace_back();
    for (OpOperand *source : channel.sources)
      places.emplace_back(source->getOwner(), source->getOperandNumber());
    for (size_t direction = 0; direction < directions; ++direction) {
      if (llvm::none_of(channel.targets, [&](Value target) {
            return activity.isActive(target, direction);
          }))
        continue;
      slots.push_back({number, direction});
      for (Value target : channel.targets) {
        Type type = derivativeType(target.getType());
        if (auto argument = dyn_cast<BlockArgument>(target)) {
          tangents[{target, direction}] =
              argument.getOwner()->addArgument(type, target.getLoc());
          continue;
        }
        results.emplace_back(cast<OpResult>(target).getResultNumber(),
                             direction, types.size());
        types.push_back(type);
      }
    }
  }

  for (Region &region : op->getRegions())
    for (Block &block : region)
      visit(block);
  builder.setInsertionPoint(op);
  builder.setLoc(op->getLoc());
  for (Slot slot : slots)
    for (auto [owner, number] : sources[slot.channel])
      owner->insertOperands(
          owner->getNumOperands(),
          tangentOrZero(owner->getOperand(number), slot.direction));
  if (results.empty())
    return;

  OperationState state(op->getLoc(), op->getName(), op->getOperands(), types,
                       op->getAttrs());
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *wider = builder.OpBuilder::create(state);
  op->replaceAllUsesWith(wider->getResults().take_front(op->getNumResults()));
  op->erase();
  for (auto [result, direction, tangent] : results)
    tangents[{wider->getResult(result), direction}] = wider->getResult(tangent);
}

void Forward::visit(Block &block) {
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(block.without_terminator()))) {
    builder.setInsertionPointAfter(op);
    builder.setLoc(op->getLoc());
    if (op->getNumRegions() != 0)
      visitRegions(op);
    else if (auto local = dyn_cast<memref::AllocaOp>(op))
      visitLocal(local);
    else if (auto load = dyn_cast<memref::LoadOp>(op))
      visitLoad(load);
    else if (auto store = dyn_cast<memref::StoreOp>(op))
      visitStore(store);
    else if (activity.isScored(op))
      addScores(op);
    else if (op->getNumResults() != 0 && !isa<memref::CastOp>(op) &&
             activity.isActive(op->getResult(0)))
      visitPlain(op);
  }
}

/// The item's term of the derivative of a result's mean.
Value Forward::estimate(unsigned result, size_t direction) {
  Value value = kernel.getBody().front().getTerminator()->getOperand(result);
  Value tangent = tangentOf(stripCasts(value), direction);
  bool isUnsigned =
      !!kernel.getResultAttr(result, KybosDialect::unsignedAttrName);
  auto row = dyn_cast<MemRefType>(value.getType());
  auto estimateAt = [&](ValueRange indices) {
    auto get = [&](Value whole) {
      return toDouble(row ? read(whole, indices) : Expr(builder, whole),
                      isUnsigned);
    };
    Expr sum = tangent ? get(tangent)
                       : floatConstant(builder, builder.getF64Type(), 0);
    return scores[direction] ? sum + get(value) * read(scores[direction]) : sum;
  };
  if (!row)
    return estimateAt({});

  Value estimates = memref::AllocaOp::create(
      builder, MemRefType::get(row.getShape(), builder.getF64Type()));
  auto index = [&](int64_t number) -> Value {
    return arith::ConstantIndexOp::create(builder, number);
  };
  SmallVector<Value> zeros(row.getRank(), index(0));
  SmallVector<Value> ones(row.getRank(), index(1));
  scf::buildLoopNest(builder, builder.getLoc(), zeros,
                     llvm::map_to_vector(row.getShape(), index), ones,
                     [&](OpBuilder &, Location, ValueRange indices) {
                       memref::StoreOp::create(builder, estimateAt(indices),
                                               estimates, indices);
                     });
  return estimates;
}

void Forward::run() {
  Block &body = kernel.getBody().front();
  builder.setInsertionPointToStart(&body);
  for (auto [direction, input] : llvm::enumerate(activity.getInputs()))
    seed(input, direction);
  visit(body);

  Operation *end = body.getTerminator();
  builder.setInsertionPoint(end);
  builder.setLoc(end->getLoc());
  for (unsigned result : llvm::seq(kernel.getNumResults()))
    for (size_t direction = 0; direction < directions; ++direction) {
      Value derivative = estimate(result, direction);
      end->insertOperands(end->getNumOperands(), derivative);
      (void)kernel.insertResult(kernel.getNumResults(), derivative.getType(),
                                {});
    }
}

void differentiateForward(KernelOp kernel, const Activity &activity) {
  Forward(kernel, activity).run();
}

} // namespace kybos::ir
