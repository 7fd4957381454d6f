// asinh, acosh and atanh, as log1p of an argument that loses nothing near the
// function's zero.

#include "Functions.h"

#include <numbers>

namespace kybos::ir::math {

/// `usual`, unless `x` is so large that x * x + 1 is x * x in either type. Both
/// asinh and acosh are log(2x) there, and the square could overflow.
static Expr unlessLarge(Expr usual, Expr x, Logarithm logarithm) {
  return unlessRare(usual, x > 0x1p28,
                    [&] { return logarithm(x) + std::numbers::ln2; });
}

Expr asinh(Expr x, Logarithm logarithm) {
  Expr size = abs(x);
  Expr square = size * size;
  Expr usual = log1p(size + square / (1 + squareRoot(1 + square)));
  return orTinyArgument(copySign(unlessLarge(usual, size, logarithm), x), x);
}

Expr acosh(Expr x, Logarithm logarithm) {
  Expr excess = x - 1;
  Expr usual = log1p(excess + squareRoot(excess * (excess + 2)));
  Expr value = unlessLarge(usual, x, logarithm);
  Expr isInvalid = x < 1;
  return select(isInvalid, x.like(notANumber), value);
}

Expr atanh(Expr x) {
  Expr size = abs(x);
  Expr twice = 2 * size;
  Expr value = copySign(0.5 * log1p(twice / (1 - size)), x);
  Expr isInvalid = size > 1;
  return orTinyArgument(select(isInvalid, x.like(notANumber), value), x);
}

} // namespace kybos::ir::math
