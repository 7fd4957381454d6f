#include "kybos/Library/Samplers.h"

#include "kybos/Library/Guards.h"
#include "kybos/Library/Variates.h"
#include "kybos/Runtime/Philox.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cfloat>

using namespace mlir;

namespace kybos::ir {

static Expr magnitudeBits(Expr number) {
  return toBits(number) & (~uint64_t{0} >> (65 - number.width()));
}

static Expr isFinite(Expr number) {
  double largest = number.width() == 32 ? FLT_MAX : DBL_MAX;
  return magnitudeBits(number) <= toBits(number.like(largest));
}

/// Gives +0 for whatever a device might flush. That includes the smallest
/// normal number, as devices differ on a result that rounds up to it.
static Expr flush(Expr number) {
  double smallest = number.width() == 32 ? FLT_MIN : DBL_MIN;
  return select(magnitudeBits(number) > toBits(number.like(smallest)), number,
                number.like(0));
}

static void requireParameter(Expr condition, StringRef message) {
  require(condition, CheckKind::Value, message);
}

static void checkNothing(ArrayRef<Expr>) {}

static Expr sampleBits(const SampleInputs &inputs) { return inputs.variate; }

static void checkUniform(ArrayRef<Expr> parameters) {
  Expr low = flush(parameters[0]), high = flush(parameters[1]);
  requireParameter(
      isFinite(high - low),
      "uniform: `low`, `high` and their difference must be finite");
  requireParameter(low <= high, "uniform: `low` must not be above `high`");
}

static Expr sampleUniform(const SampleInputs &inputs) {
  Expr fraction = standardUniform(inputs.variate);
  if (inputs.parameters.empty())
    return fraction;
  Expr low = flush(inputs.parameters[0]), high = flush(inputs.parameters[1]);
  Expr sample = flush(low + flush(flush(high - low) * fraction));
  // Rounding gives each bound half a step's weight; `low` takes both halves.
  return select(sample < high, sample, low);
}

static void checkScale(Expr scale, StringRef distribution) {
  require(isFinite(scale) & (flush(scale) >= 0), CheckKind::Value,
          distribution + ": `scale` must be finite and not negative");
}

static void checkNormal(ArrayRef<Expr> parameters) {
  requireParameter(isFinite(parameters[0]), "normal: `loc` must be finite");
  checkScale(parameters[1], "normal");
}

static Expr sampleNormal(const SampleInputs &inputs) {
  if (inputs.parameters.empty())
    return inputs.variate;
  Expr loc = flush(inputs.parameters[0]), scale = flush(inputs.parameters[1]);
  return flush(loc + flush(scale * inputs.variate));
}

static void checkExponential(ArrayRef<Expr> parameters) {
  checkScale(parameters[0], "exponential");
}

static Expr sampleExponential(const SampleInputs &inputs) {
  Expr standard = standardExponential(inputs.variate);
  if (inputs.parameters.empty())
    return standard;
  return flush(flush(inputs.parameters[0]) * standard);
}

static void checkIntegers(ArrayRef<Expr> parameters) {
  Expr low = parameters[0], high = parameters[1];
  require(low < high, CheckKind::Value,
          "integers: `low` ({}) must be below `high` ({})",
          {resizeSigned(low, 64), resizeSigned(high, 64)});
}

/// Replaces a word that would bias a range by the first one of the substream's
/// blocks that does not.
static Expr redraw(const SampleInputs &inputs, Expr span) {
  ImplicitLocOpBuilder &builder = span.builder();
  // The span is 0 only after its check has failed.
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
static Expr sampleIntegers(const SampleInputs &inputs) {
  Expr low = inputs.parameters[0], span = inputs.parameters[1] - low;
  Expr word = branch(
      unsignedLess(inputs.variate * span, span),
      [&]() -> Exprs { return {redraw(inputs, span)}; },
      [&]() -> Exprs { return {inputs.variate}; })[0];
  return low + multiplyHigh(word, span);
}

static constexpr std::array<Sampler, 5> samplers{{
    {"bits", 0, false, checkNothing, sampleBits},
    {"uniform", 1, false, checkUniform, sampleUniform},
    {"normal", 2, true, checkNormal, sampleNormal},
    {"exponential", 3, false, checkExponential, sampleExponential},
    {"integers", 4, false, checkIntegers, sampleIntegers},
}};

const Sampler &getSampler(const Distribution &distribution) {
  return *llvm::find_if(samplers, [&](const Sampler &sampler) {
    return sampler.name == distribution.name;
  });
}

Family Sampler::familyFor(Type sampleType) const {
  if (sampleType.getIntOrFloatBitWidth() == 32)
    return readsNormals ? Family::Normal32 : Family::Word32;
  return readsNormals ? Family::Normal64 : Family::Word64;
}

StreamExpr Sampler::fillStream(StreamExpr generator, Type sampleType) const {
  constexpr uint32_t firstFillTag = 2 * streamTag::firstLibraryTag;
  bool isWide = sampleType.getIntOrFloatBitWidth() == 64;
  // 32-bit words are the generator's own, as in cuRAND and C++26.
  if (sample == sampleBits && !isWide)
    return generator;
  return generator.derive(firstFillTag + 2 * number + isWide);
}

} // namespace kybos::ir
