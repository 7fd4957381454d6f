#include "RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace kybos::ir {

bool isHandle(Type type) {
  return isa<DeviceType, QueueType, EventType, GeneratorType, MemRefType,
             TallyType, BankType>(type);
}

/// The op of the value's own block that uses it last, if any does.
static Operation *findLastUser(Value value) {
  Operation *last = nullptr;
  for (Operation *user : value.getUsers()) {
    Operation *peer = value.getParentBlock()->findAncestorOpInBlock(*user);
    if (!last || last->isBeforeInBlock(peer))
      last = peer;
  }
  return last;
}

void countReferences(func::FuncOp main, ImplicitLocOpBuilder &builder,
                     function_ref<void(Value)> retain,
                     function_ref<void(Value)> release) {
  SmallVector<std::pair<Value, Operation *>> lifetimes;
  SmallVector<Operation *> ops;
  auto addLifetimes = [&](ValueRange values) {
    for (Value value : values)
      if (isHandle(value.getType()))
        lifetimes.emplace_back(value, findLastUser(value));
  };
  main.walk([&](Block *block) {
    addLifetimes(block->getArguments());
    for (Operation &op : *block) {
      addLifetimes(op.getResults());
      ops.push_back(&op);
    }
  });

  // A region's arguments and an op's results own what is passed to them.
  for (Operation *op : ops) {
    builder.setInsertionPoint(op);
    if (op->hasTrait<OpTrait::IsTerminator>() || isa<scf::WhileOp>(op))
      for (Value operand : op->getOperands())
        if (isHandle(operand.getType()))
          retain(operand);
  }
  for (auto [value, lastUser] : lifetimes) {
    if (!lastUser)
      builder.setInsertionPointAfterValue(value);
    else if (lastUser->hasTrait<OpTrait::IsTerminator>())
      builder.setInsertionPoint(lastUser);
    else
      builder.setInsertionPointAfter(lastUser);
    release(value);
  }
  // Last, so that an alias is retained before its source is released.
  for (Operation *op : ops)
    if (isa<arith::SelectOp, memref::CastOp>(op) &&
        isHandle(op->getResult(0).getType())) {
      builder.setInsertionPointAfter(op);
      retain(op->getResult(0));
    }
}

} // namespace kybos::ir
