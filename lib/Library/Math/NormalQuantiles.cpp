// ndtri, erfinv and erfcinv. As in Giles's method, one polynomial in
// log(1 - y^2) serves all but a thousandth of the range, so that a vector
// seldom needs the tail's.

#include "Extended.h"

namespace kybos::ir::math {

namespace {
/// The function that is erfinv times the square root of `scale`.
struct Inverse {
  const Coefficients &slope, &centre, &tail;
  int scale;
};
} // namespace

static constexpr Inverse ofErf{erfinvSlope, erfinvCentre, erfinvTail, 1};
static constexpr Inverse ofNdtr{ndtriSlope, ndtriCentre, ndtriTail, 2};

/// The value at `y`, given w = -log(1 - y^2).
static Expr inCentre(const Inverse &inverse, Expr y, Expr w) {
  Wide slope = wideConstant(y, inverse.slope);
  Expr rest = w * horner(w - 3, inverse.centre) + slope.low;
  return y * (rest + slope.high);
}

static Expr inTail(const Inverse &inverse, Expr tail) {
  Expr square = log(tail) * -inverse.scale;
  Expr root = squareRoot(square);
  Expr magnitude = root - root * horner(log(square) - 4, inverse.tail);
  return select(isZero(tail), tail.like(infinity), magnitude);
}

/// The value at `y`, where `tail` is (1 - |y|) / scale. The caller has that
/// without rounding error.
static Expr invert(const Inverse &inverse, Expr y, Expr tail) {
  Expr product = tail * (2.0 / inverse.scale - tail);
  Expr w = negatedLog(product, 2 * (inverse.scale - 1));
  return unlessRare(inCentre(inverse, y, w), ~(tail >= 0x1p-10 / inverse.scale),
                    [&] { return copySign(inTail(inverse, tail), y); });
}

Expr ndtri(Expr p) {
  return invert(ofNdtr, p * 2 - 1, select(p < 0.5, p, 1 - p));
}

Expr erfcinv(Expr y) { return invert(ofErf, 1 - y, select(y < 1, y, 2 - y)); }

Expr erfinv(Expr y) {
  return unlessRare(invert(ofErf, y, 1 - abs(y)), isTiny(y), [&] {
    return carefulProduct(y, wideConstant(y, erfinvSlope).high);
  });
}

} // namespace kybos::ir::math
