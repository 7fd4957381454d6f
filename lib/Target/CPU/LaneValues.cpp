#include "LaneValues.h"

#include "Avx2Gaps.h"
#include "VectorDivision.h"
#include "kybos/Library/Guards.h"
#include "kybos/Library/RareBranches.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace kybos::ir {

/// Bounds the recursion, and the repeated code, of building on demand.
static constexpr unsigned maxLinearDepth = 24;

Expr LaneValues::get(Value value) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  if (onDemand.count(value))
    return onDemand.lookup(value);
  if (Operation *op = value.getDefiningOp())
    for (auto [result, vector] : llvm::zip(op->getResults(), build(op)))
      onDemand.insert(result, vector);
  else
    onDemand.insert(value,
                    lanes.splat(linear.at(value).base) + lanes.numbers());
  return onDemand.lookup(value);
}

std::optional<Linear> LaneValues::getLinear(Value value) const {
  if (!isVarying(value)) {
    Expr scalar = known.at(value);
    return Linear{scalar, scalar.like(0), intConstant(lanes.builder, 1, 1)};
  }
  if (auto found = linear.find(value); found != linear.end())
    return found->second;
  return std::nullopt;
}

void LaneValues::set(ValueRange values, ArrayRef<Expr> lowered) {
  for (auto [value, expr] : llvm::zip_first(values, lowered))
    set(value, isVarying(value) ? lanes.splat(expr) : expr);
}

void LaneValues::setItem(Value item, Expr first) {
  if (!isVarying(item))
    return set(item, first);
  linear[item] = {first, first.like(1), intConstant(lanes.builder, 1, 1), 0,
                  true};
}

/// A load from a short table may never need its flat index.
static bool onlyIndexesALoad(Operation *op, unsigned depth = 4) {
  if (depth == 0 ||
      !isa<arith::AddIOp, arith::MulIOp, arith::IndexCastOp>(op) ||
      !op->hasOneUse() || op->user_begin()->getBlock() != op->getBlock())
    return false;
  Operation *user = *op->user_begin();
  auto load = dyn_cast<memref::LoadOp>(user);
  return load ? isa<BlockArgument>(load.getMemref())
              : onlyIndexesALoad(user, depth - 1);
}

void LaneValues::lowerPure(Operation *op) {
  SmallVector<Linear, 2> results = findLinearResults(op);
  if (results.empty() && !(isVarying(op->getResult(0)) && onlyIndexesALoad(op)))
    return set(op->getResults(), build(op));
  for (auto [result, form] : llvm::zip(op->getResults(), results))
    linear[result] = form;
}

Exprs LaneValues::build(Operation *op) {
  // Memory is addressed with the i64 itself.
  if (isa<arith::IndexCastOp>(op))
    return {resizeSigned(get(op->getOperand(0)), 64)};
  if (auto constant = dyn_cast<arith::ConstantIndexOp>(op))
    return {intConstant(lanes.builder, 64, constant.value())};

  bool varies = isVarying(op->getResult(0));
  Exprs operands;
  for (Value operand : op->getOperands())
    operands.push_back(varies ? getVector(operand) : get(operand));
  if (isa<PositionOp>(op)) {
    auto compute = [&]() -> Exprs {
      Position safe = computePosition(operands[0], operands[1]);
      return {safe.position, safe.inRange};
    };
    if (lanes.width > 1)
      return compute();
    // A lone item's loads would wait for the selects, and nothing hides that.
    return branch(
        likely(unsignedLess(operands[0], operands[1])),
        [&] { return Exprs{operands[0], intConstant(lanes.builder, 1, 1)}; },
        compute);
  }
  if (lanes.width == 1 && isa<arith::SelectOp>(op) && isPredictable(op))
    return {select(likely(operands[0]), operands[1], operands[2])};
  if (varies && needsVectorDivision(op))
    return {divideVectors(lanes, op, operands[0], operands[1])};
  if (std::optional<Expr> filled =
          varies ? fillAvx2Gap(op, operands, lanes, *this)
                 : selectWithoutBranch(op, operands, lanes))
    return {*filled};

  if (Type result = op->getResult(0).getType(); varies && result.isIntOrFloat())
    operands[0] = lanes.refit(operands[0], result.getIntOrFloatBitWidth());
  Operation *copy = lanes.builder.cloneWithoutRegions(*op);
  copy->setOperands(unwrap(operands));
  if (varies)
    for (Value result : copy->getResults())
      result.setType(lanes.vectorOf(result.getType()));
  if (mayFuse && isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op))
    copy->setAttr("fastmath",
                  arith::FastMathFlagsAttr::get(
                      op->getContext(), arith::FastMathFlags::contract));
  return wrap(lanes.builder, copy->getResults());
}

