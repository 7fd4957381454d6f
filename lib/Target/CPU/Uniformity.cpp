#include "Uniformity.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

/// The values that vary because this operand does.
static SmallVector<Value> dependentsOf(OpOperand &use) {
  Operation *user = use.getOwner();
  unsigned number = use.getOperandNumber();
  if (auto loop = dyn_cast<scf::WhileOp>(user))
    return {loop.getBeforeArguments()[number]};
  if (isa<scf::ConditionOp>(user)) {
    auto loop = cast<scf::WhileOp>(user->getParentOp());
    if (number == 0)
      return loop.getResults();
    return {loop.getAfterArguments()[number - 1], loop.getResult(number - 1)};
  }
  if (isa<scf::YieldOp>(user)) {
    if (auto loop = dyn_cast<scf::WhileOp>(user->getParentOp()))
      return {loop.getBeforeArguments()[number]};
    return {user->getParentOp()->getResult(number)};
  }
  return user->getResults();
}

DenseSet<Value> kybos::ir::findVaryingValues(func::FuncOp kernel) {
  SmallVector<Value> pending{kernel.getArgument(0)};
  llvm::append_range(pending, kernel.getOps<memref::AllocaOp>());
  DenseSet<Value> varying;
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (varying.insert(value).second)
      for (OpOperand &use : value.getUses())
        pending.append(dependentsOf(use));
  }
  return varying;
}
