#include "Formulas.h"

using namespace mlir;

namespace kybos::ir::rules {

Expr either(Expr condition, function_ref<Expr()> ifTrue,
            function_ref<Expr()> ifFalse) {
  return branch(
      condition, [&] { return Exprs{ifTrue()}; },
      [&] { return Exprs{ifFalse()}; })[0];
}

/// The first coefficient is the highest power's.
static Expr polynomial(Expr x, ArrayRef<double> coefficients) {
  Expr sum = x.like(coefficients.front());
  for (double coefficient : coefficients.drop_front())
    sum = sum * x + coefficient;
  return sum;
}

Expr trigamma(Expr x) {
  constexpr double seriesStart = 12, pi = std::numbers::pi;
  Exprs state = repeatWhile(
      {select(x < 0, 1 - x, x), x.like(0)},
      [](ArrayRef<Expr> state) { return state[0] < seriesStart; },
      [](ArrayRef<Expr> state) -> Exprs {
        return {state[0] + 1, state[1] + 1 / square(state[0])};
      });
  // The coefficients are Bernoulli's numbers.
  Expr inverse = 1 / state[0];
  Expr tail = polynomial(square(inverse), {-691.0 / 2730, 5.0 / 66, -1.0 / 30,
                                           1.0 / 42, -1.0 / 30, 1.0 / 6, 1});
  Expr direct = state[1] + inverse * (tail + 0.5 * inverse);
  auto reflect = [&] {
    Expr offset = x - call<math::RoundEvenOp>(x);
    return square(pi / sin(pi * offset)) - direct;
  };
  return either(x < 0, reflect, [&] { return direct; });
}

Expr normalDensity(Expr x) { return exp(-0.5 * x * x) * (1 / rootOfTwoPi); }

Expr millsRatio(Expr x) {
  return call<ErfcxOp>(x * rootOfHalf) * (rootOfTwoPi / 2);
}

Expr erfcxSlope(Expr x, Expr erfcx) {
  constexpr double scale = 2 * std::numbers::inv_sqrtpi;
  // Far out the closed form cancels, and the asymptotic series takes over.
  Expr series = polynomial(0.5 / square(x), {-945, 105, -15, 3, -1, 0});
  return select(x > (x.width() == 32 ? 6 : 50), scale * series,
                2 * x * erfcx - scale);
}

Expr gammaDensity(Expr shape, Expr x) {
  shape = toDouble(shape);
  x = toDouble(x);
  return exp(call<XLogYOp>(shape - 1, x) - x - call<GammaLnOp>(shape));
}

Expr betaDensity(Expr a, Expr b, Expr x) {
  a = toDouble(a);
  b = toDouble(b);
  x = toDouble(x);
  Expr ofRest = select(equal(b, 1), b.like(0), (b - 1) * log1p(-x));
  return exp(call<XLogYOp>(a - 1, x) + ofRest - call<BetaLnOp>(a, b));
}

Truncation::Truncation(Expr low, Expr high, Expr z) {
  // Seen in a mirror if need be, the interval lies mostly above the mean, where
  // the logarithms of upper tails lose nothing.
  Expr isMirrored = -low > high;
  Expr near = select(isMirrored, -high, low);
  Expr far = select(isMirrored, -low, high);
  z = select(isMirrored, -z, z);
  auto logOfTail = [](Expr x) { return call<LogNdtrOp>(-x); };
  Expr nearTail = logOfTail(near), farTail = logOfTail(far);
  Expr tail = logOfTail(z), share = -expm1(farTail - nearTail);
  auto logOfDensityRatio = [&](Expr x) { return 0.5 * (z - x) * (z + x); };
  auto density = [&](Expr x) {
    return exp(-0.5 * x * x - nearTail) / (share * rootOfTwoPi);
  };

  Expr byNear = exp(tail - nearTail + logOfDensityRatio(near)) *
                -expm1(farTail - tail) / share;
  Expr byFar = exp(logOfDensityRatio(far)) * -expm1(tail - nearTail) / share;
  Expr atNear = density(near), atFar = density(far);
  byLow = select(isMirrored, byFar, byNear);
  byHigh = select(isMirrored, byNear, byFar);
  atLow = select(isMirrored, atFar, atNear);
  atHigh = select(isMirrored, atNear, atFar);
}

} // namespace kybos::ir::rules
