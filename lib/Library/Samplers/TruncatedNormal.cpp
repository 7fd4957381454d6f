// A normal between two bounds, by inversion. The normal's own quantile serves
// until an interval is too narrow or too far out for it. There the sample is
// found as an offset from the bound that is nearer to the mean.

#include "../Math/Special.h"
#include "Inversion.h"

namespace kybos::ir {

using math::Format;

/// The quantile of a standard exponential that is below `end`.
static Expr truncatedExponential(const OpenUniform &u, Expr end) {
  Expr below = u.below(), share = below * -math::expm1(-end);
  return negatedLogOfComplement(share, u.above() + below * math::exp(-end));
}

/// The fraction of a narrow interval, across which the log density is a line.
static Expr invertNarrow(const OpenUniform &u, Expr a, Expr width) {
  Expr drop = atLeast(width * (a + width * 0.5), 0x1p-60);
  return flush(truncatedExponential(u, drop) / drop);
}

/// The asymptotic series of log(x Q(x) / density(x)) in q = 1 / x^2.
static Expr logOfScaledMillsRatio(Expr q) {
  Expr sum = q.like(-4081.0 / 5);
  for (double term : {353.0 / 4, -37.0 / 3, 2.5, -1.0})
    sum = sum * q + term;
  return sum * q;
}

/// x - a, far out. In y = (x^2 - a^2) / 2 the distribution is so nearly an
/// exponential that two of Newton's steps find the quantile.
static Expr invertTail(const OpenUniform &u, Expr a, Expr width) {
  Expr atStart = flush(1 / (a * a));
  auto inverseSquare = [&](Expr y) { return atStart / (1 + 2 * y * atStart); };
  // -log(Q(x) / Q(a))
  auto fall = [&](Expr y) {
    Expr series = logOfScaledMillsRatio(atStart);
    series = series - logOfScaledMillsRatio(inverseSquare(y));
    return y + (0.5 * math::log1p(2 * y * atStart) + series);
  };
  Expr last = atMost(width * (a + width * 0.5), 1000);
  Expr goal = truncatedExponential(u, fall(last));
  Expr y = goal / (1 + atStart);
  for (int step = 0; step < 2; ++step) {
    Expr q = inverseSquare(y), miss = fall(y) - goal;
    y = y - miss / (1 + q * (1 - 2 * q));
  }
  return flush(2 * y / (1 + squareRoot(1 + 2 * y * atStart)) / a);
}

static Expr invertCentral(const OpenUniform &u, Expr a, Expr b) {
  Expr outside = flush(math::ndtr(-math::abs(a)));
  Expr before = select(a < 0, outside, 1 - outside);
  Expr after = flush(math::ndtr(-b));
  Expr mass = select(a < 0, 1 - outside, outside) - after;
  Expr lower = before + u.below() * mass, upper = after + u.above() * mass;
  Expr x = math::ndtri(atMost(lower, upper));
  return select(lower < upper, x, -x);
}

Expr sampleTruncatedNormal(const SampleInputs &inputs) {
  Expr low = flush(inputs.parameters[0]), high = flush(inputs.parameters[1]);
  Expr loc = flush(inputs.parameters[2]), scale = flush(inputs.parameters[3]);
  auto standardize = [&](Expr x) { return flush(flush(x) / scale); };
  Expr first = standardize(low - loc), last = standardize(high - loc);
  Expr width = standardize(high - low);

  // Seen in a mirror if need be, `a` is the bound that is nearer to the mean.
  Expr isMirrored = -first > last;
  auto mirror = [&](Expr x) { return select(isMirrored, -x, x); };
  Expr a = keepFinite(select(isMirrored, -last, first));
  Expr b = select(isMirrored, -first, last);
  OpenUniform u(select(isMirrored, ~inputs.variate, inputs.variate));

  Format format(a);
  Expr isNarrow = width < format.pick(0x1p-6, 0x1p-15);
  auto fromBound = [&] {
    Expr offset = math::either(
        isNarrow, [&] { return flush(high - low) * invertNarrow(u, a, width); },
        [&] { return scale * invertTail(u, a, width); });
    return select(isMirrored, high, low) + mirror(flush(offset));
  };
  auto fromMean = [&] {
    return loc + mirror(flush(scale * invertCentral(u, a, b)));
  };
  Expr x =
      math::either(isNarrow | (a >= format.pick(8, 32)), fromBound, fromMean);
  return atMost(atLeast(keepFinite(x), low), high);
}

} // namespace kybos::ir
