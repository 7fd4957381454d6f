// For each parameter of each distribution, how the sample follows it while the
// quantile stays, and how the logarithm of the sample's density does.

#include "Formulas.h"
#include "Limits.h"

#include "llvm/ADT/StringMap.h"

using namespace mlir;

namespace kybos::ir::rules {

/// The sample that the same stream gives for other parameters.
static Expr redraw(At p, ArrayRef<Expr> parameters) {
  ImplicitLocOpBuilder &builder = p.out.builder();
  Operation *draw = builder.clone(*p.op);
  draw->setOperand(0, p.stream);
  draw->setOperands(1, parameters.size(), unwrap(parameters));
  return {builder, draw->getResult(0)};
}

/// Whether dividing by a scale recovers a variate that was scaled and added to
/// `offset`, with all but 8 of its bits. The bound also rules out underflow.
static Expr isRecoverable(Expr offset, Expr scale) {
  return scale > abs(offset) * 0x1p-8 + 0x1p-60;
}

/// The sample for a location of 0 and a scale of 1, which are the parameters.
static Expr standardized(At p, Expr scale) {
  return either(
      isRecoverable(p[0], scale), [&] { return (p.out - p[0]) * (1 / scale); },
      [&] { return redraw(p, {scale.like(0), scale.like(1)}); });
}

/// The sample for a scale of 1, which is the last parameter.
static Expr unscaled(At p) {
  Exprs parameters(p.in);
  Expr scale = std::exchange(parameters.back(), p.out.like(1));
  return either(
      isRecoverable(scale.like(0), scale), [&] { return p.out * (1 / scale); },
      [&] { return redraw(p, parameters); });
}

/// `steepness` is the slope of minus the logarithm of the standard density.
static std::vector<ParameterRules> locationAndScale(Expr (*steepness)(Expr)) {
  auto standard = [](At p) { return (p.out - p[0]) * (1 / p[1]); };
  return {{[](At) { return Partial{}; },
           [=](At p) { return steepness(standard(p)) * (1 / p[1]); }},
          {[](At p) { return standardized(p, p[1]); },
           [=](At p) {
             Expr z = standard(p);
             return (steepness(z) * z - 1) * (1 / p[1]);
           }}};
}

static Expr uniformFraction(At p) { return standardized(p, p[1] - p[0]); }

static Expr lognormalVariate(At p) {
  return either(
      isRecoverable(abs(p[0]) + 1, p[1]),
      [&] { return (log(p.out) - p[0]) * (1 / p[1]); },
      [&] { return log(redraw(p, {p.out.like(0), p.out.like(1)})); });
}

/// A sample that has underflowed to 0 stays there.
static Partial inProportion(At p, Expr logSlope) {
  return singular(toDouble(p.out) * logSlope, notEqual(p.out, 0));
}

static Partial gammaByShape(At p, Expr shape, Expr scale, double rate = 1) {
  Expr logarithm = log(toDouble(p.out) / toDouble(scale));
  Partial partial = inProportion(p, rate * gammaLogSlope(shape, logarithm));
  // At a shape of 0 no sample moves, yet the mean does. The factor is NaN
  // there.
  partial.gate = partial.gate | equal(shape, 0);
  return partial;
}

template <BetaShape Shape>
static Partial betaByShape(At p) {
  Expr x = toDouble(p.out), rest = 1 - x;
  return singular(x * rest * betaLogitSlope(p[0], p[1], x, rest, Shape),
                  notEqual(x * rest, 0));
}

/// An F variate is b / a times the odds of a beta variate with these shapes.
static Expr fractionOfF(At p, BetaShape shape) {
  Expr first = toDouble(p[0]) * toDouble(p.out), second = toDouble(p[1]);
  return (shape == BetaShape::First ? first : second) / (first + second);
}

template <BetaShape Shape>
static ParameterRules degreesOfF() {
  constexpr size_t own = Shape == BetaShape::First ? 0 : 1;
  constexpr double sign = own == 0 ? 1 : -1;
  auto pathwise = [](At p) {
    Expr slope =
        betaLogitSlope(0.5 * p[0], 0.5 * p[1], fractionOfF(p, BetaShape::First),
                       fractionOfF(p, BetaShape::Second), Shape);
    return inProportion(p, 0.5 * slope - sign / toDouble(p[own]));
  };
  auto score = [](At p) {
    Expr share = fractionOfF(p, Shape), sum = p[0] + p[1];
    return 0.5 * (log(share) + digamma(0.5 * sum) - digamma(0.5 * p[own]) + 1 -
                  share * sum / p[own]);
  };
  return {implicit(pathwise), score};
}

/// t^2 / df is the odds of a beta variate with the shapes 1 / 2 and df / 2.
static Partial studentByDegrees(At p) {
  Expr df = toDouble(p[0]), power = square(toDouble(p.out)), sum = power + df;
  Expr slope = betaLogitSlope(p[0].like(0.5), 0.5 * p[0], power / sum, df / sum,
                              BetaShape::Second);
  return inProportion(p, 0.5 / df + 0.25 * slope);
}

static Expr studentScore(At p) {
  Expr ratio = square(p.out) / p[0];
  return 0.5 * (digamma(0.5 * p[0] + 0.5) - digamma(0.5 * p[0]) - log1p(ratio) +
                (ratio - 1 / p[0]) / (1 + ratio));
}

static Expr waldByMean(At p) {
  Expr ratio = toDouble(p.out) / toDouble(p[0]);
  Expr root = squareRoot(toDouble(p[1]) / toDouble(p.out));
  return 2 * square(ratio) * root * millsRatio(root * (ratio + 1));
}

static Expr isRising(At p) { return (p.out < p[1]) | equal(p[1], p[2]); }

/// How a triangular sample follows the mode, or the end that is across from it.
static Expr triangularBy(At p, Expr whileRising, Expr whileFalling) {
  return 0.5 * select(isRising(p), (p.out - p[0]) / (whileRising - p[0]),
                      (p[2] - p.out) / (p[2] - whileFalling));
}

/// A shift of all three parameters shifts the sample.
static Expr triangularByEnd(At p, Expr isAcross) {
  Expr across = triangularBy(p, p[2], p[0]);
  return select(isAcross, across, 1 - across - triangularBy(p, p[1], p[1]));
}

static Expr triangularScore(At p) {
  Expr score = 1 / (select(isRising(p), p[0], p[2]) - p[1]);
  return select((p[0] < p[1]) & (p[1] < p[2]), score, score.like(notANumber));
}

namespace {
struct Truncated {
  explicit Truncated(At p)
      : scale(toDouble(p[3])), low(standard(p, p[0])), high(standard(p, p[1])),
        z(standard(p, p.out)), cut(low, high, z) {}

