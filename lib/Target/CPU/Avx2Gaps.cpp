#include "Avx2Gaps.h"

#include "kybos/Dialect/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Matchers.h"

#include <bit>

using namespace mlir;

namespace kybos::ir {

static constexpr uint64_t lowHalf = 0xffffffff, signBit = uint64_t{1} << 63;

static constexpr uint64_t bitsOf(double number) {
  return std::bit_cast<uint64_t>(number);
}

/// Most integers are indices or counts, which the conversion to i32 can make.
static Expr truncateToWide(Expr number) {
  ImplicitLocOpBuilder &builder = number.builder();
  Expr signs = (toBits(freeze(number)) & ~signBit) + (signBit - bitsOf(0x1p31));
  Expr merged(builder, LLVM::vector_reduce_or::create(
                           builder, builder.getI64Type(), signs.value()));
  return branch(
      likely(merged >= 0),
      [&] { return Exprs{resizeSigned(toInteger(number, 32), 64)}; },
      [&] { return Exprs{toInteger(number, 64)}; })[0];
}

/// Each half becomes the low bits of a float. Only the last sum is rounded.
static Expr convertWide(Expr integer) {
  Expr low = fromBits((integer & lowHalf) | bitsOf(0x1p52));
  Expr high = fromBits((integer >> 32) ^ (bitsOf(0x1p84) | signBit >> 32));
  return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
}

/// A product of 32-bit numbers is one instruction, and any other is seven.
static std::optional<Expr>
multiplyByStride(arith::MulIOp product, ArrayRef<Expr> in, LaneValues &values) {
  auto position = product.getLhs().getDefiningOp<PositionOp>();
  Value stride = product.getRhs();
  if (!position || !stride.getType().isInteger(64) ||
      values.isVarying(position.getExtent()) || values.isVarying(stride) ||
      matchPattern(stride, m_Constant()))
    return std::nullopt;
  Expr both = values.get(position.getExtent()) | values.get(stride);
  return branch(
      likely(equal(both >> 32, 0)),
      [&] { return Exprs{(in[0] & lowHalf) * (in[1] & lowHalf)}; },
      [&] { return Exprs{in[0] * in[1]}; })[0];
}

/// LLVM would pack the conditions into bytes, and unpack the result for each
/// use. They are combined as sets if one is a set or a scalar, and otherwise as
/// signs.
static std::optional<Expr> combineConditions(Operation *op, const Lanes &lanes,
                                             LaneValues &values) {
  Exprs in;
  unsigned width = 0;
  bool hasSet = false;
  for (Value operand : op->getOperands()) {
    Expr condition = in.emplace_back(values.get(operand));
    hasSet |= !condition.isVector() || lanes.findSet(condition).has_value();
    if (condition.isVector())
      width = std::max(width, widthOfCondition(condition));
  }
  if (!hasSet && width < 32)
    return std::nullopt;
  for (Expr &x : in)
    x = hasSet ? lanes.where(x) : lanes.splat(signsOf(x, width));
  Expr both = isa<arith::AndIOp>(op)   ? in[0] & in[1]
              : isa<arith::OrIOp>(op)  ? in[0] | in[1]
              : isa<arith::XOrIOp>(op) ? in[0] ^ in[1]
                                       : (in[0] & in[1]) | (~in[0] & in[2]);
  return hasSet ? lanes.members(both) : both < 0;
}

std::optional<Expr> selectWithoutBranch(Operation *op, ArrayRef<Expr> in,
                                        const Lanes &lanes) {
  if (!isa<arith::SelectOp>(op) || lanes.registerBits != 256 ||
      lanes.width != 1 || !in[1].isFloat() || op->getOperand(0).hasOneUse())
    return std::nullopt;
  auto test = in[0].value().getDefiningOp<arith::CmpFOp>();
  if (!test)
    return std::nullopt;
  ImplicitLocOpBuilder &builder = lanes.builder;
  unsigned width = in[1].width();
  auto widen = [&](Value scalar) {
    Value empty = LLVM::PoisonOp::create(
        builder, VectorType::get({128 / width}, scalar.getType()));
    return Expr(builder,
                LLVM::InsertElementOp::create(builder, empty, scalar,
                                              intConstant(builder, 32, 0)));
  };
  Expr left = widen(test.getLhs()), right = widen(test.getRhs());
  Expr holds(builder,
             arith::CmpFOp::create(builder, test.getPredicate(), left, right));
  Expr signs = signsOf(holds, width), first = widen(in[1]);
  Expr chosen = select(signs < 0, first, widen(in[2]));
  return Expr(builder,
              LLVM::ExtractElementOp::create(builder, chosen.value(),
                                             intConstant(builder, 32, 0)));
}

std::optional<Expr> fillAvx2Gap(Operation *op, ArrayRef<Expr> in,
                                const Lanes &lanes, LaneValues &values) {
  Type result = op->getResult(0).getType();
  if (lanes.registerBits != 256)
    return std::nullopt;
  if (isa<arith::FPToSIOp>(op) && result.isInteger(64) && in[0].width() == 64)
    return truncateToWide(in[0]);
  if (isa<arith::SIToFPOp>(op) && result.isF64() && in[0].width() == 64)
    return convertWide(in[0]);
  if (auto product = dyn_cast<arith::MulIOp>(op))
    return multiplyByStride(product, in, values);
  if (isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::SelectOp>(op) &&
      result.isInteger(1))
    return combineConditions(op, lanes, values);
  return std::nullopt;
}

} // namespace kybos::ir
