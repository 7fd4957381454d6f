// A branch with a light loop or a sampler in it runs as scalar code when few
// lanes take it. A vector would make all the trips of its longest lane, and
// blend on each.

#include "Vectorizer.h"

#include "kybos/Transforms/SourceLoops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace kybos::ir;

/// The side is compiled twice, so it must be small.
static constexpr size_t maxOps = 128;
/// One lane alone waits on each step of a chain of these.
static constexpr size_t maxFloatOps = 16;

/// A loop of the library's that computes with floats, as rejection does.
static bool isSampler(scf::WhileOp loop) {
  return !isSourceLoop(loop) &&
         loop.walk([](arith::MulFOp) { return WalkResult::interrupt(); })
             .wasInterrupted();
}

/// Such a loop is so long that one lane takes a third of a vector's time. Only
/// the innermost branch round it counts.
static bool onlySamples(Region &side) {
  if (llvm::none_of(side.getOps<scf::WhileOp>(), isSampler))
    return false;
  WalkResult walk = side.walk([](Operation *op) {
    auto load = dyn_cast<memref::LoadOp>(op);
    bool isPlain = onlyComputes(op) || isa<CheckOp, PositionOp>(op) ||
                   (load && isa<BlockArgument>(load.getMemref()));
    return isPlain ? WalkResult::advance() : WalkResult::interrupt();
  });
  return !walk.wasInterrupted();
}

unsigned Vectorizer::countFewLanes(Region &side) const {
  size_t ops = 0, floatOps = 0;
  bool hasUnevenTrips = false;
  WalkResult walk = side.walk([&](Operation *op) {
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      hasUnevenTrips |= isSourceLoop(loop) &&
                        values.isVarying(loop.getConditionOp().getCondition());
    floatOps += size_t{isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op)};
    bool isLight = (isa<arith::ArithDialect>(op->getDialect()) &&
                    !isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp,
                         arith::RemSIOp, arith::RemUIOp>(op)) ||
                   isa<scf::IfOp, scf::WhileOp, scf::YieldOp, scf::ConditionOp,
                       CheckOp, JournalWriteOp>(op);
    // An outermost uneven loop gets new items for its idle lanes instead.
    return isLight && !uneven.contains(op) && ++ops <= maxOps
               ? WalkResult::advance()
               : WalkResult::interrupt();
  });
  bool givesNumbers =
      llvm::all_of(side.getParentOp()->getResultTypes(), [](Type type) {
        return type.isIntOrFloat() && !type.isInteger(1);
      });
  if (!givesNumbers || runsLaneByLane(side))
    return 0;
  if (walk.wasInterrupted() || !hasUnevenTrips || floatOps > maxFloatOps)
    return lanes.width >= 16 && onlySamples(side) ? 2 : 0;
  // A vector of wide elements is four registers.
  return std::min(lanes.width / 4, 4U);
}

Exprs Vectorizer::lowerFewLanes(Region &side, ArrayRef<Expr> others) {
  LaneValues::Region scope(values);
  auto spill = [&](Expr vector) {
    Value memory = lanes.allocate(vector.elementType(), lanes.width);
    storeTo(vector, memory);
    return memory;
  };
  struct Input {
    Value source;
    Expr whole;
    Value spilled;
  };
  SetVector<Value> used;
  getUsedValuesDefinedAbove(side, used);
  SmallVector<Input> inputs;
  for (Value source : used) {
    Expr whole = values.get(source);
    inputs.push_back(
        {source, whole,
         whole.isVector() && whole.width() > 1 ? spill(whole) : Value()});
  }
  SmallVector<Value> outputs = llvm::map_to_vector(others, spill);

  std::optional<Expr> outer = group.mask;
  repeatWhile(
      group.liveLanes(),
      [](ArrayRef<Expr> left) { return notEqual(left[0], 0); },
      [&](ArrayRef<Expr> left) -> Exprs {
        Expr bit = left[0] & -left[0], lane = lowestSetBit(left[0]);
        // With nothing varying, every op is lowered as a scalar.
        Vectorizer alone(lanes, group, philox, constants, {}, values.mayFuse);
        alone.isOneLane = true;
        for (auto [source, whole, spilled] : inputs)
          alone.values.set(
              source, spilled ? loadElements(spilled, whole.elementType(), lane)
                              : lanes.extract(whole, lane));
        group.mask = group.toMask(lanes.members(bit));
        for (auto [result, memory] :
             llvm::zip_equal(alone.lowerRegion(side), outputs))
          storeTo(result, elementAddress(memory, result.type(), lane));
        return {left[0] ^ bit};
      });
  group.mask = outer;

  Exprs results;
  for (auto [other, memory] : llvm::zip_equal(others, outputs))
    results.push_back(loadFrom(builder, other.type(), memory));
  return results;
}
