#include "Flow.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace kybos::ir {

static OpOperand *yielded(Region &region, unsigned number) {
  return &region.front().getTerminator()->getOpOperand(number);
}

SmallVector<Channel> channelsOf(Operation *op) {
  SmallVector<Channel> channels;
  if (auto choice = dyn_cast<scf::IfOp>(op))
    for (auto [number, result] : llvm::enumerate(op->getResults()))
      channels.push_back({{yielded(choice.getThenRegion(), number),
                           yielded(choice.getElseRegion(), number)},
                          {result}});
  if (auto loop = dyn_cast<scf::ForOp>(op))
    for (auto [number, initial] : llvm::enumerate(loop.getInitArgsMutable()))
      channels.push_back(
          {{&initial, yielded(loop.getRegion(), number)},
           {loop.getRegionIterArg(number), op->getResult(number)}});
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    for (auto [number, initial] : llvm::enumerate(op->getOpOperands()))
      channels.push_back({{&initial, yielded(loop.getAfter(), number)},
                          {loop.getBeforeArguments()[number]}});
    for (auto [number, result] : llvm::enumerate(op->getResults()))
      channels.push_back({{yielded(loop.getBefore(), number + 1)},
                          {loop.getAfterArguments()[number], result}});
  }
  return channels;
}

SmallVector<Value> controlsOf(Operation *op) {
  if (auto choice = dyn_cast<scf::IfOp>(op))
    return {choice.getCondition()};
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return {loop.getLowerBound(), loop.getUpperBound(), loop.getStep()};
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return {loop.getConditionOp().getCondition()};
  return {};
}

} // namespace kybos::ir
