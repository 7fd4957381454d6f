// A noncentral chi-square or F variate is a central one whose first shape has
// grown by a Poisson count. Each of its derivatives is therefore the mean of
// the central one's, over the counts that could have given the sample.

#include "Formulas.h"

using namespace mlir;

namespace kybos::ir::rules {
namespace {

/// The sample as a gamma variate `x` of shape `a` plus the count, or as a beta
/// variate with that shape and `b`.
class Mixture {
public:
  explicit Mixture(At p);

  /// Of the logarithm or the log-odds of `x`.
  Expr slopeByShape(BetaShape shape) const;
  Expr slopeByRate() const {
    return mean([](Expr shape) { return 1 / shape; });
  }

  Expr scoreByShape(BetaShape shape) const;
  Expr scoreByRate() const {
    return mean([&](Expr shape) { return growth(shape) / shape; }) - 1;
  }

  bool isBeta;
  Expr a, b;

private:
  /// The density of the logarithm or the log-odds grows by this over `shape`
  /// when that shape grows by one.
  Expr growth(Expr shape) const { return isBeta ? x * (shape + b) : x; }
  /// The derivative of the logarithm of that density, by one shape.
  Expr score(Expr shape, BetaShape by) const;
  Expr mean(function_ref<Expr(Expr)> term) const {
    return mean(term, [&](Expr shape, Expr) { return term(shape + 1); });
  }
  /// `next` gets a shape and its term, and gives the following term.
  Expr mean(function_ref<Expr(Expr)> first,
            function_ref<Expr(Expr, Expr)> next) const;

  Expr rate, x, rest;
};

} // namespace

Mixture::Mixture(At p)
    : isBeta(p.in.size() == 3), a(0.5 * toDouble(p[0])),
      rate(0.5 * toDouble(p.in.back())) {
  Expr sample = toDouble(p.out);
  if (!isBeta) {
    x = 0.5 * sample;
    return;
  }
  b = 0.5 * toDouble(p[1]);
  x = a * sample / (a * sample + b);
  rest = b / (a * sample + b);
}

Expr Mixture::mean(function_ref<Expr(Expr)> first,
                   function_ref<Expr(Expr, Expr)> next) const {
  // The counts' weights peak where j (a + j) = rate growth(a + j), and their
  // variance is at most that count.
  Expr middle = 0.5 * (isBeta ? rate * x - a : -a);
  Expr peak = middle + squareRoot(square(middle) + rate * growth(a));
  Expr start = call<math::FloorOp>(peak - 9 * squareRoot(peak));
  Expr zero = a.like(0);
  start = select(start > 0, start, zero);
  // This many terms serve a noncentrality of 10^9.
  Expr end = start + 5e5;
  Exprs state = repeatWhile(
      {start, a.like(1), first(a + start), zero, zero},
      [&](ArrayRef<Expr> state) {
        return (state[1] > 1e-17 * state[3]) & (state[0] < end);
      },
      [&](ArrayRef<Expr> state) -> Exprs {
        Expr count = state[0] + 1, shape = a + state[0], weight = state[1];
        return {count, weight * (rate * growth(shape) / (count * shape)),
                next(shape, state[2]), state[3] + weight,
                state[4] + weight * state[2]};
      });
  return select(state[0] < end, state[4] / state[3], a.like(notANumber));
}

Expr Mixture::score(Expr shape, BetaShape by) const {
  Expr own =
      by == BetaShape::First ? log(x) - digamma(shape) : log(rest) - digamma(b);
  return isBeta ? own + digamma(shape + b) : own;
}

Expr Mixture::slopeByShape(BetaShape shape) const {
  // From the recurrence of the distribution function in its first shape.
  return mean(
      [&](Expr first) {
        return isBeta ? betaLogitSlope(first, b, x, rest, shape)
                      : gammaLogSlope(first, log(x));
      },
      [&](Expr first, Expr slope) {
        Expr sum = first * slope + score(first, shape);
        return (shape == BetaShape::First ? sum - 1 / first : sum) /
               growth(first);
      });
}

Expr Mixture::scoreByShape(BetaShape shape) const {
  return mean([&](Expr first) {
    if (!isBeta)
      return score(first, shape);
    // The shapes also scale an F variate.
    Expr pull = first * rest - b * x;
    return score(first, shape) +
           (shape == BetaShape::First ? pull / a : -pull / b);
  });
}

/// Each parameter is twice a shape, or twice the rate.
static ParameterRules degrees(BetaShape shape) {
  auto pathwise = [=](At p) {
    Mixture mixture(p);
    Expr slope = mixture.slopeByShape(shape);
    if (mixture.isBeta)
      slope = shape == BetaShape::First ? slope - 1 / mixture.a
                                        : slope + 1 / mixture.b;
    return 0.5 * toDouble(p.out) * slope;
  };
  return {implicit(pathwise),
          [=](At p) { return 0.5 * Mixture(p).scoreByShape(shape); }};
}

std::vector<ParameterRules> noncentralRules(bool isF) {
  std::vector<ParameterRules> rules{degrees(BetaShape::First)};
  if (isF)
    rules.push_back(degrees(BetaShape::Second));
  rules.push_back({implicit([](At p) {
                     return 0.5 * toDouble(p.out) * Mixture(p).slopeByRate();
                   }),
                   [](At p) { return 0.5 * Mixture(p).scoreByRate(); }});
  return rules;
}

} // namespace kybos::ir::rules
