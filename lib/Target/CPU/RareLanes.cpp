// The long side of a rare branch runs as scalar code, once for each lane that
// takes it. That is several times less work than a vector's, and less code.

#include "Vectorizer.h"

#include "kybos/Library/RareBranches.h"
#include "kybos/Transforms/SourceLoops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace kybos::ir;

bool kybos::ir::onlyComputes(Operation *op) {
  auto loop = dyn_cast<scf::WhileOp>(op);
  return (loop && !isSourceLoop(loop)) ||
         isa<arith::ArithDialect>(op->getDialect()) ||
         isa<math::SqrtOp, scf::IfOp, scf::YieldOp, scf::ConditionOp, PhiloxOp,
             LookupOp>(op);
}

bool Vectorizer::runsLaneByLane(Region &side) {
  if (!isRareBranch(side.getParentOp()))
    return false;
  // MLIR may have merged the branch with one of the kernel's own.
  WalkResult walk = side.walk([](Operation *op) {
    return onlyComputes(op) && llvm::none_of(op->getOperandTypes(),
                                             llvm::IsaPred<IndexType>)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  });
  return !walk.wasInterrupted();
}

/// Scalar ops need no lowering, but for Kybos's own.
Exprs Vectorizer::copyScalars(Block &block, IRMapping &scalars) {
  SmallVector<Operation *> own;
  for (Operation &op : block.without_terminator())
    builder.clone(op, scalars)->walk([&](Operation *copy) {
      if (isa<PhiloxOp, LookupOp>(copy))
        own.push_back(copy);
    });
  DenseMap<Value, Value> replaced;
  for (Operation *op : own) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(op);
    Exprs in = wrap(builder, op->getOperands());
    Exprs out = isa<PhiloxOp>(op)
                    ? computePhilox({in[0], in[1]}, in[2])
                    : Exprs{constants.read(cast<LookupOp>(op), in[0])};
    for (auto [result, value] : llvm::zip_equal(op->getResults(), out))
      replaced[result] = value;
    op->replaceAllUsesWith(unwrap(out));
  }
  Exprs results;
  for (Value yielded : block.getTerminator()->getOperands()) {
    Value copy = scalars.lookup(yielded);
    results.emplace_back(builder, replaced.lookup_or(copy, copy));
  }
  for (Operation *op : own)
    op->erase();
  return results;
}

Exprs Vectorizer::lowerLaneByLane(Region &side, ArrayRef<Expr> others) {
  LaneValues::Region scope(values);
  SetVector<Value> inputs;
  getUsedValuesDefinedAbove(side, inputs);
  Exprs vectors = llvm::map_to_vector<4>(
      inputs, [&](Value input) { return values.get(input); });
  Exprs state{group.liveLanes()};
  llvm::append_range(state, others);
  Exprs last = repeatWhile(
      state, [](ArrayRef<Expr> left) { return notEqual(left[0], 0); },
      [&](ArrayRef<Expr> left) {
        Expr bit = left[0] & -left[0], lane = lowestSetBit(left[0]);
        IRMapping scalars;
        for (auto [input, vector] : llvm::zip_equal(inputs, vectors))
          scalars.map(input, lanes.extract(vector, lane).value());
        Exprs results = pack(side.getParentOp()->getResults(),
                             copyScalars(side.front(), scalars));
        Exprs next{left[0] ^ bit};
        next.append(blend(group.toMask(lanes.members(bit)), results,
                          left.drop_front()));
        return next;
      });
  return Exprs(ArrayRef(last).drop_front());
}

void kybos::ir::sinkIntoRareBranches(Operation *kernel) {
  kernel->walk([](scf::IfOp choice) {
    if (!isRareBranch(choice))
      return;
    Region &side = choice.getThenRegion();
    auto isInside = [&](Operation *op) {
      return side.isAncestor(op->getParentRegion());
    };
    SetVector<Value> inputs;
    getUsedValuesDefinedAbove(side, inputs);
    for (SmallVector<Value> pending = inputs.takeVector(); !pending.empty();) {
      Operation *op = pending.pop_back_val().getDefiningOp();
      if (op && op->getBlock() == choice->getBlock() &&
          isa<arith::ArithDialect>(op->getDialect()) &&
          llvm::all_of(op->getUsers(), isInside)) {
        op->moveBefore(&side.front().front());
        llvm::append_range(pending, op->getOperands());
      }
    }
  });
}
