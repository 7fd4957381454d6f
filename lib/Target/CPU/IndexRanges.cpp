// No fact rests on a check having passed, as a lane that has failed goes on.

#include "IndexRanges.h"

#include "CountedLoops.h"
#include "kybos/Dialect/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/ScopedHashTable.h"

using namespace mlir;
using namespace kybos::ir;

/// A stopped launch may run this many trips of a loop in vain.
static constexpr int64_t mostShortTrips = 1 << 17;

/// A counter that starts below this cannot wrap in any lifetime.
static constexpr int64_t highestStart = int64_t{1} << 62;

static ConstantIntRanges between(int64_t least, int64_t most) {
  return ConstantIntRanges::fromSigned(APInt(64, least, /*isSigned=*/true),
                                       APInt(64, most, /*isSigned=*/true));
}

namespace {

/// Walks a kernel in order, and knows what holds at the op that it has reached.
class Ranges {
public:
  explicit Ranges(func::FuncOp kernel) {
    Scope scope(facts);
    visit(kernel.getBody());
  }

  SmallVector<PositionOp> inRange;
  Loops shortLoops;

private:
  struct Fact {
    /// Nothing if it could be any number.
    std::optional<ConstantIntRanges> range;
    /// Another value that it is known to be less than.
    Value limit;
  };
  using Scope = llvm::ScopedHashTableScope<Value, Fact>;

  ConstantIntRanges rangeOf(Value value) const {
    return facts.lookup(value).range.value_or(ConstantIntRanges::maxRange(
        ConstantIntRanges::getStorageBitwidth(value.getType())));
  }
  int64_t least(Value value) const {
    return rangeOf(value).smin().getSExtValue();
  }
  int64_t most(Value value) const {
    return rangeOf(value).smax().getSExtValue();
  }

  void assume(Value condition);
  void visit(Region &region);
  void visit(scf::WhileOp loop);
  void visit(PositionOp position);
  void infer(InferIntRangeInterface op);

  llvm::ScopedHashTable<Value, Fact> facts;
  size_t loopCount = 0;
};

} // namespace

void Ranges::assume(Value condition) {
  arith::CmpIOp test = asLess(condition);
  if (!test || least(test.getLhs()) >= most(test.getRhs()))
    return;
  Value lower = test.getLhs(), limit = test.getRhs();
  facts.insert(
      lower,
      {between(least(lower), std::min(most(lower), most(limit) - 1)), limit});
}

void Ranges::visit(Region &region) {
  for (Operation &op : region.getOps()) {
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      visit(loop);
    } else if (auto choice = dyn_cast<scf::IfOp>(op)) {
      visit(choice.getElseRegion());
      Scope scope(facts);
      assume(choice.getCondition());
      visit(choice.getThenRegion());
    } else if (auto position = dyn_cast<PositionOp>(op)) {
      visit(position);
    } else if (auto arithmetic = dyn_cast<InferIntRangeInterface>(op)) {
      infer(arithmetic);
    }
  }
}

void Ranges::visit(scf::WhileOp loop) {
  Scope scope(facts);
  size_t number = ++loopCount;
  for (auto [carried, first] :
       llvm::zip_equal(loop.getBeforeArguments(), loop.getInits()))
    if (isCounter(carried, loop) && most(first) < highestStart)
      facts.insert(carried, {between(least(first), INT64_MAX), {}});
  visit(loop.getBefore());

  scf::ConditionOp exit = loop.getConditionOp();
  assume(exit.getCondition());
  for (auto [passed, value] :
       llvm::zip_equal(loop.getAfterArguments(), exit.getArgs()))
    facts.insert(passed, facts.lookup(value));
  visit(loop.getAfter());

  if (arith::CmpIOp test = asLess(exit.getCondition());
      test && number == loopCount && isCounter(test.getLhs(), loop) &&
      least(test.getLhs()) >= 0 && most(test.getRhs()) <= mostShortTrips)
    shortLoops.insert(loop);
}

void Ranges::visit(PositionOp position) {
  Value index = position.getIndex(), extent = position.getExtent();
  if (least(index) >= 0 &&
      (most(index) < least(extent) || facts.lookup(index).limit == extent)) {
    inRange.push_back(position);
    facts.insert(position.getPosition(), {rangeOf(index), extent});
  } else if (least(extent) > 0) {
    facts.insert(position.getPosition(),
                 {between(0, most(extent) - 1), extent});
  }
}

void Ranges::infer(InferIntRangeInterface op) {
  // These wrap as in Kybos. MLIR leaves others undefined for some operands.
  if (!isa<arith::ConstantOp, arith::AddIOp, arith::SubIOp, arith::MulIOp,
           arith::AndIOp, arith::MinSIOp, arith::MaxSIOp, arith::ExtSIOp,
           arith::ExtUIOp>(op) ||
      !op->getResult(0).getType().isInteger())
    return;
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return rangeOf(operand); });
  op.inferResultRanges(operands,
                       [&](Value result, const ConstantIntRanges &range) {
                         facts.insert(result, {range, {}});
                       });
}

void kybos::ir::dropNeedlessChecks(func::FuncOp kernel, bool isOneLane) {
  for (PositionOp position : Ranges(kernel).inRange) {
    for (OpOperand &use :
         llvm::make_early_inc_range(position.getInRange().getUses()))
      if (isa<CheckOp>(use.getOwner()) && use.getOperandNumber() == 0)
        use.getOwner()->erase();
    if (isOneLane)
      position.getPosition().replaceAllUsesWith(position.getIndex());
    if (position->use_empty())
      position.erase();
  }
}

Loops kybos::ir::findShortLoops(func::FuncOp kernel) {
  return Ranges(kernel).shortLoops;
}
