#include "kybos/Library/Math.h"

#include "Special.h"

#include "llvm/ADT/StringSwitch.h"

namespace kybos::ir {

template <Expr (*Function)(Expr)>
static Expr unary(llvm::ArrayRef<Expr> operands) {
  return Function(operands[0]);
}

template <Expr (*Function)(Expr, Expr)>
static Expr binary(llvm::ArrayRef<Expr> operands) {
  return Function(operands[0], operands[1]);
}

template <Expr (*Function)(Expr, Expr, Expr)>
static Expr ternary(llvm::ArrayRef<Expr> operands) {
  return Function(operands[0], operands[1], operands[2]);
}

template <Expr (*Function)(Expr, math::Logarithm)>
static Expr withLogarithm(llvm::ArrayRef<Expr> operands) {
  return Function(operands[0], math::log);
}

/// Of the ops that mean something only to derivatives.
static Expr identity(Expr x) { return x; }

static MathFunction findSpecialFunction(llvm::StringRef name) {
  return llvm::StringSwitch<MathFunction>(name)
      .Case("ndtr", unary<math::ndtr>)
      .Case("log_ndtr", unary<math::logNdtr>)
      .Case("ndtri", unary<math::ndtri>)
      .Case("erfinv", unary<math::erfinv>)
      .Case("erfcinv", unary<math::erfcinv>)
      .Case("erfcx", unary<math::erfcx>)
      .Case("gamma", unary<math::gamma>)
      .Case("gammaln", unary<math::gammaln>)
      .Case("digamma", unary<math::digamma>)
      .Case("expit", unary<math::expit>)
      .Case("logit", unary<math::logit>)
      .Case("i0", unary<math::i0>)
      .Case("i0e", unary<math::i0e>)
      .Case("i1", unary<math::i1>)
      .Case("i1e", unary<math::i1e>)
      .Case("betaln", binary<math::betaln>)
      .Case("gammainc", binary<math::gammainc>)
      .Case("gammaincc", binary<math::gammaincc>)
      .Case("xlogy", binary<math::xlogy>)
      .Case("logaddexp", binary<math::logaddexp>)
      .Case("betainc", ternary<math::betainc>)
      .Default(nullptr);
}

MathFunction findMathFunction(llvm::StringRef opName) {
  if (opName.consume_front("kybos.special."))
    return findSpecialFunction(opName);
  return llvm::StringSwitch<MathFunction>(opName)
      .Case("kybos.stop_gradient", unary<identity>)
      .Case("kybos.scored", unary<identity>)
      .Case("math.absf", unary<math::abs>)
      .Case("math.isnan", unary<math::isNan>)
      .Case("math.isinf", unary<math::isInf>)
      .Case("math.isfinite", unary<math::isFinite>)
      .Case("math.floor", unary<math::floor>)
      .Case("math.ceil", unary<math::ceil>)
      .Case("math.trunc", unary<math::trunc>)
      .Case("math.round", unary<math::round>)
      .Case("math.roundeven", unary<math::roundEven>)
      .Case("math.exp", unary<math::exp>)
      .Case("math.exp2", unary<math::exp2>)
      .Case("math.expm1", unary<math::expm1>)
      .Case("math.sinh", unary<math::sinh>)
      .Case("math.cosh", unary<math::cosh>)
      .Case("math.tanh", unary<math::tanh>)
      .Case("math.log", unary<math::log>)
      .Case("math.log2", unary<math::log2>)
      .Case("math.log10", unary<math::log10>)
      .Case("math.log1p", unary<math::log1p>)
      .Case("math.cbrt", unary<math::cbrt>)
      .Case("math.sin", unary<math::sin>)
      .Case("math.cos", unary<math::cos>)
      .Case("math.tan", unary<math::tan>)
      .Case("math.asin", unary<math::asin>)
      .Case("math.acos", unary<math::acos>)
      .Case("math.atan", unary<math::atan>)
      .Case("math.asinh", withLogarithm<math::asinh>)
      .Case("math.acosh", withLogarithm<math::acosh>)
      .Case("math.atanh", unary<math::atanh>)
      .Case("math.erf", unary<math::erf>)
      .Case("math.erfc", unary<math::erfc>)
      .Case("math.copysign", binary<math::copySign>)
      .Case("math.powf", binary<math::pow>)
      .Case("math.atan2", binary<math::atan2>)
      .Case("kybos.hypot", binary<math::hypot>)
      .Case("arith.maximumf", binary<math::maximum>)
      .Case("arith.minimumf", binary<math::minimum>)
      .Case("arith.maxnumf", binary<math::maximumNumber>)
      .Case("arith.minnumf", binary<math::minimumNumber>)
      .Case("arith.remf", binary<math::fmod>)
      .Default(nullptr);
}

} // namespace kybos::ir
