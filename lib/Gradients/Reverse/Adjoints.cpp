#include "Adjoints.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>

using namespace mlir;

namespace kybos::ir {

Expr noAdjoint(ImplicitLocOpBuilder &builder, Type type) {
  return floatConstant(builder, derivativeType(type), -0.0);
}

/// A null condition always holds.
static Expr passIf(Expr condition, Expr adjoint) {
  return condition.value() ? select(condition, adjoint, adjoint.like(-0.0))
                           : adjoint;
}

static Expr isInfinite(Expr number) {
  return equal(number, INFINITY) | equal(number, -INFINITY);
}

Expr adjointOfWeight(Expr weight) {
  return passIf(notEqual(weight, 0), weight);
}

Expr pullBack(const Partial &partial, Expr result, Expr adjoint) {
  Expr factor = partial.factor;
  if (!factor.value())
    return passIf(partial.gate, adjoint);
  adjoint = asDerivativeOf(adjoint, factor.type());
  Expr ofZeros = factor.like(0);
  // A quotient is steep only at a pole, and so need not take room on a tape.
  if (partial.isSingular && !result.value().getDefiningOp<arith::DivFOp>())
    ofZeros = select(isInfinite(factor) & ~isInfinite(result), factor.like(NAN),
                     ofZeros);
  Expr product = select(notEqual(adjoint, 0) & notEqual(factor, 0),
                        adjoint * factor, ofZeros);
  Expr reaches = notEqual(toBits(adjoint), toBits(adjoint.like(-0.0)));
  return passIf(partial.gate.value() ? partial.gate & reaches : reaches,
                product);
}

/// A total of zero must not hide the NaN of an outcome that is certain.
Expr pullBackScore(const Partial &score, Expr total) {
  return passIf(score.gate, Partial{score.factor}.apply(total) + 0);
}

} // namespace kybos::ir
