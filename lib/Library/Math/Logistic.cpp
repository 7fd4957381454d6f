// The short formulas of exp and log that go wrong if written as they are
// defined.

#include "Extended.h"

namespace kybos::ir::math {

Expr expit(Expr x) {
  Expr odds = exp(-abs(x));
  Wide total = orderedSum(x.like(1), odds);
  Expr value = select(x < 0, odds, x.like(1)) / total.high;
  // This takes back most of the sum's rounding.
  value = value - value * (total.low * (1 - odds * 0.5));
  return select((x < 0) & (odds < Format(x).pick(0x1p-30, 0x1p-60)), odds,
                value);
}

Expr logit(Expr p) {
  Expr tail = select(p < 0.5, p, 1 - p);
  Expr magnitude = unlessRare(log1p((1 - tail * 2) / tail), tail < 0x1p-60,
                              [&] { return log(tail); });
  return copySign(magnitude, p - 0.5);
}

Expr xlogy(Expr x, Expr y) {
  return select(isZero(x) & ~isNan(y), x.like(0), carefulProduct(x, log(y)));
}

Expr logaddexp(Expr x, Expr y) {
  Expr large = maximum(x, y);
  // Equal infinities have no difference.
  Wide gap = selectWide(equal(x, y), widen(x.like(0)),
                        exactSum(minimum(x, y), -large));
  return carefulSum(large, log1p(compose(timesExp(x.like(1), gap))));
}

} // namespace kybos::ir::math