Expr LaneValues::lastLane(Expr base, Expr stride) const {
  return base + stride * (lanes.width - 1);
}

Expr LaneValues::staysBelow(const Linear &index, Expr extent) const {
  // The usual index needs one comparison, with a limit that no loop recomputes.
  if (index.countsLanes)
    return unsignedLess(index.base, signedMax(extent - (lanes.width - 1), 0));
  // A stride of 32 bits cannot wrap between two ends that are in range.
  return unsignedLess(index.base, extent) &
         unsignedLess(lastLane(index.base, index.stride), extent) &
         equal(resizeSigned(resizeSigned(index.stride, 32), 64), index.stride);
}

SmallVector<Linear, 2> LaneValues::findLinearResults(Operation *op) const {
  if (!isVarying(op->getResult(0)) ||
      !isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::TruncIOp,
           arith::ExtSIOp, arith::ExtUIOp, arith::IndexCastOp, arith::AndIOp,
           PositionOp>(op) ||
      llvm::any_of(op->getOperands(), [&](Value operand) {
        return isVarying(operand) &&
               (!linear.contains(operand) ||
                linear.at(operand).depth >= maxLinearDepth);
      }))
    return {};

  Linear a = *getLinear(op->getOperands().front());
  Linear b = *getLinear(op->getOperands().back());
  Expr guard = a.guard & b.guard;
  unsigned depth = std::max(a.depth, b.depth) + 1;
  bool bothVary = op->getNumOperands() == 2 && isVarying(op->getOperand(0)) &&
                  isVarying(op->getOperand(1));

  if (isa<arith::AddIOp>(op))
    return {{a.base + b.base, a.stride + b.stride, guard, depth,
             !bothVary && (a.countsLanes || b.countsLanes)}};
  if (isa<arith::SubIOp>(op))
    return {{a.base - b.base, a.stride - b.stride, guard, depth}};
  if (isa<arith::MulIOp>(op)) {
    if (bothVary)
      return {};
    return {
        {a.base * b.base, a.stride * b.base + b.stride * a.base, guard, depth}};
  }
  if (isa<arith::AndIOp>(op)) {
    // The low bits of consecutive items, unless they wrap within the vector.
    APInt mask;
    if (!a.countsLanes ||
        !matchPattern(op->getOperand(1), m_ConstantInt(&mask)) ||
        !mask.isMask() || mask.ult(lanes.width - 1))
      return {};
    Expr low = a.base & b.base;
    return {{low, a.stride,
             guard & ~unsignedLess(b.base - (lanes.width - 1), low), depth}};
  }
  if (isa<PositionOp>(op)) {
    if (isVarying(op->getOperand(1)))
      return {};
    guard = guard & staysBelow(a, b.base);
    return {{a.base, a.stride, guard, depth},
            {guard.like(1), guard.like(0), guard, depth}};
  }

  Type type = op->getResult(0).getType();
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  auto resize = isa<arith::ExtUIOp>(op) ? resizeUnsigned : resizeSigned;
  if (width > a.base.width()) {
    // An extension is linear unless the narrow values wrap within the vector.
    guard =
        guard & equal(resize(lastLane(a.base, a.stride), 64),
                      lastLane(resize(a.base, 64), resizeSigned(a.stride, 64)));
  }
  return {{resize(a.base, width), resizeSigned(a.stride, width), guard, depth}};
}

} // namespace kybos::ir
