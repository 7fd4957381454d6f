// The counts whose tails may reach beyond an i64.

#include "Counts.h"
#include "Gamma.h"
#include "Inversion.h"

#include <numbers>

namespace kybos::ir {

/// `first` plus the whole part of an x that is not negative, or the largest
/// i64.
static Expr toCount(Expr x, int first) {
  Expr count = toIntegerOrZero(atMost(x, 0x1p63 - 1024), 64) + first;
  return select(x < 0x1p63, count, count.like(INT64_MAX));
}

Expr sampleGeometric(const SampleInputs &inputs) {
  Expr mean = 1 / -math::log1p(-flush(inputs.parameters[0]));
  return toCount(OpenUniform(inputs.variate).exponential() * mean, 1);
}

/// A geometric count whose chance is itself drawn (A. W. Kemp, 1981).
Expr sampleLogseries(const SampleInputs &inputs) {
  Expr logLeast = math::log1p(-flush(inputs.parameters[0]));
  StreamExpr stream = inputs.substream();
  Exprs words = readVariates(Family::Word64, stream.block(stream.seed.like(0)));
  Expr chance = math::exp(logLeast * OpenUniform(words[0]).below());
  Expr rate = negatedLogOfComplement(chance, 1 - chance);
  Expr wait = OpenUniform(words[1]).exponential() / rate;
  return toCount(select(chance < 1, wait, wait.like(0)), 1);
}

/// A Poisson count whose mean is a gamma variate.
Expr sampleNegativeBinomial(const SampleInputs &inputs) {
  constexpr double largestMean = 0x1p62;
  Expr n = flush(inputs.parameters[0]), p = flush(inputs.parameters[1]);
  StreamExpr stream = inputs.substream();
  Expr mean = drawGamma(n, (1 - p) / p, stream, Part::Second);
  Expr count = drawPoisson(atMost(atLeast(mean, 0), largestMean), stream);
  return math::unlessRare(count, mean > largestMean,
                          [&] { return toCount(mean, 0); });
}

/// The hat is 1 at a count of 1, and x^-a from 3/2 to 2^63. As that is convex,
/// its mean over a count's interval is a little above the count's mass.
Expr sampleZipf(const SampleInputs &inputs) {
  // From here on, a count above 1 has a chance below 2^-64.
  constexpr double steepest = 64;
  Expr s = atMost(atLeast(inputs.parameters[0] - 1, 0x1p-52), steepest);
  constexpr double logOfStart = 0.4054651081081644; // log(3/2)
  Expr reach = -math::expm1(s * (logOfStart - 63 * std::numbers::ln2));
  Expr tailArea = math::exp(s * -logOfStart) * reach / s;
  Expr perArea = reach / tailArea, bend = (s + 1) * (s + 2) * 0.05;

  StreamExpr stream = inputs.substream();
  Expr rejected = s.like(0);
  Expr count = repeatUntilAccepted(rejected, [&](Expr round) {
    std::array<Expr, 2> uniforms = drawUniforms(stream, round);
    Expr area = uniforms[0] * (1 + tailArea) - 1, isFirst = area < 0;
    Expr share = atMost(atLeast(area * perArea, 0), 1 - 0x1p-53);
    Expr x = 1.5 * math::exp(negatedLogOfComplement(share, 1 - share) / s);
    Expr k = select(isFirst, x.like(1), math::floor(x + 0.5));
    Expr isInDoubt = ~isFirst & ((1 - uniforms[1]) * (k * k) < bend);
    Expr proposal = select(k < 0x1p63, k, rejected);
    return math::unlessRare(proposal, isInDoubt, [&] {
      Expr half = 0.5 / k;
      Expr before = math::expm1(-s * math::log1p(-half));
      Expr after = math::expm1(-s * math::log1p(half));
      return select(uniforms[1] * (k * (before - after)) < s, proposal,
                    rejected);
    });
  });
  return toInteger(count, 64);
}

} // namespace kybos::ir
