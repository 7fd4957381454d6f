#include "kybos/Library/Guards.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Passes.h"
#include "kybos/Transforms/Pinning.h"
#include "kybos/Transforms/SourceLoops.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace kybos::ir {
#define GEN_PASS_DEF_NORMALIZELOOPS
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static constexpr int64_t unrollBudget = 512;

/// Roughly the ops that the body will have once it is expanded.
static int64_t estimateSize(Block &body) {
  constexpr int64_t libraryCallSize = 40;
  int64_t size = 0;
  body.walk([&](Operation *op) {
    bool expands =
        isa<DrawOpInterface, FoldInOp, PermuteOp, scf::WhileOp>(op) ||
        isa_and_nonnull<math::MathDialect>(op->getDialect());
    size += expands ? libraryCallSize : 1;
    // One of these can be thousands of ops.
    if (op->getName().stripDialect().starts_with("special."))
      size += unrollBudget / 2;
  });
  return size;
}

/// A bound such as `min(len(a), len(b)) - 1` may be arithmetic on constants.
static IntegerAttr evaluate(Value bound, unsigned depth = 4) {
  if (IntegerAttr constant; matchPattern(bound, m_Constant(&constant)))
    return constant;
  Operation *op = bound.getDefiningOp();
  if (depth == 0 ||
      !isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp,
                       arith::MinSIOp, arith::MaxSIOp>(op))
    return {};
  std::array<Attribute, 2> operands{evaluate(op->getOperand(0), depth - 1),
                                    evaluate(op->getOperand(1), depth - 1)};
  SmallVector<OpFoldResult, 1> folded;
  if (!operands[0] || !operands[1] || failed(op->fold(operands, folded)) ||
      folded.empty())
    return {};
  if (auto value = dyn_cast<Value>(folded[0]))
    return evaluate(value, depth - 1);
  return cast<IntegerAttr>(cast<Attribute>(folded[0]));
}

/// Unrolling makes the indices of small local arrays constant, which lets them
/// live in registers.
static LogicalResult unroll(scf::ForOp loop) {
  IntegerAttr first = evaluate(loop.getLowerBound());
  IntegerAttr end = evaluate(loop.getUpperBound());
  if (loop.getUnsignedCmp() || loop.getStep().getType().isIndex() ||
      !matchPattern(loop.getStep(), m_One()) || !first || !end)
    return failure();
  APInt lower = first.getValue(), upper = end.getValue();
  uint64_t trips = upper.sgt(lower) ? (upper - lower).getZExtValue() : 0;
  Block &body = *loop.getBody();
  if (trips > static_cast<uint64_t>(unrollBudget / estimateSize(body)))
    return failure();

  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  SmallVector<Value> state(loop.getInitArgs());
  for (uint64_t trip = 0; trip < trips; ++trip) {
    IRMapping mapping;
    mapping.map(
        loop.getInductionVar(),
        intConstant(builder, lower.getBitWidth(), lower.getZExtValue() + trip)
            .value());
    mapping.map(loop.getRegionIterArgs(), state);
    for (Operation &op : body.without_terminator())
      builder.clone(op, mapping);
    state = llvm::map_to_vector(loop.getYieldedValues(), [&](Value value) {
      return mapping.lookupOrDefault(value);
    });
  }
  loop.replaceAllUsesWith(state);
  loop.erase();
  return success();
}

void kybos::ir::convertToWhile(scf::ForOp loop) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  bool countsIndex = loop.getStep().getType().isIndex();
  auto integer = [&](Value bound) {
    return countsIndex ? fromIndex(builder, bound) : Expr(builder, bound);
  };
  Expr lower = integer(loop.getLowerBound());
  Expr upper = integer(loop.getUpperBound()), step = integer(loop.getStep());
  bool isUnsigned = loop.getUnsignedCmp();
  bool isUnitStep = matchPattern(step.value(), m_One());
  if (!isUnitStep)
    require(isUnsigned ? notEqual(step, 0) : step > 0, CheckKind::Value,
            "a loop's step must be positive, but it is {}",
            {resizeSigned(step, 64)});

  Exprs initial = wrap(builder, loop.getInitArgs());
  initial.insert(initial.begin(), lower);
  Block &body = *loop.getBody();
  Exprs results = repeatWhile(
      initial,
      [&](ArrayRef<Expr> state) {
        return isUnsigned ? unsignedLess(state[0], upper) : state[0] < upper;
      },
      [&](ArrayRef<Expr> state) {
        if (countsIndex)
          loop.getInductionVar().replaceAllUsesWith(toIndex(state[0]));
        for (auto [argument, value] : llvm::zip(body.getArguments(), state))
          argument.replaceAllUsesWith(value);
        Exprs next = wrap(builder, loop.getYieldedValues());
        Block *target = builder.getInsertionBlock();
        target->getOperations().splice(target->end(), body.getOperations(),
                                       body.begin(), std::prev(body.end()));
        // The last step stops at the bound, so that the counter cannot wrap.
        Expr stride = isUnitStep ? step : unsignedMin(step, upper - state[0]);
        next.insert(next.begin(), state[0] + stride);
        return next;
      });
  loop.replaceAllUsesWith(unwrap(ArrayRef(results).drop_front()));
  loop.erase();
}

namespace {
struct NormalizeLoopsPass
    : kybos::ir::impl::NormalizeLoopsBase<NormalizeLoopsPass> {
  void runOnOperation() override {
    getOperation().walk([](scf::ForOp loop) {
      if (failed(unroll(loop)))
        convertToWhile(loop);
    });
    // A fill's loops are its sampler's.
    for (auto function : getOperation().getOps<FunctionOpInterface>())
      if (!function.getName().starts_with(kybos::FillSignature::kernelPrefix))
        function.walk(markSourceLoop);
  }
};
} // namespace
