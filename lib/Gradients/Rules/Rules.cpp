#include "Table.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace kybos::ir {

Type derivativeType(Type type) {
  return isHalfType(type) ? Float32Type::get(type.getContext()) : type;
}

Expr asDerivativeOf(Expr derivative, Type type) {
  ImplicitLocOpBuilder &builder = derivative.builder();
  type = derivativeType(type);
  if (derivative.type() == type)
    return derivative;
  if (derivative.width() < type.getIntOrFloatBitWidth())
    return {builder, arith::ExtFOp::create(builder, type, derivative.value())};
  return {builder, arith::TruncFOp::create(builder, type, derivative.value())};
}

Expr toDouble(Expr number, bool isUnsigned) {
  ImplicitLocOpBuilder &builder = number.builder();
  Type type = builder.getF64Type();
  if (number.isFloat())
    return asDerivativeOf(number, type);
  if (number.width() == 1)
    return select(number, floatConstant(builder, type, 1),
                  floatConstant(builder, type, 0));
  if (isUnsigned)
    return {builder, arith::UIToFPOp::create(builder, type, number.value())};
  return toFloat(number, type);
}

static bool isNonZeroConstant(Expr number) {
  APFloat constant(0.0);
  return matchPattern(number.value(), m_ConstantFloat(&constant)) &&
         constant.isFiniteNonZero();
}

static Expr multiply(const Partial &partial, Expr derivative,
                     bool guardsDerivative, bool guardsFactor) {
  Expr product = derivative, passes = partial.gate;
  auto require = [&](Expr term) {
    if (!isNonZeroConstant(term))
      passes = passes.value() ? passes & notEqual(term, 0) : notEqual(term, 0);
  };
  if (Expr factor = partial.factor; factor.value()) {
    derivative = asDerivativeOf(derivative, factor.type());
    product = derivative * factor;
    if (guardsDerivative && !isNonZeroConstant(factor))
      require(derivative);
    if (guardsFactor)
      require(factor);
  }
  return passes.value() ? select(passes, product, product.like(0)) : product;
}

Expr Partial::apply(Expr derivative) const {
  return multiply(*this, derivative, isSingular, false);
}

Expr Partial::applyGuarded(Expr derivative) const {
  return multiply(*this, derivative, true, true);
}

/// Such a comparison asks only whether a value is NaN or infinite.
static bool testsClass(arith::CmpFOp compare) {
  auto isInfinite = [](Value value) {
    return matchPattern(value, m_PosInfFloat()) ||
           matchPattern(value, m_NegInfFloat());
  };
  return compare.getLhs() == compare.getRhs() ||
         compare.getPredicate() == arith::CmpFPredicate::ORD ||
         compare.getPredicate() == arith::CmpFPredicate::UNO ||
         llvm::any_of(compare.getOperands(), isInfinite);
}

static ArrayRef<rules::ParameterRules> rulesOfDraw(Operation *draw) {
  return rules::findDrawRules(
      cast<DrawOpInterface>(draw).getDistribution().name);
}

Dependence dependenceOf(Operation *op, unsigned operand,
                        GradientMethod method) {
  if (auto compare = dyn_cast<arith::CmpFOp>(op);
      compare && testsClass(compare))
    return Dependence::None;
  if (!isa<DrawOpInterface>(op)) {
    ArrayRef<rules::Rule> found =
        rules::findOpRules(op->getName().getStringRef());
    return operand < found.size() ? found[operand].dependence
                                  : Dependence::NoRule;
  }
  ArrayRef<rules::ParameterRules> found = rulesOfDraw(op);
  if (found.empty())
    return Dependence::NoRule;
  const auto &[pathwise, score] = found[operand - 1];
  if (method == GradientMethod::Pathwise)
    return pathwise.dependence;
  return score.formula ? Dependence::Scored : score.dependence;
}

bool isImplicit(Operation *op, unsigned operand) {
  return isa<DrawOpInterface>(op) &&
         rulesOfDraw(op)[operand - 1].pathwise.isImplicit;
}

Partial partialOf(Operation *op, unsigned operand, ArrayRef<Expr> operands,
                  Expr result) {
  if (isa<DrawOpInterface>(op))
    return rulesOfDraw(op)[operand - 1].pathwise.formula(
        {op, operands.drop_front(), result, operands.front()});
  return rules::findOpRules(op->getName().getStringRef())[operand].formula(
      {op, operands, result, {}});
}

Partial scoreOf(Operation *draw, unsigned operand, ArrayRef<Expr> operands,
                Expr value) {
  if (isa<ScoredOp>(draw))
    return {floatConstant(value.builder(), value.builder().getF64Type(), 1)};
  Exprs parameters;
  for (Expr parameter : operands.drop_front())
    parameters.push_back(toDouble(parameter));
  Partial score = rulesOfDraw(draw)[operand - 1].score.formula(
      {draw, parameters, toDouble(value), {}});
  // Every distribution has parameters at which it is a single point.
  score.isSingular = true;
  return score;
}

} // namespace kybos::ir
