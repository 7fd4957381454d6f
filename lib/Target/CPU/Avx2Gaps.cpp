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

/// How wide the lanes are that a comparison fills, or 0 for any other value.
static unsigned widthOfCondition(Expr condition) {
  Operation *op = condition.value().getDefiningOp();
  return isa_and_present<arith::CmpFOp, arith::CmpIOp>(op)
             ? Expr(condition.builder(), op->getOperand(0)).width()
             : 0;
}

/// LLVM would pack both conditions into bytes, and unpack the result for each
/// use. It does not look through a freeze.
static std::optional<Expr> combineConditions(Operation *op, ArrayRef<Expr> in) {
  unsigned width = std::max(widthOfCondition(in[0]), widthOfCondition(in[1]));
  if (width < 32)
    return std::nullopt;
  Expr x = freeze(resizeSigned(in[0], width));
  Expr y = freeze(resizeSigned(in[1], width));
  return (isa<arith::AndIOp>(op)  ? x & y
          : isa<arith::OrIOp>(op) ? x | y
                                  : x ^ y) < 0;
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
  if (isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op) &&
      result.isInteger(1))
    return combineConditions(op, in);
  return std::nullopt;
}

} // namespace kybos::ir
