#include "CountedLoop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace kybos::ir {

/// The step and the place, which end each list of the loop's values.
static constexpr size_t counterCount = 2;

bool isDefinedIn(Operation *op, Value value) {
  // A block that is still being built has no op yet.
  Operation *owner = value.getParentBlock()->getParentOp();
  return owner && op->isAncestor(owner);
}

CountedLoop::CountedLoop(scf::WhileOp source, Value tapeLength)
    : tapeLength(tapeLength) {
  ImplicitLocOpBuilder builder(source.getLoc(), source);
  Value zero = intConstant(builder, 64, 0);
  SmallVector<Value> initial(source.getInits());
  SmallVector<Type> types(source.getResultTypes());
  initial.append(counterCount, zero);
  types.append(counterCount, zero.getType());
  loop = scf::WhileOp::create(builder, types, initial);
  loop.getBefore().takeBody(source.getBefore());
  loop.getAfter().takeBody(source.getAfter());
  source.replaceAllUsesWith(loop.getResults().drop_back(counterCount));
  source.erase();

  for (Region &phase : loop->getRegions())
    for (size_t i = 0; i < counterCount; ++i)
      phase.addArgument(zero.getType(), loop.getLoc());
  loop.getConditionOp().getArgsMutable().append(
      loop.getBeforeArguments().take_back(counterCount));
  builder.setInsertionPoint(loop.getYieldOp());
  Expr step = Expr(builder, getStep(loop.getAfterBody())) + 1;
  Expr place = Expr(builder, getPlace(loop.getAfterBody())) + 1;
  Expr wraps = equal(place, Expr(builder, tapeLength));
  loop.getYieldOp().getResultsMutable().append(
      {step, select(wraps, {builder, zero}, place)});
}

static Region &phaseOf(scf::WhileOp loop, Block *block) {
  while (block->getParentOp() != loop)
    block = block->getParentOp()->getBlock();
  return *block->getParent();
}

Value CountedLoop::getStep(Block *block) const {
  return phaseOf(loop, block).getArguments().take_back(counterCount).front();
}

Value CountedLoop::getPlace(Block *block) const {
  return phaseOf(loop, block).getArguments().back();
}

Value CountedLoop::getLastStep() const {
  return loop.getResults().take_back(counterCount).front();
}

Block::BlockArgListType CountedLoop::getState() const {
  return loop.getBeforeArguments().drop_back(counterCount);
}

/// Looks through the arguments of the second region.
Value CountedLoop::origin(Value value) const {
  auto argument = dyn_cast<BlockArgument>(value);
  return argument && argument.getOwner() == loop.getAfterBody()
             ? loop.getConditionOp().getArgs()[argument.getArgNumber()]
             : value;
}

/// What each step adds to an integer, if that is the same for all steps.
Value CountedLoop::findStride(BlockArgument carried) const {
  auto sum = origin(loop.getYieldOp().getOperand(carried.getArgNumber()))
                 .getDefiningOp<arith::AddIOp>();
  if (!sum || !isa<IntegerType>(carried.getType()) ||
      origin(sum.getLhs()) != carried || isDefinedIn(loop, sum.getRhs()))
    return {};
  return sum.getRhs();
}

bool CountedLoop::isPredictable(BlockArgument carried) const {
  return findStride(carried) ||
         origin(loop.getYieldOp().getOperand(carried.getArgNumber())) ==
             carried;
}

Value CountedLoop::predict(BlockArgument carried, Expr step) const {
  Expr first(step.builder(), loop.getInits()[carried.getArgNumber()]);
  Value stride = findStride(carried);
  if (!stride)
    return first;
  return first +
         resizeUnsigned(step, first.width()) * Expr(step.builder(), stride);
}

Exprs CountedLoop::repeat(ArrayRef<Expr> state, Expr first, Expr end) const {
  ImplicitLocOpBuilder &builder = first.builder();
  Exprs initial(state);
  initial.append({first, first.like(0)});
  auto copyStep = [&](ArrayRef<Expr> carried) {
    IRMapping copies;
    SmallVector<Value> values = unwrap(carried);
    for (Region &phase : loop->getRegions()) {
      copies.map(phase.getArguments(),
                 ArrayRef(values).take_back(phase.getNumArguments()));
      for (Operation &op : phase.front().without_terminator())
        builder.clone(op, copies);
      values = llvm::map_to_vector(
          phase.front().getTerminator()->getOperands(),
          [&](Value value) { return copies.lookupOrDefault(value); });
    }
    return wrap(builder, values);
  };
  Exprs last = repeatWhile(
      initial,
      [&](ArrayRef<Expr> carried) { return carried[state.size()] < end; },
      copyStep);
  last.truncate(state.size());
  return last;
}

} // namespace kybos::ir
