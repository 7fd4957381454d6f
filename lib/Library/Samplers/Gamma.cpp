// G. Marsaglia and W. W. Tsang, "A Simple Method for Generating Gamma
// Variables" (2000), and the beta distribution as a ratio of two such.

#include "Gamma.h"

#include "kybos/Library/RareBranches.h"

using namespace mlir;

namespace kybos::ir {

Exprs readGroup(StreamExpr stream, Part part, Expr round, Expr like) {
  Expr group = round | static_cast<uint64_t>(part) << 32;
  if (like.width() == 32)
    return stream.block(group);
  Exprs words = readVariates(Family::Word64, stream.block(group << 1));
  words.append(readVariates(Family::Word64, stream.block(group << 1 | 1)));
  return words;
}

Expr GammaAttempt::isNear() const {
  return math::abs(t) < math::Format(t).pick(0x1p-6, 0x1p-13);
}

Expr GammaAttempt::variate(Expr usesSeries) const {
  return select(usesSeries, d + d * (step * (3 + step * (3 + step))),
                d * (root * root * root));
}

Expr GammaAttempt::fails(Expr exponential) const {
  Expr square = t * t;
  // The paper's test cancels three terms of the logarithm's series, which at a
  // large shape leaves only rounding error. This is what remains of it.
  Expr tail =
      select(isNear(), square * square * 0.25,
             t * (1 + t * (t * (1.0 / 3) - 0.5)) + math::negatedLog(root, 0));
  return (root <= 0) | (exponential < 3 * (d * tail));
}

/// The cube of the rounded root reaches only every third float or fewer, which
/// shows where the spread is narrow.
static Expr variateOf(const GammaAttempt &attempt) {
  return attempt.variate(attempt.isNear());
}

/// What `fails` compares is below 3 d t^4 / (4 min(1 + t, 1)), and the
/// exponential is above 1 - u. The margin is several times what rounding can do
/// to them.
static Expr mightFail(const GammaAttempt &attempt, Expr word) {
  constexpr double margin = 0x1p-10;
  Expr square = attempt.t * attempt.t, root = attempt.root;
  return ((1 - margin) - standardUniform(word)) *
             select(root < 1, root, root.like(1)) <=
         (0.75 * attempt.d) * (square * square);
}

Expr drawUnboosted(Expr shape, StreamExpr stream, Part part) {
  Expr d = select(shape < 1, shape + 1, shape) - 1.0 / 3;
  Expr spread = (1.0 / 3) / squareRoot(d);
  Expr rejected = d.like(-1);
  // With two attempts a round, a whole vector seldom needs a second round.
  return repeatUntilAccepted(rejected, [&](Expr round) {
    Exprs words = readGroup(stream, part, round, shape);
    std::array<Expr, 2> normals = standardNormalPair(words[0], words[1]);
    GammaAttempt first{d, spread * normals[0]};
    Expr variate = variateOf(first);
    return unlessUnlucky(variate, mightFail(first, words[2]), [&] {
      GammaAttempt second{d, spread * normals[1]};
      Expr other = select(second.fails(standardExponential(words[3])), rejected,
                          variateOf(second));
      return select(first.fails(standardExponential(words[2])), other, variate);
    });
  });
}

Expr drawBoost(StreamExpr stream, Part part, Expr like) {
  Exprs words = readGroup(stream, Part::Boosts, stream.seed.like(0), like);
  return standardExponential(words[static_cast<size_t>(part)]);
}

Expr drawBoostGap(Expr a, Expr b, StreamExpr stream) {
  // Over a common divisor, two tiny shapes do not give infinity less infinity.
  Expr least = select(a < b, a, b);
  auto term = [&](Expr shape, Part part) {
    return select(shape < 1,
                  flush(drawBoost(stream, part, a) * flush(least / shape)),
                  a.like(0));
  };
  Expr forA = term(a, Part::First), forB = term(b, Part::Second);
  return flush(forA - forB) / least;
}

Expr drawGamma(Expr shape, Expr scale, StreamExpr stream, Part part) {
  Expr variate = drawUnboosted(shape, stream, part);
  // The factor u^(1 / shape) may underflow where the sample does not.
  auto boosted = [&] {
    Expr logarithm = (math::log(scale) - math::negatedLog(variate, 0)) -
                     drawBoost(stream, part, shape) / shape;
    return select(shape > 0, math::exp(logarithm), shape);
  };
  return flush(
      math::either(shape < 1, boosted, [&] { return variate * scale; }));
}

Expr sampleGamma(const SampleInputs &inputs) {
  Expr shape = flush(inputs.parameters[0]), scale = flush(inputs.parameters[1]);
  return drawGamma(shape, scale, inputs.substream(), Part::First);
}

Expr sampleBeta(const SampleInputs &inputs) {
  Expr a = flush(inputs.parameters[0]), b = flush(inputs.parameters[1]);
  StreamExpr stream = inputs.substream();
  Expr x = drawUnboosted(a, stream, Part::First);
  Expr y = drawUnboosted(b, stream, Part::Second);
  auto boosted = [&] {
    Expr gap = drawBoostGap(a, b, stream), logY = -math::negatedLog(y, 0);
    return math::exp((math::negatedLog(x, 0) + logY) + gap);
  };
  Expr odds = math::either((a < 1) | (b < 1), boosted, [&] { return y / x; });
  return flush(1 / (1 + odds));
}

} // namespace kybos::ir
