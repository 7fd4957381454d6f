#include "../Atomics.h"
#include "kybos/Target/Device/Passes.h"
#include "kybos/Transforms/Arrays.h"

#include "llvm/ADT/TypeSwitch.h"

namespace kybos::ir {
#define GEN_PASS_DEF_LEGALIZEFORSPIRV
#include "kybos/Target/Device/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static bool isBool(Value value) { return value.getType().isInteger(1); }

static bool readsSign(Operation *op) {
  using arith::CmpIPredicate;
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return llvm::is_contained({CmpIPredicate::slt, CmpIPredicate::sle,
                               CmpIPredicate::sgt, CmpIPredicate::sge},
                              compare.getPredicate());
  return isa<arith::DivSIOp, arith::RemSIOp, arith::ShRSIOp, arith::MinSIOp,
             arith::MaxSIOp, arith::ExtSIOp, arith::SIToFPOp,
             arith::IndexCastOp>(op);
}

static bool computesOnBools(Operation *op) {
  return isa<arith::ArithDialect>(op->getDialect()) &&
         !isa<arith::ConstantOp, arith::SelectOp, arith::AndIOp, arith::OrIOp,
              arith::XOrIOp>(op) &&
         (isBool(op->getOperand(0)) ||
          (isBool(op->getResult(0)) && !isa<arith::CmpIOp, arith::CmpFOp>(op)));
}

static Expr fromBool(Expr flag, unsigned width, bool isSigned) {
  Expr zero = intConstant(flag.builder(), width, 0);
  return select(flag, zero.like(isSigned ? -1 : 1), zero);
}

static Expr lowestBit(Expr integer) { return notEqual(integer & 1, 0); }

static void replace(Operation *op, Value value) {
  op->getResult(0).replaceAllUsesWith(value);
  op->erase();
}

/// SPIR-V's bool is no integer, so the op works on i32 instead.
static void widenBools(Operation *op) {
  if (!computesOnBools(op))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Expr first(builder, op->getOperand(0)), result(builder, op->getResult(0));
  if (isa<arith::ExtSIOp, arith::ExtUIOp>(op))
    return replace(op, fromBool(first, result.width(), readsSign(op)));
  if (isa<arith::TruncIOp>(op))
    return replace(op, lowestBit(first));

  for (OpOperand &operand : op->getOpOperands())
    if (isBool(operand.get()))
      operand.set(fromBool({builder, operand.get()}, 32, readsSign(op)));
  if (!isBool(result) || isa<arith::CmpIOp>(op))
    return;
  Expr wide(builder, builder.clone(*op)->getResult(0));
  wide.value().setType(builder.getI32Type());
  replace(op, lowestBit(wide));
}

static Value compareFloats(arith::CmpFOp compare, Expr a, Expr b) {
  switch (compare.getPredicate()) {
  case arith::CmpFPredicate::AlwaysFalse:
    return intConstant(a.builder(), 1, 0);
  case arith::CmpFPredicate::AlwaysTrue:
    return intConstant(a.builder(), 1, 1);
  case arith::CmpFPredicate::ORD:
    return equal(a, a) & equal(b, b);
  case arith::CmpFPredicate::UNO:
    return notEqual(a, a) | notEqual(b, b);
  default:
    return {};
  }
}

/// Gives null for an op that is an instruction as it stands.
static Value expand(Operation *op, ArrayRef<Expr> in) {
  auto pick = [&](Expr takesFirst) { return select(takesFirst, in[0], in[1]); };
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](arith::MinSIOp) { return pick(in[0] < in[1]); })
      .Case([&](arith::MaxSIOp) { return pick(in[0] > in[1]); })
      .Case([&](arith::MinUIOp) { return pick(unsignedLess(in[0], in[1])); })
      .Case([&](arith::MaxUIOp) { return pick(unsignedLess(in[1], in[0])); })
      .Case([&](arith::CmpFOp compare) {
        return compareFloats(compare, in[0], in[1]);
      })
      .Case([&](arith::NegFOp) {
        // OpFNegate may flush a subnormal, and lose the sign of a zero.
        return fromBits(toBits(in[0]) ^ (uint64_t{1} << (in[0].width() - 1)));
      })
      .Case([&](arith::RemSIOp) {
        // Vulkan leaves OpSRem undefined for a negative operand.
        ImplicitLocOpBuilder &builder = in[0].builder();
        Expr quotient(builder, arith::DivSIOp::create(builder, in[0].value(),
                                                      in[1].value()));
        return in[0] - quotient * in[1];
      })
      .Default([](Operation *) { return Value(); });
}

static void expand(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (Value expanded = expand(op, wrap(builder, op->getOperands())))
    replace(op, expanded);
}

/// A driver that may contract may also reassociate, which would undo the
/// library's rounding by addition. So even a fast kernel says what to fuse.
static void fuse(Operation *sum) {
  if (!isa<arith::AddFOp, arith::SubFOp>(sum))
    return;
  for (unsigned side : {0, 1}) {
    auto product = sum->getOperand(side).getDefiningOp<arith::MulFOp>();
    if (!product || !product->hasOneUse())
      continue;
    ImplicitLocOpBuilder builder(sum->getLoc(), sum);
    Expr factor(builder, product.getLhs());
    Expr term(builder, sum->getOperand(1 - side));
    if (isa<arith::SubFOp>(sum)) {
      Expr &subtracted = side == 0 ? term : factor;
      subtracted = -subtracted;
    }
    replace(sum, math::FmaOp::create(builder, factor, product.getRhs(), term));
    return product.erase();
  }
}

namespace {
struct LegalizeForSpirvPass
    : kybos::ir::impl::LegalizeForSpirvBase<LegalizeForSpirvPass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (failed(checkAtomics(function, spirvAtomics)))
        return signalPassFailure();
      bool isFast = function->hasAttr(fastAttrName);
      function.walk(widenBools);
      function.walk([&](Operation *op) {
        if (!isFast || !isa<arith::NegFOp>(op))
          expand(op);
      });
      if (isFast)
        function.walk(fuse);
    }
  }
};
} // namespace
