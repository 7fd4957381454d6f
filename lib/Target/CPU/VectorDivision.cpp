// No vector unit here divides integers, but all divide f64. Below 2^52, a
// quotient that is not whole is too far from the next integer to round up to
// it.

#include "VectorDivision.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

#include <bit>

using namespace mlir;

namespace kybos::ir {

bool needsVectorDivision(Operation *op) {
  if (!isa<arith::DivSIOp, arith::DivUIOp, arith::RemUIOp>(op))
    return false;
  // LLVM multiplies or shifts by a constant, but has no 128-bit product.
  APInt divisor;
  return !matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) ||
         (divisor.getBitWidth() == 64 && !divisor.isPowerOf2());
}

/// For i64 lanes below 2^52, which become floats by taking 2^52's exponent.
static Expr divideAsFloats(Expr dividend, Expr divisor) {
  constexpr double shifter = 0x1p52;
  constexpr auto shifterBits = std::bit_cast<uint64_t>(shifter);
  Expr numerator = fromBits(dividend | shifterBits) - shifter;
  Expr quotient = numerator / (fromBits(divisor | shifterBits) - shifter);
  Expr nearest = quotient + shifter;
  return (toBits(nearest) ^ shifterBits) +
         resizeSigned(nearest - shifter > quotient, 64);
}

static Expr divideUnsigned(const Lanes &lanes, Expr dividend, Expr divisor) {
  if (dividend.width() < 64)
    return resizeUnsigned(divideAsFloats(resizeUnsigned(dividend, 64),
                                         resizeUnsigned(divisor, 64)),
                          dividend.width());
  auto eachLane = [&]() -> Exprs {
    return {lanes.map(dividend, divisor, [](Expr x, Expr y) {
      return Expr(x.builder(), arith::DivUIOp::create(x.builder(), x, y));
    })};
  };
  Expr isLarge = notEqual((dividend | divisor) >> 52, 0);
  return branch(
      likely(equal(lanes.where(isLarge), 0)),
      [&]() -> Exprs { return {divideAsFloats(dividend, divisor)}; },
      eachLane)[0];
}

Expr divideVectors(const Lanes &lanes, Operation *op, Expr dividend,
                   Expr divisor) {
  dividend = freeze(dividend);
  divisor = freeze(divisor);
  // An idle lane may hold the very zero that a loop or a branch has ruled out.
  divisor = select(equal(divisor, 0), divisor.like(1), divisor);
  if (!isa<arith::DivSIOp>(op)) {
    Expr quotient = divideUnsigned(lanes, dividend, divisor);
    return isa<arith::RemUIOp>(op) ? dividend - quotient * divisor : quotient;
  }
  if (dividend.width() < 64) {
    Type floats = lanes.vectorOf(lanes.builder.getF64Type());
    Expr numerator = toFloat(dividend, floats);
    return resizeSigned(toInteger(numerator / toFloat(divisor, floats), 32),
                        dividend.width());
  }
  Expr numerator = signedMax(dividend, -dividend);
  Expr quotient =
      divideUnsigned(lanes, numerator, signedMax(divisor, -divisor));
  return select((dividend ^ divisor) < 0, -quotient, quotient);
}

} // namespace kybos::ir
