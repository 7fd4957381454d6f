#include "Sampling.h"
#include "kybos/Library/Guards.h"
#include "kybos/Library/RareBranches.h"
#include "kybos/Runtime/DistributionRules.h"

using namespace mlir;
using kybos::detail::boundsIn;
using kybos::detail::Breach;
using kybos::detail::ParameterRule;

namespace kybos::ir {

Expr flush(Expr number) {
  return nearlyAlways(math::magnitudeBits(number) >
                          math::Format(number).smallestNormalBits,
                      number, number.like(0));
}

Expr toIntegerOrZero(Expr number, unsigned width) {
  Expr fits = math::abs(number) < static_cast<double>(1ULL << (width - 1));
  return toInteger(select(fits, number, number.like(0)), width);
}

template <typename T>
static Expr isWithinAs(const Domain &domain, Expr value) {
  auto [lowest, highest] = boundsIn<T>(domain);
  Expr isHighEnough = value >= lowest;
  if (std::is_integral_v<T> && highest == std::numeric_limits<T>::max())
    return isHighEnough;
  return isHighEnough & (value <= highest);
}

static Expr isWithin(const Domain &domain, Expr parameter) {
  if (!parameter.isFloat())
    return isWithinAs<int64_t>(domain, parameter);
  return parameter.width() == 32 ? isWithinAs<float>(domain, flush(parameter))
                                 : isWithinAs<double>(domain, flush(parameter));
}

static Expr sumOf(std::span<const uint8_t> terms, ArrayRef<Expr> parameters) {
  auto flushed = [](Expr x) { return x.isFloat() ? flush(x) : x; };
  Expr sum = flushed(parameters[terms.front()]);
  for (uint8_t position : terms.subspan(1))
    sum = flushed(sum + flushed(parameters[position]));
  return sum;
}

void checkParameters(const Distribution &distribution,
                     ArrayRef<Expr> parameters) {
  auto need = [&](Expr condition, const Twine &message,
                  ArrayRef<Expr> details = {}) {
    require(condition, CheckKind::Value,
            StringRef(distribution.name) + ": " + message, details);
  };
  if (parameters.empty())
    return;

  // The ends of a range of words may be any words.
  if (distribution.kind != SampleKind::Word)
    for (auto [declared, value] :
         llvm::zip(distribution.parameters, parameters))
      need(isWithin(declared.domain, value),
           "`" + StringRef(declared.name) + "` must be " +
               StringRef(declared.domain.description));

  for (const ParameterRule &rule : kybos::detail::rulesOf(distribution)) {
    Expr lesser = sumOf(rule.lesser, parameters);
    Expr greater = sumOf(rule.greater, parameters);
    Expr isOrdered = rule.isStrict ? lesser < greater : lesser <= greater;
    // A failure can show integers, but not floats.
    if (lesser.isFloat())
      need(isOrdered, describeBreach(distribution, rule, Breach::Order));
    else
      need(isOrdered,
           describeBreach(distribution, rule, Breach::Order, "{}", "{}"),
           {resizeSigned(lesser, 64), resizeSigned(greater, 64)});
    if (rule.needsFiniteGap)
      need(math::isFinite(greater - lesser),
           describeBreach(distribution, rule, Breach::Gap));
  }
}

} // namespace kybos::ir
