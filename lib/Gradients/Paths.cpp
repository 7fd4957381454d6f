#include "Paths.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace kybos::ir {

/// A search that takes longer counts as having found a path.
static constexpr int maxSteps = 4000;

Path::Path(Operation *reached) {
  reach(reached);
  for (auto loop = reached->getParentOfType<scf::WhileOp>(); loop;
       loop = loop->getParentOfType<scf::WhileOp>()) {
    Path again = *this;
    again.assume(loop.getConditionOp().getCondition(), true);
    // The second region runs before the condition of the next turn.
    if (loop.getBefore().findAncestorOpInRegion(*reached) &&
        !again.isPossible())
      endedLoops.push_back(loop);
  }
}

void Path::reach(Operation *op) {
  for (; Operation *parent = op->getParentOp(); op = parent)
    if (auto choice = dyn_cast<scf::IfOp>(parent))
      assume(choice.getCondition(),
             op->getParentRegion() == &choice.getThenRegion());
}

void Path::assume(Value flag, bool holds) {
  if (APInt constant; matchPattern(flag, m_ConstantInt(&constant))) {
    isContradictory |= constant.getBoolValue() != holds;
    return;
  }
  auto [entry, isNew] = known.try_emplace(flag, holds);
  isContradictory |= entry->second != holds;
  if (isNew && flag.getDefiningOp())
    open.push_back(flag);
}

bool Path::isPossible() const {
  int stepsLeft = maxSteps;
  return Path(*this).explain(stepsLeft);
}

bool Path::explain(int &stepsLeft) {
  while (!isContradictory && !open.empty() && stepsLeft-- > 0) {
    auto flag = cast<OpResult>(open.pop_back_val());
    bool holds = known.lookup(flag);
    Operation *op = flag.getOwner();
    unsigned number = flag.getResultNumber();
    // Tries both values of `first`. Each leaves `require` to say what follows.
    auto split = [&](Value first, function_ref<void(Path &, bool)> require) {
      return llvm::any_of(std::array{true, false}, [&](bool side) {
        Path path = *this;
        require(path, side);
        path.assume(first, side);
        return path.explain(stepsLeft);
      });
    };
    if (auto choice = dyn_cast<scf::IfOp>(op))
      return split(choice.getCondition(), [&](Path &path, bool side) {
        scf::YieldOp end = side ? choice.thenYield() : choice.elseYield();
        path.assume(end.getOperand(number), holds);
      });
    if (isa<arith::SelectOp>(op))
      return split(op->getOperand(0), [&](Path &path, bool side) {
        path.assume(op->getOperand(side ? 1 : 2), holds);
      });
    if (isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op))
      return split(op->getOperand(0), [&](Path &path, bool side) {
        if (isa<arith::XOrIOp>(op))
          path.assume(op->getOperand(1), side != holds);
        else if (side == isa<arith::AndIOp>(op))
          path.assume(op->getOperand(1), holds);
        else
          path.isContradictory |= side != holds;
      });
    if (ends(op))
      assume(cast<scf::WhileOp>(op).getConditionOp().getArgs()[number], holds);
  }
  return !isContradictory;
}

} // namespace kybos::ir
