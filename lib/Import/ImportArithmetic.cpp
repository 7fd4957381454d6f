#include "FusedMultiplyAdd.h"
#include "LoopBuilder.h"
#include "kybos/Library/Guards.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/StringSwitch.h"

namespace kybos::ir {
#define GEN_PASS_DEF_IMPORTARITHMETIC
#include "kybos/Import/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static Value importIndexOp(LoopBuilder &builder, Operation *op) {
  Type type = op->getResult(0).getType();
  if (auto constant = dyn_cast<index::ConstantOp>(op))
    return arith::ConstantOp::create(builder, constant.getValueAttr());
  if (auto constant = dyn_cast<index::BoolConstantOp>(op))
    return arith::ConstantOp::create(builder, constant.getValueAttr());
  if (isa<index::SizeOfOp>(op))
    return builder.constant(64);
  if (auto comparison = dyn_cast<index::CmpOp>(op))
    return builder.compare(
        *arith::symbolizeCmpIPredicate(stringifyEnum(comparison.getPred())),
        comparison.getLhs(), comparison.getRhs());
  // Any other op's twin has an `i` after its name, as `divs` has `divsi`.
  StringRef name = op->getName().stripDialect();
  std::string twin = llvm::StringSwitch<std::string>(name)
                         .Case("casts", "index_cast")
                         .Case("castu", "index_castui")
                         .Default(name.str() + "i");
  OperationState state(op->getLoc(), "arith." + twin, op->getOperands(), type);
  return builder.OpBuilder::create(state)->getResult(0);
}

/// Squares and multiplies, from the lowest bit of an unsigned exponent.
static Expr power(Expr base, Expr exponent) {
  return repeatWhile(
      {base.like(1), base, exponent},
      [](ArrayRef<Expr> state) { return notEqual(state[2], 0); },
      [](ArrayRef<Expr> state) -> Exprs {
        return {select(equal(state[2] & 1, 0), state[0], state[0] * state[1]),
                state[1] * state[1], state[2] >> 1};
      })[0];
}

static Expr powerOfInteger(Expr base, Expr exponent) {
  Expr isNegative = exponent < 0;
  require(~(isNegative & equal(base, 0)), CheckKind::Division,
          "integer division by zero");
  // Only 1 and -1 have reciprocals, and those are their own.
  Expr vanishes = isNegative & notEqual(base, 1) & notEqual(base, -1);
  return select(vanishes, base.like(0), power(base, exponent));
}

static Expr powerOfFloat(Expr base, Expr exponent) {
  exponent = resizeSigned(exponent, 64);
  Expr result = power(base, signedMax(exponent, -exponent));
  return select(exponent < 0, 1 / result, result);
}

static Expr isNormal(Expr number) {
  Expr field = (toBits(number) << 1) >> (number.width() == 32 ? 24 : 53);
  return unsignedLess(field - 1, number.width() == 32 ? 254 : 2046);
}

template <typename Op, typename... Operands>
static Expr apply(Expr first, Operands... rest) {
  return {first.builder(),
          Op::create(first.builder(), first.value(), rest.value()...)};
}

static Exprs expandMathOp(Operation *op, ArrayRef<Expr> in) {
  Expr x = in.front();
  unsigned width = x.width();
  auto counting = [&](function_ref<Expr(Expr)> count) -> Exprs {
    return {resizeUnsigned(count(resizeUnsigned(x, 64)), width)};
  };
  if (isa<math::CtPopOp>(op))
    return counting(countOnes);
  if (isa<math::CountLeadingZerosOp>(op))
    return counting(
        [&](Expr word) { return countLeadingZeros(word) - (64 - width); });
  if (isa<math::CountTrailingZerosOp>(op))
    return counting([&](Expr word) {
      return signedMin(countOnes(~word & (word - 1)), width);
    });
  if (isa<math::IPowIOp>(op))
    return {resizeSigned(
        powerOfInteger(resizeSigned(x, 64), resizeSigned(in[1], 64)), width)};
  if (isa<math::FPowIOp>(op))
    return {powerOfFloat(x, in[1])};
  if (isa<math::FmaOp>(op))
    return {fusedMultiplyAdd(x, in[1], in[2])};
  if (isa<math::RsqrtOp>(op))
    return {1 / squareRoot(x)};
  if (isa<math::IsNormalOp>(op))
    return {isNormal(x)};
  if (isa<math::SincosOp>(op))
    return {apply<math::SinOp>(x), apply<math::CosOp>(x)};
  return {apply<arith::MaximumFOp>(apply<arith::MinimumFOp>(x, in[2]), in[1])};
}

static Values importMathOp(LoopBuilder &builder, Operation *op) {
  Exprs operands;
  for (Value operand : op->getOperands()) {
    operands.emplace_back(builder,
                          builder.convert(operand, builder.getI64Type()));
    // kybos-check-support explains why another type stays out.
    if (Type type = operands.back().type();
        !isScalarType(type) || isHalfType(type))
      return {};
  }
  Values results;
  for (auto [result, type] :
       llvm::zip(expandMathOp(op, operands), op->getResultTypes()))
    results.push_back(builder.convert(result, type));
  return results;
}

static Values importUndefined(LoopBuilder &builder, Type type) {
  if (type.isIntOrIndexOrFloat())
    return {arith::ConstantOp::create(builder, builder.getZeroAttr(type))};
  if (!isa<RngType>(type))
    return {};
  Value zero = intConstant(builder, 64, 0);
  return {RngCreateOp::create(builder, zero, zero)};
}

/// Gives no values for an op that stays.
static Values importOp(Operation *op) {
  LoopBuilder builder(op);
  if (isa_and_nonnull<index::IndexDialect>(op->getDialect()))
    return {importIndexOp(builder, op)};
  if (isa<ub::PoisonOp, LLVM::UndefOp, LLVM::PoisonOp>(op))
    return importUndefined(builder, op->getResult(0).getType());
  if (isa<math::ClampFOp, math::CountLeadingZerosOp, math::CountTrailingZerosOp,
          math::CtPopOp, math::FmaOp, math::FPowIOp, math::IPowIOp,
          math::IsNormalOp, math::RsqrtOp, math::SincosOp>(op))
    return importMathOp(builder, op);
  return {};
}

/// A flag allows another result and demands none, so the exact one will do.
static bool dropFastMathFlags(Operation *op) {
  auto flags = dyn_cast<arith::ArithFastMathInterface>(op);
  if (!flags || !flags.getFastMathFlagsAttr() ||
      flags.getFastMathFlagsAttr().getValue() == arith::FastMathFlags::none)
    return false;
  op->setAttr(flags.getFastMathAttrName(),
              arith::FastMathFlagsAttr::get(op->getContext(),
                                            arith::FastMathFlags::none));
  return true;
}

namespace {
struct ImportArithmeticPass
    : kybos::ir::impl::ImportArithmeticBase<ImportArithmeticPass> {
  void runOnOperation() override {
    bool hasChanged = false;
    getOperation().walk([&](Operation *op) {
      hasChanged |= dropFastMathFlags(op);
      Values results = importOp(op);
      if (results.empty())
        return;
      op->replaceAllUsesWith(results);
      op->erase();
      hasChanged = true;
    });
    if (!hasChanged)
      markAllAnalysesPreserved();
  }
};
} // namespace
