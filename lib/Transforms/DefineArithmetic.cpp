#include "kybos/Library/Guards.h"
#include "kybos/Transforms/Passes.h"
#include "kybos/Transforms/Pinning.h"

#include <cmath>

namespace kybos::ir {
#define GEN_PASS_DEF_DEFINEARITHMETIC
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

template <typename Op>
static Expr apply(Expr lhs, Expr rhs) {
  return {lhs.builder(), Op::create(lhs.builder(), lhs.value(), rhs.value())};
}

static Expr checkDivisor(Expr divisor) {
  Expr isNonZero = notEqual(divisor, 0);
  require(isNonZero, CheckKind::Division, "integer division by zero");
  return select(isNonZero, divisor, divisor.like(1));
}

static Expr divideSigned(Operation *op, Expr dividend, Expr divisor) {
  // The smallest integer over -1 traps on x86, so -1 never reaches a division.
  Expr negates = equal(divisor, -1);
  Expr safe = select(negates, divisor.like(1), checkDivisor(divisor));
  Expr truncated = apply<arith::DivSIOp>(dividend, safe);
  Expr remainder = dividend - truncated * safe;
  if (isa<arith::RemSIOp>(op))
    return remainder;
  Expr quotient = select(negates, -dividend, truncated);
  if (isa<arith::DivSIOp>(op))
    return quotient;
  Expr isInexact = notEqual(remainder, 0);
  Expr isNegative = (dividend ^ divisor) < 0;
  if (isa<arith::FloorDivSIOp>(op))
    return select(isInexact & isNegative, quotient - 1, quotient);
  return select(isInexact & ~isNegative, quotient + 1, quotient);
}

static Expr divideUnsigned(Operation *op, Expr dividend, Expr divisor) {
  Expr safe = checkDivisor(divisor);
  Expr quotient = apply<arith::DivUIOp>(dividend, safe);
  if (isa<arith::DivUIOp>(op))
    return quotient;
  Expr remainder = dividend - quotient * safe;
  if (isa<arith::RemUIOp>(op))
    return remainder;
  return select(equal(remainder, 0), quotient, quotient + 1);
}

static Expr shift(Operation *op, Expr value, Expr amount) {
  Expr safe = unsignedMin(amount, value.width() - 1);
  if (isa<arith::ShRSIOp>(op))
    return shiftRightSigned(value, safe);
  return select(equal(safe, amount),
                isa<arith::ShLIOp>(op) ? value << safe : value >> safe,
                value.like(0));
}

static Expr castIfItFits(Operation *op, Expr number) {
  ImplicitLocOpBuilder &builder = number.builder();
  Type type = op->getResult(0).getType();
  int width = static_cast<int>(type.getIntOrFloatBitWidth());
  bool isSigned = isa<arith::FPToSIOp>(op);
  double end = std::ldexp(1.0, isSigned ? width - 1 : width);
  double lowest = isSigned ? -end : 0;
  // Fractions truncate, so all above `lowest - 1` fits. Where that bound is no
  // float it rounds to `lowest`, which the first test admits.
  Expr fits = ((number >= lowest) | (number > lowest - 1)) & (number < end);
  require(fits, CheckKind::Value,
          "cannot convert NaN or an out-of-range float to " +
              Twine(isSigned ? 'i' : 'u') + Twine(width));
  Value safe = select(fits, number, number.like(0));
  if (isSigned)
    return {builder, arith::FPToSIOp::create(builder, type, safe)};
  return {builder, arith::FPToUIOp::create(builder, type, safe)};
}

/// Most integers are indices or counts. One comparison shows that they fit, and
/// many devices convert to 32 bits far faster than to 64.
static Expr castToInteger(Operation *op, Expr number) {
  if (!isa<arith::FPToSIOp>(op) || !op->getResult(0).getType().isInteger(64) ||
      number.width() < 32)
    return castIfItFits(op, number);
  Expr isSmall =
      fromBits(toBits(number) & llvm::maxIntN(number.width())) < 0x1p31;
  Expr small = toInteger(select(isSmall, number, number.like(0)), 32);
  Expr usual = resizeSigned(small, 64);
  return branch(
      isSmall, [&] { return Exprs{usual}; },
      [&] { return Exprs{castIfItFits(op, number)}; })[0];
}

static Expr multiplyHighSigned(Expr lhs, Expr rhs) {
  return multiplyHigh(lhs, rhs) - select(lhs < 0, rhs, rhs.like(0)) -
         select(rhs < 0, lhs, lhs.like(0));
}

using Definition = Exprs (*)(Operation *op, ArrayRef<Expr> in);

template <Expr (*Function)(Operation *, Expr, Expr)>
static Exprs binary(Operation *op, ArrayRef<Expr> in) {
  return {Function(op, in[0], in[1])};
}

/// Gives null for an op that is defined as it stands.
static Definition findDefinition(Operation *op) {
  using In = ArrayRef<Expr>;
  if (isa<arith::DivSIOp, arith::RemSIOp, arith::FloorDivSIOp,
          arith::CeilDivSIOp>(op))
    return binary<divideSigned>;
  if (isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op))
    return binary<divideUnsigned>;
  if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op))
    return binary<shift>;
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return [](Operation *cast, In in) -> Exprs {
      return {castToInteger(cast, in[0])};
    };
  if (isa<math::AbsIOp>(op))
    return
        [](Operation *, In in) -> Exprs { return {signedMax(in[0], -in[0])}; };
  if (isa<arith::AddUIExtendedOp>(op))
    return [](Operation *, In in) -> Exprs {
      Expr sum = in[0] + in[1];
      return {sum, unsignedLess(sum, in[0])};
    };
  if (isa<arith::MulUIExtendedOp>(op))
    return [](Operation *, In in) -> Exprs {
      return {in[0] * in[1], multiplyHigh(in[0], in[1])};
    };
  if (isa<arith::MulSIExtendedOp>(op))
    return [](Operation *, In in) -> Exprs {
      return {in[0] * in[1], multiplyHighSigned(in[0], in[1])};
    };
  return nullptr;
}

namespace {
struct DefineArithmeticPass
    : kybos::ir::impl::DefineArithmeticBase<DefineArithmeticPass> {
  void runOnOperation() override {
    if (failed(unpin(getOperation())))
      return signalPassFailure();
    auto wraps = arith::IntegerOverflowFlagsAttr::get(
        &getContext(), arith::IntegerOverflowFlags::none);
    getOperation().walk([&](Operation *op) {
      if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
        op->setAttr(flags.getIntegerOverflowAttrName(), wraps);
      Definition define = findDefinition(op);
      if (!define)
        return;
      if (Type type = op->getOperand(0).getType(); !type.isIntOrFloat()) {
        op->emitOpError("is on ")
            << type << ", but this pass takes only scalars of a fixed width; "
            << "run it after kybos-widen-index and before a target's passes";
        return signalPassFailure();
      }
      ImplicitLocOpBuilder builder(op->getLoc(), op);
      op->replaceAllUsesWith(
          unwrap(define(op, wrap(builder, op->getOperands()))));
      op->erase();
    });
  }
};
} // namespace
