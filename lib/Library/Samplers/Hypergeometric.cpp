// Hypergeometric counts: by inversion for a small mean, and otherwise by
// E. Stadlober's ratio of uniforms (1989).

#include "Counts.h"
#include "Inversion.h"

namespace kybos::ir {

/// Up to about this mean, walking up the masses is faster than rejecting.
static constexpr double longestWalk = 200;

namespace {
/// At most half of an urn is marked and at most half is taken, so the count of
/// marked balls that are taken starts at 0. The two play the same part in it,
/// and `few` is the lesser.
struct Urn {
  Expr few;
  Expr many;
  Expr total;
  Expr rest = (total - few) - many;
  Expr mean = few * many / total;
};
} // namespace

/// log((n - 1)! / (n - 1 - k)!), less k (log(n) - 1).
static Expr logOfFallingFactorial(Expr n, Expr k) {
  Expr main = ((n - k) - 0.5) * math::log1p(-(k / n));
  Expr atTop = stirlingError(n);
  return (atTop - stirlingError(n - k)) - main;
}

static Expr invert(const Urn &urn, StreamExpr stream) {
  Expr all = urn.total + 1;
  Expr missing = logOfFallingFactorial(all - urn.many, urn.few);
  Expr possible = logOfFallingFactorial(all, urn.few);
  Expr logMass =
      (missing - possible) + urn.few * math::log1p(-(urn.many / all));
  Expr massAtZero = math::exp(logMass);
  auto ratio = [&](Expr k) {
    Expr ways = (urn.few - k) * (urn.many - k);
    return ways / ((k + 1) * (urn.rest + (k + 1)));
  };
  return invertCount(stream, massAtZero, ratio,
                     atMost(massAtZero * 0.5, negligibleMass));
}

static Expr reject(const Urn &urn, StreamExpr stream) {
  Expr restMean = urn.rest + urn.mean;
  Expr variance = urn.mean * restMean / (urn.total - 1);
  Expr width =
      1.7155277699214135 * squareRoot(variance + 0.5) + 0.8989161620588988;
  // The mass is a constant times those of four Poisson counts with fixed sums.
  auto logMass = [&](Expr k) {
    Expr excess = k - urn.mean;
    Expr sum = logWeight(k, excess, urn.mean);
    sum = sum + logWeight(urn.rest + k, excess, restMean);
    sum = sum + logWeight(urn.few - k, -excess, urn.few - urn.mean);
    return sum + logWeight(urn.many - k, -excess, urn.many - urn.mean);
  };
  Expr atMode =
      logMass(math::floor((urn.few + 1) * (urn.many + 1) / (urn.total + 2)));
  Expr rejected = width.like(-1);
  Expr count = repeatUntilAccepted(rejected, [&](Expr round) {
    std::array<Expr, 2> uniforms = drawUniforms(stream, round);
    Expr u = 1 - uniforms[0];
    Expr k = math::floor((urn.mean + 0.5) + width * (uniforms[1] - 0.5) / u);
    Expr isInside = (k >= 0) & (k <= urn.few);
    Expr gap = atMode - logMass(select(isInside, k, math::floor(urn.mean)));
    return select(~isInside | (2 * math::negatedLog(u, 0) < gap), rejected, k);
  });
  return toIntegerOrZero(count, 64);
}

Expr sampleHypergeometric(const SampleInputs &inputs) {
  // The loops must end for parameters that have failed their checks, too.
  auto within = [](Expr n, Expr most) {
    return signedMin(signedMax(n, 0), most);
  };
  Expr most = inputs.parameters[0].like(1 << 30);
  Expr good = within(inputs.parameters[0], most);
  Expr bad = within(inputs.parameters[1], most), total = good + bad;
  Expr drawn = within(inputs.parameters[2], total);
  Expr marked = signedMin(good, bad), taken = signedMin(drawn, total - drawn);

  mlir::Type f64 = total.builder().getF64Type();
  Urn urn{toFloat(signedMin(marked, taken), f64),
          toFloat(signedMax(marked, taken), f64),
          toFloat(signedMax(total, 1), f64)};
  StreamExpr stream = inputs.substream();
  Expr count = math::either(
      urn.mean >= longestWalk, [&] { return reject(urn, stream); },
      [&] { return invert(urn, stream); });
  count = select(good > bad, taken - count, count);
  return select(taken < drawn, good - count, count);
}

} // namespace kybos::ir