  Expr standard(At p, Expr x) const {
    return (toDouble(x) - toDouble(p[2])) / scale;
  }
  /// An infinite bound has no weight.
  Expr weigh(Expr ofLow, Expr ofHigh) const {
    return Partial{low}.applyGuarded(ofLow) +
           Partial{high}.applyGuarded(ofHigh);
  }

  Expr scale, low, high, z;
  Truncation cut;
};
} // namespace

static std::vector<ParameterRules> truncatedNormal() {
  auto rule = [](Expr (*formula)(const Truncated &)) {
    return Rule([=](At p) { return formula(Truncated(p)); });
  };
  using T = const Truncated &;
  return {
      {rule([](T t) { return t.cut.byLow; }), Dependence::MovingEdge},
      {rule([](T t) { return t.cut.byHigh; }), Dependence::MovingEdge},
      {rule([](T t) { return 1 - t.cut.byLow - t.cut.byHigh; }),
       rule([](T t) { return (t.z - t.cut.atLow + t.cut.atHigh) / t.scale; })},
      {rule([](T t) { return t.z - t.weigh(t.cut.byLow, t.cut.byHigh); }),
       rule([](T t) {
         return (square(t.z) - 1 - t.weigh(t.cut.atLow, -t.cut.atHigh)) /
                t.scale;
       })}};
}

/// At a chance of 0 or 1 no sample shows the other outcome, so no score can be
/// right, and this gives 0 / 0. But where the chance has only been rounded to a
/// limit, its derivative is as negligible as the outcome that is lost.
static Partial chanceScore(At p, Expr successes, Expr failures) {
  Expr chance = p.in.back(), counts = successes + failures > 0;
  for (double limit : findLimits(p.op->getOperands().back()))
    if (limit == 0 || limit == 1)
      counts = counts & notEqual(chance, limit);
  return {successes / chance - failures / (1 - chance), counts};
}

static llvm::StringMap<std::vector<ParameterRules>> makeTable() {
  const Rule scored = Dependence::Scored, edge = Dependence::MovingEdge;
  const Rule none = Dependence::None, noRule = Dependence::NoRule;
  const Rule byPower = [](At p) {
    return singular(-p.out * log(p.out) / p[0], notEqual(p.out, 0));
  };
  // clang-format off
  return {
    {"normal", locationAndScale([](Expr z) { return z; })},
    {"gumbel", locationAndScale([](Expr z) { return -expm1(-z); })},
    {"laplace", locationAndScale(signOf)},
    {"logistic", locationAndScale([](Expr z) { return call<math::TanhOp>(0.5 * z); })},
    {"truncated_normal", truncatedNormal()},
    {"uniform", {{[](At p) { return 1 - uniformFraction(p); }, edge},
                 {uniformFraction, edge}}},
    {"triangular", {{[](At p) { return triangularByEnd(p, ~isRising(p)); }, edge},
                    {[](At p) { return triangularBy(p, p[1], p[1]); }, triangularScore},
                    {[](At p) { return triangularByEnd(p, isRising(p)); }, edge}}},
    {"exponential", {{unscaled, [](At p) { return (p.out / p[0] - 1) / p[0]; }}}},
    {"rayleigh", {{unscaled, [](At p) { return (square(p.out / p[0]) - 2) / p[0]; }}}},
    {"lognormal", {{[](At p) { return p.out; },
                    [](At p) { return (log(p.out) - p[0]) / square(p[1]); }},
                   {[](At p) { return p.out * lognormalVariate(p); },
                    [](At p) { return (square((log(p.out) - p[0]) / p[1]) - 1) / p[1]; }}}},
    {"pareto", {{[](At p) { return -(1 + p.out) * log1p(p.out) / p[0]; },
                 [](At p) { return 1 / p[0] - log1p(p.out); }}}},
    {"power", {{byPower, [](At p) { return 1 / p[0] + log(p.out); }}}},
    {"weibull", {{byPower,
                  [](At p) { return 1 / p[0] - log(p.out) * expm1(p[0] * log(p.out)); }}}},
    {"wald", {{implicit(waldByMean),
               [](At p) { return p[1] * (p.out / p[0] - 1) / square(p[0]); }},
              {implicit([](At p) { return (toDouble(p.out) - toDouble(p[0]) * waldByMean(p)) / toDouble(p[1]); }),
               [](At p) { return 0.5 * (1 / p[1] - square(p.out / p[0] - 1) / p.out); }}}},
    // The sample jumps from pi to -pi as either parameter changes.
    {"vonmises", {{noRule, [](At p) { return p[1] * sin(p.out - p[0]); }},
                  {noRule, [](At p) { return cos(p.out - p[0]) - call<I1eOp>(p[1]) / call<I0eOp>(p[1]); }}}},

    {"gamma", {{implicit([](At p) { return gammaByShape(p, p[0], p[1]); }),
                [](At p) { return log(p.out / p[1]) - digamma(p[0]); }},
               {unscaled, [](At p) { return (p.out / p[1] - p[0]) / p[1]; }}}},
    {"loggamma", {{implicit([](At p) { return gammaLogSlope(p[0], p.out); }),
                   [](At p) { return p.out - digamma(p[0]); }}}},
    {"chisquare", {{implicit([](At p) { return gammaByShape(p, 0.5 * p[0], p[0].like(2), 0.5); }),
                    [](At p) { return 0.5 * (log(0.5 * p.out) - digamma(0.5 * p[0])); }}}},
    {"beta", {{implicit(betaByShape<BetaShape::First>),
               [](At p) { return log(p.out) + digamma(p[0] + p[1]) - digamma(p[0]); }},
              {implicit(betaByShape<BetaShape::Second>),
               [](At p) { return log1p(-p.out) + digamma(p[0] + p[1]) - digamma(p[1]); }}}},
    {"f", {degreesOfF<BetaShape::First>(), degreesOfF<BetaShape::Second>()}},
    {"noncentral_chisquare", noncentralRules(false)},
    {"noncentral_f", noncentralRules(true)},
    {"standard_t", {{implicit(studentByDegrees), studentScore}}},

    {"bernoulli", {{scored, [](At p) { return chanceScore(p, p.out, 1 - p.out); }}}},
    {"binomial", {{none, none},
                  {scored, [](At p) { return chanceScore(p, p.out, p[0] - p.out); }}}},
    {"geometric", {{scored, [](At p) { return chanceScore(p, p.out.like(1), p.out - 1); }}}},
    {"negative_binomial", {{scored, [](At p) { return digamma(p.out + p[0]) - digamma(p[0]) + log(p[1]); }},
                           {scored, [](At p) { return chanceScore(p, p[0], p.out); }}}},
    {"poisson", {{scored, [](At p) { return p.out / p[0] - 1; }}}},
    {"logseries", {{scored, [](At p) { return p.out / p[0] + 1 / ((1 - p[0]) * log1p(-p[0])); }}}},
  };
  // clang-format on
}

ArrayRef<ParameterRules> findDrawRules(StringRef name) {
  // Never destroyed, since a thread may be compiling as the process exits.
  static const auto &table = *new auto(makeTable());
  auto found = table.find(name);
  if (found == table.end())
    return {};
  return found->second;
}

} // namespace kybos::ir::rules
