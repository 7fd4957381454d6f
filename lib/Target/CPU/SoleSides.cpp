#include "SoleSides.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

/// How many yields a value is followed through.
static constexpr unsigned maxDepth = 8;

/// Whether an item reads `value` only if `flag` is true for it.
static bool isReadOnlyIf(Value value, Value flag, unsigned depth = 0) {
  return llvm::all_of(value.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner(), *parent = user->getParentOp();
    unsigned number = use.getOperandNumber();
    if (user->getBlock() != value.getParentBlock())
      return false;
    if (auto exit = dyn_cast<scf::ConditionOp>(user))
      return number > 0 && exit.getCondition() == flag &&
             parent->getResult(number - 1).use_empty();
    if (!isa<scf::YieldOp>(user) || !isa<scf::IfOp>(parent) ||
        depth == maxDepth)
      return false;
    return llvm::any_of(user->getOpOperands(), [&](OpOperand &other) {
      return other.get() == flag &&
             isReadOnlyIf(parent->getResult(number),
                          parent->getResult(other.getOperandNumber()),
                          depth + 1);
    });
  });
}

SmallVector<Region *> kybos::ir::findSoleSides(scf::IfOp choice) {
  SmallVector<Region *> sides(choice.getNumResults());
  for (OpResult flag : choice.getResults())
    for (unsigned side : {0, 1}) {
      Operation *other = choice->getRegion(1 - side).front().getTerminator();
      if (!flag.getType().isInteger(1) ||
          !matchPattern(other->getOperand(flag.getResultNumber()), m_Zero()))
        continue;
      for (OpResult result : choice.getResults())
        if (isReadOnlyIf(result, flag))
          sides[result.getResultNumber()] = &choice->getRegion(side);
    }
  return sides;
}
