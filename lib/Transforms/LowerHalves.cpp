#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Passes.h"

#include "mlir/IR/AttrTypeSubElements.h"

namespace kybos::ir {
#define GEN_PASS_DEF_LOWERHALVES
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

namespace {
struct Layout {
  explicit Layout(Type type)
      : fractionBits(cast<FloatType>(type).getFPMantissaWidth() - 1),
        bias(
            (uint64_t{1} << (type.getIntOrFloatBitWidth() - fractionBits - 2)) -
            1) {}

  uint64_t one() const { return uint64_t{1} << fractionBits; }
  uint64_t infinity() const { return (2 * bias + 1) << fractionBits; }

  unsigned fractionBits;
  uint64_t bias;
};
} // namespace

static Expr widen(Expr stored, Type half) {
  Expr bits = resizeUnsigned(stored, 32);
  if (half.isBF16())
    return fromBits(bits << 16);
  Type single = stored.builder().getF32Type();
  Layout from(half), to(single);
  Expr magnitude = bits & 0x7FFF;
  Expr moved = magnitude << (to.fractionBits - from.fractionBits);
  Expr wide = select(magnitude < from.infinity(),
                     moved + ((to.bias - from.bias) << to.fractionBits),
                     moved | to.infinity());
  wide = select(magnitude < from.one(),
                toBits(toFloat(magnitude, single) * 0x1p-24), wide);
  return fromBits(wide | ((bits ^ magnitude) << 16));
}

/// Rounds to nearest even, or at random if there is `noise`.
static Expr narrow(Expr x, Type half, std::optional<Expr> noise) {
  Layout from(x.type()), to(half);
  unsigned top = x.width() - 1;
  Expr bits = toBits(x), magnitude = (bits << 1) >> 1;

  // Lowering the exponent field leaves a number whose high bits are the result.
  // The field stops at 0, and a subnormal result drops more bits instead.
  Expr field = signedMax(magnitude >> from.fractionBits, 1);
  Expr lowered = signedMin(field - 1, from.bias - to.bias);
  Expr wide = magnitude - (lowered << from.fractionBits);
  Expr dropping =
      (from.fractionBits - to.fractionBits + from.bias - to.bias) - lowered;
  Expr shift = signedMin(dropping, top);
  Expr kept = wide >> shift;
  // What is dropped, as a fraction of a step that fills the word.
  Expr fraction =
      (wide << (x.width() - shift)) >> signedMin(dropping - shift, top);

  Expr roundsUp;
  if (noise) {
    Expr high = resizeUnsigned(fraction >> (x.width() - 32), 32);
    roundsUp = unsignedLess(high + *noise, high);
  } else {
    roundsUp = unsignedLess(uint64_t{1} << top, fraction | (kept & 1));
  }
  Expr rounded =
      signedMin(kept + resizeUnsigned(roundsUp, x.width()), to.infinity());
  rounded = select(magnitude > from.infinity(),
                   bits.like(to.infinity() + to.one() / 2), rounded);
  return resizeUnsigned(rounded | ((bits >> top) << 15), 16);
}

static Value lowerConversion(Operation *op, Type source, Type target) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Exprs in = wrap(builder, op->getOperands());
  if (isa<arith::BitcastOp>(op))
    return in[0];
  if (isa<RoundOp>(op))
    return narrow(in[0], target, in[1]);
  if (isa<arith::TruncFOp>(op))
    return narrow(in[0], target, std::nullopt);
  Value single = widen(in[0], source);
  return target.isF32() ? single
                        : arith::ExtFOp::create(builder, target, single);
}

static bool isHalfOrArrayOfIt(Type type) {
  return isHalfType(getElementTypeOrSelf(type));
}

static void lowerHalves(func::FuncOp kernel) {
  SmallVector<std::tuple<Operation *, Type, Type>> conversions;
  bool hasHalves = llvm::any_of(kernel.getArgumentTypes(), isHalfOrArrayOfIt);
  kernel.walk([&](Operation *op) {
    hasHalves |= llvm::any_of(op->getResultTypes(), isHalfOrArrayOfIt);
    if (!isa<arith::ExtFOp, arith::TruncFOp, arith::BitcastOp, RoundOp>(op))
      return;
    Type source = op->getOperand(0).getType(),
         target = op->getResult(0).getType();
    if (isHalfType(source) || isHalfType(target))
      conversions.emplace_back(op, source, target);
  });
  if (!hasHalves)
    return;

  Type word = IntegerType::get(kernel.getContext(), 16);
  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [&](FloatType type) { return isHalfType(type) ? word : type; });
  replacer.addReplacement([&](FloatAttr number) -> Attribute {
    if (!isHalfType(number.getType()))
      return number;
    return IntegerAttr::get(word, number.getValue().bitcastToAPInt());
  });
  replacer.addReplacement([&](DenseFPElementsAttr table) -> Attribute {
    return isHalfType(table.getElementType()) ? table.bitcast(word) : table;
  });
  replacer.recursivelyReplaceElementsIn(kernel, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  for (auto [op, source, target] : conversions) {
    op->getResult(0).replaceAllUsesWith(lowerConversion(op, source, target));
    op->erase();
  }
}

namespace {
struct LowerHalvesPass : kybos::ir::impl::LowerHalvesBase<LowerHalvesPass> {
  void runOnOperation() override {
    for (auto kernel : getOperation().getOps<func::FuncOp>())
      if (kernel->hasAttr(entryAttrName))
        lowerHalves(kernel);
  }
};
} // namespace
