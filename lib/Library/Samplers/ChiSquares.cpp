// The distributions that are made from gamma variates and squared normals.

#include "Gamma.h"
#include "Inversion.h"

namespace kybos::ir {

/// The gamma shape for these degrees of freedom.
static Expr shapeOf(Expr df) { return atLeast(df, 2 * smallestLike(df)) * 0.5; }

static Expr logOfGamma(Expr shape, Expr unboosted, StreamExpr stream,
                       Part part) {
  Expr logarithm = -math::negatedLog(unboosted, 0);
  return math::unlessRare(logarithm, shape < 1, [&] {
    return logarithm - drawBoost(stream, part, shape) / shape;
  });
}

Expr sampleLoggamma(const SampleInputs &inputs) {
  Expr shape = flush(inputs.parameters[0]);
  StreamExpr stream = inputs.substream();
  Expr unboosted = drawUnboosted(shape, stream, Part::First);
  return keepFinite(logOfGamma(shape, unboosted, stream, Part::First));
}

static Expr drawChiSquare(Expr df, StreamExpr stream) {
  return drawGamma(shapeOf(df), df.like(2), stream, Part::First);
}

Expr sampleChisquare(const SampleInputs &inputs) {
  return keepPositive(drawChiSquare(inputs.parameters[0], inputs.substream()));
}

/// What a noncentrality adds to a chi-square: two degrees of freedom for each
/// arrival of a Poisson process before `nonc / 2`. Given the first arrival,
/// those are a noncentral chi-square of two degrees, so no count is drawn.
static Expr drawNoncentralPart(Expr nonc, StreamExpr stream) {
  Exprs words =
      readGroup(stream, Part::Noncentrality, stream.seed.like(0), nonc);
  auto [across, along] = standardNormalPair(words[0], words[1]);
  Expr rest = flush(nonc) - 2 * OpenUniform(words[2]).exponential();
  Expr shifted = along + squareRoot(atLeast(rest, 0));
  return select(rest > 0, across * across + shifted * shifted, nonc.like(0));
}

Expr sampleNoncentralChisquare(const SampleInputs &inputs) {
  StreamExpr stream = inputs.substream();
  Expr central = drawChiSquare(inputs.parameters[0], stream);
  return keepPositive(central +
                      drawNoncentralPart(inputs.parameters[1], stream));
}

/// Below a shape of 1 either variate may underflow, so logarithms are divided.
static Expr drawF(const SampleInputs &inputs, bool isNoncentral) {
  Expr a = shapeOf(inputs.parameters[0]), b = shapeOf(inputs.parameters[1]);
  StreamExpr stream = inputs.substream();
  Expr x = drawUnboosted(a, stream, Part::First);
  Expr y = drawUnboosted(b, stream, Part::Second);
  Expr added = isNoncentral
                   ? drawNoncentralPart(inputs.parameters[2], stream) * 0.5
                   : Expr();
  auto plain = [&] { return ((isNoncentral ? x + added : x) / a) / (y / b); };
  auto boosted = [&] {
    Expr logScale = math::negatedLog(a, 0) - math::negatedLog(b, 0);
    Expr logRatio = math::negatedLog(y, 0) - math::negatedLog(x, 0);
    Expr central =
        math::exp((logRatio + logScale) - drawBoostGap(a, b, stream));
    if (!isNoncentral)
      return central;
    Expr logY = logOfGamma(b, y, stream, Part::Second);
    Expr more = math::exp((math::log(added) + logScale) - logY);
    return flush(central) + select(added > 0, flush(more), added);
  };
  return keepPositive(math::either((a < 1) | (b < 1), boosted, plain));
}

Expr sampleF(const SampleInputs &inputs) { return drawF(inputs, false); }

Expr sampleNoncentralF(const SampleInputs &inputs) {
  return drawF(inputs, true);
}

/// J. R. Michael, W. R. Schucany and R. W. Haas's choice between the two roots
/// (1976). They are the mean times and over one factor, so nothing cancels.
Expr sampleWald(const SampleInputs &inputs) {
  Expr mean = flush(inputs.parameters[0]), scale = flush(inputs.parameters[1]);
  StreamExpr stream = inputs.substream();
  Exprs words = readGroup(stream, Part::First, stream.seed.like(0), mean);
  Expr normal = standardNormalPair(words[0], words[1])[0];
  Expr h = math::abs(normal) * (0.5 * squareRoot(mean) / squareRoot(scale));
  Expr root = h + select(h < 0x1p30, squareRoot(1 + h * h), h);
  Expr isLarger = OpenUniform(words[2]).below() * (1 + root * root) < 1;
  return keepPositive(select(isLarger, mean * root * root, mean / root / root));
}

} // namespace kybos::ir
