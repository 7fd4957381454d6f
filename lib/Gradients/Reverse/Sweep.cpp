// Straight code, arrays and branches. SweepLoops.cpp has the rest.

#include "Sweep.h"

#include "Adjoints.h"
#include "Budget.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Engines.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace kybos::ir {

static void fill(Value array, Expr value) {
  forEachElement(value.builder(), cast<MemRefType>(array.getType()).getShape(),
                 [&](ValueRange indices, Expr) {
                   memref::StoreOp::create(value.builder(), value, array,
                                           indices);
                 });
}

Sweep::Sweep(KernelOp kernel, const Activity &activity, GradientMethod method,
             ImplicitLocOpBuilder &builder)
    : kernel(kernel), method(method), builder(builder),
      streamWords(findStateWords(kernel)) {
  findActive(activity);
  Block &top = *builder.getInsertionBlock();
  hoist(top);
  for (Operation &op :
       llvm::make_range(top.begin(), builder.getInsertionPoint()))
    forwardOps.push_back(&op);
  for (Operation *op : forwardOps) {
    auto local = dyn_cast<memref::AllocaOp>(op);
    if (!local || !isActive(local))
      continue;
    Expr none = noAdjoint(builder, local.getType().getElementType());
    shadows[local] = memref::AllocaOp::create(
        builder, MemRefType::get(local.getType().getShape(), none.type()));
    fill(shadows[local], none);
  }
}

/// The analysis knows only the ops that the kernel has before it is changed.
void Sweep::findActive(const Activity &activity) {
  auto note = [&](ValueRange values) {
    for (Value value : values)
      if (isa<FloatType>(getElementTypeOrSelf(value)) &&
          activity.isActive(value))
        active.insert(value);
  };
  kernel.walk([&](Operation *op) {
    note(op->getResults());
    for (Region &region : op->getRegions())
      note(region.getArguments());
    if (activity.isScored(op))
      scored.insert(op);
  });
}

/// Brings constants and arrays into scope for the backward code.
void Sweep::hoist(Block &top) {
  SmallVector<Operation *> ops;
  top.walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops) {
    if (auto alias = dyn_cast<memref::CastOp>(op)) {
      alias.replaceAllUsesWith(alias.getSource());
      forget(op);
      op->erase();
    } else if (isa<DebugPrintOp>(op)) {
      // A replay would print it again.
      op->erase();
    } else if (isa<arith::ConstantOp, memref::GetGlobalOp, memref::AllocaOp>(
                   op) &&
               op->getBlock() != &top) {
      if (auto local = dyn_cast<memref::AllocaOp>(op)) {
        ImplicitLocOpBuilder here(op->getLoc(), op);
        fill(local, zeroOf(here, local.getType().getElementType()));
      }
      op->moveBefore(&top, top.begin());
    }
  }
}

/// For an op that is about to be erased, since a new one may get its address.
void Sweep::forget(Operation *op) {
  for (Value result : op->getResults())
    active.erase(result);
  for (Region &region : op->getRegions())
    for (Value argument : region.getArguments())
      active.erase(argument);
  scored.erase(op);
}

bool Sweep::movesAdjoints(Operation *op) const {
  auto moves = [&](Operation *each) {
    auto store = dyn_cast<memref::StoreOp>(each);
    bool does = store ? isActive(store.getMemref())
                      : scored.contains(each) ||
                            llvm::any_of(each->getResults(), [&](Value value) {
                              return isActive(value);
                            });
    return does ? WalkResult::interrupt() : WalkResult::advance();
  };
  return op->walk<WalkOrder::PreOrder>(moves).wasInterrupted();
}

/// The numbers from outside a branch or a loop whose adjoints it may change.
Sweep::Values Sweep::findCaptures(Operation *op) const {
  llvm::SetVector<Value> captures;
  op->walk([&](Operation *user) {
    for (Value operand : user->getOperands())
      if (user != op && isActive(operand) &&
          isa<FloatType>(operand.getType()) && !isDefinedIn(op, operand))
        captures.insert(operand);
  });
  return {captures.begin(), captures.end()};
}

void Sweep::add(Value value, Expr adjoint) {
  if (!isActive(value) || !adjoint.value())
    return;
  adjoint = asDerivativeOf(adjoint, value.getType());
  Value &sum = adjoints[value];
  sum = sum ? Expr(builder, sum) + adjoint : adjoint;
}

Expr Sweep::take(Value value) {
  Value adjoint = adjoints.lookup(value);
  adjoints.erase(value);
  return adjoint ? Expr(builder, adjoint) : noAdjoint(builder, value.getType());
}

Exprs Sweep::takeAll(ValueRange values) {
  return llvm::map_to_vector<4>(values, [&](Value x) { return take(x); });
}

