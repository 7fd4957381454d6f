#include "Tape.h"

using namespace mlir;

namespace kybos::ir {

/// Whether the op would give the same value later. A draw would too, but costs
/// more than its place on the tape.
static bool isRepeatable(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return !load.getMemref().getDefiningOp<memref::AllocaOp>();
  return op->getNumResults() == 1 && op->getNumRegions() == 0 &&
         isMemoryEffectFree(op);
}

static bool isCheap(Operation *op) {
  return isa<StopGradientOp>(op) ||
         (isa<arith::ArithDialect>(op->getDialect()) &&
          !isa<arith::DivFOp, arith::RemFOp, arith::DivSIOp, arith::DivUIOp,
               arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp,
               arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FPToSIOp,
               arith::FPToUIOp>(op));
}

static bool isIn(Block &block, OpOperand &use) {
  return block.findAncestorOpInBlock(*use.getOwner()) != nullptr;
}

static bool isUsedIn(Block &block, Value value) {
  return llvm::any_of(value.getUses(),
                      [&](OpOperand &use) { return isIn(block, use); });
}

Tape::Tape(Rack &rack, const CountedLoop &loop, Value step, Value place)
    : rack(rack), loop(&loop), step(step), place(place) {
  for (BlockArgument carried : loop.getState())
    if (loop.isPredictable(carried))
      free.insert(carried);
  scf::WhileOp op = loop.get();
  findFreeValues(*op.getBeforeBody());
  for (auto [argument, given] :
       llvm::zip(op.getAfterArguments(), op.getConditionOp().getArgs()))
    if (isFree(given))
      free.insert(argument);
  findFreeValues(*op.getAfterBody());
}

bool Tape::isFree(Value value) const {
  return free.contains(value) || !isDefinedIn(loop->get(), value);
}

void Tape::findFreeValues(Block &block) {
  for (Operation &op : block) {
    if (isa<scf::IfOp>(op))
      for (Region &side : op.getRegions())
        for (Block &inner : side)
          findFreeValues(inner);
    if (isRepeatable(&op) &&
        llvm::all_of(op.getOperands(), [&](Value x) { return isFree(x); }))
      free.insert(op.getResult(0));
  }
}

/// It is, if that takes little time and no more of the tape.
bool Tape::isWorthRecomputing(Operation *op, Block &backward) const {
  if (!loop || !isRepeatable(op))
    return false;
  if (isFree(op->getResult(0)))
    return true;
  llvm::SmallDenseSet<Value> unknown;
  int64_t bytes = 0;
  for (Value operand : op->getOperands())
    if (!isFree(operand) && !isUsedIn(backward, operand) &&
        unknown.insert(operand).second)
      bytes += rack.bytesOf(operand.getType());
  return isCheap(op) && bytes <= rack.bytesOf(op->getResult(0).getType());
}

Value Tape::carry(Value value, ImplicitLocOpBuilder &forward,
                  ImplicitLocOpBuilder &backward) {
  Shelf shelf = rack.add(value);
  if (!loop) {
    shelf.put(intConstant(forward, 64, 0), value);
    return shelf.take(intConstant(backward, 64, 0));
  }
  shelf.put({forward, loop->getPlace(forward.getInsertionBlock())}, value);
  return shelf.take({backward, place});
}

/// What it builds may use values that come earlier in the forward code.
Value Tape::rebuild(Value value, Block &backward) {
  ImplicitLocOpBuilder builder(value.getLoc(), value.getContext());
  builder.setInsertionPointToStart(&backward);
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    scf::WhileOp op = loop->get();
    if (argument.getOwner() == op.getAfterBody())
      return op.getConditionOp().getArgs()[argument.getArgNumber()];
    if (isFree(argument))
      return loop->predict(argument, {builder, step});
  } else if (isWorthRecomputing(value.getDefiningOp(), backward)) {
    return builder.clone(*value.getDefiningOp())->getResult(0);
  }
  ImplicitLocOpBuilder forward(value.getLoc(), value.getContext());
  forward.setInsertionPointAfterValue(value);
  return carry(value, forward, builder);
}

void Tape::recall(Block &forward, Block &backward) {
  SmallVector<Value> values(forward.getArguments());
  for (Operation &op : forward)
    llvm::append_range(values, op.getResults());
  for (Value value : llvm::reverse(values))
    if (isUsedIn(backward, value))
      value.replaceUsesWithIf(rebuild(value, backward), [&](OpOperand &use) {
        return isIn(backward, use);
      });
}

} // namespace kybos::ir
