// The samplers that take one variate, and the choice among them all.

#include "Sampling.h"
#include "kybos/Library/RareBranches.h"
#include "kybos/Runtime/Philox.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace kybos::ir {

Expr sampleBits(const SampleInputs &inputs) { return inputs.variate; }

Expr sampleUniform(const SampleInputs &inputs) {
  Expr fraction = standardUniform(inputs.variate);
  if (inputs.parameters.empty())
    return fraction;
  Expr low = flush(inputs.parameters[0]), high = flush(inputs.parameters[1]);
  Expr span = high - low;
  // Far from the subnormals, every step gives a normal number or +0 unflushed.
  double least = math::Format(low).pick(0x1p-60, 0x1p-900);
  Expr mayUnderflow =
      ~(span >= least) | ((low < least) & (low > -least) & notEqual(low, 0));
  Expr sample = math::either(
      mayUnderflow, [&] { return flush(low + flush(flush(span) * fraction)); },
      [&] { return low + span * fraction; });
  // Rounding gives each bound half a step's weight; `low` takes both halves.
  return select(sample < high, sample, low);
}

Expr sampleNormal(const SampleInputs &inputs) {
  if (inputs.parameters.empty())
    return inputs.variate;
  Expr loc = flush(inputs.parameters[0]), scale = flush(inputs.parameters[1]);
  return flush(loc + flush(scale * inputs.variate));
}

Expr sampleExponential(const SampleInputs &inputs) {
  Expr standard = standardExponential(inputs.variate);
  if (inputs.parameters.empty())
    return standard;
  return flush(flush(inputs.parameters[0]) * standard);
}

/// Replaces a word that would bias a range by the first one of the substream's
/// blocks that does not.
static Expr redraw(const SampleInputs &inputs, Expr span) {
  ImplicitLocOpBuilder &builder = span.builder();
  // Only an idle lane comes here with a span of 0.
  Expr divisor = select(equal(span, 0), span.like(1), span);
  Expr biased(builder, arith::RemUIOp::create(builder, -span, divisor));
  StreamExpr stream = inputs.substream();
  Family family = span.width() == 32 ? Family::Word32 : Family::Word64;
  return repeatWhile(
      {inputs.variate, intConstant(builder, 64, 0)},
      [&](ArrayRef<Expr> state) {
        return unsignedLess(state[0] * span, biased);
      },
      [&](ArrayRef<Expr> state) -> Exprs {
        return {readVariates(family, stream.block(state[1]))[0], state[1] + 1};
      })[0];
}

/// Lemire's method: the high half of word * span, with a division only for the
/// few words whose low half says that they might be surplus.
Expr sampleIntegers(const SampleInputs &inputs) {
  Expr low = inputs.parameters[0], span = inputs.parameters[1] - low;
  // 8 and 16 bits give the samples of 32.
  bool isNarrow = span.width() < 32;
  if (isNarrow)
    span = resizeUnsigned(span - 1, 32) + 1;
  Expr word = branch(
      unsignedLess(inputs.variate * span, span),
      [&]() -> Exprs { return {redraw(inputs, span)}; },
      [&]() -> Exprs { return {inputs.variate}; })[0];
  if (isNarrow)
    return low + resizeUnsigned(multiplyHigh(word, span), low.width());
  // A fill can ask for the whole type, whose span wraps to 0.
  return low + select(equal(span, 0), word, multiplyHigh(word, span));
}

/// Compares a uniform with `p` 16 bits at a time until they differ, so the
/// chance is exactly `p`.
Expr sampleBernoulli(const SampleInputs &inputs) {
  struct Digit {
    Expr value;
    Expr rest;
  };
  auto nextDigit = [](Expr fraction) {
    Expr scaled = fraction * (1 << digitWidth);
    Expr value = toIntegerOrZero(scaled, 32);
    return Digit{value, scaled - toFloat(value, scaled.type())};
  };
  Digit first = nextDigit(flush(inputs.parameters[0]));
  auto breakTie = [&] {
    StreamExpr stream = inputs.substream();
    Expr lead = repeatWhile(
        {first.value - inputs.variate, first.rest, stream.seed.like(0)},
        [](ArrayRef<Expr> state) {
          return equal(state[0], 0) & (state[1] > 0);
        },
        [&](ArrayRef<Expr> state) -> Exprs {
          Digit digit = nextDigit(state[1]);
          Expr drawn = readVariates(Family::Digit, stream.block(state[2]))[0];
          return {digit.value - drawn, digit.rest, state[2] + 1};
        })[0];
    return lead > 0;
  };
  // A `p` of few digits, such as a quarter, has no ties to look for.
  return unlessUnlucky(inputs.variate < first.value,
                       equal(inputs.variate, first.value) & (first.rest > 0),
                       breakTie);
}

Expr sample(const Distribution &distribution, const SampleInputs &inputs) {
  return samplers.at(distribution.number).sample(inputs);
}

/// A bool takes 32 bits, whatever it is stored as.
static bool isWide(const Distribution &distribution, Type sampleType) {
  return distribution.kind != SampleKind::Truth &&
         sampleType.getIntOrFloatBitWidth() == 64;
}

Family familyFor(const Distribution &distribution, Type sampleType) {
  const Sampler &sampler = samplers.at(distribution.number);
  return isWide(distribution, sampleType) ? sampler.wide : sampler.narrow;
}

StreamExpr fillStream(const Distribution &distribution, Type sampleType,
                      StreamExpr generator) {
  constexpr uint32_t firstFillTag = 2 * streamTag::firstLibraryTag;
  uint32_t offset = 2 * distribution.number + isWide(distribution, sampleType);
  // 32-bit words are the generator's own, as in cuRAND and C++26.
  return offset == 0 ? generator : generator.derive(firstFillTag + offset);
}

} // namespace kybos::ir
