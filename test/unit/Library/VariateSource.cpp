#include "VariateSource.h"

#include "FunctionText.h"
#include "kybos/Library/Variates.h"

namespace kybos::test {

static ir::Expr emit(Variate variate, ir::Expr first, ir::Expr second) {
  if (variate == Variate::Uniform)
    return ir::standardUniform(first);
  if (variate == Variate::Exponential)
    return ir::standardExponential(first);
  return ir::standardNormalPair(first,
                                second)[variate == Variate::SecondNormal];
}

std::string variateSource(Variate variate, int width) {
  return functionText(
      "variate", 2, width, [&](llvm::ArrayRef<ir::Expr> floats) {
        return emit(variate, toBits(floats[0]), toBits(floats[1]));
      });
}

} // namespace kybos::test
