#include "kybos/Library/Math.h"
#include "kybos/Transforms/Passes.h"
#include "kybos/Transforms/Pinning.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/TypeSwitch.h"

namespace kybos::ir {
#define GEN_PASS_DEF_PIN
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

template <typename... Ops>
static bool isOneOf(StringRef name) {
  return ((name == Ops::getOperationName()) || ...);
}

static bool isDivision(StringRef name) {
  return isOneOf<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
                 arith::FloorDivSIOp, arith::CeilDivSIOp, arith::CeilDivUIOp>(
      name);
}

static bool isShift(StringRef name) {
  return isOneOf<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(name);
}

static bool isCastToInteger(StringRef name) {
  return isOneOf<arith::FPToSIOp, arith::FPToUIOp>(name);
}

static bool isConstantThatFits(Value number, Type type, bool isUnsigned) {
  APFloat constant(0.0);
  if (!isa<FloatType>(number.getType()) || !type.isSignlessInteger() ||
      !matchPattern(number, m_ConstantFloat(&constant)))
    return false;
  APSInt whole(type.getIntOrFloatBitWidth(), isUnsigned);
  bool isExact = false;
  return constant.convertToInteger(whole, APFloat::rmTowardZero, &isExact) !=
         APFloat::opInvalidOp;
}

/// Whether `op`, as the op of that name, is a division, a shift or a cast whose
/// last operand is a constant for which MLIR defines it too.
static bool hasHarmlessOperand(StringRef name, Operation *op) {
  if (op->getNumResults() != 1)
    return false;
  Type type = op->getResult(0).getType();
  if (isCastToInteger(name))
    return op->getNumOperands() == 1 &&
           isConstantThatFits(op->getOperand(0), type,
                              isOneOf<arith::FPToUIOp>(name));
  APInt constant;
  if (!llvm::equal(op->getOperandTypes(), std::array{type, type}) ||
      !matchPattern(op->getOperand(1), m_ConstantInt(&constant)))
    return false;
  return isDivision(name)
             ? constant.isStrictlyPositive()
             : isShift(name) && constant.ult(constant.getBitWidth());
}

/// Flattening checks every index of a kernel, so its accesses are then plain.
static bool isFlattened(Operation *op) {
  auto function = op->getParentOfType<func::FuncOp>();
  return function && function->hasAttr(entryAttrName);
}

static bool mayFail(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (isDivision(name) || isCastToInteger(name))
    return !hasHarmlessOperand(name, op);
  if (isa<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp>(op))
    return !isFlattened(op);
  // Such as an integer power, which a pass of ours expands with a check.
  return isa_and_nonnull<math::MathDialect>(op->getDialect()) &&
         !isa<math::SqrtOp, math::AbsIOp>(op) && !findMathFunction(name);
}

/// Whether MLIR may give the op another value than Kybos does.
static bool mayFoldOtherwise(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (isShift(name))
    return !hasHarmlessOperand(name, op);
  // MLIR 22 takes a cast from `index` and back for no cast, whatever it drops.
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op)) {
    Type type = getElementTypeOrSelf(op->getResult(0));
    return !type.isIndex() && !type.isInteger(64);
  }
  // It merges two roundings into one, and believes the extents of a cast.
  if (isa<arith::TruncFOp, memref::CastOp, memref::DimOp>(op))
    return true;
  return !isa_and_nonnull<KybosDialect>(op->getDialect()) &&
         findMathFunction(name);
}

static void dropPromises(Operation *op) {
  if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(flags.getIntegerOverflowAttrName(),
                arith::IntegerOverflowFlagsAttr::get(
                    op->getContext(), arith::IntegerOverflowFlags::none));
  // A target gives a fast kernel `contract`, on which nothing here folds.
  if (auto flags = dyn_cast<arith::ArithFastMathInterface>(op))
    if (arith::FastMathFlagsAttr given = flags.getFastMathFlagsAttr())
      op->setAttr(flags.getFastMathAttrName(),
                  arith::FastMathFlagsAttr::get(
                      op->getContext(),
                      given.getValue() & arith::FastMathFlags::contract));
  llvm::TypeSwitch<Operation *>(op)
      .Case<arith::DivSIOp, arith::DivUIOp, arith::ShRSIOp, arith::ShRUIOp>(
          [](auto exact) { exact.setIsExact(false); });
}

