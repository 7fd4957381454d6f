// A variate x with the distribution function F(x; a) keeps its quantile if it
// moves by -(dF/da) / density. That needs nothing of the sampler, so no stream
// changes. F is the density times a series or a continued fraction, so the
// density cancels, and nothing underflows in a tail.

#include "Formulas.h"

using namespace mlir;

namespace kybos::ir::rules {
namespace {

/// A number and its derivative by the parameter.
struct Dual {
  Expr value, slope;

  Dual operator+(Dual other) const {
    return {value + other.value, slope + other.slope};
  }
  Dual operator+(Expr other) const { return {value + other, slope}; }
  Dual operator*(Dual other) const {
    return {value * other.value, slope * other.value + value * other.slope};
  }
  Dual operator*(Expr other) const { return {value * other, slope * other}; }
  Dual inverse() const {
    Expr reciprocal = 1 / value;
    return {reciprocal, -slope * square(reciprocal)};
  }
};

struct Term {
  Dual numerator, denominator;
};

} // namespace

/// A fraction that has not converged by then gives NaN.
static constexpr double maxTerms = 20000;

static double toleranceFor(Expr x) { return x.width() == 32 ? 1e-8 : 1e-15; }

static Dual choose(Expr condition, Dual ifTrue, Dual ifFalse) {
  return {select(condition, ifTrue.value, ifFalse.value),
          select(condition, ifTrue.slope, ifFalse.slope)};
}

/// 1 / (first + a1 / (b1 + a2 / (b2 + ...))), by Lentz's method. A numerator of
/// zero ends the value but not the slope, so both must settle.
static Dual continuedFraction(Dual first, function_ref<Term(Expr)> termAt,
                              double tolerance) {
  Expr zero = first.value.like(0), one = zero.like(1);
  Exprs state = repeatWhile(
      {one, one, first.value, first.slope / first.value, first.value,
       first.slope, zero, zero, one},
      [&](ArrayRef<Expr> state) {
        return (state[1] + state[8] > 4 * tolerance) & (state[0] < maxTerms);
      },
      [&](ArrayRef<Expr> state) -> Exprs {
        auto [numerator, denominator] = termAt(state[0]);
        Dual upper =
            denominator + numerator * Dual{state[4], state[5]}.inverse();
        Dual lower =
            (denominator + numerator * Dual{state[6], state[7]}).inverse();
        Dual step = upper * lower;
        Expr growth = step.slope / step.value, logSlope = state[3] + growth;
        Expr change = abs(step.value - 1) + abs(growth) / (1 + abs(logSlope));
        return {state[0] + 1, change,      state[2] * step.value,
                logSlope,     upper.value, upper.slope,
                lower.value,  lower.slope, state[1]};
      });
  Expr value = select(state[0] < maxTerms, 1 / state[2], zero.like(notANumber));
  return {value, -value * state[3]};
}

/// The sum of x^n / ((a + 1) ... (a + n)).
static Dual lowerGammaSeries(Expr a, Expr x, double tolerance) {
  Expr zero = a.like(0), one = a.like(1);
  Exprs state = repeatWhile(
      {a + 1, one, zero, one, zero},
      [&](ArrayRef<Expr> state) { return state[1] > tolerance * state[3]; },
      [&](ArrayRef<Expr> state) -> Exprs {
        Dual term =
            Dual{state[1], state[2]} * (Dual{state[0], one}.inverse() * x);
        return {state[0] + 1, term.value, term.slope, state[3] + term.value,
                state[4] + term.slope};
      });
  return {state[3], state[4]};
}

Expr gammaLogSlope(Expr shape, Expr logarithm) {
  double tolerance = toleranceFor(shape);
  // Both sums need about sqrt(a) terms. The expansion is within 1 / a^2.
  double largeShape = shape.width() == 32 ? 300 : 30000;
  Expr a = toDouble(shape), u = toDouble(logarithm), x = exp(u);
  Expr one = a.like(1);
  auto expansion = [&] {
    Expr excess = u - log(a);
    Expr ratio = select(equal(excess, 0), one, excess / expm1(excess));
    return ratio * (1 + 1 / (6 * a)) / a;
  };
  auto sums = [&] {
    Expr score = u - digamma(a + 1);
    auto below = [&] {
      Dual sum = lowerGammaSeries(a, x, tolerance);
      return -(score * sum.value + sum.slope) / a;
    };
    auto above = [&] {
      auto termAt = [&](Expr n) {
        return Term{{n * (a - n), n}, {x + 1 - a + 2 * n, -one}};
      };
      Dual tail = continuedFraction({x + 1 - a, -one}, termAt, tolerance);
      return (score + 1 / a) * tail.value + tail.slope;
    };
    return either(x < a + 3, below, above);
  };
  return either(a > largeShape, expansion, sums);
}

Expr betaLogitSlope(Expr a, Expr b, Expr x, Expr rest, BetaShape shape) {
  double tolerance = toleranceFor(a);
  for (Expr *operand : {&a, &b, &x, &rest})
    *operand = toDouble(*operand);
  // The fraction converges below the mean, and 1 - x has the shapes exchanged.
  Expr isBelow = x * (b + 1) < rest * (a + 1);
  Expr movesP = shape == BetaShape::First ? isBelow : ~isBelow;
  Expr zero = a.like(0), one = a.like(1);
  Dual p{select(isBelow, a, b), select(movesP, one, zero)};
  Dual q{select(isBelow, b, a), 1 - p.slope};
  Expr z = select(isBelow, x, rest);

  auto termAt = [&](Expr n) {
    Expr m = call<math::FloorOp>(n * 0.5);
    Dual top =
        choose(equal(2 * m, n), (q + -m) * m, (p + m) * (p + q + m) * -one);
    return Term{top * z * ((p + n) * (p + (n - 1))).inverse(), {one, zero}};
  };
  Dual fraction = continuedFraction({one, zero}, termAt, tolerance);
  Expr score = log(shape == BetaShape::First ? x : rest) + digamma(a + b) -
               digamma(select(movesP, p.value + 1, q.value));
  Expr slope = (score * fraction.value + fraction.slope) / p.value;
  return select(isBelow, -slope, slope);
}

} // namespace kybos::ir::rules
