#include "Faults.h"
#include "Flow.h"
#include "Paths.h"
#include "kybos/Transforms/Passes.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace kybos::ir {

using Uses = llvm::SetVector<OpOperand *>;

/// The uses of streams from which a position is passed on to one of the draws.
static Uses findUsesLeadingTo(KernelOp kernel,
                              function_ref<bool(Operation *)> isWanted) {
  DenseMap<Value, SmallVector<OpOperand *, 2>> sources;
  Uses uses;
  kernel.walk([&](Operation *op) {
    for (const Channel &channel : channelsOf(op))
      for (Value target : channel.targets)
        sources[target] = channel.sources;
    if (isa<arith::SelectOp>(op))
      sources[op->getResult(0)] = {&op->getOpOperand(1), &op->getOpOperand(2)};
    if (!isa<DrawOpInterface>(op))
      return;
    sources[op->getResult(1)] = {&op->getOpOperand(0)};
    if (isWanted(op))
      uses.insert(&op->getOpOperand(0));
  });
  for (size_t next = 0; next < uses.size(); ++next)
    uses.insert_range(sources[uses[next]->get()]);
  return uses;
}

/// The loops that are round a use, but not round the stream's definition.
static SmallVector<Operation *> loopsRound(OpOperand &use) {
  SmallVector<Operation *> loops;
  Operation *definer = use.get().getParentRegion()->getParentOp();
  for (Operation *op = use.getOwner()->getParentOp(); op != definer;
       op = op->getParentOp())
    if (isa<scf::ForOp, scf::WhileOp>(op))
      loops.push_back(op);
  return loops;
}

static bool isRepeated(OpOperand &use) {
  return llvm::any_of(loopsRound(use), [&](Operation *loop) {
    return !Path(use.getOwner()).ends(loop);
  });
}

/// Whether a use can pass its stream to a draw on this path, in a way that
/// `accepts` agrees to. After a `return` or a `break`, a stream is passed out
/// of branches and loops although nothing draws from it.
static bool mayDraw(OpOperand &use, Path path, const Uses &drawing,
                    int &stepsLeft, function_ref<bool(const Path &)> accepts) {
  if (!drawing.contains(&use))
    return false;
  Operation *op = use.getOwner(), *parent = op->getParentOp();
  path.reach(op);
  if (!path.isPossible())
    return false;
  if (stepsLeft <= 0)
    return true;
  --stepsLeft;
  Value passed;
  if (isa<scf::YieldOp>(op) && isa<scf::IfOp>(parent)) {
    passed = parent->getResult(use.getOperandNumber());
  } else if (isa<arith::SelectOp>(op)) {
    passed = op->getResult(0);
  } else if (auto end = dyn_cast<scf::ConditionOp>(op)) {
    unsigned number = use.getOperandNumber() - 1;
    Value inNextTurn = cast<scf::WhileOp>(parent).getAfterArguments()[number];
    Path again = path;
    again.assume(end.getCondition(), true);
    if (llvm::any_of(
            inNextTurn.getUses(),
            [&](OpOperand &next) { return drawing.contains(&next); }) &&
        again.isPossible() && accepts(again))
      return true;
    path.assume(end.getCondition(), false);
    passed = parent->getResult(number);
  } else {
    return accepts(path);
  }
  return llvm::any_of(passed.getUses(), [&](OpOperand &next) {
    return mayDraw(next, path, drawing, stepsLeft, accepts);
  });
}

/// Whether two uses of one stream can both lead to draws in one item.
static bool compete(OpOperand &use, OpOperand &other, const Uses &drawing) {
  if (&use == &other || !drawing.contains(&other))
    return false;
  if (use.getOwner() == other.getOwner() &&
      isa<arith::SelectOp>(use.getOwner()))
    return false;
  // They may run in different turns of a loop, which a path cannot describe.
  if (!loopsRound(use).empty() && isRepeated(other))
    return true;
  int stepsLeft = 1000;
  // A path knows which loops end only for the op that it starts from.
  auto bothDraw = [&](OpOperand &first, OpOperand &second) {
    return mayDraw(second, Path(first.getOwner()), drawing, stepsLeft,
                   [&](const Path &path) {
                     return mayDraw(first, path, drawing, stepsLeft,
                                    [](const Path &) { return true; });
                   });
  };
  return bothDraw(use, other) && bothDraw(other, use);
}

/// A front end passes such a stream along paths on which nothing draws from it.
static bool isPlaceholder(OpOperand &use) {
  return !isa<DrawOpInterface>(use.getOwner()) &&
         matchPattern(use.get(), m_Op<RngCreateOp>(m_Zero(), m_Zero()));
}

LogicalResult checkSharedStreams(KernelOp kernel,
                                 const DenseSet<Operation *> &independent) {
  if (independent.empty())
    return success();
  Uses drawing = findUsesLeadingTo(kernel, [](Operation *) { return true; });
  // Any draw may be behind a `kybos.scored`.
  bool mayAllBeScored = llvm::any_of(independent, llvm::IsaPred<ScoredOp>);
  auto mustBeIndependent = [&](Operation *draw) {
    return mayAllBeScored || independent.contains(draw);
  };
  for (OpOperand *use : findUsesLeadingTo(kernel, mustBeIndependent)) {
    auto competes = [&](OpOperand &other) {
      return compete(*use, other, drawing);
    };
    if (!isPlaceholder(*use) &&
        (isRepeated(*use) || llvm::any_of(use->get().getUses(), competes)))
      return emitError(
          use->getOwner()->getLoc(),
          "this stream's draws are repeated, as by rng.clone(), "
          "and a score or an implicit derivative is right only for a draw that "
          "is independent of the others; draw the value once and use it twice");
  }
  return success();
}

} // namespace kybos::ir