/// MLIR 22 moves an `scf.if` on a loop's own condition into the loop's body,
/// and passes on the wrong values. It cannot see through a pinned copy.
static void hideCondition(scf::ConditionOp exit) {
  Value condition = exit.getCondition();
  auto copy = condition.getDefiningOp<PinnedOp>();
  if (copy && copy.getOriginal() == arith::BitcastOp::getOperationName())
    return;
  OpBuilder builder(exit);
  auto same = arith::BitcastOp::create(builder, exit.getLoc(),
                                       condition.getType(), condition);
  exit.getConditionMutable().set(same);
  pinOp(same, /*isPure=*/true);
}

void kybos::ir::pinOp(Operation *op, bool isPure) {
  OpBuilder builder(op);
  auto pinned =
      PinnedOp::create(builder, op->getLoc(), op->getResultTypes(),
                       op->getName().getStringRef(), op->getOperands(), isPure);
  // Attributes that an op has by default would only be noise.
  OwningOpRef<Operation *> blank =
      Operation::create(OperationState(op->getLoc(), op->getName()));
  for (NamedAttribute attribute : op->getAttrDictionary())
    if (blank.get()->getAttr(attribute.getName()) != attribute.getValue())
      pinned->setDiscardableAttr(attribute.getName(), attribute.getValue());
  op->replaceAllUsesWith(pinned);
  op->erase();
}

bool kybos::ir::isPinnable(Operation *op) {
  // The last four are what the targets leave, with nothing left to define.
  static constexpr std::array dialects{"arith", "builtin", "func",
                                       "kybos", "math",    "gpu",
                                       "llvm",  "nvvm",    "spirv"};
  return llvm::is_contained(dialects, op->getName().getDialectNamespace()) ||
         isa<scf::IfOp, scf::ForOp, scf::WhileOp, scf::YieldOp,
             scf::ConditionOp, memref::LoadOp, memref::StoreOp, memref::DimOp,
             memref::CastOp, memref::AllocaOp, memref::AtomicRMWOp,
             memref::GetGlobalOp, memref::GlobalOp>(op);
}

void kybos::ir::pin(Operation *root) {
  root->walk([](scf::ForOp loop) {
    if (!matchPattern(loop.getStep(), m_One()))
      convertToWhile(loop);
  });
  root->walk([](Operation *op) {
    dropPromises(op);
    if (auto function = dyn_cast<func::FuncOp>(op)) {
      // Its caller is outside the module.
      if (function.getName() == mainName && !function.isExternal())
        function.setPublic();
    } else if (auto exit = dyn_cast<scf::ConditionOp>(op)) {
      hideCondition(exit);
    } else if (mayFail(op)) {
      pinOp(op, /*isPure=*/false);
    } else if (mayFoldOtherwise(op)) {
      pinOp(op, /*isPure=*/true);
    }
  });
}

LogicalResult kybos::ir::unpinIfHarmless(PinnedOp pinned,
                                         PatternRewriter &rewriter) {
  if (!hasHarmlessOperand(pinned.getOriginal(), pinned))
    return failure();
  rewriter.replaceOp(
      pinned, rewriter.create(pinned.getLoc(), pinned.getOriginalAttr(),
                              pinned.getInputs(), pinned.getResultTypes()));
  return success();
}

namespace {
struct PinPass : kybos::ir::impl::PinBase<PinPass> {
  using Base::Base;

  void runOnOperation() override {
    if (!onlyHostLoads)
      return pin(getOperation());
    auto main = getOperation().lookupSymbol<func::FuncOp>(mainName);
    if (!main || main->hasAttr(entryAttrName))
      return markAllAnalysesPreserved();
    main.walk([](memref::LoadOp load) { pinOp(load, /*isPure=*/false); });
  }
};
} // namespace
