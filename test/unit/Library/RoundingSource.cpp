#include "RoundingSource.h"

#include "FunctionText.h"
#include "kybos/Library/Rounding.h"

using namespace kybos::ir;

std::string kybos::test::roundingSource(Rounded function, int width) {
  return functionText("rounded", 4, width, [&](llvm::ArrayRef<Expr> in) {
    auto perturb = [&](Expr estimate) {
      bool isSingle = estimate.width() == 32;
      int fractionBits = isSingle ? 23 : 52;
      Expr ulp = fromBits(((toBits(estimate) >> fractionBits) - fractionBits)
                          << fractionBits);
      Expr error = toInteger(in[isSingle ? 2 : 3], 32);
      return estimate + ulp * toFloat(error, estimate.type());
    };
    return function == Rounded::Quotient
               ? roundedQuotient(in[0], in[1], perturb)
               : roundedSquareRoot(in[0], perturb);
  });
}
