#include "Aliases.h"

#include "LoopBuilder.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Dominance.h"

using namespace mlir;

namespace kybos::ir {

bool isView(Operation *op) {
  return isa_and_nonnull<memref::SubViewOp, memref::CollapseShapeOp,
                         memref::ExpandShapeOp, memref::TransposeOp,
                         memref::ReshapeOp, memref::ReinterpretCastOp>(op) &&
         isa<MemRefType>(op->getOperand(0).getType()) &&
         isa<MemRefType>(op->getResult(0).getType());
}

bool isAlias(Operation *op) {
  return isa_and_nonnull<memref::CastOp, memref::AssumeAlignmentOp>(op) &&
         isa<MemRefType>(op->getOperand(0).getType()) &&
         isa<MemRefType>(op->getResult(0).getType());
}

static Value stripAliases(Value array) {
  while (isAlias(array.getDefiningOp()))
    array = array.getDefiningOp()->getOperand(0);
  return array;
}

Value findWhole(Value array) {
  while (isPartial(array))
    array = stripAliases(array).getDefiningOp()->getOperand(0);
  return stripAliases(array);
}

bool isPartial(Value array) {
  return isView(stripAliases(array).getDefiningOp());
}

bool areSameView(Value first, Value second) {
  first = stripAliases(first);
  second = stripAliases(second);
  if (first == second)
    return true;
  auto one = first.getDefiningOp<memref::SubViewOp>();
  auto other = second.getDefiningOp<memref::SubViewOp>();
  return one && other &&
         one.getType().getShape() == other.getType().getShape() &&
         areSameView(one.getSource(), other.getSource()) &&
         mlir::detail::sameOffsetsSizesAndStrides(one, other,
                                                  isEqualConstantIntOrValue);
}

/// The operands whose values control flow passes on as this one.
static SmallVector<OpOperand *> findInflows(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *owner =
      argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  unsigned number = argument ? argument.getArgNumber()
                             : cast<OpResult>(value).getResultNumber();
  auto yielded = [&](Region &region, unsigned position) {
    return &region.front().getTerminator()->getOpOperand(position);
  };
  if (isa<arith::SelectOp>(owner))
    return {&owner->getOpOperand(1), &owner->getOpOperand(2)};
  if (auto branch = dyn_cast<scf::IfOp>(owner))
    return {yielded(branch.getThenRegion(), number),
            yielded(branch.getElseRegion(), number)};
  if (auto loop = dyn_cast<scf::ForOp>(owner)) {
    number -= argument ? 1 : 0;
    return {&loop.getInitArgsMutable()[number],
            yielded(loop.getRegion(), number)};
  }
  auto loop = dyn_cast<scf::WhileOp>(owner);
  if (!loop)
    return {};
  if (argument && argument.getOwner() == loop.getBeforeBody())
    return {&owner->getOpOperand(number), yielded(loop.getAfter(), number)};
  return {yielded(loop.getBefore(), number + 1)};
}

namespace {
/// What an array may be, and the values that carry it there.
struct Origins {
  Origins(Value array, Value (*strip)(Value)) {
    llvm::SetVector<Value> seen;
    seen.insert(strip(array));
    for (size_t i = 0; i < seen.size(); ++i) {
      Value value = seen[i];
      SmallVector<OpOperand *> inflows = findInflows(value);
      for (OpOperand *inflow : inflows)
        seen.insert(strip(inflow->get()));
      if (!inflows.empty())
        carriers.push_back(value);
      else if (!value.getDefiningOp<ub::PoisonOp>())
        sources.push_back(value);
    }
  }

  Values sources;
  Values carriers;
};
} // namespace

static bool isOwnAllocation(Value array) {
  return isa_and_nonnull<AllocOp, MapOp, memref::AllocOp, memref::AllocaOp,
                         memref::GetGlobalOp>(array.getDefiningOp());
}

bool mayOverlap(Value first, Value second) {
  Values others = Origins(second, findWhole).sources;
  for (Value one : Origins(first, findWhole).sources)
    for (Value other : others)
      if (one == other || !isOwnAllocation(one) || !isOwnAllocation(other))
        return true;
  return false;
}

bool bypassCarriedArrays(ModuleOp module) {
  DominanceInfo dominance;
  SmallVector<std::pair<Value, Value>> bypasses;
  auto consider = [&](ValueRange values) {
    for (Value value : values) {
      if (!isa<MemRefType>(value.getType()))
        continue;
      Origins origins(value, stripAliases);
      // A source inside a loop is another array on each trip.
      auto isOutside = [&](Value carrier) {
        Operation *owner = carrier.getDefiningOp();
        return dominance.properlyDominates(
            origins.sources.front(),
            owner ? owner : carrier.getParentBlock()->getParentOp());
      };
      if (origins.sources.size() == 1 &&
          llvm::all_of(origins.carriers, isOutside))
        bypasses.emplace_back(value, origins.sources.front());
    }
  };
  for (Operation *op :
       collect<arith::SelectOp, scf::IfOp, scf::ForOp, scf::WhileOp>(module)) {
    consider(op->getResults());
    for (Region &region : op->getRegions())
      if (!region.empty())
        consider(region.getArguments());
  }

  for (auto [carrier, source] : bypasses) {
    ImplicitLocOpBuilder builder(carrier.getLoc(), module.getContext());
    builder.setInsertionPointAfterValue(carrier);
    if (source.getType() != carrier.getType())
      source = memref::CastOp::create(builder, carrier.getType(), source);
    carrier.replaceAllUsesWith(source);
  }
  // A flag takes the array's place, until the canonicaliser removes it.
  for (Value carrier : llvm::make_first_range(bypasses)) {
    carrier.setType(IntegerType::get(module.getContext(), 1));
    for (OpOperand *inflow : findInflows(carrier)) {
      LoopBuilder builder(inflow->getOwner());
      inflow->set(
          arith::ConstantOp::create(builder, builder.getBoolAttr(false)));
    }
  }
  return !bypasses.empty();
}

} // namespace kybos::ir
