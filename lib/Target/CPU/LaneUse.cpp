#include "LaneUse.h"

#include "kybos/Library/RareBranches.h"
#include "kybos/Target/LLVM/Memory.h"
#include "kybos/Transforms/SourceLoops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace kybos::ir {

/// Giving out items, and moving a loop's values out of memory and back.
static constexpr int64_t workOfAPause = 100;

/// Refilled lanes share no counter and no consecutive addresses, so a trip
/// costs more. It pays only if more than this share of the work is wasted.
static constexpr int64_t wastedSixteenths = 6;

/// Leaves out loops, which count their own trips.
static int64_t estimateWork(Operation *parent) {
  int64_t work = 0;
  for (Region &region : parent->getRegions())
    for (Operation &op : region.getOps()) {
      if (isa<scf::IfOp>(op))
        work += (isRareBranch(&op) ? 0 : estimateWork(&op) / 2) + 2;
      else if (isa<PhiloxOp>(op))
        work += 80;
      else if (isa<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
                   LookupOp>(op))
        work += 8;
      else if (!op.hasTrait<OpTrait::ConstantLike>())
        ++work;
    }
  return work;
}

Loops findUnevenLoops(func::FuncOp kernel, const DenseSet<Value> &varying) {
  Loops loops;
  kernel.walk<WalkOrder::PreOrder>([&](scf::WhileOp loop) {
    if (!isSourceLoop(loop) ||
        !varying.contains(loop.getConditionOp().getCondition()))
      return WalkResult::advance();
    loops.insert(loop);
    return WalkResult::skip();
  });
  return loops;
}

LaneUse::LaneUse(const Lanes &lanes, func::FuncOp kernel)
    : lanes(lanes), workOutsideLoops(estimateWork(kernel) + workOfAPause) {
  for (Value *counter : {&workDone, &workCounted, &waste}) {
    *counter = allocateOnStack(lanes.builder, lanes.builder.getI64Type(), 1);
    storeTo(intConstant(lanes.builder, 64, 0), *counter);
  }
}

Expr LaneUse::read(Value counter) const {
  return loadFrom(lanes.builder, lanes.builder.getI64Type(), counter);
}

void LaneUse::countTrip(scf::WhileOp loop) const {
  storeTo(work() + estimateWork(loop), workDone);
}

void LaneUse::enterUneven() const { storeTo(work(), workCounted); }

void LaneUse::countIdle(Expr live) const {
  // With no lane left, there is no further trip to waste.
  Expr idle = (lanes.width - countBits(live)) & (lanes.width - 1);
  storeTo(read(waste) + idle * (work() - read(workCounted)), waste);
  storeTo(work(), workCounted);
}

Expr LaneUse::endVector() const {
  storeTo(work() + workOutsideLoops, workDone);
  return read(waste) * 16 > work() * (lanes.width * wastedSixteenths);
}

Expr LaneUse::findWasteLimit() const {
  return read(waste) + (work() + workOutsideLoops) * (lanes.width / 2);
}

Expr LaneUse::hasWasted(Expr limit) const { return read(waste) > limit; }

void LaneUse::leavePausable() const {
  storeTo(intConstant(lanes.builder, 64, 0), workDone);
}

} // namespace kybos::ir
