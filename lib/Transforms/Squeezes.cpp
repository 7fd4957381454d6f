#include "Squeezes.h"

#include "kybos/Dialect/Dialect.h"
#include "kybos/Library/Math.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace kybos::ir {

/// Any other exponential may be computed once for a whole loop or vector, which
/// is cheaper than a squeeze in each trip and lane.
static bool followsFromADraw(math::ExpOp exponential) {
  constexpr size_t maxSearched = 256;
  auto loop = exponential->getParentOfType<LoopLikeOpInterface>();
  SetVector<Value> sources;
  sources.insert(exponential.getOperand());
  for (size_t i = 0; i < std::min(sources.size(), maxSearched); ++i) {
    Operation *op = sources[i].getDefiningOp();
    if (!op || (loop && !loop->isAncestor(op)))
      continue;
    if (isa<DrawOpInterface>(op))
      return true;
    sources.insert_range(op->getOperands());
    if (auto choice = dyn_cast<scf::IfOp>(op))
      for (scf::YieldOp side : {choice.thenYield(), choice.elseYield()})
        sources.insert_range(side.getResults());
  }
  return false;
}

static void squeeze(math::ExpOp exponential, arith::CmpFOp comparison) {
  ImplicitLocOpBuilder builder(comparison.getLoc(), comparison);
  bool isOnLeft = comparison.getLhs() == exponential;
  auto compare = [&](Value other, Value own) {
    return Expr(builder, arith::CmpFOp::create(
                             builder, comparison.getPredicate(),
                             isOnLeft ? own : other, isOnLeft ? other : own));
  };
  Expr u(builder, isOnLeft ? comparison.getRhs() : comparison.getLhs());
  Expr z(builder, exponential.getOperand());
  RoughLogarithm rough = roughLogarithmBeside(u, z);
  // Scalar code can choose by a comparison with no branch, but not by a flag.
  Exprs sides = branch(
      rough.isInDoubt,
      [&] {
        return Exprs{u, {builder, builder.clone(*exponential)->getResult(0)}};
      },
      [&] { return Exprs{rough.value, z}; });
  comparison.replaceAllUsesWith(compare(sides[0], sides[1]).value());
  comparison.erase();
  exponential.erase();
}

void squeezeExponentials(Operation *root) {
  SmallVector<math::ExpOp> all;
  root->walk([&](math::ExpOp exponential) { all.push_back(exponential); });
  for (math::ExpOp exponential : all) {
    if (!exponential->hasOneUse())
      continue;
    auto comparison = dyn_cast<arith::CmpFOp>(*exponential->user_begin());
    if (comparison && comparison->getBlock() == exponential->getBlock() &&
        followsFromADraw(exponential))
      squeeze(exponential, comparison);
  }
}

} // namespace kybos::ir
