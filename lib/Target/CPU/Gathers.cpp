#include "Gathers.h"

#include "kybos/Library/Guards.h"
#include "kybos/Target/LLVM/Memory.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace kybos::ir {

/// Whether every lane has a number from 0 to `highest`. Signs can be merged
/// more cheaply than the results of comparisons.
static Expr allLieWithin(const Lanes &lanes, Expr numbers, Expr highest) {
  unsigned count = std::min(lanes.width, lanes.registerBits / 64);
  Exprs parts = split(numbers | (lanes.splat(highest) - numbers), count);
  Expr signs = parts.pop_back_val();
  for (Expr part : parts)
    signs = signs | part;
  Value bits = LLVM::BitcastOp::create(
      lanes.builder, lanes.builder.getIntegerType(count), (signs < 0).value());
  return equal({lanes.builder, bits}, 0);
}

void lowerPosition(PositionOp op, const Lanes &lanes, LaneValues &values,
                   const Group &group) {
  if (values.getLinear(op.getIndex()) || values.isVarying(op.getExtent()))
    return values.lowerPure(op);
  Expr index = values.get(op.getIndex()), extent = values.get(op.getExtent());
  if (group.mask)
    index = select(Group::isSet(*group.mask), index, index.like(0));
  index = freeze(index);
  Expr isUsual = allLieWithin(lanes, index, extent - 1);
  values.set(op.getPosition(),
             branch(
                 likely(isUsual), [&] { return Exprs{index}; },
                 [&] {
                   return Exprs{
                       computePosition(index, lanes.splat(extent)).position};
                 })
                 .front());
  values.setLinear(op.getInRange(),
                   {isUsual.like(1), isUsual.like(0), isUsual});
}

/// More windows than this take longer to permute than to gather from.
static constexpr unsigned maxWindows = 4;

/// Scalars between which an index lies in every lane, where the extents of the
/// axes tell. Both are then indices of elements too.
static std::optional<std::pair<Expr, Expr>>
findBounds(Value index, LaneValues &values, unsigned depth = 0) {
  constexpr unsigned maxDepth = 12;
  if (!values.isVarying(index))
    return std::pair(values.get(index), values.get(index));
  Operation *op = index.getDefiningOp();
  if (auto position = dyn_cast_or_null<PositionOp>(op)) {
    if (values.isVarying(position.getExtent()))
      return std::nullopt;
    Expr extent = values.get(position.getExtent());
    return std::pair(extent.like(0), signedMax(extent - 1, 0));
  }
  if (depth == maxDepth ||
      !isa_and_present<arith::IndexCastOp, arith::AddIOp, arith::MulIOp>(op) ||
      !op->getOperand(0).getType().isInteger(64))
    return std::nullopt;
  auto left = findBounds(op->getOperand(0), values, depth + 1);
  if (!left || isa<arith::IndexCastOp>(op))
    return left;
  auto right = findBounds(op->getOperand(1), values, depth + 1);
  if (!right)
    return std::nullopt;
  if (isa<arith::AddIOp>(op))
    return std::pair(left->first + right->first, left->second + right->second);
  if (values.isVarying(op->getOperand(0)) &&
      values.isVarying(op->getOperand(1)))
    return std::nullopt;
  Expr one = left->first * right->first, other = left->second * right->second;
  return std::pair(signedMin(one, other), signedMax(one, other));
}

/// The 32-bit words that one instruction picks among. AVX-512 picks from two
/// registers.
static unsigned wordsInWindow(const Lanes &lanes) {
  return lanes.registerBits == 512 ? 32 : 8;
}

/// The words of a window that the low bits of `wanted` name.
static Expr permute(const Lanes &lanes, Expr window, Expr wanted) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  unsigned words = lanes.registerBits / 32;
  Exprs sources = split(window, words), picked;
  for (Expr part : split(wanted, words)) {
    SmallVector<Value> operands{sources[0], part};
    if (sources.size() == 2)
      operands.push_back(sources[1]);
    StringAttr name = builder.getStringAttr(
        sources.size() == 2 ? "llvm.x86.avx512.vpermi2var.d.512"
                            : "llvm.x86.avx2.permd");
    picked.emplace_back(builder, LLVM::CallIntrinsicOp::create(
                                     builder, part.type(), name, operands)
                                     .getResults());
  }
  return concatenate(picked);
}

/// `places` counts elements from `first`, where `count` of them can be read.
static Expr readNearby(const Lanes &lanes, Value first, Expr count,
                       Type element, Expr places) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  bool isWide = element.getIntOrFloatBitWidth() == 64;
  // A wide element is the pair of words 2 p and 2 p + 1.
  Expr wanted = isWide
                    ? reinterpret(places << 1 | places << 33 | 1ULL << 32, 32)
                    : resizeUnsigned(places, 32);
  Expr words = resizeUnsigned(count << int{isWide}, 32);
  unsigned size = wordsInWindow(lanes);
  auto window = VectorType::get({size}, builder.getI32Type());
  Expr numbers(builder, arith::ConstantOp::create(
                            builder, builder.getI32VectorAttr(llvm::to_vector(
                                         llvm::seq<int32_t>(size)))));
  auto readWindow = [&](Expr start) {
    Expr isThere = numbers < broadcast(words - start, size);
    Value loaded = LLVM::MaskedLoadOp::create(
        builder, window, elementAddress(first, window.getElementType(), start),
        isThere, numbers.like(0), /*alignment=*/4);
    return permute(lanes, {builder, loaded}, wanted);
  };
  Expr picked = repeatWhile(
      {words.like(size), readWindow(words.like(0))},
      [&](ArrayRef<Expr> state) { return state[0] < words; },
      [&](ArrayRef<Expr> state) -> Exprs {
        Expr start = broadcast(state[0], lanes.width << int{isWide});
        return {state[0] + size,
                select(wanted < start, state[1], readWindow(state[0]))};
      })[1];
  return {builder,
          LLVM::BitcastOp::create(builder, lanes.vectorOf(element), picked)};
}

Expr gather(memref::LoadOp load, const Lanes &lanes, LaneValues &values) {
  Value memory = values.get(load.getMemref());
  Expr index = values.get(load.getIndices().front());
  Type element = load.getType();
  auto fromAnywhere = [&] {
    return Exprs{loadElements(memory, element, index)};
  };
  unsigned bits = element.getIntOrFloatBitWidth();
  bool canPermute = lanes.registerBits >= 256 && bits >= 32 &&
                    lanes.width * bits >= lanes.registerBits;
  auto bounds = canPermute && index.isVector()
                    ? findBounds(load.getIndices().front(), values)
                    : std::nullopt;
  if (!bounds)
    return fromAnywhere().front();
  Expr lowest = bounds->first, span = bounds->second - lowest;
  auto fromNearby = [&] {
    return Exprs{readNearby(lanes, elementAddress(memory, element, lowest),
                            span + 1, element, index - lanes.splat(lowest))};
  };
  return branch(
             unsignedLess(span, maxWindows * wordsInWindow(lanes) * 32 / bits),
             fromNearby, fromAnywhere)
      .front();
}

} // namespace kybos::ir