void Sweep::setAll(ValueRange values, ArrayRef<Expr> given) {
  for (auto [value, adjoint] : llvm::zip_equal(values, given))
    adjoints[value] = adjoint;
}

void Sweep::seed(Value result, ValueRange indices, Expr weight) {
  Value shadow = shadows.lookup(result);
  if (!shadow)
    return add(result, weight);
  Expr sum(builder, memref::LoadOp::create(builder, shadow, indices));
  memref::StoreOp::create(builder, sum + asDerivativeOf(weight, sum.type()),
                          shadow, indices);
}

LogicalResult Sweep::run(Expr weightedSum, Deposit ofInputs) {
  total = weightedSum;
  deposit = ofInputs;
  Rack rack(kernel, streamWords);
  Tape outsideLoops(rack);
  tape = &outsideLoops;
  for (Operation *op : llvm::reverse(forwardOps)) {
    op->walk(
        [&](memref::StoreOp store) { overwritten.insert(store.getMemref()); });
    undo(op);
  }
  tape = nullptr;
  builder.setLoc(kernel.getLoc());
  return shareMemory(kernel, loops);
}

void Sweep::undo(Operation *op) {
  if (!movesAdjoints(op))
    return;
  builder.setLoc(op->getLoc());
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](memref::LoadOp load) { undoLoad(load); })
      .Case([&](memref::StoreOp store) { undoStore(store); })
      .Case([&](scf::IfOp choice) { undoBranch(choice); })
      .Case<scf::ForOp, scf::WhileOp>([&](auto) { undoLoop(op); })
      .Default([&](Operation *) { undoArithmetic(op); });
}

void Sweep::undoArithmetic(Operation *op) {
  bool isScored = scored.contains(op);
  Expr result(builder, op->getResult(0));
  if (!isScored && !adjoints.contains(result))
    return;
  Expr adjoint = isScored ? total : take(result);
  Exprs operands = wrap(builder, op->getOperands());
  for (auto [number, operand] : llvm::enumerate(op->getOperands())) {
    if (!isActive(operand))
      continue;
    Dependence dependence = dependenceOf(op, number, method);
    if (dependence == Dependence::Scored)
      add(operand, pullBackScore(scoreOf(op, number, operands, result), total));
    else if (dependence == Dependence::Smooth)
      add(operand,
          pullBack(partialOf(op, number, operands, result), result, adjoint));
  }
}

void Sweep::undoLoad(memref::LoadOp load) {
  if (!adjoints.contains(load))
    return;
  if (shadows.contains(load.getMemref()))
    seed(load.getMemref(), load.getIndices(), take(load));
  else
    deposit(load, take(load));
}

/// What the element held before the store has no effect after it.
void Sweep::undoStore(memref::StoreOp store) {
  Value shadow = shadows.at(store.getMemref());
  ValueRange indices = store.getIndices();
  if (isActive(store.getValue()))
    add(store.getValue(),
        {builder, memref::LoadOp::create(builder, shadow, indices)});
  memref::StoreOp::create(builder,
                          noAdjoint(builder, getElementTypeOrSelf(shadow)),
                          shadow, indices);
}

/// Fills the builder's block, once the block's last values have their adjoints.
/// It gives the adjoints of `wanted`.
Exprs Sweep::undoBlock(Block &block, ValueRange wanted) {
  auto ops = llvm::map_to_vector(block.without_terminator(),
                                 [](Operation &op) { return &op; });
  for (Operation *op : llvm::reverse(ops))
    undo(op);
  Exprs taken = takeAll(wanted);

  // What a rule built in vain must not put its operands on the tape.
  Block &backward = *builder.getInsertionBlock();
  DenseSet<Operation *> given;
  for (Expr adjoint : taken)
    given.insert(adjoint.value().getDefiningOp());
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(backward)))
    if (!given.contains(&op) && isOpTriviallyDead(&op) &&
        !isa<scf::WhileOp>(op) && !isa<scf::IfOp>(op))
      op.erase();
  tape->recall(block, backward);
  return taken;
}

void Sweep::undoBranch(scf::IfOp choice) {
  Values captures = findCaptures(choice);
  Exprs before = takeAll(captures), ofResults;
  for (Value result : choice.getResults())
    ofResults.push_back(adjoints.contains(result) ? take(result) : Expr());
  auto undoSide = [&](Region &side) {
    if (side.empty())
      return before;
    setAll(captures, before);
    for (auto [value, adjoint] :
         llvm::zip(side.front().getTerminator()->getOperands(), ofResults))
      add(value, adjoint);
    return undoBlock(side.front(), captures);
  };
  setAll(captures, branch(
                       {builder, choice.getCondition()},
                       [&] { return undoSide(choice.getThenRegion()); },
                       [&] { return undoSide(choice.getElseRegion()); }));
}

} // namespace kybos::ir
