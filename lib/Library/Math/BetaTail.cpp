#include "BetaTail.h"

#include "mlir/IR/BuiltinTypes.h"

namespace kybos::ir::math {

/// A fraction's length grows with the smaller shape, so quadrature takes over.
static constexpr double quadratureStart = 128;
/// More than any series or fraction needs. It bounds the time whatever happens.
static constexpr double maxTerms = 256;

using NextTerm = llvm::function_ref<Exprs(Expr n, llvm::ArrayRef<Expr> last)>;

/// Adds terms to `first` until they no longer matter. `next` gives the nth
/// term, from n = 1, and then whatever else it wants to be passed with that
/// term.
static Expr sumOfTerms(Expr first, llvm::ArrayRef<Expr> extra, NextTerm next) {
  Exprs start{first.like(1), first, first.like(0), first};
  llvm::append_range(start, extra);
  double tolerance = Format(first).pick(0x1p-27, 0x1p-57);
  Exprs end = repeatWhile(
      start,
      [&](llvm::ArrayRef<Expr> state) {
        Expr matters = abs(state[3]) > abs(state[1]) * tolerance;
        return matters & (state[0] < maxTerms);
      },
      [&](llvm::ArrayRef<Expr> state) {
        Exprs term = next(state[0], state.drop_front(3));
        Wide sum = orderedSum(state[1], term[0]);
        Exprs following{state[0] + 1, sum.high, state[2] + sum.low};
        llvm::append_range(following, term);
        return following;
      });
  return end[1] + end[2];
}

Expr tailSeries(const BetaTail &tail) {
  auto factor = [&](Expr n) { return tail.z - tail.qTimesZ / n; };
  Expr lead = tail.z - tail.qTimesZ;
  Expr sum = sumOfTerms(lead / (tail.p + 1), {lead},
                        [&](Expr n, llvm::ArrayRef<Expr> last) -> Exprs {
                          Expr power = last[1] * factor(n + 1);
                          return {power / (tail.p + (n + 1)), power};
                        });
  return tail.p * sum;
}

/// DiDonato and Morris's continued fraction, summed by Steed's method. Each
/// large factor is divided before it is multiplied, so that none overflows.
static Expr ratioByFraction(const BetaTail &tail) {
  Expr p = tail.p, z = tail.z;
  Expr lead = tail.distance + 1;
  Expr sumTimesZ = p * z + tail.qTimesZ;
  auto next = [&](Expr n, llvm::ArrayRef<Expr> last) -> Exprs {
    Expr below = p + (n * 2 - 1), above = p + (n * 2 + 1);
    Expr shared = n * (tail.qTimesZ - n * z);
    Expr numerator = (p + (n - 1)) / below * shared;
    numerator = numerator * ((sumTimesZ + (n - 1) * z) / below);
    Expr denominator = (p + n) / above;
    denominator = denominator * (n * (tail.oneMinusZ + 1) + lead);
    denominator = denominator + (shared / below + n);
    Expr link = numerator * last[1];
    Expr inverse = 1 / (denominator + link);
    return {-(link * inverse) * last[0], inverse};
  };
  Expr first = (1 / p + 1) / lead;
  return sumOfTerms(first, {first}, next);
}

static Expr entryOf(const Coefficients &column, Expr like, Expr index) {
  llvm::SmallVector<mlir::Attribute> entries;
  for (double entry : Format(like).pick(column))
    entries.push_back(mlir::FloatAttr::get(like.type(), entry));
  auto type = mlir::RankedTensorType::get(
      {static_cast<int64_t>(entries.size())}, like.type());
  return lookup(mlir::DenseElementsAttr::get(type, entries), index);
}

/// The density of logit(t) at logit(z) - u, over that at logit(z). Its
/// logarithm is arranged as a sum of terms of one sign.
static Expr relativeDensity(const BetaTail &tail, Expr u) {
  Expr z = tail.z, y = tail.oneMinusZ;
  Expr bend = z * polynomial(z * u, expCurvature);
  bend = (bend + y * polynomial(-y * u, expCurvature)) * u;
  Expr slope = polynomial(z * y * u * bend, log1pSlope);
  return expInRange((tail.curvature * bend * slope + tail.distance) * -u);
}

/// Gauss and Legendre's rule, as far as a parabola says that the logarithm of
/// the density has fallen by `fall`.
static Expr ratioByQuadrature(const BetaTail &tail) {
  Format format(tail.p);
  double fall = format.pick(22, 48);
  Expr width = squareRoot(tail.curvature) * format.pick(6.625, 9.75);
  Expr lean = tail.distance / width;
  Expr reach = (2 * fall) / (width * (lean + squareRoot(lean * lean + 1)));
  Expr zero = reach.like(0);
  Exprs end = repeatWhile(
      {intConstant(reach.builder(), 32, 0), zero, zero},
      [&](llvm::ArrayRef<Expr> state) {
        return state[0] < format.pick(quadratureNodes).size();
      },
      [&](llvm::ArrayRef<Expr> state) -> Exprs {
        Expr u = entryOf(quadratureNodes, reach, state[0]) * reach;
        Expr weight = entryOf(quadratureWeights, reach, state[0]);
        Wide sum = exactSum(state[1], weight * relativeDensity(tail, u));
        return {state[0] + 1, sum.high, state[2] + sum.low};
      });
  return (end[1] + end[2]) * reach;
}

Expr tailRatio(const BetaTail &tail) {
  return either((tail.p >= quadratureStart) & (tail.q >= quadratureStart),
                [&] { return ratioByQuadrature(tail); },
                [&] { return ratioByFraction(tail); });
}

} // namespace kybos::ir::math
