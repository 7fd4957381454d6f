// Where sfc64's samples are made otherwise than Philox's. docs/sfc64.md gives
// each one operation by operation, as they are a seed's bits.

#include "../Samplers/Sampling.h"
#include "kybos/Library/Sfc64.h"

using namespace mlir;

namespace kybos::ir {

static bool isGamma(const Distribution &distribution) {
  return distribution.name == "gamma";
}

SmallVector<Family, 3> sfc::familiesOf(const Distribution &distribution,
                                       Type sampleType) {
  if (!isGamma(distribution))
    return {familyFor(distribution, sampleType)};
  if (sampleType.isF32())
    return {Family::Normal32, Family::Word32, Family::Word32};
  return {Family::Normal64, Family::Word64, Family::Word64};
}

Exprs sfc::readWord(Family family, Expr word, bool usesHardwareMath) {
  if (variatesPerWord(family) == 1)
    return {word};
  Exprs halves{resizeUnsigned(word, 32), resizeUnsigned(word >> 32, 32)};
  if (family == Family::Word32)
    return halves;
  if (family == Family::Digit)
    return readVariates(family, halves);
  auto pair = usesHardwareMath ? hardwareNormalPair : standardNormalPair;
  auto [first, second] = pair(halves[0], halves[1]);
  return {first, second};
}

static Expr positiveExponential(Expr word, ArrayRef<Expr> parameters,
                                function_ref<StreamExpr()> substream) {
  Expr standard;
  if (word.width() == 64) {
    standard = sfc::zigguratExponential(word, substream);
  } else {
    // The uniform may round to 1. This is the mean of what that stands for.
    standard = standardExponential(word);
    standard = select(standard > 0x1p-26, standard, standard.like(0x1p-26));
  }
  return parameters.empty() ? standard : flush(flush(parameters[0]) * standard);
}

Expr sfc::sampleFrom(const Distribution &distribution, Type sampleType,
                     ArrayRef<Expr> variates, ArrayRef<Expr> parameters,
                     function_ref<StreamExpr()> substream) {
  Expr variate = variates.front();
  Family family = familiesOf(distribution, sampleType).front();
  if (family == Family::Normal64)
    variate = zigguratNormal(variate, substream);
  if (isGamma(distribution))
    return squeezedGamma(variate, variates[1], variates[2], parameters,
                         substream);
  if (distribution.name == "exponential")
    return positiveExponential(variate, parameters, substream);
  return sample(distribution, {family == Family::Substream ? Expr() : variate,
                               parameters, substream});
}

} // namespace kybos::ir
