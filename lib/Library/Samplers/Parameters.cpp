#include "Sampling.h"
#include "kybos/Library/Guards.h"

#include <cfloat>

using namespace mlir;

namespace kybos::ir {

Expr flush(Expr number) {
  return select(math::magnitudeBits(number) >
                    math::Format(number).smallestNormalBits,
                number, number.like(0));
}

static Expr isWithin(Domain domain, Expr parameter) {
  if (!parameter.isFloat())
    return parameter >= static_cast<int64_t>(domain.lowest);
  // The table's extremes are f64's, and stand for those of any type.
  math::Format format(parameter);
  double largest = format.pick<double>(FLT_MAX, DBL_MAX);
  double lowest = domain.lowest > 0 ? format.pick<double>(FLT_MIN, DBL_MIN)
                                    : std::max(domain.lowest, -largest);
  Expr value = flush(parameter);
  return (value >= lowest) & (value <= std::min(domain.highest, largest));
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
  Expr first = parameters.front(), last = parameters.back();
  if (distribution.kind == SampleKind::Word)
    return need(first < last, "`low` ({}) must be below `high` ({})",
                {resizeSigned(first, 64), resizeSigned(last, 64)});

  for (auto [declared, value] : llvm::zip(distribution.parameters, parameters))
    need(isWithin(declared.domain, value),
         "`" + StringRef(declared.name) + "` must be " +
             StringRef(declared.domain.description));
  if (!distribution.isInterval)
    return;
  Expr low = flush(first), high = flush(last);
  need(low <= high, "`low` must not be above `high`");
  need(math::isFinite(high - low),
       "`low` must not be infinitely far below `high`");
}

} // namespace kybos::ir
