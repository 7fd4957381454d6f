// The modified Bessel functions: a power series up to 2, and beyond it
// exp(x) / sqrt(x) times a slowly varying factor.

#include "Extended.h"

namespace kybos::ir::math {

namespace {
struct Order {
  bool isOdd;
  const Coefficients &centre, &middle, &tail;
};
} // namespace

static constexpr Order zeroth{false, i0Centre, i0Middle, i0Tail};
static constexpr Order first{true, i1Centre, i1Middle, i1Tail};

static Expr nearZero(const Order &order, Expr x, bool isScaled) {
  Expr square = x * x;
  Expr value = square * horner(square, order.centre) + 1;
  if (isScaled)
    value = value * expInRange(-x);
  return order.isOdd ? carefulProduct(x, value * 0.5) : value;
}

static Expr awayFromZero(const Order &order, Expr x, bool isScaled) {
  Expr factor = either(
      x < 8, [&] { return polynomialToInfinity(x, 4, order.middle); },
      [&] { return horner(16 / x - 1, order.tail); });
  Expr scaled = factor / squareRoot(x);
  if (isScaled)
    return scaled;
  // SciPy has no value at infinity.
  return select(isInf(x), x.like(notANumber),
                select(x > expSaturation(Format(x)), x.like(infinity),
                       compose(timesExp(scaled, widen(x)))));
}

static Expr bessel(const Order &order, Expr x, bool isScaled) {
  Expr magnitude = abs(x);
  Expr value = either(
      magnitude >= 2, [&] { return awayFromZero(order, magnitude, isScaled); },
      [&] { return nearZero(order, magnitude, isScaled); });
  return select(isNan(x), x, order.isOdd ? copySign(value, x) : value);
}

Expr i0(Expr x) { return bessel(zeroth, x, false); }
Expr i0e(Expr x) { return bessel(zeroth, x, true); }
Expr i1(Expr x) { return bessel(first, x, false); }
Expr i1e(Expr x) { return bessel(first, x, true); }

} // namespace kybos::ir::math
