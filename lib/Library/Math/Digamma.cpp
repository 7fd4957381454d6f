// digamma. A small argument is moved next to the positive root, a large one
// takes an asymptotic series, and a negative one is reflected.

#include "LogGamma.h"

namespace kybos::ir::math {

static Expr digammaOfSmall(Expr x) {
  Expr isBelowOne = x < 1;
  Exprs state = repeatWhile(
      {x, select(isBelowOne, -1 / x, x.like(0))},
      [](llvm::ArrayRef<Expr> state) { return state[0] > 2.5; },
      [](llvm::ArrayRef<Expr> state) -> Exprs {
        Expr lower = state[0] - 1;
        return {lower, state[1] + 1 / lower};
      });
  // Adding the 1 to the argument would round it.
  Expr shift = select(isBelowOne, x.like(1), x.like(0));
  Wide root = wideConstant(x, digammaRoot);
  Expr fromRoot = (state[0] - (root.high - shift)) - root.low;
  Expr slope = horner(state[0] - (1.75 - shift), digammaNearRoot);
  return fromRoot * slope + state[1];
}

static Expr digammaOfLarge(Expr x) {
  Expr inverse = 1 / x;
  Expr tail = inverse * horner(inverse * inverse, digammaTail) + 0.5;
  return log(x) - inverse * tail;
}

/// pi cot(pi x).
static Expr cotangent(Expr x) {
  Expr offset = offsetFromInteger(x);
  Expr square = offset * offset, twice = offset * 2;
  Expr factor = square * horner(square, cotangentTail) + 1;
  factor = factor * (1 - twice);
  return factor * (1 + twice) / offset;
}

Expr digamma(Expr x) {
  Expr argument = select(x < 0, 1 - x, x);
  Expr direct = either(
      argument < stirlingStart, [&] { return digammaOfSmall(argument); },
      [&] { return digammaOfLarge(argument); });
  return unlessRare(direct, x < 0x1p-60, [&] {
    Expr reflected =
        select(isPole(x), x.like(notANumber), direct - cotangent(x));
    Expr inverse = select(isZero(x), copySign(x.like(infinity), x),
                          carefulQuotient(x.like(1), x));
    return select(isTiny(x), negate(inverse), reflected);
  });
}

} // namespace kybos::ir::math
