// A loop outside all others fills its tape as the kernel first runs it. A loop
// inside another is run again for that, when the outer step is undone.

#include "Adjoints.h"
#include "Sweep.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Pinning.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace kybos::ir {

static scf::ForOp asPlainCount(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  return loop && !loop.getUnsignedCmp() && matchPattern(loop.getStep(), m_One())
             ? loop
             : scf::ForOp();
}

/// One step more than its trips, since the last only tests the counter.
static Expr countSteps(ImplicitLocOpBuilder &builder, scf::ForOp loop) {
  auto widen = [&](Value bound) {
    return bound.getType().isIndex() ? fromIndex(builder, bound)
                                     : resizeSigned({builder, bound}, 64);
  };
  Expr lower = widen(loop.getLowerBound()), upper = widen(loop.getUpperBound());
  return signedMax(upper, lower) - lower + 1;
}

static std::optional<int64_t> findKnownSteps(scf::ForOp loop) {
  APInt lower, upper;
  if (!loop || !matchPattern(loop.getLowerBound(), m_ConstantInt(&lower)) ||
      !matchPattern(loop.getUpperBound(), m_ConstantInt(&upper)))
    return std::nullopt;
  return (upper.sgt(lower) ? (upper - lower).getLimitedValue(INT32_MAX) : 0) +
         1;
}

/// The local arrays that must be as they were, for the loop to run again.
Sweep::Values Sweep::findStaleArrays(Operation *loop) const {
  llvm::SetVector<Value> arrays;
  loop->walk([&](memref::LoadOp load) {
    if (overwritten.contains(load.getMemref()))
      arrays.insert(load.getMemref());
  });
  return {arrays.begin(), arrays.end()};
}

scf::WhileOp Sweep::asWhile(Operation *op) {
  auto counting = dyn_cast<scf::ForOp>(op);
  if (!counting) {
    for (Value result : op->getResults())
      active.erase(result);
    return cast<scf::WhileOp>(op);
  }
  SmallVector<bool> isCarried{false};
  for (auto [argument, result] :
       llvm::zip(counting.getRegionIterArgs(), counting.getResults()))
    isCarried.push_back(isActive(argument) || isActive(result));
  forget(op);
  Block::iterator after = std::next(op->getIterator());
  convertToWhile(counting);
  auto loop = cast<scf::WhileOp>(*std::prev(after));
  for (Region &phase : loop->getRegions())
    for (auto [argument, carries] : llvm::zip(phase.getArguments(), isCarried))
      if (carries)
        active.insert(argument);
  return loop;
}

/// `given` has the adjoints of the active state that the step left, and then
/// those of the captures. `ofResults` has a place for each result of the loop.
Exprs Sweep::undoStep(const CountedLoop &counted, Expr isLast,
                      ArrayRef<Value> ofResults, ValueRange captures,
                      ArrayRef<Expr> given) {
  scf::WhileOp loop = counted.get();
  Values state, passed, received;
  for (Value carried : counted.getState())
    if (isActive(carried))
      state.push_back(carried);
  SmallVector<Value> atExit;
  for (auto [value, argument, adjoint] :
       llvm::zip(loop.getConditionOp().getArgs(), loop.getAfterArguments(),
                 ofResults))
    if (isActive(value) && (adjoint || isActive(argument))) {
      passed.push_back(value);
      received.push_back(argument);
      atExit.push_back(adjoint ? adjoint : noAdjoint(builder, value.getType()));
    }
  ArrayRef<Expr> ofCaptures = given.drop_front(state.size());
  llvm::append_range(atExit, ofCaptures);
  llvm::append_range(received, captures);

  Exprs between = branch(
      isLast, [&] { return wrap(builder, atExit); },
      [&] {
        setAll(captures, ofCaptures);
        for (auto [carried, adjoint] : llvm::zip(state, given))
          add(loop.getYieldOp().getOperand(
                  cast<BlockArgument>(carried).getArgNumber()),
              adjoint);
        return undoBlock(*loop.getAfterBody(), received);
      });
  setAll(captures, ArrayRef(between).drop_front(passed.size()));
  for (auto [value, adjoint] : llvm::zip(passed, between))
    add(value, adjoint);
  llvm::append_range(state, captures);
  return undoBlock(*loop.getBeforeBody(), state);
}

void Sweep::undoLoop(Operation *op) {
  Values captures = findCaptures(op), arrays = findStaleArrays(op), ofResults;
  if (isa<scf::ForOp>(op))
    ofResults.emplace_back();
  for (Value result : op->getResults())
    ofResults.push_back(adjoints.contains(result) ? take(result) : Value());
  scf::ForOp plain = asPlainCount(op);
  Expr knownCount = plain ? countSteps(builder, plain) : Expr();
  std::optional<int64_t> knownSteps = findKnownSteps(plain);

  // A copy stays in the outer loop, since the analysis knows the original.
  Operation *copy = nullptr, *beforeSecondRun = nullptr;
  if (tape->isInLoop()) {
    copy = OpBuilder(op).clone(*op);
    op->replaceAllUsesWith(copy);
    beforeSecondRun = intConstant(builder, 1, 0).value().getDefiningOp();
    op->moveAfter(beforeSecondRun);
  }
  Rewinder &rewinder =
      loops.emplace_back(kernel, asWhile(op), knownSteps, streamWords);
  const CountedLoop &loop = rewinder.getLoop();

  Values initial;
  Exprs given;
  for (BlockArgument carried : loop.getState())
    if (isActive(carried)) {
      initial.push_back(loop.get().getInits()[carried.getArgNumber()]);
      given.push_back(take(carried));
    }
  given.append(takeAll(captures));
  given = rewinder.rewind(
      plain ? knownCount : Expr(builder, loop.getLastStep()) + 1, arrays, given,
      [&](Tape &ofLoop, Expr isLast, ArrayRef<Expr> later) {
        llvm::SaveAndRestore inner(tape, &ofLoop);
        return undoStep(loop, isLast, ofResults, captures, later);
      });
  setAll(captures, ArrayRef(given).drop_front(initial.size()));
  for (auto [value, adjoint] : llvm::zip(initial, given))
    add(value, adjoint);
  if (!copy)
    return;

  // A loop that only moves numbers about, such as a copy, needs no second run.
  if (plain && rewinder.getBytesPerStep() == 0) {
    loop.get().walk([&](Operation *inner) { forget(inner); });
    return loop.get().erase();
  }
  ImplicitLocOpBuilder forward(copy->getLoc(), copy);
  ImplicitLocOpBuilder backward(copy->getLoc(), beforeSecondRun);
  for (Value array : arrays)
    tape->carry(array, forward, backward);
}

} // namespace kybos::ir
