// The distributions whose quantile has a closed form. Each sample grows with
// its variate, as quasi-random points and derivatives need.

#include "Inversion.h"

namespace kybos::ir {

static Expr exponentialOf(Expr word) { return OpenUniform(word).exponential(); }

static Expr logOfNormal(Expr x) { return -math::negatedLog(x, 0); }

Expr sampleLognormal(const SampleInputs &inputs) {
  Expr mean = flush(inputs.parameters[0]), sigma = flush(inputs.parameters[1]);
  return keepPositive(math::exp(mean + flush(sigma * inputs.variate)));
}

Expr sampleGumbel(const SampleInputs &inputs) {
  return shiftAndScale(inputs.parameters[0], inputs.parameters[1],
                       math::negatedLog(exponentialOf(~inputs.variate), 0));
}

Expr sampleLaplace(const SampleInputs &inputs) {
  OpenUniform u(inputs.variate);
  return shiftAndScale(inputs.parameters[0], inputs.parameters[1],
                       u.withSign(math::negatedLog(u.tail, 1)));
}

Expr sampleLogistic(const SampleInputs &inputs) {
  OpenUniform u(inputs.variate);
  return shiftAndScale(inputs.parameters[0], inputs.parameters[1],
                       u.withSign(logOfNormal((1 - u.tail) / u.tail)));
}

Expr samplePareto(const SampleInputs &inputs) {
  Expr a = flush(inputs.parameters[0]);
  return keepFinite(math::expm1(flush(exponentialOf(inputs.variate) / a)));
}

Expr samplePower(const SampleInputs &inputs) {
  Expr a = flush(inputs.parameters[0]);
  return flush(math::exp(-(exponentialOf(~inputs.variate) / a)));
}

Expr sampleRayleigh(const SampleInputs &inputs) {
  Expr scale = flush(inputs.parameters[0]);
  return keepFinite(scale * squareRoot(2 * exponentialOf(inputs.variate)));
}

Expr sampleWeibull(const SampleInputs &inputs) {
  Expr a = flush(inputs.parameters[0]);
  Expr power = math::exp(logOfNormal(exponentialOf(inputs.variate)) / a);
  return select(a > 0, keepPositive(power), a);
}

Expr sampleTriangular(const SampleInputs &inputs) {
  Expr left = flush(inputs.parameters[0]), mode = flush(inputs.parameters[1]);
  Expr right = flush(inputs.parameters[2]), width = flush(right - left);
  Expr rising = flush(flush(mode - left) / width);
  Expr falling = flush(flush(right - mode) / width);
  OpenUniform u(inputs.variate);
  Expr below = u.below(), above = u.above(), isLeft = below <= rising;
  Expr area = flush(select(isLeft, below * rising, above * falling));
  Expr distance = flush(width * squareRoot(area));
  Expr x = flush(select(isLeft, left + distance, right - distance));
  return atMost(atLeast(x, left), right);
}

} // namespace kybos::ir
