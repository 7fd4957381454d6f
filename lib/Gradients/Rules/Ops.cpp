// The rule of every op that takes a float, but for draws.

#include "Formulas.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;

namespace kybos::ir::rules {

static bool isLiteral(Value value) {
  while (isa_and_nonnull<arith::ExtFOp, arith::TruncFOp, arith::SIToFPOp,
                         arith::NegFOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return matchPattern(value, m_Constant());
}

/// A literal wins a tie, which keeps sqrt(max(v, 0.0)) finite at zero. Any
/// other two operands share it, so that max(x, x) is x.
template <unsigned Own>
static Partial ofExtreme(At p) {
  Expr isChosen = equal(p.out, p[Own]) | notEqual(p.out, p.out);
  Expr isTie = equal(p[0], p[1]);
  if (isLiteral(p.op->getOperand(1 - Own)))
    return {{}, isChosen & ~isTie};
  return {select(isTie, p.out.like(0.5), p.out.like(1)), isChosen};
}

/// Where a function has levelled off, even an infinite derivative of its
/// operand has no effect, as when the exp of 1 / (1 + exp(x)) overflows.
static Partial levelling(Expr factor) { return {factor, notEqual(factor, 0)}; }

static Partial quotientByDivisor(At p) {
  return singular(-p.out * (1 / p[1]), notEqual(p.out, 0));
}

static Partial powerByBase(At p) {
  Expr atZero = select(p[1] < 1, p.out.like(infinity),
                       select(p[1] > 1, p.out.like(0), p.out.like(1)));
  return singular(select(equal(p[0], 0), atZero, p[1] * (p.out / p[0])),
                  notEqual(p[1], 0));
}

static Expr overSquaredLength(Expr side, At p) {
  Expr length = call<HypotOp>(p[0], p[1]);
  return side / length / length;
}

static Expr arcsineSlope(Expr x) { return 1 / squareRoot((1 - x) * (1 + x)); }

static Expr erfSlope(Expr x) {
  return exp(-(x * x)) * (2 * std::numbers::inv_sqrtpi);
}

/// I1(x) / x, or the same scaled.
static Expr overArgument(At p) {
  return select(equal(p[0], 0), p.out.like(0.5), p.out / p[0]);
}

/// A distribution function falls as fast as its variate would have to rise.
static Partial gammaincByShape(At p, double sign) {
  Expr x = toDouble(p[1]);
  return singular(-sign * x * gammaDensity(p[0], x) *
                      gammaLogSlope(p[0], log(x)),
                  notEqual(x, 0) & notEqual(x, infinity));
}

static Partial gammaincByPoint(At p, double sign) {
  return singular(sign * gammaDensity(p[0], p[1]), notEqual(p[1], infinity));
}

template <BetaShape Shape>
static Partial betaincByShape(At p) {
  Expr x = toDouble(p[2]), rest = 1 - x;
  return singular(-(x * rest) * betaDensity(p[0], p[1], x) *
                      betaLogitSlope(p[0], p[1], x, rest, Shape),
                  notEqual(x * rest, 0));
}

static llvm::StringMap<std::vector<Rule>> makeTable() {
  using std::numbers::ln10, std::numbers::ln2;
  const Rule none = Dependence::None, jump = Dependence::Jump;
  const Rule one = [](At) { return Partial{}; };
  const Rule minusOne = [](At p) { return p.out.like(-1); };
  const std::vector<Rule> extreme{ofExtreme<0>, ofExtreme<1>};
  // clang-format off
  return {
    {"arith.addf", {one, one}},
    {"arith.subf", {one, minusOne}},
    {"arith.negf", {minusOne}},
    {"arith.mulf", {[](At p) { return p[1]; }, [](At p) { return p[0]; }}},
    {"arith.divf", {[](At p) { return singular(1 / p[1]); },
                    quotientByDivisor}},
    {"arith.extf", {one}},
    {"arith.truncf", {one}},
    {"kybos.round", {one}},
    {"arith.select", {none, [](At p) { return Partial{{}, p[0]}; },
                            [](At p) { return Partial{{}, ~p[0]}; }}},
    {"arith.maximumf", extreme},
    {"arith.minimumf", extreme},
    {"arith.maxnumf", extreme},
    {"arith.minnumf", extreme},
    {"math.absf", {[](At p) { return Partial{signOf(p[0]), notEqual(p[0], 0)}; }}},
    {"math.copysign", {[](At p) { return Partial{signOf(p[0]) * signOf(p[1]), notEqual(p[0], 0)}; },
                       jump}},

    {"kybos.stop_gradient", {none}},
    {"kybos.scored", {none, Dependence::Scored}},
    {"math.isnan", {none}},
    {"math.isinf", {none}},
    {"math.isfinite", {none}},

    {"arith.cmpf", {jump, jump}},
    {"arith.remf", {jump, jump}},
    {"arith.fptosi", {jump}},
    {"arith.fptoui", {jump}},
    {"arith.bitcast", {jump}},
    {"math.floor", {jump}},
    {"math.ceil", {jump}},
    {"math.trunc", {jump}},
    {"math.round", {jump}},
    {"math.roundeven", {jump}},

    {"math.sqrt", {[](At p) { return singular(0.5 / p.out); }}},
    {"math.cbrt", {[](At p) { return singular(1 / (3 * square(p.out))); }}},
    {"math.powf", {powerByBase,
                   [](At p) { return singular(p.out * log(p[0]), notEqual(p.out, 0)); }}},
    {"kybos.hypot", {[](At p) { return singular(p[0] / p.out, notEqual(p.out, 0)); },
                     [](At p) { return singular(p[1] / p.out, notEqual(p.out, 0)); }}},
    {"math.exp", {[](At p) { return levelling(p.out); }}},
    {"math.exp2", {[](At p) { return levelling(p.out * ln2); }}},
    {"math.expm1", {[](At p) { return levelling(exp(p[0])); }}},
    {"math.log", {[](At p) { return singular(1 / p[0]); }}},
    {"math.log2", {[](At p) { return singular((1 / ln2) / p[0]); }}},
    {"math.log10", {[](At p) { return singular((1 / ln10) / p[0]); }}},
    {"math.log1p", {[](At p) { return singular(1 / (1 + p[0])); }}},
    {"math.sin", {[](At p) { return cos(p[0]); }}},
    {"math.cos", {[](At p) { return -sin(p[0]); }}},
    {"math.tan", {[](At p) { return 1 + square(p.out); }}},
    {"math.asin", {[](At p) { return singular(arcsineSlope(p[0])); }}},
    {"math.acos", {[](At p) { return singular(-arcsineSlope(p[0])); }}},
    {"math.atan", {[](At p) { return levelling(1 / (1 + square(p[0]))); }}},
    {"math.atan2", {[](At p) { return singular(overSquaredLength(p[1], p)); },
                    [](At p) { return singular(overSquaredLength(-p[0], p)); }}},
    {"math.sinh", {[](At p) { return call<math::CoshOp>(p[0]); }}},
    {"math.cosh", {[](At p) { return call<math::SinhOp>(p[0]); }}},
    {"math.tanh", {[](At p) { return levelling((1 - p.out) * (1 + p.out)); }}},
    {"math.asinh", {[](At p) { return 1 / call<HypotOp>(p[0], p[0].like(1)); }}},
    {"math.acosh", {[](At p) { return singular(1 / (squareRoot(p[0] - 1) * squareRoot(p[0] + 1))); }}},
    {"math.atanh", {[](At p) { return singular(1 / ((1 - p[0]) * (1 + p[0]))); }}},
    {"math.erf", {[](At p) { return levelling(erfSlope(p[0])); }}},
    {"math.erfc", {[](At p) { return levelling(-erfSlope(p[0])); }}},

    {"kybos.special.ndtr", {[](At p) { return levelling(normalDensity(p[0])); }}},
    {"kybos.special.log_ndtr", {[](At p) { return levelling(1 / millsRatio(-p[0])); }}},
    {"kybos.special.ndtri", {[](At p) { return singular(1 / normalDensity(p.out)); }}},
    {"kybos.special.erfinv", {[](At p) { return singular(1 / erfSlope(p.out)); }}},
    {"kybos.special.erfcinv", {[](At p) { return singular(-1 / erfSlope(p.out)); }}},
    {"kybos.special.erfcx", {[](At p) { return levelling(erfcxSlope(p[0], p.out)); }}},
    {"kybos.special.gamma", {[](At p) { return singular(p.out * digamma(p[0])); }}},
    {"kybos.special.gammaln", {[](At p) { return singular(digamma(p[0])); }}},
    {"kybos.special.digamma", {[](At p) { return singular(trigamma(p[0])); }}},
    {"kybos.special.betaln", {[](At p) { return singular(digamma(p[0]) - digamma(p[0] + p[1])); },
                              [](At p) { return singular(digamma(p[1]) - digamma(p[0] + p[1])); }}},
    {"kybos.special.gammainc", {[](At p) { return gammaincByShape(p, 1); },
                                [](At p) { return gammaincByPoint(p, 1); }}},
    {"kybos.special.gammaincc", {[](At p) { return gammaincByShape(p, -1); },
                                 [](At p) { return gammaincByPoint(p, -1); }}},
    {"kybos.special.betainc", {betaincByShape<BetaShape::First>,
                               betaincByShape<BetaShape::Second>,
                               [](At p) { return singular(betaDensity(p[0], p[1], p[2])); }}},
    {"kybos.special.expit", {[](At p) { return levelling(p.out * call<ExpitOp>(-p[0])); }}},
    {"kybos.special.logit", {[](At p) { return singular(1 / (p[0] * (1 - p[0]))); }}},
    {"kybos.special.xlogy", {[](At p) { return singular(log(p[1])); },
                             [](At p) { return singular(p[0] / p[1], notEqual(p[0], 0)); }}},
    {"kybos.special.logaddexp", {[](At p) { return singular(call<ExpitOp>(p[0] - p[1])); },
                                 [](At p) { return singular(call<ExpitOp>(p[1] - p[0])); }}},
    {"kybos.special.i0", {[](At p) { return call<I1Op>(p[0]); }}},
    {"kybos.special.i1", {[](At p) { return call<I0Op>(p[0]) - overArgument(p); }}},
    {"kybos.special.i0e", {[](At p) { return Partial{call<I1eOp>(p[0]) - signOf(p[0]) * p.out, notEqual(p[0], 0)}; }}},
    {"kybos.special.i1e", {[](At p) { return call<I0eOp>(p[0]) - overArgument(p) - abs(p.out); }}},
  };
  // clang-format on
}

ArrayRef<Rule> findOpRules(StringRef name) {
  // Never destroyed, since a thread may be compiling as the process exits.
  static const auto &table = *new auto(makeTable());
  auto found = table.find(name);
  if (found == table.end())
    return {};
  return found->second;
}

} // namespace kybos::ir::rules
