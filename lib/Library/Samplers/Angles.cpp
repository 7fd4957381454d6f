// The distributions that start from a uniform angle.

#include "Gamma.h"
#include "Inversion.h"

#include <numbers>

namespace kybos::ir {

namespace {
/// The sine and cosine of pi * tail, each times sqrt(2).
struct Direction {
  explicit Direction(Expr tail) {
    Expr isSteep = tail > 0.25;
    Expr quarters = 2 * select(isSteep, 0.5 - tail, tail);
    Expr square = quarters * quarters;
    Expr lesser = quarters * math::horner(square, math::normalSine);
    Expr greater = math::horner(square, math::normalCosine);
    sine = select(isSteep, greater, lesser);
    cosine = select(isSteep, lesser, greater);
  }

  Expr sine;
  Expr cosine;
};
} // namespace

static Expr cauchyOf(Expr word) {
  OpenUniform u(word);
  Direction direction(u.tail);
  return u.withSign(direction.cosine / direction.sine);
}

Expr sampleStandardCauchy(const SampleInputs &inputs) {
  return cauchyOf(inputs.variate);
}

/// R. W. Bailey's generalisation of the Box-Muller transform (1994), with an
/// angle in place of his rejection.
Expr sampleStandardT(const SampleInputs &inputs) {
  // No float tells more degrees from these, and the quotient stays normal.
  Expr df = atMost(flush(inputs.parameters[0]), 0x1p60);
  StreamExpr stream = inputs.substream();
  Exprs words = readGroup(stream, Part::First, stream.seed.like(0), df);
  // As two factors, exp(2 x) - 1 overflows no sooner than its root.
  Expr growth = math::expm1(OpenUniform(words[0]).exponential() / df);
  Expr first = squareRoot(df * growth), second = squareRoot(growth * 0.5 + 1);
  OpenUniform angle(words[1]);
  // An infinite radius must not meet the 0 that an f32 angle can round to.
  Expr cosine = atLeast(Direction(angle.tail).cosine, 0x1p-60);
  return keepFinite(angle.withSign(first * second * cosine));
}

/// The same angle in [-pi, pi].
static Expr wrapAngle(Expr angle) {
  // The nearest f32 is above pi.
  double edge = math::Format(angle).pick(0x1.921fb4p1, std::numbers::pi);
  constexpr double turn = 2 * std::numbers::pi;
  angle = select(angle > edge, angle - turn,
                 select(angle < -edge, angle + turn, angle));
  return atMost(atLeast(angle, -edge), edge);
}

/// D. J. Best and N. I. Fisher's rejection from a wrapped Cauchy distribution
/// (1979). It is written for the tangent of half the angle, in which nothing
/// cancels at any concentration.
Expr sampleVonmises(const SampleInputs &inputs) {
  Expr mu = flush(inputs.parameters[0]);
  Expr kappa = keepFinite(atLeast(inputs.parameters[1], 0));
  Expr root = squareRoot(1 + 4 * (kappa * kappa));
  Expr least = 0.5 + 0.5 / (root + 2 * kappa), half = least * 0.5;
  Expr spread = squareRoot(half) / squareRoot(half + kappa);
  Expr steepness = least * (kappa / (half + kappa));

  Expr rejected = kappa.like(0x1p60);
  auto attempt = [&](Expr angleWord, Expr testWord) {
    Expr cauchy = cauchyOf(angleWord), tangent = spread * cauchy;
    Expr c = least + steepness * (cauchy * cauchy) / (1 + tangent * tangent);
    Expr excess = (c - 1) + math::negatedLog(c, 0);
    return select(standardExponential(testWord) < excess, rejected, tangent);
  };
  StreamExpr stream = inputs.substream();
  Expr tangent = repeatUntilAccepted(rejected, [&](Expr round) {
    Exprs words = readGroup(stream, Part::First, round, kappa);
    Expr first = attempt(words[0], words[1]);
    return math::unlessRare(first, equal(first, rejected),
                            [&] { return attempt(words[2], words[3]); });
  });
  Expr center = wrapAngle(math::fmod(mu, mu.like(2 * std::numbers::pi)));
  return wrapAngle(flush(center + 2 * math::atan(tangent)));
}

} // namespace kybos::ir
